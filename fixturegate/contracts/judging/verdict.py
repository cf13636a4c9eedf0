"""Read the judge's own verdict from its reply."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from ...core.errors import note_caught
from ...core.json_values import JsonObject
from ...syntax.json_text import as_text
from ..equality import spelt_values
from ..scorer_result import ScorerFailed, ScorerResult

# Some servers leave a model's reasoning in the reply, with or without the opening tag.
_REASONING = r"(?s)\A(?!\s*[{`]).*?</think>"
_LONGEST_VERDICT = 20_000


def verdict_in(reply: str, evidence: JsonObject) -> ScorerResult:
    """Return the reply's one verdict that is not a quotation of the evidence.

    Raises `ScorerFailed`, with text that needs masking.
    """
    reply = re.sub(_REASONING, "", reply).strip()
    if len(reply) > _LONGEST_VERDICT:
        raise ScorerFailed(f"the judge's reply has over {_LONGEST_VERDICT:,} characters")
    # A verdict may be planted in a text, or as the arguments of a call.
    shown = _symbols(" ".join([*spelt_values(evidence), as_text(evidence)]))
    verdicts = [one for one in _objects(reply) if isinstance(one.get("reason"), str)]
    own = [one for one in verdicts if "score" in one and not _is_quoted(one, shown)]
    if len(own) != 1:
        problem = "several verdicts" if own else "no verdict of its own"
        raise ScorerFailed(f"the judge's reply has {problem}: {reply or '(it is empty)'}")
    score = own[0]["score"]
    if type(score) not in (int, float) or not 0 <= score <= 1:
        raise ScorerFailed(f"the judge's score is not a number from 0 to 1: {reply}")
    return ScorerResult(float(score), own[0]["reason"])


def _objects(text: str) -> Iterator[JsonObject]:
    """Yield the outermost JSON objects in a text, which may have prose or a code fence too."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError) as error:
                note_caught(error)
                return  # What follows may be a quotation within a verdict that is broken.
            yield value


def _is_quoted(verdict: JsonObject, shown: str) -> bool:
    reason = _symbols(f"reason {verdict['reason']}")
    score = _symbols(f"score {verdict['score']}".removesuffix(".0"))
    return reason in shown and score in shown


def _symbols(text: str) -> str:
    """Return the letters and digits alone, since a quotation may be spaced or escaped anew."""
    return re.sub(r"[\W_]", "", text).casefold()
