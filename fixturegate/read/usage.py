"""A reply's token counts, counted in one way for every provider."""

from __future__ import annotations

from itertools import filterfalse
from typing import NamedTuple

from ..core.json_values import JsonObject, plain_key

_HOLDERS = frozenset(
    {"usage", "usageMetadata", "usage_metadata", "meta", "amazon-bedrock-invocationMetrics"}
)
_INNER_HOLDERS = (
    "billedunits", "tokens", "prompttokensdetails", "inputtokensdetails",
    "completiontokensdetails", "outputtokensdetails",
)  # fmt: skip
"""A later one has the last word: Cohere's `tokens` counts more than it bills."""

_WHOLE_INPUT = (
    "prompttokens", "prompttokencount", "totalinputtokens", "promptevalcount",
    "inputtexttokencount",
)  # fmt: skip
_INPUT = ("inputtokens", "inputtokencount")
_OUTPUT = (
    "completiontokens", "outputtokens", "outputtokencount", "candidatestokencount",
    "totaloutputtokens", "evalcount", "generationtokencount",
)  # fmt: skip
_READ_APART = ("cachereadinputtokens", "cachereadinputtokencount")
_WRITTEN_APART = ("cachecreationinputtokens", "cachewriteinputtokens", "cachewriteinputtokencount")
"""Anthropic and Bedrock leave cached tokens out of their count of the input."""
_READ = (
    "cachedtokens", "cachedcontenttokencount", "totalcachedtokens", "promptcachehittokens",
    "numcachedtokens", *_READ_APART,
)  # fmt: skip
_THOUGHTS_APART = ("thoughtstokencount", "totalthoughttokens")
"""Gemini leaves thoughts out of its count of the output."""


class Usage(NamedTuple):
    """The tokens of one call. A count is None when the reply does not give it."""

    input: int | None = None
    """All of the prompt, cached or not."""
    output: int | None = None
    """All that the model wrote, its reasoning included."""
    cached: int | None = None
    """The part of the input that was read from a cache."""
    cache_written: int | None = None
    reasoning: int | None = None


def usage_objects(objects: list[JsonObject]) -> list[JsonObject]:
    """Return each object in which a reply or its events report usage, the latest last."""
    reporting = filterfalse(_HOLDERS.isdisjoint, objects)
    holders = (one[key] for one in reporting for key in sorted(_HOLDERS.intersection(one)))
    return [holder for holder in holders if type(holder) is dict]


def usage_report(objects: list[JsonObject]) -> JsonObject:
    """Return a reply's usage as one object in its API's own words, with its `service_tier`."""
    tiers = [{"service_tier": one.get("service_tier")} for one in objects]
    reports = (*tiers, *usage_objects(objects))
    return {key: value for report in reports for key, value in report.items() if value is not None}


def usage_in(objects: list[JsonObject]) -> Usage:
    """Return the usage that a reply reports. A stream may report it in several events."""
    counts: dict[str, int] = {}
    reports = usage_objects(objects)
    # Anthropic counts the input in its first event. Ollama's counts stand beside its text.
    for report in (*reports[:1], *reports[1:][-2:]) or objects[-1:]:
        fields = {plain_key(key): value for key, value in report.items()}
        inner = (fields[key] for key in _INNER_HOLDERS if type(fields.get(key)) is dict)
        for holder in (*inner, fields):
            for key, value in holder.items():
                is_count = isinstance(value, (int, float)) and 0 <= value < 10**12
                if is_count and (value or plain_key(key) not in counts):
                    counts[plain_key(key)] = int(value)

    def count(*keys: str) -> int | None:
        given = counts.keys() & keys
        return max(map(counts.__getitem__, given)) if given else None

    asked, written = count(*_WHOLE_INPUT), count(*_OUTPUT)
    if asked is None and (uncached := count(*_INPUT)) is not None:
        asked = uncached + (count(*_READ_APART) or 0) + (count(*_WRITTEN_APART) or 0)
    if thoughts := count(*_THOUGHTS_APART):
        written = (written or 0) + thoughts
    return Usage(
        input=asked,
        output=written,
        cached=count(*_READ),
        cache_written=count("cachewritetokens", *_WRITTEN_APART),
        reasoning=count("reasoningtokens", "thinkingtokens", *_THOUGHTS_APART),
    )
