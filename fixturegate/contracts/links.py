"""From a contract to its conversation, and from a repository to its contracts."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..document import Document
from ..model import Json
from ..project import Project
from ..recognise import own_kind


def linked_path(contract_path: str, value: Json) -> str | None:
    """The path that the contract `value` points at. It starts with `../` if it leaves the tree."""
    link = value.get("conversation") if isinstance(value, dict) else None
    if not isinstance(link, str) or not link.strip() or not link.isprintable():
        return None
    link = link.replace("\\", "/")
    if link.startswith("/") or link[1:3] == ":/":
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(contract_path), link))


def contract_documents(project: Project) -> Iterator[Document]:
    """The tree's contracts, found without parsing its other files."""
    for document in project.documents_mentioning("scorers"):
        if not document.error and (document.forced_kind or own_kind(document.value)) == "contract":
            yield document
