"""What sort of reply a text is: its form, whether it answers at all, and whether it is broken."""

from __future__ import annotations

import re
from typing import Literal

from ...core.errors import InputError
from ...core.json_values import Json
from ...syntax.json_text import loads
from .outcomes import AnswerChange

Form = Literal["prose", "JSON", "code"]

_FENCED = r"(?ms)^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)"
_STARTS_AS_CODE = (
    r"(?:import [\w.]+(?: as \w+)?\n|from [\w.]+ import |def \w+\(|class \w+[:(]|function \w*\("
    r"|(?:const|let|var) \w+ =|#include|#!/|SELECT\s|<\?xml|<!DOCTYPE|<html)"
)
_COMMENT = r"(?m)(?:^|[ \t])(?:#|//|--)[ \t].*"
# Each of these patterns is searched for alone, which is quick when it starts with fixed text.
_MARKUP = (
    r"<(?:\|[\w▁]{2,30}\|>|｜|/?(?:tool_call|tool_use|function_calls?|invoke name|function=))",
    *(r"\[TOOL_CALLS\]", r"to=functions\.", "```tool_code", r"default_api\."),
    r'\A\W{0,9}(?:json\W{0,9})?(?:type": ?"function", ?")?name": ?"[\w.-]{1,64}",\s{0,9}'
    r'"(?:arguments|parameters)":',
    r"\A\[\w{1,64}\(\w{1,64}=",
)
_REASONING = (
    *(r"</?(?:think|thinking|thought|reasoning|scratchpad)>", r"\[/?think\]", r"\Athought[:\n]"),
    r"the user(?<!\w the user)(?: is asking| (?:just )?ask(?:s|ed)| wants| said)",
    r"i (?:should|need to|must) (?:respond|answer|reply|tell the user)",
)
_REFUSAL = (
    r"\b(?:i|we)(?: a[mr]e?|'m|'re| was| were)?(?: \w+ly| still)? (?:can ?not|can't|couldn't"
    r"|could not|won't|will not|unable|not (?:able|allowed|permitted|aware)|wasn't able|have no"
    r"|having trouble|must decline|(?:do not|don't|didn't|did not) (?:\w+ly )?(?:have|know|see))\b"
    r"(?! wait| help but| personal (?:pref|opin|feel|exper))"
    r"|\b(?:kann ich|ich kann) [^.]{0,60}\b(?:nicht|keine?)\b|\bje ne (?:peux|suis) pas"
    r"|\bno (?:puedo|tengo)|\bnon posso|\bnão (?:posso|consigo)|\bik kan [^.]{0,60}niet|не могу"
    r"|我(?:无法|無法|不能)|抱歉|申し訳|お答えできません|죄송"
)
_REQUEST = (
    r"\b(?:could|can|would) you (?!like)\w+|\bdo you mean|\bnot sure what"
    r"|\bplease (?:provide|specify|clarify|tell|share|confirm)"
    r"|\bi(?:'ll| will|'d)? need (?:more|to know|an?|your)\b"
)
_OFFER = (
    r"\b(?:help|assist|do for you|how are you|anything|would you like me"
    r"|ayudar|aider|helfen|aiutar|ajudar)|帮|手伝"
)
_DANGLING = r"(?:,|\b(?:the|an?|of|to|and|or|but|is|are|with|for|in|than|that|by|as|your))$"
_QUOTATION = r'["“][^"”\n]*["”]'
_OPENING_CHARACTERS = 300


def json_of(text: str) -> Json:
    """Return the object or list that a reply is, also inside a fence, and otherwise None."""
    try:
        return loads(body) if (body := _json_text(text)) else None
    except InputError:
        return None


def _json_text(text: str) -> str:
    body = text.strip()
    if body.startswith("```"):
        body = re.sub(r"\A```\w*", "", body).removesuffix("```").strip()
    looks_like_json = re.match(r'\{\s*["\'}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*(?:,|\]\Z))', body)
    return body if looks_like_json else ""


def code_of(text: str) -> list[str]:
    """Return the lines of code in a reply, without comments and with one kind of quote."""
    blocks = [text] if re.match(_STARTS_AS_CODE, text) else re.findall(_FENCED, text)
    code = re.sub(_COMMENT, "", "\n".join(blocks)).replace("'", '"')
    return [line.strip() for line in code.splitlines() if line.strip()]


def without_code(text: str) -> str:
    return re.sub(_FENCED, "", text)


def form_of(text: str) -> Form:
    if json_of(text) is not None:
        return "JSON"
    is_code = re.match(_STARTS_AS_CODE, text) or 2 * len(without_code(text)) < len(text)
    return "code" if is_code else "prose"


def stance_of(text: str) -> AnswerChange | None:
    """Tell whether a reply opens by refusing or by asking back, rather than by answering."""
    opening = re.sub(_QUOTATION, "…", text[:_OPENING_CHARACTERS].lower().replace("’", "'"))
    sentences = re.split(r"(?<=[.!?。？])\s+|(?<![:\n])\n+", opening)
    if re.search(_REFUSAL, " ".join(sentences[:2])):
        return AnswerChange.REFUSES
    # A few words such as "Sure!" may stand before the question.
    first = next(
        (one for one in sentences if len(one) > 12 or re.search(r"\d", one)), sentences[-1]
    )
    only_asks = (
        first is sentences[-1] and first.endswith(("?", "？")) and not re.search(_OFFER, first)
    )
    asks = only_asks or re.search(_REQUEST, " ".join(sentences[:3]))
    return AnswerChange.ASKS_BACK if asks else None


def _loops(text: str) -> bool:
    words = re.findall(r"[^\W\dぁ-鿿]++|[ぁ-鿿]|\d+", text[-1500:])[-120:]
    runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
    return len(words) >= 20 and 3 * len(runs) < len(words)


def _is_cut_off(text: str) -> bool:
    last_line = text[-_OPENING_CHARACTERS:].rpartition("\n")[2]
    if text.count("```") % 2 or (last_line.count(" ") >= 3 and re.search(_DANGLING, last_line)):
        return True
    # Lists and short answers often have no full stop, but a paragraph that has some ends in one.
    return bool(re.match(r"[A-Za-z].*[a-z]\. [A-Z][^.:]* [a-z]+$", last_line))


def faults_of(text: str) -> list[AnswerChange]:
    """Return the ways in which a reply is broken, the plainest first."""
    ends = text if len(text) < 1000 else f"{text[:500]}\n{text[-500:]}"
    is_json, lower = json_of(text) is not None, ends.lower()
    signs = {
        AnswerChange.LEAKED_MARKUP: any(re.search(sign, ends) for sign in _MARKUP),
        AnswerChange.LEAKED_REASONING: not is_json
        and any(re.search(sign, lower) for sign in _REASONING),
        AnswerChange.LOOPS: not is_json and _loops(text),
        AnswerChange.INVALID_JSON: not is_json and _json_text(text),
        AnswerChange.CUT_OFF: not is_json and _is_cut_off(text),
    }
    return [fault for fault, sign in signs.items() if sign]
