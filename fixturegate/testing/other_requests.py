"""What replay does with a request that is no part of a conversation."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from urllib.parse import urlsplit

from ..authoring.tool_requests.file import outline_of
from ..diff.file_diff import FileDiff
from ..project.scenario_files import requests_path
from ..read import endpoints
from ..read.exchange import Exchange
from ..scan.masker import Masked, Masker
from . import writers
from .interception import HttpResponse
from .offline import READING_METHODS, is_allowed, is_local
from .own_server import Actor, current_actor, is_in_memory, is_served_here
from .playback import Playback
from .tool_playback import ToolPlayback

_REMEDY = "re-record the scenario, or name the host in `allow_hosts` to send it in every replay"

Fail = Callable[[str, Masked[FileDiff] | None], Exception]


class OtherRequests:
    """Answers such a request from the recording, lets it through or refuses it."""

    def __init__(
        self, playbacks: Sequence[Playback], hosts: Collection[str], masker: Masker, fail: Fail
    ):
        self._playbacks, self._hosts, self._fail = playbacks, hosts, fail
        files = {one.path: one for p in playbacks if (one := p.fixture.tool_requests)}.values()
        self._recorded = ToolPlayback(list(files), playbacks, masker)
        self._has_file = bool(files)
        self._tests_own = {one for file in files for one in file.value.get("sent_by_the_test", ())}
        self._senders: dict[str, Actor | None] = {}
        """Who made the first request to each server that seems to be the test's own."""
        self._unproven: dict[str, str] = {}
        """The title of that request, for each server that has yet to ask the model."""
        self._has_asked_model = False

    def passes(self, exchange: Exchange) -> bool:
        """Tell whether the request may really be sent."""
        host = urlsplit(exchange.url).hostname or ""
        if is_allowed(host, self._hosts):
            return True
        if endpoints.has_no_conversation(exchange.url) or endpoints.is_ignored(exchange.url):
            return False
        if self._has_file:
            return self._is_recorded_as_tests_own(exchange)
        return (exchange.method in READING_METHODS and is_local(host)) or self._seems_own(exchange)

    def _is_recorded_as_tests_own(self, exchange: Exchange) -> bool:
        if outline_of(exchange) not in self._tests_own:
            return False
        is_tools = self._is_tool_running and self._recorded.has_like(exchange)
        return not is_tools and is_served_here(exchange.url)

    @property
    def _is_tool_running(self) -> bool:
        return any(playback.waiting for playback in self._playbacks)

    def _seems_own(self, exchange: Exchange) -> bool:
        """Guess whether the test is driving its own server, since no file says so."""
        server, actor = urlsplit(exchange.url).netloc, current_actor()
        if server in self._senders:
            if server in self._unproven:
                return not self._has_asked_model
            return self._senders[server] == actor or not self._is_tool_running
        if self._has_asked_model or not is_served_here(exchange.url):
            return False
        if is_in_memory():
            self._senders[server] = None  # The agent runs in the sender's own thread or task.
        else:
            self._senders[server], self._unproven[server] = actor, _title(exchange)
        return True

    def note_model_request(self) -> None:
        """Note that the model is asked, which a server may do while its client waits."""
        actor, self._has_asked_model = current_actor(), True
        for server in list(self._unproven):
            if (sender := self._senders[server]) and sender.may_wait_for(actor):
                del self._unproven[server]

    def answer(self, exchange: Exchange) -> HttpResponse:
        """Return the recorded response. Raises `Diverged` if there is none."""
        if response := self._recorded.answer(exchange):
            return response
        if endpoints.is_ignored(exchange.url):
            return writers.error_response(
                403, {"message": "fixturegate's replay sends nothing out"}
            )
        if not self._has_file:
            problem = f"the code sent {_title(exchange)}, which is no part of a conversation"
            missing = f"there is no {requests_path(self._playbacks[0].fixture.path)} to answer it"
            raise self._fail(
                f"{problem} and is not recorded, so it was refused: {missing}; {_REMEDY}", None
            )
        problem, diff = self._recorded.refusal(exchange)
        raise self._fail(f"{problem}, so it was not sent{'' if diff else f'; {_REMEDY}'}", diff)

    def finish(self, stood_in: Collection[str]) -> None:
        """Fail for what the code left undone. `stood_in` are the tools that did not really run."""
        for title in self._unproven.values():
            problem = f"{title} was sent, as the test's own request, but it caused no model call"
            self._fail(f"{problem}; {_REMEDY}", None)
        if not any(playback.may_stop_early for playback in self._playbacks):
            for title in self._recorded.unmade_writes(stood_in, self._hosts):
                self._fail(f"the recording has {title}, which the code no longer makes", None)


def _title(exchange: Exchange) -> str:
    method, _, path = outline_of(exchange).partition(" ")
    return f"{method} to {urlsplit(exchange.url).hostname or ''}{path}"
