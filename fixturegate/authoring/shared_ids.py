"""Ids that a tool minted in one part of a scenario, and that another part repeats."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..core.conversation import Conversation, Turn
from ..diff import echoes, minted_ids
from ..diff.minted_ids import Minted
from ..diff.normalising import Normalised, stabilise
from ..diff.overrides import Overrides
from ..project.settings import Settings
from ..scan.masker import Masker
from .shared_times import constants_of, with_constants


class Stable(NamedTuple):
    parts: list[Conversation]
    stand_ins: dict[str, str]
    """The stand-in for each id that a tool minted."""


def stable_parts(parts: Mapping[str, Conversation], settings: Settings) -> Stable:
    """Return the parts, given by path, without noise and with one stand-in for a shared id."""
    alone = [stabilise(part, settings, path) for path, part in parts.items()]
    recorded = list(parts.values())
    own: dict[str, str] = {}
    shared: dict[str, str] = {}
    constants: dict[tuple[str, str], str] = {}
    for index, (path, part) in enumerate(parts.items()):
        others = [*alone[:index], *alone[index + 1 :]]
        overrides = Overrides(settings, path, Masker(settings).mask)
        # What the code told an earlier part was there before any tool of this one ran.
        told = [turn for one in recorded[:index] for turn in one["turns"] if _is_told(turn)]
        for minted, stand_in in _stand_ins(part, overrides, settings, path).items():
            own.setdefault(minted.text, stand_in)
            find = echoes.finder([minted.text])
            if minted.text in shared or not find(others) or find(told):
                continue
            if echoes.finder([stand_in])(others):
                # The same call in another part minted another id, and the two must stay apart.
                if minted.proof == "temporary":
                    continue
                stand_in = minted_ids.stand_in(minted, f"{stand_in} part {index}")
            shared[minted.text] = stand_in
        if constants:
            recorded[index] = with_constants(part, constants)
        if index + 1 < len(parts):
            constants = constants_of(part, alone[index], overrides) | constants
    if shared or constants:
        replace = echoes.replacer(shared)
        pairs = zip(parts, recorded, strict=True)
        alone = [stabilise(replace(one), settings, path) for path, one in pairs]
    return Stable(alone, own | shared)


def _is_told(turn: Turn) -> bool:
    return turn["from"] in ("system", "user")


def _stand_ins(
    part: Conversation, overrides: Overrides, settings: Settings, path: str
) -> dict[Minted, str]:
    """Return what `stabilise` puts in the place of each id that the part's tools minted."""
    minted = list(Normalised(part, overrides, keep_times=True).minted.values())
    if not minted:
        return {}
    listing: Turn = {"from": "user", "blocks": [[one.text for one in minted]]}
    stable = stabilise({**part, "turns": [*part["turns"], listing]}, settings, path)
    pairs = zip(minted, stable["turns"][-1]["blocks"][0], strict=True)
    return {one: stand_in for one, stand_in in pairs if stand_in != one.text}
