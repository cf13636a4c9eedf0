"""What a recording holds."""

from __future__ import annotations

from typing import NamedTuple

from ..model import Conversation, Pointer
from .exchange import Exchange


class Unread(NamedTuple):
    """A part of a recording that is not in its conversations, and so cannot be called noise."""

    cause: str
    digest: str
    """Of its content, without headers or the recorder's own keys. Equal means unchanged."""
    pointer: Pointer


class Recording:
    container: str
    """The recorder's name, such as `vcrpy`."""
    exchanges: list[Exchange]
    """All traffic, not only the model's. Empty for a message dump."""
    has_model_traffic: bool
    conversations: list[Conversation]
    unread: list[Unread]
