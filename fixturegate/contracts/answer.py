"""What a system did with a contract's input."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..core.conversation import Call, Conversation
from ..core.json_values import JsonObject
from ..read.written_calls import CallView
from ..syntax.json_text import as_text
from .equality import spelt_values
from .output_tools import output_calls


class ToolCall(NamedTuple):
    tool: str
    args: JsonObject | None


class Answer(NamedTuple):
    """What is scored. A field is None if it was not measured; its scorers are then not run."""

    text: str
    calls: Sequence[ToolCall] | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None
    citations: Sequence[str] = ()
    """Evidence ids that the system cited outside its text."""
    has_all_calls: bool = True
    """False if `calls` are only those of a part of the run, such as its last reply."""
    failure: str = ""
    """Why there is no answer to score, as after a refusal."""
    earlier: Sequence[str] = ()
    """What the assistant said before its final answer."""
    call_turns: Sequence[int] = ()
    """The turn of each call, if that is known. The calls of one turn are made together."""
    values: str | None = None
    """The values of an answer given through an output tool, whose JSON is then the `text`."""
    unmeasured: Mapping[str, str] = MappingProxyType({})
    """Why `latency_ms` or `cost_usd` is None, by its name."""

    @property
    def wording(self) -> str:
        """The final answer as phrases are sought in it. A field's name is not the model's word."""
        return self.text if self.values is None else self.values


def _values_of(call: Call) -> str:
    return call.get("raw_args") or "\n".join(spelt_values(call["args"]))


def answer_in(conversation: Conversation) -> Answer:
    """Return the assistant's final answer, with all its calls and what it said before."""
    turns = conversation["turns"]
    texts = [turn.get("text", "") for turn in turns if turn["from"] == "assistant"] or [""]
    viewed = CallView({"meta": {}, "turns": list(turns)}).conversation["turns"]
    made = [
        (number, call)
        for number, turn in enumerate(viewed)
        if turn["from"] == "assistant"
        for call in turn.get("calls", ())
    ]
    outputs, final = output_calls(conversation)
    attempts = [_values_of(call) for call in outputs if call is not final]
    answer = Answer(
        texts[-1],
        [ToolCall(call["tool"], call["args"]) for _, call in made],
        earlier=[*texts[:-1], *attempts],
        call_turns=[number for number, _ in made],
    )
    if final is None:
        return answer
    text = final.get("raw_args") or as_text(final["args"])
    return answer._replace(text=text, values=_values_of(final), earlier=[*texts, *attempts])
