"""A committed conversation, and variants of it that exist only in a test."""

from __future__ import annotations

import copy
import itertools
import os
import re
from collections.abc import Iterator, Mapping

from ..authoring.tool_requests.file import stored_requests
from ..checks import conversation_rules, readable
from ..checks.runner import findings_to_report
from ..core import rules
from ..core.conversation import Call, Conversation, Result, Turn
from ..core.errors import FixturegateError
from ..core.json_values import Json, JsonObject
from ..diff.minted_ids import UUID
from ..diff.text_fields import fields_in
from ..git.trees import WorkingTree
from ..project.document import Document
from ..project.scenario_files import part_path
from ..project.settings import Settings
from ..read.written_calls import CallView
from ..report.findings import listing
from ..scan.masker import ScannedProject
from ..syntax.json_text import as_text
from .reprs import data_in

StrPath = str | os.PathLike[str]

FAKE_SECRET = "ghp_" + "Fx7Qm2Lk9Zr4Tb8Wn1Hd6Yc3Vs5Pj0"[::-1] + "1xKzGe"
"""A string that is shaped like a GitHub token, but is valid nowhere."""

# `check` reports these, but a conversation that breaks them can still be replayed.
_HARMLESS = (
    rules.CONVERSATION_SCENARIO,
    rules.CONVERSATION_REF_ORDER,
    rules.CONVERSATION_BOOKKEEPING,
)
_FILLER = " Nothing more to report."


