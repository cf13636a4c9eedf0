"""Answer the HTTP requests of tools from the file beside a conversation."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from urllib.parse import urlsplit

from ..authoring.tool_requests.credentials import Credentials, is_sign_in
from ..authoring.tool_requests.entries import request_entry, response_in
from ..authoring.tool_requests.file import SAME_SERVER, name_of, outline_of, with_server_replaced
from ..core.json_values import Json, JsonObject
from ..diff import echoes, minted_ids, wire
from ..diff.file_diff import FileDiff
from ..diff.kinds import Kind
from ..diff.overrides import Overrides
from ..diff.values import changes_by_path
from ..project.document import Document
from ..read import endpoints
from ..read.exchange import Exchange
from ..read.routing import LOOPBACK
from ..scan.masker import Masked, Masker
from ..syntax.json_text import dumps, same
from .interception import HttpResponse
from .offline import READING_METHODS, is_allowed, is_local
from .playback import Playback
from .pseudonym_map import PseudonymMap
from .request_matching import Filling, is_same_request


class _Entry:
    """One recorded exchange."""

    def __init__(self, stored: JsonObject, path: str):
        self.path = path
        self.request: JsonObject = stored["request"]
        self.response: JsonObject = stored["response"]
        self.tools: list[str] = stored.get("tools", [])
        self.name = name_of(self.request)
        self.is_played = False

    @cached_property
    def may_write(self) -> bool:
        """A sign-in does not count, since a client asks for a token only when it has none."""
        request = self.request
        signs_in = is_sign_in(request.get("body")) or endpoints.signs_in(request["url"])
        return not (request["method"] in READING_METHODS or signs_in or self.name.only_reads)


class ToolPlayback:
    """The recorded requests of a scenario's tools, and which of them the code has made."""

    def __init__(self, files: Sequence[Document], playbacks: Sequence[Playback], masker: Masker):
        self._entries = [_Entry(one, f.path) for f in files for one in f.value["exchanges"]]
        self._playbacks, self._masker = playbacks, masker
        self._settings = playbacks[0].fixture.settings
        self._recorded = [file.value for file in files]
        self._pseudonyms = PseudonymMap(self._settings, self._recorded)
        self._ids: dict[str, str] = {}
        """This run's id for each stand-in that a request or a response has settled."""

    @cached_property
    def _conversations(self) -> Json:
        return [playback.fixture.conversation for playback in self._playbacks]

    @cached_property
    def _recorded_text(self) -> str:
        return dumps([self._recorded, self._conversations]).decode()

    def answer(self, exchange: Exchange) -> HttpResponse | None:
        """Return the recorded response, or None. A request that may write is answered only once."""
        live = request_entry(exchange)
        alike = [entry for entry in self._entries if entry.request["method"] == live["method"]]
        fresh = [entry for entry in alike if not entry.is_played]
        again = [entry for entry in reversed(alike) if entry.is_played and not entry.may_write]
        # Most requests are exactly as recorded, and those are quick to find.
        exact = [entry for entry in fresh if same(entry.request, live)]
        for entry in (*exact, *fresh, *again):
            expected, ids, pseudonyms = self._expected(entry, live)
            overrides = Overrides(self._settings, entry.path, self._masker.mask)
            if is_same_request(expected, live, overrides, entry.name.operation):
                entry.is_played, self._ids, self._pseudonyms = True, ids, pseudonyms
                return self._response(entry, exchange)
        return None

    def _expected(
        self, entry: _Entry, live: JsonObject
    ) -> tuple[JsonObject, dict[str, str], PseudonymMap]:
        """Return a recorded request with this run's values, and what that would have taught us."""
        pseudonyms, recorded = copy.deepcopy(self._pseudonyms), entry.request
        ids = dict(self._ids)
        for playback in self._playbacks:
            ids = playback.live_ids | ids
        filling = Filling(ids, self._recorded_text)
        recorded = filling.filled(pseudonyms.matched(recorded, live), live)
        for playback in self._playbacks:
            if not same(recorded, live):
                recorded = filling.filled(playback.as_live(recorded), live)
        return recorded, filling.ids, pseudonyms

    def _response(self, entry: _Entry, exchange: Exchange) -> HttpResponse:
        response = self._pseudonyms.restored(echoes.replacer(self._ids)(entry.response))
        for playback in self._playbacks:
            response = playback.as_live(response)
        # The code must send back as it is any stand-in that it is given.
        self._ids |= {one: one for one in minted_ids.stand_ins_in(dumps(response).decode())}
        server = urlsplit(exchange.url).netloc.rpartition("@")[2]
        return HttpResponse(*response_in(with_server_replaced(response, SAME_SERVER, server)))

    def has_like(self, exchange: Exchange) -> bool:
        """Tell whether a tool was recorded making a request with this method and path."""
        outlines = (outline_of(entry.name.traffic.exchange) for entry in self._entries)
        return outline_of(exchange) in outlines

    def refusal(self, exchange: Exchange) -> tuple[str, Masked[FileDiff] | None]:
        """Return why a request has no answer, and how it differs from the closest recorded one."""
        sent = request_entry(exchange)
        credentials = Credentials([exchange], self._conversations, self._masker.scanner)
        name = name_of(credentials.removed_from(sent))
        alike = [
            entry
            for entry in self._entries
            if entry.name.operation == name.operation or entry.request["url"] == sent["url"]
        ]
        if not alike:
            return f"{name.title} is not recorded", None
        if all(entry.is_played and entry.may_write for entry in alike):
            return f"{name.title} was made more often than in the recording", None
        diffs = []
        for entry in sorted(alike, key=lambda entry: entry.is_played):
            old, new = map(credentials.removed_from, (self._expected(entry, sent)[0], sent))
            self._masker.mask([old, new])  # A name is known by its key, which a change may lack.
            changes = changes_by_path(Kind.TRAFFIC, _shown(old), _shown(new), tool=name.title)
            if changes:
                diffs.append(FileDiff(entry.path, "recording", "behaviour").with_fields(changes))
        closest = min(diffs, key=lambda diff: len(diff.changes), default=None)
        return f"{name.title} differs from the recording", closest and self._masker.publish(closest)

    def unmade_writes(self, stood_in: Collection[str], hosts: Collection[str]) -> Iterator[str]:
        """Yield the title of each request that may write, and that the code did not make.

        `stood_in` are the tools that did not really run, and `hosts` were really reached.
        """
        for entry in self._entries:
            host = urlsplit(entry.request["url"]).hostname or ""
            was_reached = is_allowed(host, hosts) or (
                host == LOOPBACK and any(map(is_local, hosts))
            )
            is_excused = was_reached or not set(entry.tools).isdisjoint(stood_in)
            if entry.may_write and not entry.is_played and not is_excused:
                yield entry.name.title


def _shown(request: JsonObject) -> JsonObject:
    """Return a request with a digest for each part of its URL that may be an unknown key."""
    host, _, path = request["url"].rpartition("://")[2].partition("/")
    query = {name: wire.shown(str(text)) for name, text in request.get("query", {}).items()}
    return request | {"url": f"{host}{wire.shown(f'/{path}')}", "query": query}
