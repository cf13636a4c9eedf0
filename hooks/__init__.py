"""The commands that run on a developer's machine."""
