"""Findings and reviews as text, Markdown, JSON, SARIF and HTML."""
