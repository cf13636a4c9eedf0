"""Bytes and text to plain data and back, with positions and limits."""
