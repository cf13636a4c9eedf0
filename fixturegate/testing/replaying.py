"""Answer the real SDKs from a conversation."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import get_args
from urllib.parse import urlsplit

from ..core.conversation import Call, Conversation
from ..core.errors import describe_crash, note_caught
from ..core.json_values import Json, JsonObject
from ..core.safe_text import visible_lines
from ..diff.file_diff import FileDiff
from ..read import endpoints
from ..read.exchange import Exchange
from ..read.model_calls import KnownCalls, read_traffic
from ..read.providers import providers_for
from ..report.text import render_file
from ..scan.masker import Masked, Masker
from ..syntax.json_text import dumps
from . import interception, stubs, writers
from .fixture import Fixture, StrPath, load_scenario
from .interception import HttpRequest, HttpResponse, SentRequest
from .key_order import KeyOrders, in_order, key_orders
from .metering import note_replayed
from .offline import host_names, offline
from .other_requests import OtherRequests
from .playback import Playback
from .script import Aspect

_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")
_PENDING = writers.error_response(599, {"message": "fixturegate has yet to answer"})
"""A placeholder response. Its status shows which conversation a new request belongs to."""


class Diverged(AssertionError):
    """The code under test did not do what the conversation records."""


class ToolError(Exception):
    """A tool's result is an error; `output` holds it."""

    def __init__(self, output: Json):
        super().__init__(output)
        self.output = output
        self.add_note(
            "The tool failed, as the conversation has it. If your code catches only some"
            " exceptions, give `with_error` one of those, such as pydantic-ai's `ToolFailed`."
            " LangGraph needs `ToolErrorMiddleware`. See docs/frameworks.md."
        )


