"""Fields that a recorder should have left out of a conversation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from .model import Json, JsonObject, Pointer

TIME_KEYS = frozenset(
    """timestamp ts created createdat createtime creationtime creationtimestamp updatedat
    updatetime recordedat generatedat fetchedat retrievedat requestedat receivedat processedat
    executedat servertime latency latencyms latencyseconds durationms durationus durationns
    elapsed elapsedms elapsedtime elapsedseconds took tookms responsetime responsetimems
    executiontime executiontimems processingtime processingtimems processingms""".split()  # noqa: SIM905
)
"""Keys of times and durations that say when a program ran, even inside a tool's result."""

_OWN_KEYS = TIME_KEYS | frozenset(
    """id callid toolcallid tooluseid requestid responseid messageid traceid spanid runid
    startedat finishedat completedat duration usage tokens tokencount tokenusage inputtokens
    outputtokens prompttokens completiontokens totaltokens cachedtokens reasoningtokens
    systemfingerprint servicetier headers signature thoughtsignature""".split()  # noqa: SIM905
)
_EXPECTATIONS = ("expect", "assert", "should", "must", "oracle", "scorer", "budget", "threshold")


@lru_cache(4096)
def plain_key(key: str) -> str:
    """The same for `created_at`, `createdAt` and `Created-At`."""
    return key.lower().replace("_", "").replace("-", "")


def is_expectation(key: str) -> bool:
    return plain_key(key).startswith(_EXPECTATIONS)


def _objects(parent: Json, key: str) -> Iterator[tuple[int, JsonObject]]:
    items = parent.get(key)
    if isinstance(items, list):
        yield from ((n, item) for n, item in enumerate(items) if isinstance(item, dict))


def _own_objects(value: JsonObject) -> Iterator[tuple[Pointer, JsonObject]]:
    yield (), value
    for index, turn in _objects(value, "turns"):
        yield ("turns", index), turn
        for key in ("calls", "results"):
            for number, item in _objects(turn, key):
                yield ("turns", index, key, number), item


def bookkeeping_fields(value: Json, *, meta_only: bool = False) -> list[Pointer]:
    """Where a conversation, valid or not, has bookkeeping outside `args` and `output`."""
    if not isinstance(value, dict):
        return []
    places = [] if meta_only else list(_own_objects(value))
    if isinstance(value.get("meta"), dict):
        places.append((("meta",), value["meta"]))
    return [
        (*pointer, key)
        for pointer, holder in places
        for key in holder
        # Without a ref, an id may be all that joins a result to its call.
        if plain_key(key) in _OWN_KEYS and (len(pointer) < 4 or "ref" in holder)
    ]


def strip_bookkeeping(value: Json) -> None:
    for *steps, key in bookkeeping_fields(value):
        holder = value
        for step in steps:
            holder = holder[step]
        del holder[key]


def renumber_refs(value: Json) -> None:
    """Number the calls in order. Nothing changes unless every result's call is certain."""
    if not isinstance(value, dict):
        return
    waiting: dict[str, str] = {}
    edits: list[tuple[JsonObject, str]] = []
    calls = 0
    for _, turn in _objects(value, "turns"):
        refs = [call.get("ref") for _, call in _objects(turn, "calls")]
        if not all(isinstance(ref, str) for ref in refs) or len(set(refs)) < len(refs):
            return
        for _, call in _objects(turn, "calls"):
            calls += 1
            waiting[call["ref"]] = f"c{calls}"
            edits.append((call, f"c{calls}"))
        for _, result in _objects(turn, "results"):
            if not isinstance(result.get("ref"), str) or result["ref"] not in waiting:
                return
            edits.append((result, waiting.pop(result["ref"])))
    for holder, ref in edits:
        holder["ref"] = ref
