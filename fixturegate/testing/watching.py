"""Watch what httpx and httpx2 send and receive. Unlike vcrpy, this never holds a stream back."""

from __future__ import annotations

import contextlib
import functools
import inspect
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any
from unittest import mock

from ..authoring.tool_requests.selection import Captured
from .interception import HttpRequest, HttpResponse, exchange_of

_LIBRARIES: list[Any] = []
with contextlib.suppress(ImportError):
    import httpx

    _LIBRARIES.append(httpx)
with contextlib.suppress(ImportError):
    import httpx2

    _LIBRARIES.append(httpx2)


class Watched:
    """One request, and as much of its response as the client has read."""

    def __init__(self, request: HttpRequest):
        self._request = request
        self._headers: dict[str, list[str]] = {}
        self._chunks: list[bytes] = []
        self.started = self._ended = time.monotonic()
        self.status = 0
        self.is_played_back = False
        """Whether the response came from a cassette or a mock, and not over a connection."""

    def add(self, chunk: bytes) -> bytes:
        self._chunks.append(chunk)
        self._ended = time.monotonic()
        return chunk

    def follow(self, response: Any, tee: Callable[[Any, Watched], Any]) -> None:
        self.status = response.status_code
        self.is_played_back = "network_stream" not in response.extensions
        self._headers = {name: [value] for name, value in response.headers.items()}
        if response.is_stream_consumed:
            self._headers.pop("content-encoding", None)
            self.add(response.content)
        else:
            self.add(b"")
            response.stream = tee(response.stream, self)

    def captured(self) -> Captured:
        received = HttpResponse(self.status, self._headers, b"".join(self._chunks))
        return Captured(exchange_of(self._request, received), self.started, self._ended)


@functools.cache
def _tee_class(library: Any) -> Any:
    class Tee(library.SyncByteStream, library.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, stream: Any, watched: Watched):
            self._stream, self._watched = stream, watched

        def __iter__(self) -> Iterator[bytes]:
            yield from map(self._watched.add, self._stream)

        async def __aiter__(self) -> AsyncIterator[bytes]:
            async for chunk in self._stream:
                yield self._watched.add(chunk)

        def close(self) -> None:
            self._stream.close()

        async def aclose(self) -> None:
            await self._stream.aclose()

    return Tee


def _patches(library: Any, notice: Callable[[Watched], None]) -> Iterator[Any]:
    # vcrpy patches the transports, which lie below these methods, so neither disturbs the other.
    real_send, real_async_send = library.Client.send, library.AsyncClient.send

    def begin(request: Any) -> Watched | None:
        # The only GET that is a model call fetches a reply that was made in the background.
        if request.method != "POST" and "/responses/" not in request.url.path:
            return None
        body = request.read() if isinstance(request.stream, library.ByteStream) else b""
        headers = {name: [value] for name, value in request.headers.items()}
        watched = Watched(HttpRequest(request.method, str(request.url), headers, body))
        notice(watched)
        return watched

    def send(client: Any, request: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        watched, response = begin(request), real_send(client, request, **options)
        if watched and isinstance(response, library.Response):
            watched.follow(response, _tee_class(library))
        return response

    async def async_send(client: Any, request: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        watched, response = begin(request), await real_async_send(client, request, **options)
        if watched and isinstance(response, library.Response):
            watched.follow(response, _tee_class(library))
        return response

    # A method that the test's own mock has replaced sends nothing, and is not bound to a client.
    if inspect.isfunction(real_send):
        yield mock.patch.object(library.Client, "send", send)
    if inspect.isfunction(real_async_send):
        yield mock.patch.object(library.AsyncClient, "send", async_send)


@contextlib.contextmanager
def watching(notice: Callable[[Watched], None]) -> Iterator[None]:
    """Call `notice` as each request that may be for a model is about to be sent."""
    with contextlib.ExitStack() as stack:
        for library in _LIBRARIES:
            for patch in _patches(library, notice):
                stack.enter_context(patch)
        yield
