"""Prose compared by word. Mask both texts first, or a value could show piece by piece."""

from __future__ import annotations

import re

from .align import common

_TOKEN = re.compile(r"‹[^‹›\s]*›|[^\W\u2e80-\ud7ff]+|\s+|.", re.DOTALL)
_CONTEXT = 45
_BRIDGE = 4
_LEAST_IN_COMMON = 0.45


def _runs(old: list[str], new: list[str]) -> list[tuple[str, str, str]]:
    """Each run is common text, then what was removed and added after it."""
    runs: list[tuple[list[str], list[str], list[str]]] = [([], [], [])]
    next_i = next_j = 0
    for i, j in [*common(old, new), (len(old), len(new))]:
        if i > next_i or j > next_j:
            kept = runs[-1][0]
            if len(runs) > 1 and len(kept) <= _BRIDGE and len("".join(kept).strip()) <= _BRIDGE:
                # A space or a small word between two edits would only break the phrase up.
                runs.pop()
                runs[-1][1].extend(kept)
                runs[-1][2].extend(kept)
            runs[-1][1].extend(old[next_i:i])
            runs[-1][2].extend(new[next_j:j])
            runs.append(([], [], []))
        runs[-1][0].extend(old[i : i + 1])
        next_i, next_j = i + 1, j + 1
    return [("".join(kept), "".join(gone), "".join(come)) for kept, gone, come in runs]


def _shortened(text: str, *, head: bool, tail: bool) -> str:
    if len(text) <= _CONTEXT * (head + tail) + 20:
        return text
    start = text[:_CONTEXT].rsplit(" ", 1)[0] + " " if head else ""
    end = " " + text[-_CONTEXT:].split(" ", 1)[-1] if tail else ""
    return f"{start}…{end}"


def word_diff(before: str, after: str) -> str | None:
    """One text with `[-old-]{+new+}` marks; None when two whole texts would read better."""
    runs = _runs(_TOKEN.findall(before), _TOKEN.findall(after))
    if sum(len(kept) for kept, _, _ in runs) < _LEAST_IN_COMMON * min(len(before), len(after)):
        return None
    return "".join(
        _shortened(kept, head=number > 0, tail=number < len(runs) - 1)
        + (f"[-{gone}-]" if gone else "")
        + (f"{{+{come}+}}" if come else "")
        for number, (kept, gone, come) in enumerate(runs)
    )
