"""What one model call cost, by the team's own prices or by those that genai-prices ships."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..core.errors import note_caught
from ..core.json_values import JsonObject
from ..project.settings import PriceEntry
from ..read.usage import Usage

try:
    from genai_prices import data, data_snapshot, types
except ImportError:
    _SHIPPED = None
else:
    # The library's own snapshot may be one that the code under test has fetched.
    _SHIPPED = data_snapshot.DataSnapshot(data.providers, from_auto_update=False)

_FLAVOURS = {
    "chat-completions": "chat",
    "responses": "responses",
    "anthropic-messages": "anthropic",
}
_PRICE_VARIANTS = ("service_tier", "speed")


class BilledCall(NamedTuple):
    url: str
    api: str
    asked_model: str
    served_model: str
    tokens: Usage
    """It has no counts unless the reply gave all of them."""
    report: JsonObject
    """The reply's usage, in the API's own words."""


def cost_of(call: BilledCall, prices: Sequence[PriceEntry]) -> float | str:
    """Return the cost in US dollars, or why it is not known."""
    names = [*filter(None, (call.served_model, call.asked_model))] or ["(unnamed)"]
    own = next((e for e in prices for name in names if fnmatchcase(name, e["model"])), None)
    if own and not (own["input"] or own["output"]):
        return 0
    if not call.tokens.input:
        hint = "; a stream needs `include_usage`" * (call.api == "chat-completions")
        return f"a reply from `{names[0]}` does not give its token counts{hint}"
    if own:
        cached = call.tokens.cached or 0
        asked = (call.tokens.input - cached) * own["input"]
        asked += cached * own.get("cached_input", own["input"])
        return (asked + (call.tokens.output or 0) * own["output"]) / 1e6
    if _SHIPPED is None:
        return "the prices come with fixturegate's `record` extra, which is not installed"
    # A gateway may answer with another model than was asked for, and then only that one counts.
    for name in (name for name in names if name in names[0] or names[0] in name):
        try:
            return _list_price(_SHIPPED, call, name)
        except (LookupError, ValueError) as error:
            note_caught(error)
    return f"no price is known for `{names[0]}`; add it to the setting `prices`"


def _list_price(shipped: data_snapshot.DataSnapshot, call: BilledCall, name: str) -> float:
    try:
        seller = shipped.find_provider(None, None, call.url).id
    except LookupError:
        seller = "litellm"  # This finds the model's maker by its name, with or without a prefix.
    provider, model = shipped.find_provider_model(name, None, seller, None)
    variant = {
        key: call.report[key] for key in _PRICE_VARIANTS if type(call.report.get(key)) is str
    }
    priced = model.calc_price(_billed_units(provider, call), provider, price_context=variant)
    return float(priced.total_price)


def _billed_units(provider: types.Provider, call: BilledCall) -> types.Usage:
    """Count what is billed. Where it reads the API, the library also knows audio and searches."""
    tokens, body = call.tokens, {"usage": call.report, "usageMetadata": call.report}
    for flavour in (_FLAVOURS.get(call.api, "default"), "default"):
        with suppress(ValueError):
            _, units = provider.extract_usage(body, api_flavor=flavour)
            is_whole = units.input_tokens >= (tokens.input or 0)
            if is_whole and units.cache_read_tokens == (tokens.cached or 0):
                return units
    return types.Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_written,
    )
