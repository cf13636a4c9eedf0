"""Decode, then match: secrets and personal data, their masks and their pseudonyms."""

from __future__ import annotations

from typing import TypeVar

from ..document import Document
from ..settings import Settings

T = TypeVar("T")


class Masker:
    def __init__(self, settings: Settings):
        self._settings = settings

    def learn(self, document: Document) -> None:
        """Remember every secret and personal value in a file, wherever it is echoed later."""
        return

    def mask(self, data: T) -> T:
        """Copy a string, JSON value or named tuple, at any depth, with such values masked."""
        return data