class Replay:
    """A replay in progress."""

    def __init__(self, playbacks: Sequence[Playback], allow_hosts: Collection[str]):
        self.requests: list[SentRequest] = []
        """What the code under test sent, in order."""
        self._playbacks = playbacks
        self._started: list[Playback] = []
        self._exchanges: list[Exchange] = []
        self._known_calls = KnownCalls()
        self._failure = ""
        self._masker = Masker(playbacks[0].fixture.settings)
        self._others = OtherRequests(playbacks, allow_hosts, self._masker, self._fail)
        self._stood_in: set[str] = set()
        self._stubs = contextlib.ExitStack()
        self._lock = threading.RLock()

    def run_tool(self, tool: str, args: Mapping[str, Json] | None = None) -> Json:
        """Stand in for a tool: return its recorded output, or raise `ToolError` with it."""
        __tracebackhide__ = True
        with self._lock:
            for playback in self._started:
                for call in playback.waiting:
                    if call["tool"] == tool and (args is None or call["args"] == args):
                        return self._output(playback, call)
            raise self._unexpected(tool, args or {})

    def stub(self, function: object, tool: str = "") -> None:
        """Have a function return a tool's recorded results until the block ends, and not run.

        `function` may be a framework's tool. `tool` is by default its name.
        """
        plain = stubs.function_in(function)
        name = tool or str(getattr(function, "name", plain.__name__))
        if all(call["tool"] != name for one in self._playbacks for call in one.fixture.calls):
            raise LookupError(f"the model never calls `{name}`; give `stub` the name of the tool")
        answered: list[tuple[Playback, Call]] = []

        def answer(*args: object, **kwargs: object) -> object:
            __tracebackhide__ = True
            with self._lock:
                waiting = [(p, c) for p in self._started for c in p.waiting if c["tool"] == name]
                # Code that tries again, or looks the same thing up again, gets the same result.
                known = [*waiting, *reversed(answered)]
                if not known:
                    raise self._unexpected(name, {})
                playback, call = known[stubs.closest([c for _, c in known], args, kwargs)]
                answered.append((playback, call))
                output = self._output(playback, call)
            try:
                return stubs.as_returned(plain, output)
            except ValueError as error:
                note_caught(error)
            if call["ref"] in playback.fixture.altered - playback.fixture.padded:
                return output  # The variant may be malformed on purpose.
            raise self._fail(f"the result of `{name}` is not what `{plain.__name__}` returns")

        self._stubs.enter_context(stubs.answering(plain, answer))

    @cached_property
    def _key_orders(self) -> KeyOrders:
        return key_orders(turn for one in self._playbacks for turn in one.fixture.turns)

    def _output(self, playback: Playback, call: Call) -> Json:
        """Return a call's output for the code to have, or raise it if it is an error."""
        __tracebackhide__ = True
        # A written call's result may be only in the scenario's next part.
        later = (other.deliver(call) for other in self._playbacks if other.repeats(call))
        if (result := playback.deliver(call) or next(later, None)) is None:
            raise self._fail(f"the call of `{call['tool']}` has no recorded result")
        playback.waiting = [other for other in playback.waiting if other is not call]
        self._stood_in.add(call["tool"])
        if result.get("is_error"):
            raise playback.fixture.raised.get(call["ref"]) or ToolError(result["output"])
        return in_order(result["output"], self._key_orders)

    def _unexpected(self, tool: str, args: Mapping[str, Json]) -> Diverged:
        waiting = [call for playback in self._started for call in playback.waiting]
        wanted = ", ".join(self._format_call(call["tool"], call["args"]) for call in waiting)
        ran = self._format_call(tool, args)
        return self._fail(f"the code ran {ran}, but the model was waiting for {wanted or 'none'}")

    def _format_call(self, tool: str, args: Mapping[str, Json]) -> str:
        return f"{tool}({dumps(self._masker.mask(dict(args))).decode()})"

    def _fail(self, problem: str, diff: Masked[FileDiff] | None = None) -> Diverged:
        """Return the error to raise. It holds the first failure, as later ones follow from it."""
        path = diff.value.path if diff else self._playbacks[0].fixture.path
        message = visible_lines(self._masker.mask(f"{path}: {problem}"))
        if diff:
            message += f" (- recorded, + now)\n\n{render_file(diff)}"
        self._failure = self._failure or message
        return Diverged(self._failure)

    def _respond(self, sent: HttpRequest) -> HttpResponse | None:
        """Return the response, or None if the request may be sent. One to a model never may."""
        # An SDK would retry after an exception, so a failure is raised only when the block ends.
        with self._lock:
            try:
                pending = interception.exchange_of(sent, _PENDING)
                is_other = not endpoints.holds_turns(pending) or endpoints.is_ignored(sent.url)
                if is_other and self._others.passes(pending):
                    return None
                note_replayed(self, [playback.fixture for playback in self._playbacks])
                if not self._failure:
                    return self._others.answer(pending) if is_other else self._answer(sent, pending)
            except Diverged:
                pass
            except Exception as error:
                note_caught(error)
                self._fail(describe_crash(error))
            return writers.error_response(
                400, {"type": "invalid_request_error", "message": self._failure}
            )

    def _answer(self, sent: HttpRequest, pending: Exchange) -> HttpResponse:
        self._others.note_model_request()
        api, body = self._api_of(pending), pending.request.body
        assert isinstance(body, dict)
        self.requests.append(SentRequest(body, dumps(body).decode()))
        reading = read_traffic([*self._exchanges, pending], self._known_calls)
        if reading.left:
            raise self._fail(f"{self._request} cannot be read: {reading.left[0].cause}")
        place, live = next(
            (place, conversation)
            for place, conversation in enumerate(reading.conversations)
            if conversation["turns"][-1].get("error", {}).get("http_status") == _PENDING.status
        )
        playback = self._playback_for(place, live, api)
        if (turn := playback.advance(live)) is None:
            raise self._fail(f"{self._request} asks for a reply after the last one recorded")
        model = str(body.get("model") or endpoints.model_in(sent.url))
        if not _shows_thinking(playback.fixture, api, body):
            turn.pop("thinking", None)
        reply = writers.content_of(turn, f"replay{len(self.requests)}", model)
        answer = writers.response_for(api, pending, reply, turn, retry=playback.is_asked_again)
        response = interception.exchange_of(sent._replace(body=b""), answer)
        self._exchanges.append(response._replace(request=pending.request))
        return answer

    @property
    def _request(self) -> str:
        return f"request {len(self.requests)}"

    def _api_of(self, exchange: Exchange) -> str:
        provider = next(providers_for(exchange), None)
        where = urlsplit(exchange.url)
        sent = f"the code sent {exchange.method} to {where.hostname}{where.path}"
        if provider is None:
            raise self._fail(f"{sent}, which is no part of a conversation; stub that call")
        if provider.name not in writers.WRITERS or not isinstance(exchange.request.body, dict):
            raise self._fail(f"{sent}, but replay answers only {', '.join(writers.WRITERS)}")
        return provider.name

    def _playback_for(self, place: int, live: Conversation, api: str) -> Playback:
        """Return the playback that `live` follows. Raises `Diverged` if none does."""
        is_new = place >= len(self._started)
        fresh = [playback for playback in self._playbacks if playback not in self._started]
        if is_new and not fresh:
            # The request is compared with the conversation that it should have continued.
            last = self._started[-1]
            problem = f"{self._request} starts a conversation that is not recorded"
            raise self._fail(problem, last.divergence(live, api, self._started, restarted=True))
        diffs = []
        for playback in fresh if is_new else [self._started[place]]:
            if (diff := playback.divergence(live, api, self._started)) is None:
                if is_new:
                    self._started.append(playback)
                return playback
            diffs.append(diff)
        closest = min(diffs, key=lambda diff: len(diff.value.changes))
        raise self._fail(f"{self._request} differs from the recording", closest)

    def _finish(self, *, is_complete: bool) -> None:
        __tracebackhide__ = True
        for playback in self._playbacks if is_complete else ():
            if diff := playback.unfinished():
                self._fail("the code stopped before the conversation's end", diff)
            for call in playback.undelivered():
                remedy = (
                    "The provider ran that tool, and replay leaves such calls out"
                    if call.get("server")
                    else "Pass its function to `session.stub`, or use `session.run_tool`"
                )
                self._fail(
                    f"the variant's result of `{call['tool']}` never reached the code,"
                    f" so it was not tested. {remedy}"
                )
            for call in playback.crashed():
                self._fail(f"`{call['tool']}` raised on the variant's result, so it was not tested")
        if is_complete:
            self._others.finish(self._stood_in)
        if self._failure:
            raise Diverged(self._failure) from None


