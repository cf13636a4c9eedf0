"""One module for each provider's wire format; `wire.Provider` says what a module has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import cast

from ..endpoints import address, first_object
from ..exchange import Exchange
from ..wire import Provider

PROVIDERS = {
    "gemini": r"(?i:generatecontent)",
    "interactions": r"/v1\w*/(?:.*/)?interactions",
    "anthropic": r"/v1/messages",
    "responses": r"/responses",
    "converse": r"/converse(?:-stream)?",
    "cohere": r"/v2/chat",
    "ollama": r"/api/(?:chat|generate)",
    "cohere_v1": None,
    "chat": r"/chat/completions",
    "completions": r"(?<!chat)/completions|/v1/complete",
}
"""Each module, with how its URLs end. For any other URL, the modules are asked in this order."""


@cache
def _load(name: str) -> Provider:
    return cast("Provider", import_module(f".{name}", __name__))


@cache
def _paths() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{end})$" for name, end in PROVIDERS.items() if end))


def providers_for(exchange: Exchange) -> Iterator[Provider]:
    """The one that the URL names, and then any that recognise the bodies."""
    if found := _paths().search(address(exchange.url)):
        yield _load(str(found.lastgroup))
    request, response = first_object(exchange.request.body), first_object(exchange.response.body)
    yield from (p for p in map(_load, PROVIDERS) if p.recognises(request, response))
