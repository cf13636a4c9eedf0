"""Intercept HTTP requests with vcrpy, whichever library sends them. No cassette is written."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from importlib.metadata import PackageNotFoundError, version
from typing import Any, NamedTuple

from ..core.errors import UsageError, note_caught
from ..core.json_values import JsonObject
from ..read.bodies import decode
from ..read.exchange import Exchange
from ..syntax.json_text import dumps

_OLDEST_VCRPY = 10
"""An older one may not know httpx2, and would let the SDKs' requests through unseen."""


class HttpResponse(NamedTuple):
    status: int
    headers: dict[str, list[str]]
    body: bytes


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


class Captured(NamedTuple):
    """An exchange that really happened. Its times are in seconds, from `time.monotonic`."""

    exchange: Exchange
    started: float
    ended: float
    """When the last byte of the response had arrived."""


def exchange_of(sent: HttpRequest, received: HttpResponse, number: int = 0) -> Exchange:
    """Decode a request and its response into the form that the readers take."""
    request = decode(sent.headers, sent.body)
    response = decode(received.headers, received.body)
    return Exchange(sent.method.upper(), sent.url, received.status, request, response, (number,))


def _request_from_vcr(request: Any) -> HttpRequest:
    body = request.body_bytes or b""
    if not isinstance(body, bytes):
        # aiohttp hands over `json=` and forms before it has encoded them.
        body = dumps(body) if isinstance(body, dict) else b""
    headers = {name: [value] for name, value in request.headers.items()}
    return HttpRequest(request.method, request.uri, headers, body)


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
            request.started = time.monotonic()
            return False

        def _append_filtered_request(self, request: Any, response: Any) -> None:
            ended = time.monotonic()
            headers = {name: list(values) for name, values in response["headers"].items()}
            body = response["body"].get("string", b"")
            received = HttpResponse(response["status"]["code"], headers, body)
            with lock:
                exchange = exchange_of(_request_from_vcr(request), received, len(captured))
                # The steps of a redirect that aiohttp followed are seen only afterwards.
                captured.append(Captured(exchange, getattr(request, "started", ended), ended))

    with Capturing.use(path="", record_mode="all"):
        yield captured


@contextlib.contextmanager
def answering_with(
    respond: Callable[[HttpRequest], HttpResponse], passes: Callable[[HttpRequest], bool]
) -> Iterator[None]:
    """Answer every request with `respond`, except those that `passes` lets through."""

    class Answering(_cassette_class()):  # type: ignore[misc]
        def filter_request(self, request: Any) -> Any:
            return None if passes(_request_from_vcr(request)) else request

        def can_play_response_for(self, request: Any) -> bool:
            return not passes(_request_from_vcr(request))

        def append(self, request: Any, response: Any) -> None:
            pass

        def play_response(self, request: Any) -> Any:
            status, headers, body = respond(_request_from_vcr(request))
            return {
                "status": {"code": status, "message": ""},
                "headers": headers,
                "body": {"string": body},
            }

    with Answering.use(path="", record_mode="none"):
        yield