def _shows_thinking(fixture: Fixture, api: str, request: JsonObject) -> bool:
    """Tell whether to replay thinking. Code that never asks for it may expect the text first."""
    return fixture.meta["provider"] == api or "thinking" in request or "reasoning" in request


@contextlib.contextmanager
def replay(
    conversation: Fixture | StrPath,
    *more: Fixture,
    ignore: Collection[Aspect] = (),
    strict: bool = False,
    allow_hosts: Collection[str] = (),
) -> Iterator[Replay]:
    """Answer every model request in the block from a conversation. Raises `Diverged` at its end.

    `strict` also compares the model and the parameters. `allow_hosts` are really reached by what is
    not a conversation. Any other request of a tool is answered as it was recorded.
    """
    __tracebackhide__ = True
    if isinstance(ignore, str) or not set(ignore) <= set(get_args(Aspect)):
        raise ValueError(f"`ignore` is a list of any of {', '.join(get_args(Aspect))}")
    hosts = host_names(allow_hosts)
    fixtures = [conversation] if isinstance(conversation, Fixture) else load_scenario(conversation)
    playbacks = [Playback(one, frozenset(ignore), strict=strict) for one in (*fixtures, *more)]
    session = Replay(playbacks, hosts)
    try:
        with (
            session._stubs,
            _placeholder_keys(),
            offline(hosts, session._fail),
            interception.answering_with(session._respond),
        ):
            yield session
    except Exception:
        # This is probably the SDK's error for our refusal, and the diff says more.
        session._finish(is_complete=False)
        raise
    session._finish(is_complete=True)


@contextlib.contextmanager
def _placeholder_keys() -> Iterator[None]:
    """Set the API keys that are unset, since the SDKs refuse to make a client without one."""
    missing = [name for name in _KEYS if name not in os.environ]
    os.environ.update(dict.fromkeys(missing, "replay"))
    try:
        yield
    finally:
        for name in missing:
            os.environ.pop(name, None)
