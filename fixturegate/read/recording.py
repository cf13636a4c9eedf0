"""What a recording holds. Nothing is decoded or converted until it is asked for."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ..core.conversation import Conversation
from ..core.failures import Failure, final_failure
from ..core.json_values import Json, Pointer
from ..syntax import json_text
from .batches import results_in, submits_batch
from .call_records import CallRecord
from .dumps import read_dumps
from .endpoints import has_no_conversation, is_for_models, is_model_call, mentions_model
from .exchange import Dump, Exchange, Skipped
from .model_calls import Reading, read_traffic
from .polling import is_fetched_reply, without_polling
from .traffic.reading import read_other_traffic
from .traffic.records import Traffic


class Unread(NamedTuple):
    """A part of a recording that is not in its conversations."""

    cause: str
    content: Json
    """What it holds, without headers or the recorder's own keys."""
    pointer: Pointer
    is_traffic: bool
    """Whether it is in `Recording.traffic`. Otherwise only its digest can be compared."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(json_text.identity(self.content)).hexdigest()


class Recording:
    """A cassette or a message dump: its conversations, and all that could not be put in one."""

    def __init__(
        self,
        container: str,
        traffic: Iterable[Exchange | Skipped] = (),
        dumps: Iterable[Dump | Skipped] | None = None,
    ):
        self.container = container
        """The recorder's name, such as `vcrpy`."""
        self._traffic = traffic
        self._dumps = dumps

    @cached_property
    def _entries(self) -> list[Exchange | Skipped]:
        return list(self._traffic)

    @cached_property
    def exchanges(self) -> list[Exchange]:
        """Every request and response, not only the model's. A message dump has none."""
        return [entry for entry in self._entries if isinstance(entry, Exchange)]

    @property
    def unpolled_exchanges(self) -> list[Exchange]:
        """The exchanges without the fetches of a reply that was made in the background."""
        return [entry for entry in without_polling(self._entries) if isinstance(entry, Exchange)]

    @cached_property
    def model_calls(self) -> list[Exchange]:
        """The exchanges that call a model, whether or not they can be read."""
        return list(filter(is_model_call, self.exchanges))

    @cached_property
    def has_model_traffic(self) -> bool:
        """Whether a model provider or an MCP server was called, even if that cannot be read."""
        return self._dumps is not None or any(
            is_for_models(entry) or is_fetched_reply(entry) or bool(results_in(entry))
            if isinstance(entry, Exchange)
            else mentions_model(json_text.dumps(entry.entry).decode())
            for entry in self._entries
        )

    @property
    def conversations(self) -> list[Conversation]:
        return self._content.conversations

    @cached_property
    def unread(self) -> list[Unread]:
        return [
            Unread(part.cause, part.entry, part.pointer, part.exchange is not None)
            for part in self._content.left
        ]

    @cached_property
    def traffic(self) -> list[Traffic]:
        """The exchanges that are in no conversation, but for sign-in, telemetry and polling."""
        exchanges = [part.exchange for part in self._content.left if part.exchange]
        return read_other_traffic(exchanges, self._content.issued) if exchanges else []

    @property
    def call_records(self) -> list[CallRecord]:
        """The model calls that are in the conversations, in order. A message dump has none."""
        return self._content.records

    @cached_property
    def unread_model_calls(self) -> list[Unread]:
        """The unread parts that may hold turns, unlike embeddings or a tool's own requests."""
        has_batch = any(map(results_in, self.exchanges))
        without_turns = {
            exchange.pointer
            for exchange in self.exchanges
            if not is_model_call(exchange)
            or has_no_conversation(exchange.url)
            or (has_batch and submits_batch(exchange))
        }
        return [part for part in self.unread if part.pointer not in without_turns]

    def final_failure(self) -> tuple[Failure, Pointer] | None:
        """Return how the last reply failed and where it stands, if it did.

        `check` asks this of every recording, so only that one reply is read.
        """
        replies = (one for one in reversed(self.model_calls) if not has_no_conversation(one.url))
        if (last := next(replies, None)) is None:
            return None
        alone = last._replace(request=last.request._replace(body={}))
        # A reply that is fetched later, or a request that names its format, needs the rest.
        for recording in (Recording(self.container, [alone]), self):
            failures = [final_failure(one) for one in recording.conversations]
            if failures and not failures[-1]:
                return None
        return (failures[-1], last.response.pointer) if failures and failures[-1] else None

    @property
    def is_all_traffic(self) -> bool:
        """Whether `exchanges` covers the whole recording, the unread parts included."""
        places = {exchange.pointer for exchange in self.exchanges}
        return bool(places) and all(part.pointer in places for part in self.unread)

    @cached_property
    def _content(self) -> Reading:
        if self._dumps is None:
            return read_traffic(self._entries)
        return Reading(*read_dumps(self._dumps), [], {})


def read_exchanges(exchanges: list[Exchange]) -> Recording:
    """Read traffic that was captured rather than loaded from a file."""
    return Recording("traffic", traffic=exchanges)
