"""Bytes to exchanges to turns."""

from __future__ import annotations

from ..model import Json
from .recording import Recording


def open_recording(value: Json) -> Recording | None:
    """None when no container recognises the parsed file. Never raises on bad content."""
    return None
