"""Align, classify, decide: what changed, as data."""
