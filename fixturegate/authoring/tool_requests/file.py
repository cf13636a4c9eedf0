"""Make the file from a recording's traffic, and decide whether the old one can stay."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from ...core.conversation import Conversation
from ...core.errors import FixturegateError, note_caught
from ...core.json_values import Json, JsonObject, map_json
from ...diff import echoes
from ...diff.file_diff import FileDiff, digest_of
from ...diff.files import FileComparison
from ...diff.sides import Side
from ...diff.traffic_pairing import Named, named
from ...project import Project
from ...project.document import Document
from ...project.scenario_files import requests_path
from ...read.containers.tool_requests import exchange_in
from ...read.exchange import TOOL_REQUESTS, Exchange
from ...read.routing import LOOPBACK, address_of
from ...read.traffic.reading import read_exchange
from ...scan.masker import Masked, ScannedProject
from ...syntax.json_text import dumps, same
from ..redacting import redacted
from .credentials import Credentials
from .entries import MAX_BODY, request_entry, response_entry, response_in
from .run_values import with_own_ids_replaced, without_clock
from .selection import Captured, ToolTraffic

SAME_SERVER = "localhost:0"
"""In a response, this stands for the loopback server that gave it, whose port may change."""


def stored_requests(project: Project, path: str) -> Document | None:
    """Return the file beside a conversation, if any. Raises `FixturegateError` for a broken one."""
    document = project.document(requests_path(path))
    if document is None or not (document.error or document.is_tool_requests):
        return None
    problem = document.error.message if document.error else _problem_in(document)
    if problem:
        raise FixturegateError(
            f"{document.path} cannot be replayed: {problem}; restore it, or re-record the scenario"
        )
    return document


def _is_ours(document: Document) -> bool:
    """Tell whether a file is ours to replace, as one with a merge conflict is."""
    return document.is_tool_requests or bool(document.error and TOOL_REQUESTS in document.text[:99])


def _problem_in(document: Document) -> str:
    for number, entry in enumerate(document.value["exchanges"], start=1):
        try:
            exchange_in(entry)
            response_in(entry["response"])
        except (FixturegateError, AttributeError, TypeError, ValueError) as error:
            note_caught(error)
            return f"its exchange {number} is not well formed"
    return ""


def name_of(request: JsonObject) -> Named:
    """Return the names by which a review shows a request's entry."""
    return named(read_exchange(exchange_in({"request": request, "response": {"status": 200}})))


def outline_of(exchange: Exchange) -> str:
    """Return a request's method and path, with `{id}` for each step that has a digit."""
    path = re.sub(r"(?<=/)(?!v\d+(?:/|$))[^/]*\d[^/]*", "{id}", address_of(exchange).path)
    return f"{exchange.method} {path or '/'}"


def _draft(
    traffic: ToolTraffic, said: Sequence[Conversation], project: ScannedProject, path: str
) -> Document | None:
    """Return the file without credentials, or None if none is needed. It has personal values."""
    if not traffic.exchanges:
        return None
    exchanges = [*(one.exchange for one, _ in traffic.exchanges), *traffic.tests_own]
    credentials = Credentials(exchanges, list(said), project.masker.scanner)
    all_said = dumps(said).decode()
    entries = []
    for one, tools in traffic.exchanges:
        request = credentials.removed_from(without_clock(request_entry(one.exchange), one.clock))
        try:
            if len(dumps(request)) > MAX_BODY:
                raise FixturegateError(f"it is larger than the limit of {MAX_BODY // 2**20} MiB")
            response = credentials.removed_from(_response(one, all_said))
        except FixturegateError as error:
            title = project.masker.mask(name_of(request).title)
            raise FixturegateError(
                f"{path} was not written: for {title}, {error}."
                " Stub that request, or name its host in `allow_hosts`"
            ) from None
        entries.append({"tools": tools, "request": request, "response": response})
    value: JsonObject = {"recorded_with": TOOL_REQUESTS, "results_digest": ""}
    if own := sorted(set(map(outline_of, traffic.tests_own))):
        value["sent_by_the_test"] = own
    return _document(path, value | {"exchanges": with_own_ids_replaced(entries, list(said))})


