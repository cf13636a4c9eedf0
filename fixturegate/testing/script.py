"""A conversation as replay sees it: one turn for each reply, and only what any API can carry."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Literal, NamedTuple

from ..core.conversation import Conversation, HistoryEdit, Request, Result, Turn
from ..core.errors import note_caught
from ..core.json_values import Json, JsonObject
from ..read.history_edits import Label, read_labels, write_labels
from ..read.parts import parsed
from ..syntax.json_text import as_text
from .tool_schemas import plain_tool

Aspect = Literal["system", "user", "results", "tools", "history", "ending"]
"""What replay compares, and can be told to ignore."""

_API_WITH_ERROR_FLAG = "anthropic-messages"
_GEMINI_WRAPPERS = ({"result"}, {"output"}, {"error"})
_ASPECTS: dict[str, Aspect] = {"system": "system", "user": "user", "result": "results"}


def script_of(conversation: Conversation) -> list[Turn]:
    """Return the turns with each reply joined into one, less the calls that the provider ran."""
    turns = conversation["turns"]
    by_server = {call["ref"] for t in turns for call in t.get("calls", ()) if call.get("server")}
    script: list[Turn] = []
    is_open = False
    for whole in turns:
        turn = whole.copy()
        if calls := [call for call in turn.pop("calls", ()) if call["ref"] not in by_server]:
            turn["calls"] = calls
        if results := [one for one in turn.pop("results", ()) if one["ref"] not in by_server]:
            turn["results"] = results
        if whole.get("results") and "results" not in turn:
            continue
        continues = turn["from"] == "assistant" and is_open and "request" not in turn
        if continues or (script and turn["from"] == script[-1]["from"] == "tools"):
            script[-1] = _joined(script[-1], turn)
        else:
            script.append(turn)
        # The readers split one reply into several turns only after calls or media.
        is_open = (
            turn["from"] == "assistant"
            and not whole.keys().isdisjoint(("calls", "media"))
            and whole.keys().isdisjoint(("stop", "error"))
        )
    return script


def _joined(first: Turn, second: Turn) -> Turn:
    """Return one turn with the content of both."""
    joined: Turn = {**first, **second}
    for key in ("thinking", "text"):
        if key in first and key in second:
            joined[key] = first[key] + second[key]
    if "media" in first and "media" in second:
        joined["media"] = first["media"] + second["media"]
    if "calls" in first and "calls" in second:
        joined["calls"] = first["calls"] + second["calls"]
    if "results" in first and "results" in second:
        joined["results"] = first["results"] + second["results"]
    if "blocks" in first and "blocks" in second:
        joined["blocks"] = first["blocks"] + second["blocks"]
    return joined


class ComparedView(NamedTuple):
    """Reduces a recorded or live conversation to the parts that replay compares."""

    recorded_api: str
    live_api: str
    has_tools: bool
    """A conversation that was written by hand may not say which tools were offered."""
    server_tools: Collection[str]
    ignore: Collection[Aspect]
    strict: bool
    strict_once: Collection[str] = ()
    """The tools that are offered with `strict` on only one side."""

    @property
    def _is_same_api(self) -> bool:
        return self.recorded_api == self.live_api

    def ignores(self, aspect: Aspect) -> bool:
        return aspect in self.ignore

    def of(self, head: Conversation, script: list[Turn]) -> Conversation:
        """Return what is compared of these turns, with the model, tools and params of `head`.

        `script` ends in the reply that is asked for, of which only the request counts.
        """
        numbers: dict[str, int] = {}
        turns = []
        for turn in script:
            for call in turn.get("calls", ()):
                numbers[call["ref"]] = len(numbers) + 1
            if turn["from"] == "assistant":
                turns.append(self._reply(turn, numbers, is_asked=turn is script[-1]))
            elif turn["from"] == "tools" or turn["from"] not in self.ignore:
                turns.append(self._message(turn, numbers))
        viewed: Conversation = {"meta": {}, "turns": [turn for turn in turns if len(turn) > 1]}
        if self.strict:
            viewed["meta"]["model"] = head["meta"].get("model")
        if "tools" in head and self._compares_tools:
            viewed["tools"] = self._tools(head["tools"])
        if "params" in head and self.strict:
            viewed["params"] = head["params"]
        return viewed

    @property
    def _compares_tools(self) -> bool:
        return self.has_tools and not self.ignores("tools")

    def _tools(self, tools: list[JsonObject]) -> list[JsonObject]:
        if not self._is_same_api:
            return _names_only(tools)
        if self.strict:
            return tools
        return [plain_tool(t, is_strict_once=str(t.get("name")) in self.strict_once) for t in tools]

    def _reply(self, turn: Turn, numbers: dict[str, int], *, is_asked: bool) -> Turn:
        reply: Turn = {"from": "assistant"}
        asked = turn.get("request", {})
        request: Request = {}
        if "tools" in asked and self._compares_tools:
            request["tools"] = self._tools(asked["tools"])
        if "model" in asked and self.strict:
            request["model"] = asked["model"]
        if "params" in asked and self.strict:
            request["params"] = asked["params"]
        if edits := self._history(asked.get("history")):
            request["history"] = edits
        if request:
            reply["request"] = request
        if is_asked or "error" in turn:
            return reply
        if turn.get("text"):
            reply["text"] = turn["text"]
        if "calls" in turn:
            reply["calls"] = [
                {"ref": f"c{numbers[call['ref']]}", "tool": call["tool"], "args": call["args"]}
                for call in turn["calls"]
            ]
        return reply

    def _message(self, turn: Turn, numbers: dict[str, int]) -> Turn:
        message: Turn = {"from": turn["from"]}
        if turn.get("text"):
            message["text"] = turn["text"]
        if "media" in turn:
            message["media"] = [
                {key: item[key] for key in ("sha256", "url") if key in item}
                for item in turn["media"]
            ]
        blocks = [b for b in turn.get("blocks", ()) if self._is_compared_block(b)]
        if blocks:
            message["blocks"] = blocks
        results = {numbers[result["ref"]]: result for result in turn.get("results", ())}
        if results:
            message["results"] = [
                self._result(results[number], f"c{number}") for number in sorted(results)
            ]
        return message

    def _is_compared_block(self, block: Json) -> bool:
        kind = block.get("type") if isinstance(block, dict) else None
        return self.strict if kind == "options" else self._is_same_api or kind == "result"

    def _result(self, result: Result, ref: str) -> Result:
        output = result["output"]
        if "gemini" in (self.recorded_api, self.live_api):
            # Gemini takes only objects, so its clients wrap what a tool returns.
            while isinstance(output, dict) and output.keys() in _GEMINI_WRAPPERS:
                (output,) = output.values()
        viewed: Result = {"ref": ref, "output": _comparable_output(output)}
        if result.get("is_error") and self.recorded_api == self.live_api == _API_WITH_ERROR_FLAG:
            viewed["is_error"] = True
        return viewed

    def _history(self, edits: list[HistoryEdit] | None) -> list[HistoryEdit]:
        if not isinstance(edits, list) or self.ignores("history"):
            return []
        return [kept for edit in edits if isinstance(edit, dict) and (kept := self._edit(edit))]

    def _edit(self, edit: HistoryEdit) -> HistoryEdit:
        """Return a change to the history, without what concerns content that is not replayed."""
        kept: HistoryEdit = {}
        if "replies_undone" in edit:
            kept["replies_undone"] = edit["replies_undone"]
        if "calls_reordered" in edit:
            kept["calls_reordered"] = edit["calls_reordered"]
        for key in ("left_out", "replaced"):
            if labels := self._compared_labels(str(edit.get(key, ""))):
                kept[key] = write_labels(labels)
        if parts := self._compared_parts(edit.get("with", [])):
            kept["with"] = parts
        if parts := self._compared_parts(edit.get("added", [])):
            kept["added"] = parts
        return kept

    def _compared_parts(self, parts: list[JsonObject]) -> list[JsonObject]:
        return [part for part in parts if any(map(self._compared_labels, part))]

    def _compared_labels(self, written: str) -> list[Label]:
        return list(filter(self._is_compared, read_labels(written)))

    def _is_compared(self, label: Label) -> bool:
        who, what = label
        if _ASPECTS.get(who) in self.ignore:
            return False
        if who == "call":
            return what not in self.server_tools
        if who == "result":
            # A label does not say whose result it is.
            return not self.server_tools
        return what == "text" or (what == "media" and who != "assistant")


def _names_only(tools: list[JsonObject]) -> list[JsonObject]:
    """Return the sorted names of the team's own tools. Schemas and built-in tools vary by API."""
    own = [tool for tool in tools if "description" in tool or "parameters" in tool]
    return [{"name": name} for name in sorted(str(tool.get("name")) for tool in own)]


def _comparable_output(output: Json) -> Json:
    """Return one form for a value and its JSON text, since most APIs take results as text."""
    while isinstance(output, str) and output.startswith('"'):
        try:
            output = json.loads(output)
        except ValueError as error:
            note_caught(error)
            break
    return output if isinstance(output, dict | list) else parsed(as_text(output))
