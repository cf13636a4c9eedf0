"""Work out the time, tokens and money that some HTTP traffic spent on models."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..authoring.tool_requests.selection import Captured
from ..contracts.usage_records import Spent
from ..core.json_values import JsonObject
from ..project.settings import PriceEntry
from ..read import endpoints
from ..read.exchange import Exchange, bare_url, first_object
from ..read.polling import is_fetched_reply
from ..read.providers import is_model_response
from ..read.recording import read_exchanges
from ..read.usage import Usage, usage_in, usage_report
from .pricing import BilledCall, cost_of


class Measurement(NamedTuple):
    spent: Spent
    tokens: JsonObject | None
    """The totals, or None if a reply does not give its counts."""


def _asked_model(exchange: Exchange) -> str:
    named = first_object(exchange.request.body).get("model")
    return named if isinstance(named, str) and named else endpoints.model_in(exchange.url)


def uses_model(exchange: Exchange) -> bool:
    """Tell whether an exchange is with a model. An application's own chat endpoint names none."""
    if not endpoints.is_model_call(exchange):
        return is_fetched_reply(exchange)
    is_reply = is_model_response(first_object(exchange.response.body))
    return bool(_asked_model(exchange)) or is_reply or endpoints.has_no_conversation(exchange.url)


def _billed_calls(exchanges: list[Exchange]) -> Iterator[BilledCall]:
    """Yield the calls that were answered. A refused one, such as a rate limit, costs nothing."""
    recording = read_exchanges(exchanges)
    records = {record.exchange.pointer: record for record in recording.call_records}
    for exchange in recording.unpolled_exchanges:
        url, asked = exchange.url, _asked_model(exchange)
        is_free = endpoints.counts_tokens(url) or bare_url(url).endswith("/moderations")
        if is_free or not 200 <= exchange.status < 300:
            continue
        if record := records.get(exchange.pointer):
            # Anthropic's first event has counts too, but they are not the final ones.
            tokens = Usage() if record.is_cut_off else record.usage
            served = record.served_model.rpartition(", ")[2]
            yield BilledCall(url, record.provider, asked, served, tokens, record.usage_report)
        elif exchange.method != "GET":
            body = [first_object(exchange.response.body)]
            yield BilledCall(url, "", asked, "", usage_in(body), usage_report(body))


def total(figures: Iterable[float | str]) -> float | str:
    """Add figures up, or return the reason of the first one that is not known."""
    added = 0.0
    for figure in figures:
        if isinstance(figure, str):
            return figure
        added += figure
    return round(added, 9)


def measure(traffic: Iterable[Captured], prices: Sequence[PriceEntry]) -> Measurement | None:
    """Measure the model calls in the traffic, or return None if none was answered.

    The latency runs from the first request to the end of the last reply.
    """
    timed = [one for one in traffic if uses_model(one.exchange)]
    exchanges = [one.exchange._replace(pointer=(number,)) for number, one in enumerate(timed)]
    if not any(exchange.status for exchange in exchanges):
        return None
    calls = list(_billed_calls(exchanges))
    seconds = max(one.ended for one in timed) - min(one.started for one in timed)
    spent = Spent(round(seconds * 1000), total(cost_of(call, prices) for call in calls))
    if not all(call.tokens.input for call in calls):
        return Measurement(spent, None)
    counts = {name: sum(getattr(c.tokens, name) or 0 for c in calls) for name in Usage._fields}
    return Measurement(spent, counts)