def _response(one: Captured, said: str) -> JsonObject:
    entry = response_entry(one.exchange, one.body, one.reason)
    server = urlsplit(one.exchange.url).netloc.rpartition("@")[2]
    if address_of(one.exchange).host == LOOPBACK and server not in said:
        return with_server_replaced(entry, server, SAME_SERVER)
    return entry


def with_server_replaced(entry: JsonObject, old: str, new: str) -> JsonObject:
    """Return a copy in which the links to one host and port lead to another."""

    def replace(value: Json) -> Json:
        if isinstance(value, str) and f"://{old}" in value:
            return re.sub(rf"(?<=://){re.escape(old)}(?![\w.:-]*\w)", new, value)
        return value

    replaced: JsonObject = map_json(entry, replace)
    return replaced


def _document(path: str, value: JsonObject) -> Document:
    document = Document(path, dumps(value, indent=True) + b"\n")
    if document.error:
        raise FixturegateError(f"{path} was not written: {document.error}")
    return document


def _results_digest(conversations: Sequence[Conversation]) -> str:
    """Return a hash of the parts of a scenario that may hold what a response said."""
    turns = [turn for conversation in conversations for turn in conversation["turns"]]
    told = [turn for turn in turns if turn["from"] not in ("system", "assistant")]
    tools = [call["tool"] for turn in turns for call in turn.get("calls", ())]
    return digest_of(told, tools)[:12]


class RequestsFile:
    """The file that a new recording needs, and the one that is there now."""

    def __init__(
        self,
        project: ScannedProject,
        conversation_path: str,
        traffic: ToolTraffic,
        said: Sequence[Conversation],
    ):
        self._project = project
        self.path = requests_path(conversation_path)
        self._old = project.document(self.path)
        self.draft = _draft(traffic, said, project, self.path)
        """The new file while it still has its personal values, or None if none is needed."""
        if self._old and not _is_ours(self._old):
            if self.draft:
                raise FixturegateError(
                    f"{self.path} is in the way; move it, or choose another name"
                )
            self._old = None

    def update(
        self,
        linked: Sequence[Document],
        stand_ins: Mapping[str, str],
        before: Sequence[Conversation],
        after: Sequence[Conversation],
    ) -> tuple[dict[str, bytes | None], Masked[FileDiff] | None]:
        """Return what to write, and any change of behaviour.

        The file gets the pseudonyms of `linked`. `before` and `after` are the conversations.
        """
        if self.draft is None:
            return ({self.path: None}, self._diff(None)) if self._old else ({}, None)
        value = Document(self.path, redacted(self.draft, self._project, linked).data).value
        digest = _results_digest(after)
        new = _document(self.path, echoes.replacer(stand_ins)(value) | {"results_digest": digest})
        if self._old is None or self._old.error or _problem_in(self._old):
            return {self.path: new.data}, None
        diff = self._diff(new)
        if diff.value.status not in ("noise", "cosmetic"):
            return {self.path: new.data}, diff
        old_entries, entries = self._old.value["exchanges"], new.value["exchanges"]
        # A new result may repeat a time or an id that is only noise in its response, and the old
        # response would not lead to it.
        can_stay = same(old_entries, entries) or digest == _results_digest(before)
        has_leaks = Side(self._project, self._old).leaks(self.path)
        return ({} if can_stay and not has_leaks else {self.path: new.data}), None

    def _diff(self, new: Document | None) -> Masked[FileDiff]:
        project = self._project
        before, after = (Side(project, one) if one else None for one in (self._old, new))
        return project.masker.publish(FileComparison(before, after, project.masker, {}).diff())
