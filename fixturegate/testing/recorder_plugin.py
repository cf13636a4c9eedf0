"""The pytest plugin for recording."""
