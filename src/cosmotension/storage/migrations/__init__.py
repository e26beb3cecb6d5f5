"""
All allowance for results of earlier format versions, in one module for each kind of file.

Each function takes the stored content of a file, and returns it as the current version
would have stored it. Readers call these once, so that no other module knows of older formats.
"""
