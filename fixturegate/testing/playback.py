"""How far the code under test has come in one conversation, and whether it is still on it."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable
from typing import TypeVar

from ..authoring.shared_times import with_recorded_constants
from ..core.conversation import Call, Conversation, Result, Turn
from ..core.json_values import JsonObject, map_json
from ..diff import echoes, minted_ids
from ..diff.conversation_files import compare_conversations
from ..diff.file_diff import FileDiff
from ..diff.id_pairing import bind_ids
from ..diff.normalising import Normalised
from ..diff.overrides import Overrides
from ..read.written_calls import CallView
from ..scan.masker import Masked, Masker
from ..syntax.json_text import dumps, same
from .fixture import Fixture
from .pseudonym_map import PseudonymMap
from .reprs import comparable
from .request_matching import Filling
from .script import Aspect, ComparedView, script_of
from .tool_schemas import strict_tools

_Part = TypeVar("_Part", Turn, Result, JsonObject)

_END: Turn = {"from": "assistant"}
_HIDDEN_CRASH = (
    r"An error occurred while running the tool|(?:Error: )?(?:Type|Attribute|Key|Index)Error\("
)
"""What the Agents SDK, Anthropic's tool runner and LangGraph may send for a tool's exception."""


class Playback:
    """Follows the code under test through one recorded conversation."""

    def __init__(self, fixture: Fixture, ignore: frozenset[Aspect], *, strict: bool):
        self.fixture = fixture
        self._recorded = fixture.conversation
        self._script = script_of(self._recorded)
        self._replies = [n for n, turn in enumerate(self._script) if turn["from"] == "assistant"]
        calls = [call for turn in self._script for call in turn.get("calls", ())]
        self._written = CallView({"meta": {}, "turns": self._script})
        self._results = _results_by_ref(self._written.conversation)
        for ref in fixture.failing & self._results.keys():
            self._results[ref] = {**self._results[ref], "is_error": True}
        api = self._recorded["meta"]["provider"]
        has_tools = "tools" in self._recorded or any(
            "tools" in turn.get("request", ()) for turn in self._script
        )
        server_tools = {call["tool"] for call in fixture.calls if call.get("server")}
        self._view = ComparedView(api, api, has_tools, server_tools, ignore, strict)
        self._stored_refs = {f"c{number}": call["ref"] for number, call in enumerate(calls, 1)}
        """Each call's ref in the file, by its ref in what is compared."""
        self._stored_refs |= {ref: ref for ref in self._written.sources}
        self._uncompared_refs = {
            compared
            for compared, stored in self._stored_refs.items()
            if stored in fixture.altered or self._view.ignores("results")
        }
        self._delivered: set[str] = set()
        """The refs of the results that the code is known to have had."""
        self._crashed: set[str] = set()
        self._replies_given = 0
        """How many replies the code has had, counting any in the history that it began with."""
        self.live_ids: dict[str, str] = {}
        self._pseudonyms = PseudonymMap(fixture.settings, self._recorded)
        self.waiting: list[Call] = []
        """The calls of the latest reply that have not been run."""

    def divergence(
        self, live: Conversation, api: str, others: Iterable[Playback], *, restarted: bool = False
    ) -> Masked[FileDiff] | None:
        """Return how the live conversation differs from the recording, or None if it does not.

        `live` ends in a placeholder for the reply that is asked for. `restarted` means that the
        code dropped its history, so `live` does not show which reply that is. It may repeat an id
        that a tool minted in one of the `others`.
        """
        number = self._replies_given if restarted else _replies_before(live)
        recorded = [*self._script, _END]
        if number < len(self._replies):
            recorded = recorded[: self._replies[number] + 1]
        sent = [*script_of({**live, "turns": live["turns"][:-1]}), live["turns"][-1]]
        strict_once = strict_tools(self._recorded) ^ strict_tools(live)
        view = self._view._replace(live_api=api, strict_once=strict_once)
        expected, actual = view.of(self._recorded, recorded), view.of(live, sent)
        diff = self._compare(*_with_reprs_read(expected, actual), others)
        # A `volatile` pattern may have been written for the text of a repr.
        return diff if diff and self._compare(expected, actual, others) else None

    def _compare(
        self, expected: Conversation, actual: Conversation, others: Iterable[Playback]
    ) -> Masked[FileDiff] | None:
        """Return how the two differ. If they do not, learn this run's ids and personal values."""
        is_same = same(expected, actual)
        expected, actual = (CallView(side).conversation for side in (expected, actual))
        if is_same:
            self._note_sent_back(expected, actual)
            return None
        if others := [other for other in others if other is not self]:
            actual = with_recorded_constants(actual, expected["turns"])
        pseudonyms = copy.deepcopy(self._pseudonyms)
        expected = pseudonyms.matched(expected, actual)
        borrowed = {
            recorded_id: live_id
            for other in others
            for recorded_id, live_id in other.live_ids.items()
            if echoes.finder([live_id])(actual)
        }
        borrowed |= _ids_of_running_tools(echoes.replacer(borrowed)(expected), actual, others)
        expected = echoes.replacer(borrowed)(expected)
        live_ids = borrowed | self._ids_between(expected, actual)
        expected = echoes.replacer(live_ids)(expected)
        before, after = (
            _without_results(side, self._uncompared_refs) for side in (expected, actual)
        )
        diff = compare_conversations([before], [after], self.fixture.path, self.fixture.settings)
        if diff.value.status == "behaviour":
            return diff
        self._pseudonyms, self.live_ids = pseudonyms, self.live_ids | live_ids
        self._note_sent_back(expected, actual)
        return None

    def _note_sent_back(self, expected: Conversation, actual: Conversation) -> None:
        sent = _results_by_ref(actual)
        for ref, result in _results_by_ref(expected).items():
            if ref in self._stored_refs and same(result, sent.get(ref)):
                self._delivered.add(self._stored_refs[ref])
            elif ref in sent and re.match(_HIDDEN_CRASH, str(sent[ref]["output"])):
                self._crashed.add(self._stored_refs.get(ref, ""))

    def advance(self, live: Conversation) -> Turn | None:
        """Return the reply to a request that did not diverge, or None if there are no more."""
        number = _replies_before(live)
        if number >= len(self._replies):
            return None
        self._replies_given = number + 1
        self.waiting = self.as_live(self._with_calls(self._replies[number])).get("calls", [])
        return self.as_live(self._script[self._replies[number]])

    def _with_calls(self, index: int) -> Turn:
        """Return a turn of the script, with any calls that its text spells."""
        number = self._written.turn_numbers.get(index + 1, index + 1)
        return self._written.conversation["turns"][number - 1]

    def _ids_between(self, expected: Conversation, actual: Conversation) -> dict[str, str]:
        """Map each id that a tool made in the recording to the one that it made in this run."""
        settings = self.fixture.settings
        overrides = Overrides(settings, self.fixture.path, Masker(settings).mask)
        # What is compared may lack the descriptions that say which tools create things.
        tools = self._recorded.get("tools", [])
        old, new = (Normalised({**side, "tools": tools}, overrides) for side in (expected, actual))
        gone = {text: one for text, one in old.minted.items() if text not in new.minted}
        come = {text: one for text, one in new.minted.items() if text not in old.minted}
        followed: set[str] = set()
        if self._uncompared_refs:
            # A result that is not compared may name other records, and the replies follow it.
            given = [r for turn in expected["turns"] for r in turn.get("results", ())]
            followed = minted_ids.random_pieces(
                [result for result in given if result["ref"] in self._uncompared_refs]
            ) - minted_ids.random_pieces(actual)
        return bind_ids(old.conversation, new.conversation, gone, come, followed)

    def as_live(self, value: _Part) -> _Part:
        """Return a copy with this run's ids and personal data in place of the recorded ones."""
        live: _Part = copy.deepcopy(
            self._pseudonyms.restored(echoes.replacer(self.live_ids)(value))
        )
        return live

    @property
    def is_asked_again(self) -> bool:
        """Whether the next request repeats the last, as it does when an SDK retries."""
        return self._replies_given < len(self._replies) and (
            self._replies[self._replies_given] == self._replies[self._replies_given - 1] + 1
        )

    @property
    def may_stop_early(self) -> bool:
        """Whether the code need not do all that it did in the recording."""
        return bool(self.fixture.altered) or self._view.ignores("ending")

    def deliver(self, call: Call) -> Result | None:
        """Return the call's result for the code to have, or None if none is recorded."""
        self._delivered.add(call["ref"])
        result = self._results.get(call["ref"])
        return self.as_live(result) if result else None

    def undelivered(self) -> list[Call]:
        """Return the calls whose varied result the code was not given and did not send back."""
        missed = self.fixture.altered - self._delivered
        return [call for call in self.fixture.calls if call["ref"] in missed]

    def crashed(self) -> list[Call]:
        """Return the calls whose tool raised on a result that the variant only added to."""
        return [c for c in self.fixture.calls if c["ref"] in self._crashed & self.fixture.padded]

    def repeats(self, call: Call) -> bool:
        """Tell whether this conversation's history holds a call that was written as text."""
        return call["ref"] in self._written.sources and call in self.fixture.calls

    def unfinished(self) -> Masked[FileDiff] | None:
        """Return a diff of the replies that the code never asked for, or None if it had all.

        The code may stop at a result that a variant changed.
        """
        needed = len(self._replies)
        for number, index in enumerate(self._replies, start=1):
            if any(
                c["ref"] in self.fixture.altered for c in self._with_calls(index).get("calls", ())
            ):
                needed = min(needed, number)
        if self._replies_given >= needed or self._view.ignores("ending"):
            return None
        end = self._replies[self._replies_given - 1] + 1 if self._replies_given else 0
        whole: Conversation = {"meta": {}, "turns": self._script}
        played: Conversation = {"meta": {}, "turns": self._script[:end]}
        return compare_conversations([whole], [played], self.fixture.path, self.fixture.settings)


