"""The pytest plugin for contracts."""
