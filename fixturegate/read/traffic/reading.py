"""From the exchanges that no conversation holds to `Traffic`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ...core.json_values import Json, plain_key
from ...syntax.json_text import identity
from .. import endpoints
from ..exchange import Exchange, Stream, bare_url
from ..fields import rest
from . import json_rpc
from .contents import Contents, body_of
from .issued_ids import with_ids_followed
from .provider_noise import with_deltas_joined, with_models_by_id, without_provider_noise
from .records import Traffic

_STATUS_KEYS = frozenset({"status", "state", "processingstatus", "taskstatus"})
_UNFINISHED = (
    r"(?i)(?:\w+_state_)?(?:pending|queued|in.?queue|in.?progress|processing|running|validating"
    r"|finalizing|starting|not.?started|submitted|scheduled|cancell?ing)"
)
_FETCHED_WITH_POST = r"(?i)[:/](?:fetch\w*operation|status|poll)$"
_CREDENTIALS = frozenset({"apikey", "accesstoken", "clientsecret"})
_TIMING = frozenset({"requestcounts", "batchstats", "progress"})


def read_other_traffic(exchanges: Sequence[Exchange], issued: Mapping[str, str]) -> list[Traffic]:
    """Read exchanges, in order. `issued` is as `with_ids_followed` takes it."""
    whole = _without_polls(list(json_rpc.with_replies_joined(exchanges)))
    return [*map(_without_new_id, with_ids_followed([*map(read_exchange, whole)], issued))]


def read_exchange(exchange: Exchange) -> Traffic:
    """Read one exchange by itself."""
    request, response = body_of(exchange.request), body_of(exchange.response)
    procedure, tool, is_providers = "", endpoints.recorded_tool(exchange), False
    if json_rpc.is_request(request):
        procedure = request["method"]
        tool, request, response = json_rpc.read_call(exchange)
    elif is_providers := endpoints.is_to_provider(exchange):
        if isinstance(exchange.response.body, Stream):
            response = with_deltas_joined(response)
        if type(request) is dict and exchange.method == "POST":
            request = rest(request, ())
        response = without_provider_noise(response, exchange)
        if endpoints.lists_models(exchange):
            response = with_models_by_id(response)
        elif _is_unfinished(response):
            response = _without_progress(response)
    if type(request) is dict:
        request = {k: v for k, v in request.items() if plain_key(k) not in _CREDENTIALS}
    embeds = re.search("(?i)embed|feature-extraction", bare_url(exchange.url))
    contents = Contents(returns_vectors=is_providers and embeds is not None)
    request, response = contents.read(request, "request"), contents.read(response, "response")
    return Traffic(exchange, request, response, contents.vectors, is_providers, procedure, tool)


def _says_unfinished(key: str, value: Json) -> bool:
    is_status = plain_key(key) in _STATUS_KEYS and type(value) is str
    return is_status and re.fullmatch(_UNFINISHED, value) is not None


def _is_unfinished(body: Json) -> bool:
    if type(body) is not dict:
        return False
    if "/operations/" in str(body.get("name")) or "done" in body:
        return not body.get("done")
    holders = [holder for holder in (body, body.get("metadata")) if type(holder) is dict]
    return any(_says_unfinished(*field) for holder in holders for field in holder.items())


def _without_progress(job: Json) -> Json:
    """Return an unfinished job without how far it had come when it was asked."""
    kept = {}
    for key, value in job.items():
        if key == "metadata" and type(value) is dict:
            kept[key] = _without_progress(value)
        elif _says_unfinished(key, value) and "cancel" not in value.lower():
            kept[key] = "(unfinished)"
        elif plain_key(key) not in _TIMING:
            kept[key] = value
    return kept


def _without_polls(exchanges: list[Exchange]) -> list[Exchange]:
    """Drop each look at an unfinished job that was looked at again before anything was changed."""
    kept: list[Exchange] = []
    asked_again: set[bytes] = set()
    for one in reversed(exchanges):
        if one.method == "GET" or re.search(_FETCHED_WITH_POST, bare_url(one.url)):
            request = identity([one.url, one.request.body])
            is_waiting = one.status == 202 or _is_unfinished(one.response.body)
            if request in asked_again and is_waiting and one.status < 300:
                continue
            asked_again.add(request)
        else:
            asked_again.clear()
        kept.append(one)
    return kept[::-1]


def _without_new_id(one: Traffic) -> Traffic:
    """Drop the id that a provider gave its answer to a POST, unless it is used again."""
    is_answer = one.is_providers and one.exchange.method == "POST" and type(one.response) is dict
    if not is_answer or re.search(r"id \d+>", str(one.response.get("id"))):
        return one
    return one._replace(response={k: v for k, v in one.response.items() if k != "id"})
