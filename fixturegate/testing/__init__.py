"""Fixtures in your tests: load, vary, replay and record."""
