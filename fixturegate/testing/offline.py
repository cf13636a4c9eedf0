"""Block the connections that HTTP interception does not see, such as a WebSocket."""

from __future__ import annotations

import contextlib
import ipaddress
import socket
import traceback
from collections.abc import Callable, Collection, Iterator
from http.client import HTTPConnection
from typing import Any
from unittest import mock

from ..core.errors import note_caught

READING_METHODS = ("GET", "HEAD", "OPTIONS")


def is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError as error:
        note_caught(error)
        return host in ("", "localhost")
    return address.is_loopback or address.is_unspecified


def is_allowed(host: str, allowed: Collection[str]) -> bool:
    """Tell whether `allow_hosts` names a host. `localhost` names each loopback address."""
    return host in allowed or ("localhost" in allowed and bool(host) and is_local(host))


def host_names(allow_hosts: Collection[str]) -> frozenset[str]:
    """Return the `allow_hosts` option in lower case. Raises `ValueError` for a lone string."""
    if isinstance(allow_hosts, str):
        raise ValueError("`allow_hosts` is a list of host names")
    return frozenset(host.lower() for host in allow_hosts)


@contextlib.contextmanager
def offline(allowed: Collection[str], refused: Callable[[str], object]) -> Iterator[None]:
    """Refuse to look up or connect to any host but this machine and the allowed ones.

    A write that vcrpy did not see is refused on this machine too. `refused` is told why.
    """
    known = set(allowed)
    look_up, put_request = socket.getaddrinfo, HTTPConnection.putrequest

    def check(host: str | bytes | None) -> None:
        name = (host.decode() if isinstance(host, bytes) else host or "").lower()
        if name not in known and not is_local(name):
            refused(f"the code connected to {name}; stub that, or name it in `allow_hosts`")
            raise ConnectionRefusedError(f"fixturegate's replay does not connect to {name}")

    def guarded_look_up(host: Any, *arguments: Any, **options: Any) -> Any:
        check(host)
        found = look_up(host, *arguments, **options)
        known.update(str(entry[4][0]) for entry in found)
        return found

    def guarded(connect: Callable[..., Any]) -> Callable[..., Any]:
        def guarded_connect(self: socket.socket, address: Any) -> Any:
            if self.family in (socket.AF_INET, socket.AF_INET6):
                check(address[0])
            return connect(self, address)

        return guarded_connect

    def guarded_request(self: HTTPConnection, method: str, *more: Any, **options: Any) -> None:
        # vcrpy replaces the class in its module, so an earlier import or a subclass escapes it.
        callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
        is_harmless = method.upper() in READING_METHODS or is_allowed(self.host.lower(), allowed)
        if not is_harmless and "vcr.stubs" not in callers:
            refused(
                f"{method} to {self.host} was refused, as its connection cannot be recorded; write"
                " `http.client.HTTPConnection(…)` in full and re-record, or use `allow_hosts`"
            )
            raise ConnectionRefusedError("fixturegate's replay sends nothing out")
        put_request(self, method, *more, **options)

    with (
        mock.patch.object(HTTPConnection, "putrequest", guarded_request),
        mock.patch.object(socket, "getaddrinfo", guarded_look_up),
        mock.patch.object(socket.socket, "connect", guarded(socket.socket.connect)),
        mock.patch.object(socket.socket, "connect_ex", guarded(socket.socket.connect_ex)),
    ):
        yield
