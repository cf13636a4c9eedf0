"""What `check --fix` may do to a file."""

from __future__ import annotations

from ..bookkeeping import renumber_refs, strip_bookkeeping
from ..document import Document
from ..syntax import json_text
from .formatting import duplicate_keys, is_rewritable, rewritten


def fixed_bytes(document: Document) -> bytes:
    """Formatted, with refs renumbered and bookkeeping stripped; else the bytes as they are."""
    if not is_rewritable(document):
        return document.data
    value = json_text.loads(document.text)
    if document.kind == "conversation":
        strip_bookkeeping(value)
        renumber_refs(value)
    data = rewritten(document, value)
    return document.data if data == document.data or duplicate_keys(document) else data