def _ids_of_running_tools(
    expected: Conversation, actual: Conversation, others: Iterable[Playback]
) -> dict[str, str]:
    """Map the ids that a tool has minted and not yet returned, for a tool that asks a model."""
    due = [other._results.get(call["ref"]) for other in others for call in other.waiting]
    settled = {one for other in others for one in other.live_ids}
    if not (unseen := set(minted_ids.stand_ins_in(dumps(due).decode())) - settled):
        return {}
    filling = Filling({}, dumps(expected).decode())
    filling.filled(expected, actual)
    return {old: new for old, new in filling.ids.items() if old in unseen and old != new}


def _replies_before(live: Conversation) -> int:
    earlier = script_of({**live, "turns": live["turns"][:-1]})
    return sum(turn["from"] == "assistant" for turn in earlier)


def _results_by_ref(conversation: Conversation) -> dict[str, Result]:
    return {one["ref"]: one for turn in conversation["turns"] for one in turn.get("results", ())}


def _with_reprs_read(*sides: Conversation) -> tuple[Conversation, Conversation]:
    """Return copies of two sides in which the results of each call have one form."""
    expected, actual = map(map_json, sides)
    sent = _results_by_ref(actual)
    for ref, result in _results_by_ref(expected).items():
        if other := sent.get(ref):
            result["output"], other["output"] = comparable(result["output"], other["output"])
    return expected, actual


def _without_results(conversation: Conversation, refs: set[str]) -> Conversation:
    """Return a copy in which the results of these calls are blank."""
    if not refs:
        return conversation
    turns = [turn.copy() for turn in conversation["turns"]]
    for turn in turns:
        if "results" in turn:
            turn["results"] = [
                {"ref": result["ref"], "output": "(not compared)"}
                if result["ref"] in refs
                else result
                for result in turn["results"]
            ]
    return {**conversation, "turns": turns}
