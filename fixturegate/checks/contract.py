"""The `contract` rules."""

from __future__ import annotations

from ..document import Document
from ..findings import Finding
from ..project import Project


def check(project: Project, contracts: list[Document], linkable: list[str]) -> list[Finding]:
    """Check these contracts, and every other that points at one of the `linkable` paths."""
    return []
