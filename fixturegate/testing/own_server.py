"""Recognise a test's requests to a server that it runs itself, in which the agent may live."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import inspect
import socket
import threading
from typing import NamedTuple
from urllib.parse import urlsplit

from .offline import is_local

_IN_MEMORY = ("ASGITransport", "WSGITransport")
_INTERNET = (socket.AF_INET, socket.AF_INET6)


def is_served_here(url: str) -> bool:
    """Tell whether this process answers the request that is being intercepted."""
    return is_in_memory() or _listens_at(url)


def is_in_memory() -> bool:
    """Tell whether the request that is being intercepted goes to an ASGI or WSGI app."""
    # vcrpy does not say which transport it has intercepted, but its own frame holds it.
    frame = inspect.currentframe()
    while frame and not frame.f_code.co_name.startswith("_vcr_handle"):
        if frame.f_code.co_name in ("getresponse", "new_request"):
            return False  # This is another library's request, made within such a server.
        frame = frame.f_back
    classes = type(frame.f_locals.get("self")).__mro__ if frame else ()
    return any(one.__name__ in _IN_MEMORY for one in classes)


def _listens_at(url: str) -> bool:
    address = urlsplit(url)
    if not is_local(address.hostname or "") or not address.port:
        return False
    # The standard library has no list of a process's sockets.
    for one in gc.get_objects():
        if issubclass(type(one), socket.socket):
            with contextlib.suppress(OSError):
                is_tcp = one.type == socket.SOCK_STREAM and one.family in _INTERNET
                if is_tcp and one.getsockname()[1] == address.port:
                    return True
    return False


class Actor(NamedTuple):
    """A thread, and the task that it is running, if any."""

    thread: int
    task: object

    def may_wait_for(self, other: Actor) -> bool:
        """Tell whether the other can run while this one waits for a response."""
        return self.thread != other.thread or self.task not in (None, other.task)


def current_actor() -> Actor:
    task = None
    with contextlib.suppress(RuntimeError):
        task = asyncio.current_task()
    return Actor(threading.get_ident(), task)
