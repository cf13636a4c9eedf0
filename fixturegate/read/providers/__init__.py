"""One module for each provider's wire format; `wire.Provider` says what a module has."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import cast

from ..endpoints import address, first_object
from ..exchange import Exchange
from ..wire import Provider

PROVIDERS = {
    "anthropic": r"/v1/messages",
    "chat": r"/chat/completions",
}
"""Each module, with how its URLs end. For any other URL, the modules are asked in this order."""


@cache
def _load(name: str) -> Provider:
    return cast("Provider", import_module(f".{name}", __name__))


@cache
def _paths() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{end})$" for name, end in PROVIDERS.items() if end))


def find_provider(exchange: Exchange) -> Provider | None:
    if found := _paths().search(address(exchange.url)):
        return _load(str(found.lastgroup))
    request, response = first_object(exchange.request.body), first_object(exchange.response.body)
    return next((p for p in map(_load, PROVIDERS) if p.recognises(request, response)), None)
