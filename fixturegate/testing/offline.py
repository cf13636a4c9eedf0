"""Block the connections that HTTP interception does not see, such as a WebSocket."""

from __future__ import annotations

import contextlib
import ipaddress
import socket
from collections.abc import Callable, Collection, Iterator
from typing import Any
from unittest import mock

from ..core.errors import note_caught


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
def offline(allowed: Collection[str], refused: Callable[[str], None]) -> Iterator[None]:
    """Refuse to look up or connect to any host but this machine and the allowed ones."""
    known = set(allowed)
    look_up = socket.getaddrinfo

    def check(host: str | bytes | None) -> None:
        name = (host.decode() if isinstance(host, bytes) else host or "").lower()
        if name not in known and not is_local(name):
            refused(name)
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

    with (
        mock.patch.object(socket, "getaddrinfo", guarded_look_up),
        mock.patch.object(socket.socket, "connect", guarded(socket.socket.connect)),
        mock.patch.object(socket.socket, "connect_ex", guarded(socket.socket.connect_ex)),
    ):
        yield
