"""The presentation code that all kinds of result share. Editing it reruns no computation."""
