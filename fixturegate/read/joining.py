"""Model calls to conversations: each request is joined to the reply that it continues."""

from __future__ import annotations

from typing import NamedTuple

from ..core.conversation import Conversation, HistoryEdit, Request
from ..syntax.json_text import dumps, identity
from .history_edits import compare_sent_back, earlier_edits
from .parts import Part
from .providers.interface import ModelCall
from .reply_index import RecordedReply, ReplyIndex
from .shapes import ShapeError
from .turns import TurnBuilder


def _settings(call: ModelCall) -> Request:
    prompt = call.prompt
    model = str(prompt.model or "").strip() or "unknown"
    return {"model": model, "tools": prompt.tools, "params": prompt.params}


class _Draft:
    """A conversation to which calls are still being added."""

    def __init__(self, first: ModelCall):
        self.first = first
        self.turns = TurnBuilder()
        self.replies: list[RecordedReply] = []

    def conversation(self) -> Conversation:
        settings = _settings(self.first)
        conversation: Conversation = {
            "meta": {"provider": self.first.provider, "model": settings["model"]},
            "tools": settings["tools"],
            "params": settings["params"],
            "turns": self.turns.finished(),
        }
        if not settings["tools"]:
            del conversation["tools"]
        if not settings["params"]:
            del conversation["params"]
        return conversation

    def changes(self, call: ModelCall, edits: list[HistoryEdit]) -> Request:
        """Return what this call's request changed since the call before it."""
        before = self.replies[-1].call if self.replies else call
        request: Request = {}
        if before is not call and dumps(old := _settings(before)) != dumps(new := _settings(call)):
            for key in ("model", "tools", "params"):
                if identity(old[key]) != identity(new[key]):
                    request[key] = new[key]
        if call.provider != before.provider:
            edits = [{"api": call.provider}, *edits]
        if bool(call.prompt.follows) != bool(before.prompt.follows):
            edits = [{"kept_by": "provider" if call.prompt.follows else "client"}, *edits]
        if edits:
            request["history"] = edits
        return request


class _Continuation(NamedTuple):
    """A request's conversation, how the request edited its history, and what it added."""

    draft: _Draft
    edits: list[HistoryEdit]
    new: list[Part]


class Joiner:
    """Takes model calls in the order in which they were made, and sorts them into conversations."""

    def __init__(self) -> None:
        self._drafts: dict[RecordedReply, _Draft] = {}
        """Each conversation, by its first reply."""
        self._numbers: dict[_Draft, int] = {}
        self._index = ReplyIndex()
        self._handles: dict[str, RecordedReply] = {}
        self._items: dict[str, list[Part]] = {}

    def conversations(self) -> list[Conversation]:
        return [draft.conversation() for draft in self._drafts.values()]

    def add(self, call: ModelCall, *, alone: bool = False) -> tuple[int, int]:
        """Add a call. Return the index of its conversation, and its reply's first turn from 1.

        With `alone`, the call starts a conversation even if it repeats an earlier one.
        """
        parent = self._handles.get(call.prompt.follows)
        if parent and call.prompt.keeps_setup:
            kept, own = parent.call.prompt, call.prompt
            prompt = own._replace(system=own.system or kept.system, tools=own.tools or kept.tools)
            call = call._replace(prompt=prompt)
        sent = call.prompt.system + call.sent
        if self._items:
            sent = [found for part in sent for found in self._resolved(part)]
        if parent:
            draft, edits, new = self._continue_by_id(parent, call, sent)
        elif call.prompt.follows:
            edits = [{"continues": "a conversation that is not in this recording"}]
            draft, new = _Draft(call), sent
        elif alone:
            draft, edits, new = _Draft(call), [], sent
        else:
            draft, edits, new = self._continue_by_content(call, sent)
        draft.turns.add(new)
        turn = len(draft.turns) + 1
        reply = RecordedReply(draft.replies, call, sent, parent)
        reply.call_numbers = draft.turns.add_reply(reply.parts, draft.changes(call, edits))
        draft.replies.append(reply)
        self._drafts[draft.replies[0]] = draft
        self._index.add(reply, sent)
        if call.reply:
            self._items |= call.reply.items
            self._handles |= {id: reply for id in call.reply.handles if id and type(id) is str}
        return self._numbers.setdefault(draft, len(self._numbers)), turn

    def _resolved(self, part: Part) -> list[Part]:
        return self._items.get(part.id, [part]) if part.kind == "reference" else [part]

    def _continue_by_id(
        self, parent: RecordedReply, call: ModelCall, sent: list[Part]
    ) -> _Continuation:
        """Join a request whose history the provider keeps: only the instructions are resent."""
        draft, system = self._drafts[parent.conversation[0]], call.prompt.system
        if (latest := parent.conversation[-1]).is_retried_by(parent, sent):
            return _Continuation(draft, compare_sent_back(latest.parts, []).edits, [])
        edits = _undone(parent) + earlier_edits(parent.call.prompt.system, system)
        return _Continuation(draft, edits, sent[len(system) :])

    def _continue_by_content(self, call: ModelCall, sent: list[Part]) -> _Continuation:
        """Join a request that repeats its history, or start a conversation with it."""
        reply, start = self._index.continued_by(sent)
        if reply is None:
            return _Continuation(_Draft(call), [], sent)
        draft = self._drafts[reply.conversation[0]]
        copy = compare_sent_back(reply.parts, sent[start:])
        draft.turns.rename_calls({reply.call_numbers[index]: id for index, id in copy.ids.items()})
        edits = _undone(reply) + earlier_edits(reply.sent, sent[:start]) + copy.edits
        return _Continuation(draft, edits, copy.new)


def _undone(reply: RecordedReply) -> list[HistoryEdit]:
    return [{"replies_undone": reply.replies_since}] if reply.replies_since else []


def conversation_of(dump: ModelCall) -> Conversation:
    """Return the conversation in a message dump, which repeats nothing and so needs no joining."""
    draft = _Draft(dump)
    if not (parts := dump.prompt.system + dump.sent):
        raise ShapeError("there are no messages")
    draft.turns.add(parts)
    return draft.conversation()
