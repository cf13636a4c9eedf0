"""Tells conversations, contracts and recordings from other files."""

from __future__ import annotations

import re
from typing import Literal

from ..core.conversation import ROLES
from ..core.json_values import Json

FileKind = Literal["conversation", "contract", "eval", "recording", "usage record", "other"]
"""Only reports say "usage record". It is not compared as a fixture, so its document is "other"."""

_META_FIELDS = frozenset({"scenario", "recorded", "provider", "model", "note"})
_CONTRACT_MARKS = frozenset({"oracle", "scorers", "budgets"})
_CONTRACT_FIELDS = _CONTRACT_MARKS | {"id", "interface", "task", "input", "provenance"}
_CONTRACTS_TRIED = 5
"""A list is a file of contracts if one of its first entries is a contract."""
_FIXTURE_FOLDER = (
    r"(?i:(?:fixture|cassette|recording|test[-_]?data|vcr)s?(?:data|files)?)(?![a-z])[^/]*/"
)
_RECORDING_PLACE = (
    r"(?i)(?:^|/)_*(?:test|spec|eval|e2e|integration|snapshot|mock)s?_*/|\.(?:har|traj)(?:\.gz)?$"
)


def _keys(*names: str) -> list[str]:
    return [rf"""(?<![\w\\])(?:{name})["']?\s*:""" for name in names]


_SIGNS: list[tuple[FileKind, list[str]]] = [
    ("conversation", _keys("meta", "scenario", "recorded")),
    ("conversation", [*_keys("turns"), r"""from["']?\s*:\s*["']?(?:system|user|assistant)\b"""]),
    ("contract", _keys("oracle", "scorers|budgets")),
    ("contract", _keys("interface", "task", "oracle")),
    ("recording", _keys("interactions|http_interactions|entries|requests|scope|request")),
]


def own_kind(value: Json) -> FileKind | None:
    """Return "conversation" or "contract" if a value resembles one, even an invalid one."""
    if isinstance(value, list):
        entries = (entry for entry in value[:_CONTRACTS_TRIED] if isinstance(entry, dict))
        return "contract" if "contract" in map(own_kind, entries) else None
    if not isinstance(value, dict):
        return None
    turns, meta = value.get("turns"), value.get("meta")
    header = meta.keys() & _META_FIELDS if isinstance(meta, dict) else set()
    if len(header) >= (5 if turns is None else 3) and "scenario" in header:
        return "conversation"
    if isinstance(turns, list) and any(type(t) is dict and t.get("from") in ROLES for t in turns):
        return "conversation"
    marks = len(_CONTRACT_MARKS & value.keys())
    fields = len(_CONTRACT_FIELDS & value.keys())
    if (marks and fields >= 5) or ("oracle" in value and "scorers" in value):
        return "contract"
    return None


def kind_of_broken(text: str) -> FileKind | None:
    """Return the kind that the keys in an unparsable text point to, or None."""
    if re.search(r'"recorded_with": ?"fixturegate"', text):
        return "recording"
    for kind, signs in _SIGNS:
        if all(re.search(sign, text) for sign in signs):
            return kind if kind != "recording" or _mentions_model_url(text) else None
    return None


def _mentions_model_url(text: str) -> bool:
    # The providers are slow to load, and checking a conversation does not need them.
    from ..read.endpoints import mentions_model_url

    return mentions_model_url(text)


def in_fixture_folder(path: str) -> bool:
    return re.search(_FIXTURE_FOLDER, path) is not None


def may_be_recording(path: str) -> bool:
    """Return whether a file that cannot be read may be a recording, judging by its path."""
    return in_fixture_folder(path) or re.search(_RECORDING_PLACE, path) is not None
