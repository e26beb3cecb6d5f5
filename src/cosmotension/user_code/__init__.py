"""Loading users' functions, and tracking the files that they depend on."""
