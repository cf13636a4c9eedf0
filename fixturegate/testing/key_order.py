"""Give a recorded result's keys the order in which a recorded prompt shows them.

A conversation's file sorts them, so code that writes a result into a prompt would diverge.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from ..core.conversation import Turn
from ..core.json_values import Json

KeyOrders = Mapping[frozenset[str], list[str]]

_BRACE_OR_KEY = re.compile(r"""[{}]|["']([^"'\\\n]{1,200})\\*["']:""")


def key_orders(turns: Iterable[Turn]) -> KeyOrders:
    """Return the order of each set of keys that a prompt has, as JSON or as a Python repr."""
    orders: dict[frozenset[str], list[str]] = {}
    # A system prompt may give an example in another order, so a user's turn wins.
    prompts = (turn for turn in turns if turn["from"] in ("system", "user"))
    for turn in sorted(prompts, key=lambda turn: turn["from"] != "user"):
        unclosed: list[list[str]] = []
        for found in _BRACE_OR_KEY.finditer(turn.get("text", "")):
            if found[0] == "{":
                unclosed.append([])
            elif unclosed and found[0] == "}":
                keys = unclosed.pop()
                orders.setdefault(frozenset(keys), keys)
            elif unclosed:
                unclosed[-1].append(found[1])
    return orders


def in_order(value: Json, orders: KeyOrders) -> Json:
    """Return a copy in which each object that a prompt shows has its keys in that order."""
    if isinstance(value, dict):
        return {key: in_order(value[key], orders) for key in orders.get(frozenset(value), value)}
    return [in_order(one, orders) for one in value] if isinstance(value, list) else value
