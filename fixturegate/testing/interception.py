"""Intercept HTTP requests with vcrpy, whichever library sends them. No cassette is written."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping
from importlib.metadata import PackageNotFoundError, version
from typing import Any, NamedTuple

from ..authoring.tool_requests.selection import Captured
from ..core.errors import UsageError, note_caught
from ..core.json_values import Json, JsonObject, map_json
from ..read.bodies import decode
from ..read.endpoints import is_model_call
from ..read.exchange import Exchange
from ..read.traffic.contents import by_name, described
from ..syntax.json_text import dumps
from .own_server import is_served_here

_OLDEST_VCRPY = 10
"""An older one may not know httpx2, and would let the SDKs' requests through unseen."""


class HttpResponse(NamedTuple):
    status: int
    headers: dict[str, list[str]]
    body: bytes
    reason: str = ""


class HttpRequest(NamedTuple):
    method: str
    url: str
    headers: dict[str, list[str]]
    body: bytes


class SentRequest(NamedTuple):
    """One request to the model."""

    body: JsonObject
    text: str
    """The body as JSON, to search in."""


def exchange_of(sent: HttpRequest, received: HttpResponse) -> Exchange:
    """Decode a request and its response into the form that the readers take."""
    request = decode(sent.headers, sent.body)
    response = decode(received.headers, received.body)
    return Exchange(sent.method.upper(), sent.url, received.status, request, response, (0,))


def _as_data(body: Any) -> Json:
    """Return a body that is still an object as JSON, with a file or a stream by its type's name."""

    def leaf(value: Any) -> Json:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, bytes | bytearray | memoryview):
            return described(bytes(value))
        if hasattr(value, "_fields"):  # This is aiohttp's `FormData`.
            return _as_data(by_name((named["name"], part) for named, _, part in value._fields))
        if isinstance(value, Mapping):
            return _as_data(by_name(value.items()))
        return type(value).__name__ if isinstance(value, Iterable | AsyncIterable) else str(value)

    if isinstance(body, list | tuple) and all(type(f) is tuple and len(f) == 2 for f in body):
        body = by_name(body)
    return map_json(body, leaf, key=str)


def _request_from_vcr(request: Any) -> HttpRequest:
    body = request.body
    if not isinstance(body, list) or all(isinstance(chunk, bytes) for chunk in body):
        body = request.body_bytes or b""
    if not isinstance(body, bytes):
        # aiohttp hands over `json=` and forms before it has encoded them.
        body = dumps(_as_data(body))
    headers = {name: [value] for name, value in request.headers.items()}
    return HttpRequest(request.method, request.uri, headers, body)


def _step_of_redirect(request: Any, earlier: list[Captured]) -> HttpRequest:
    """Return a request of a redirect that aiohttp followed, which is seen only afterwards."""
    sent = _request_from_vcr(request)
    is_later_step = earlier and 300 <= earlier[-1].exchange.status < 400 and not sent.body
    # In replay vcrpy asks for each later step with a GET, even after status 307.
    return sent._replace(method="GET") if is_later_step else sent


def _cassette_class() -> Any:
    """Return a vcrpy cassette class that uses no file. Raises `UsageError` without vcrpy."""
    try:
        is_recent = int(version("vcrpy").partition(".")[0]) >= _OLDEST_VCRPY
    except PackageNotFoundError as error:
        note_caught(error)
        is_recent = False
    if not is_recent:
        raise UsageError(
            f"recording and replay need vcrpy {_OLDEST_VCRPY} or later;"
            " install fixturegate with its `record` extra"
        )
    # vcrpy is an optional extra.
    from vcr.cassette import Cassette

    class InMemory(Cassette):  # type: ignore[misc]
        def _load(self) -> None:
            pass

        def _save(self, force: bool = False) -> None:
            pass

    return InMemory


@contextlib.contextmanager
def capturing() -> Iterator[list[Captured]]:
    """Let every request through, and give a list to which each exchange is added as it ends."""
    captured: list[Captured] = []
    lock = threading.Lock()

    class Capturing(_cassette_class()):  # type: ignore[misc]
        def can_play_response_for(self, request: Any) -> bool:
            # aiohttp empties a form as it sends it.
            request.sent, request.started = _request_from_vcr(request), time.monotonic()
            return False

        def _append_filtered_request(self, request: Any, response: Any) -> None:
            ended = time.monotonic()
            started = getattr(request, "started", ended)
            sent = getattr(request, "sent", None) or _step_of_redirect(request, captured)
            headers = {name: list(values) for name, values in response["headers"].items()}
            status, body = response["status"], response["body"].get("string", b"")
            received = HttpResponse(status["code"], headers, body)
            exchange = exchange_of(sent, received)
            # The search for a server is slow, and matters only if it may have asked the model.
            inner = (one.exchange for one in captured if one.started >= started)
            is_own = not is_model_call(exchange) and any(map(is_model_call, inner))
            is_own = is_own and is_served_here(exchange.url)
            clock, reason = time.time() - (ended - started), status["message"] or ""
            with lock:
                exchange = exchange._replace(pointer=(len(captured),))
                captured.append(Captured(exchange, started, ended, clock, body, reason, is_own))

    with Capturing.use(path="", record_mode="all"):
        yield captured


@contextlib.contextmanager
def answering_with(respond: Callable[[HttpRequest], HttpResponse | None]) -> Iterator[None]:
    """Answer every request with `respond`, and really send those for which it returns None."""

    def answer_to(request: Any) -> HttpResponse | None:
        # vcrpy asks about one request several times.
        if not hasattr(request, "answer"):
            request.answer = respond(_request_from_vcr(request))
        answer: HttpResponse | None = request.answer
        return answer

    class Answering(_cassette_class()):  # type: ignore[misc]
        def filter_request(self, request: Any) -> Any:
            return request if answer_to(request) else None

        def can_play_response_for(self, request: Any) -> bool:
            return answer_to(request) is not None

        def find_requests_with_most_matches(self, request: Any) -> list[tuple[Any]]:
            return [(request,)]  # This is how vcrpy follows a redirect for aiohttp.

        def append(self, request: Any, response: Any) -> None:
            pass

        def play_response(self, request: Any) -> Any:
            status, headers, body, reason = request.answer
            return {
                "status": {"code": status, "message": reason},
                "headers": headers,
                "body": {"string": body},
            }

    with Answering.use(path="", record_mode="none"):
        yield
