"""The `secret` and `pii` rules."""

from __future__ import annotations

from ..document import Document
from ..findings import Finding
from ..project import Project


def check(document: Document, project: Project) -> list[Finding]:
    """Called for every data file, ours or not, and for any file in a fixture folder."""
    return []