class Fixture:
    """One conversation. It never changes: each `with_…` method returns a variant."""

    def __init__(
        self, conversation: Conversation, path: str = "", settings: Settings | None = None
    ):
        self._conversation = copy.deepcopy(conversation)
        self.path = path or str(conversation["meta"].get("scenario", "conversation"))
        self.settings = settings or Settings()
        self.os_path = ""
        """The absolute path of the file that it was loaded from. A variant has none."""
        self.altered: frozenset[str] = frozenset()
        """The refs of the results that this variant changed."""
        self.failing: frozenset[str] = frozenset()
        """The refs of the written calls that fail in this variant, which text cannot say."""
        self.padded: frozenset[str] = frozenset()
        """The refs of the results that this variant only added to."""
        self.raised: Mapping[str, Exception] = {}
        """The exception that a call raises in this variant, by its ref."""
        self.tool_requests: Document | None = None
        """The file of the HTTP requests that its tools made, if it has one."""

    def __repr__(self) -> str:
        return f"<Fixture {self.path}{''.join(f' with {ref}' for ref in sorted(self.altered))}>"

    @property
    def conversation(self) -> Conversation:
        """A copy of the file's data."""
        return copy.deepcopy(self._conversation)

    @property
    def meta(self) -> JsonObject:
        return copy.deepcopy(self._conversation["meta"])

    @property
    def turns(self) -> list[Turn]:
        return self.conversation["turns"]

    @property
    def calls(self) -> list[Call]:
        """Every call, those that the model wrote as text included."""
        turns = CallView(self.conversation).conversation["turns"]
        return [call for turn in turns for call in turn.get("calls", ())]

    def output(self, call: str) -> Json:
        """Return a call's output. `call` is a ref, or the name of a tool that was called once."""
        return copy.deepcopy(self._result(CallView(self._conversation), call)["output"])

    def with_output(self, call: str, output: Json) -> Fixture:
        """Return a variant in which the call succeeds with this output."""
        return self._with_result(call, output, is_error=False)

    def with_error(self, call: str, output: Json = "The tool failed.") -> Fixture:
        """Return a variant in which the call fails with this output, or raises this exception."""
        if not isinstance(output, Exception):
            return self._with_result(call, output, is_error=True)
        variant = self._with_result(call, str(output), is_error=True)
        variant.raised = {**variant.raised, self._ref(call): output}
        return variant

    def with_lengthened(self, call: str, length: int) -> Fixture:
        """Return a variant whose output has `length` characters, by padding its longest string."""
        output = self.output(call)
        missing = length - len(as_text(output))
        if missing < 0:
            raise ValueError(f"the output of {call} is {-missing:,} characters longer already")
        padding = (_FILLER * (missing // len(_FILLER) + 1))[:missing]
        return self._with_tail(call, padding)

    def with_truncated(self, call: str, length: int) -> Fixture:
        """Return a variant whose output is cut to `length` characters, even if that breaks JSON."""
        text = as_text(self.output(call))
        if not 0 <= length < len(text):
            raise ValueError(f"the output of {call} can be cut to 0–{len(text) - 1:,} characters")
        return self._with_result(call, text[:length])

    def with_secret(self, call: str, secret: str = FAKE_SECRET) -> Fixture:
        """Return a variant in which the output's longest string ends in a secret."""
        return self._with_tail(call, f" {secret}")

    def _ref(self, call: str) -> str:
        return self._result(CallView(self._conversation), call)["ref"]

    def _with_tail(self, call: str, tail: str) -> Fixture:
        ref = self._ref(call)
        variant = self._with_result(call, _extended(self.output(call), tail))
        if ref in self.padded or ref not in self.altered:
            variant.padded |= {ref}
        return variant

    def _with_result(self, call: str, output: Json, *, is_error: bool | None = None) -> Fixture:
        variant = Fixture(self._conversation, self.path, self.settings)
        variant.tool_requests = self.tool_requests
        view = CallView(variant._conversation)
        result = self._result(view, call)
        ref = result["ref"]
        variant.altered, variant.failing = self.altered | {ref}, self.failing
        variant.padded = self.padded - {ref}
        variant.raised = {other: error for other, error in self.raised.items() if other != ref}
        if source := view.sources.get(ref):
            source.write(variant._conversation, copy.deepcopy(output))
            if is_error is not None:
                variant.failing = self.failing | {ref} if is_error else self.failing - {ref}
            return variant
        result["output"] = copy.deepcopy(output)
        if is_error:
            result["is_error"] = True
        elif is_error is not None:
            result.pop("is_error", None)
        return variant

    def _result(self, view: CallView, call: str) -> Result:
        turns = view.conversation["turns"]
        tools = {made["ref"]: made["tool"] for turn in turns for made in turn.get("calls", ())}
        refs = [call] if call in tools else [ref for ref in tools if tools[ref] == call]
        if len(refs) != 1:
            known = ", ".join(f"{ref} ({tools[ref]})" for ref in refs or tools) or "none"
            problem = "more than one call" if refs else "no call"
            raise LookupError(f"`{call}` names {problem} in {self.path}; the calls are {known}")
        for turn in turns:
            for result in turn.get("results", ()):
                if result["ref"] == refs[0]:
                    return result
        raise LookupError(f"the call {refs[0]} has no result in {self.path}")


def _strings(holder: Json) -> Iterator[tuple[Json, str | int]]:
    """Yield `(container, key)` for each string at any depth."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, str):
            yield holder, key
        elif isinstance(value, dict | list):
            yield from _strings(value)


def _room_in(text: str) -> tuple[bool, int]:
    """Rank a string by its length. A time, UUID or amount comes last, as code may parse it."""
    return re.fullmatch(rf"{UUID}|[\d.:TZ +-]+", text) is None, len(text)


def _extended(output: Json, tail: str) -> Json:
    """Append `tail` to the output's longest string. An output with no string becomes text."""
    if isinstance(output, str) and data_in(output) != output:
        # A Python repr stays one, so that it can still be given to the code as data.
        ends = {f.start + len(f.text): f.text for f in fields_in(output) if f.is_string}
        if end := max(ends, key=lambda end: _room_in(ends[end]), default=0):
            return output[:end] + re.sub(r"""['"\\]""", r"\\\g<0>", tail) + output[end:]
    top = [output]
    if not (places := list(_strings(top))):
        return as_text(output) + tail
    holder, key = max(places, key=lambda place: _room_in(place[0][place[1]]))
    holder[key] += tail
    return top[0]


def tree_holding(path: StrPath) -> WorkingTree:
    """Return the checkout that holds a path, or the current folder if none does."""
    tree = WorkingTree(os.path.dirname(os.path.abspath(path)))
    return tree if tree.is_checkout else WorkingTree()


def load(path: StrPath) -> Fixture:
    """Read a conversation file. Raises `FixturegateError` when it is missing or invalid."""
    tree = tree_holding(path)
    project, name = ScannedProject(tree), tree.relative(os.fspath(path))
    document = project.document(name)
    if document is None:
        raise FixturegateError(f"{os.path.abspath(path)}: no such file")
    findings = readable.check(document)
    if not document.error:
        if document.kind != "conversation":
            advice = "; `fixturegate import` makes one of it" * (document.kind == "recording")
            raise FixturegateError(f"{name} is not a conversation{advice}")
        findings += [f for f in conversation_rules.check(document) if f.rule not in _HARMLESS]
    if findings:
        strict = ScannedProject(project.tree, project.settings._replace(allow=()))
        raise FixturegateError(listing(strict.masker.publish(findings_to_report(findings, strict))))
    assert document.conversation is not None  # Otherwise there would be findings.
    fixture = Fixture(document.conversation, name, project.settings)
    fixture.tool_requests = stored_requests(project, name)
    fixture.os_path = os.path.abspath(path)
    return fixture


def load_scenario(path: StrPath) -> list[Fixture]:
    """Load a conversation, and the `.partN.json` files that were recorded with it."""
    later = (part_path(os.fspath(path), number) for number in itertools.count(2))
    return [load(part) for part in (path, *itertools.takewhile(os.path.exists, later))]
