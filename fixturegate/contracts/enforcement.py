"""Score the conversation that a contract points at, with no model call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..core import rules
from ..core.conversation import Conversation
from ..core.errors import FixturegateError
from ..core.findings import Finding
from ..git.trees import WorkingTree
from ..project.document import Document
from ..scan.masker import ScannedProject
from ..schemas import violations
from .answer import answer_in
from .call_lint import name_findings
from .contract import BUILT_INS, WHOLE_ORACLE, Contract
from .discovery import linked_path
from .equality import folded
from .input_lint import input_findings
from .offered_tools import OfferedTools
from .prohibitions import as_the_answer_spells
from .scorer_result import listed
from .scoring import Scorecard, score
from .usage_records import UsageRecord, damage_findings, usage_record

_MEND_LINK = "Give the path of a conversation or recording, relative to this contract."


class BrokenLink(FixturegateError):
    """A contract's link cannot be scored. The message follows the word "`conversation`"."""

    def __init__(self, problem: str, remedy: str = _MEND_LINK):
        super().__init__(problem)
        self.remedy = remedy


class LinkedFile(NamedTuple):
    """The conversation file or recording that a contract points at."""

    document: Document
    conversations: list[Conversation]
    is_fully_read: bool
    """False for a recording with parts that we cannot read."""
    usage: UsageRecord | None = None
    """The record beside a conversation. Another tool's recording has none."""


def open_link(project: ScannedProject, path: str | None) -> LinkedFile:
    """Read the file that a contract points at. Raises `BrokenLink`."""
    if path is None:
        raise BrokenLink("is not a relative path")
    tree = project.tree
    if path.startswith("../") and (not isinstance(tree, WorkingTree) or tree.is_checkout):
        raise BrokenLink("leads out of the repository")
    document = project.document(path)
    if document is None:
        raise BrokenLink(f"points at {path}, which does not exist")
    if document.error:
        problem = f"points at {path}, which cannot be read: {document.error.message}"
        raise BrokenLink(problem, document.error.remedy)
    if document.kind == "conversation":
        # A missing note or a stray field is no reason to leave the contract unscored.
        if any(
            v.kind != "unknown" and v.pointer[:1] in ((), ("turns",))
            for v in violations("conversation", document.value)
        ):
            raise BrokenLink(f"points at {path}, whose turns are not valid", "Check that file.")
        # `conversation` is None here only for a malformed `meta`, which no scorer reads.
        conversation = document.conversation or {"meta": {}, "turns": document.value["turns"]}
        return LinkedFile(document, [conversation], True, usage_record(project, path))
    if document.recording and document.recording.conversations:
        return LinkedFile(
            document, document.recording.conversations, not document.recording.unread_model_calls
        )
    raise BrokenLink(f"points at {path}, which holds no conversation")


def _conversations_to_score(
    contract: Contract, conversations: list[Conversation]
) -> list[Conversation]:
    """Return the conversation that the contract numbers, or else all that have its input."""
    if number := contract.data.get("conversation_number"):
        if number > len(conversations):
            problem = f"has no conversation {number}, only {len(conversations)}"
            raise BrokenLink(problem, "Correct `conversation_number`.")
        return [conversations[int(number) - 1]]
    if len(conversations) == 1:
        return conversations
    asked = folded(contract.input) if isinstance(contract.input, str) else None
    matching = [
        conversation
        for conversation in conversations
        if asked
        and any(
            turn["from"] == "user" and asked in folded(turn.get("text", ""))
            for turn in conversation["turns"]
        )
    ]
    if not matching:
        raise BrokenLink(
            f"holds {len(conversations)} conversations, and no user turn has the contract's input",
            "Set `conversation_number`; `fixturegate show` lists them.",
        )
    return matching


def scorecards(project: ScannedProject, contract: Contract, linked: LinkedFile) -> list[Scorecard]:
    """Score each conversation that the contract applies to. Raises `BrokenLink`."""
    answers = map(answer_in, _conversations_to_score(contract, linked.conversations))
    if linked.usage:
        answers = map(linked.usage.spent.added_to, answers)
    return [
        score(as_the_answer_spells(contract, answer, project, is_live=False), answer)
        for answer in answers
    ]


class Enforcer:
    """Scores contracts against their linked files, and reports the failures as findings.

    It keeps the last file that it read, so contracts sorted by link cost one read for each file.
    """

    def __init__(self, project: ScannedProject):
        self._project = project
        self._last: LinkedFile | None = None

    def check(self, document: Document, contract: Contract | None) -> list[Finding]:
        """Check the link, and score it. `contract` is None if the document is not valid."""
        link = document.value.get("conversation") if isinstance(document.value, dict) else None
        if not isinstance(link, str) or not link.strip():
            return []
        path = linked_path(document.path, document.value)
        try:
            if self._last is None or self._last.document.path != path:
                self._last = open_link(self._project, path)
            cards = scorecards(self._project, contract, self._last) if contract else []
        except BrokenLink as error:
            message = f"`conversation` {error}"
            message += f", so contract {contract.title} was not run" if contract else ""
            return [document.finding(rules.CONTRACT_LINK, message, error.remedy, ("conversation",))]
        doubts = list(_mismatches(document, contract, self._last)) if contract else []
        if doubts or any(card.having("failed") for card in cards):
            # A reason may name a tool or a key of the conversation.
            self._project.masker.learn(self._last.document)
        return doubts + [one for card in cards for one in _findings(document, card, self._last)]


def _mismatches(document: Document, contract: Contract, linked: LinkedFile) -> Iterator[Finding]:
    """Report where a contract is about another input, or other tools, than its linked file has."""
    yield from name_findings(document, contract, OfferedTools(linked.conversations))
    first, *_ = _conversations_to_score(contract, linked.conversations)
    yield from input_findings(document, first, linked.document.path)


def _findings(document: Document, card: Scorecard, linked: LinkedFile) -> Iterator[Finding]:
    contract, path = card.contract, linked.document.path
    not_run = listed(list(dict.fromkeys(one.name for one in card.having("not run"))), limit=20)
    for outcome in card.having("failed"):
        yield document.finding(
            rules.CONTRACT_FAILED,
            f"{path} breaks contract {contract.title}: {outcome}",
            f"Fix the regression, or ask {contract.owner} to change or retire the contract."
            + (f" Not run: {not_run}." if not_run else ""),
            outcome.pointer,
        )
    scorers_left = [outcome for outcome in card.having("not run") if not outcome.is_budget]
    if scorers_left and not card.having("failed"):
        remedy = "Only built-in scorers run here. The pytest plugin runs the others."
        if any(scorer.tier == 2 and not scorer.built_in for scorer in contract.scorers):
            remedy += f" The built-in names are {', '.join([WHOLE_ORACLE, *BUILT_INS])}."
        yield document.finding(
            rules.CONTRACT_NOT_RUN,
            f"not run on {path}: {not_run}",
            remedy,
            scorers_left[0].pointer,
            "warning",
        )
    if linked.usage:
        yield from _usage_findings(document, card, linked.usage)
    if not linked.is_fully_read:
        yield document.finding(
            rules.CONTRACT_NOT_RUN,
            f"part of {path} cannot be read, so no scorer was run on that part",
            "`fixturegate show` prints what was scored.",
            ("conversation",),
            "warning",
        )


def _usage_findings(document: Document, card: Scorecard, usage: UsageRecord) -> Iterator[Finding]:
    """Say why a record, though there is one, leaves a budget unchecked."""
    unchecked = [outcome for outcome in card.having("not run") if outcome.is_budget]
    if usage.state == "damaged" and usage.document:
        yield from damage_findings(usage.document)
    elif usage.state != "absent" and unchecked:
        yield document.finding(
            rules.CONTRACT_NOT_RUN,
            f"not run: {listed([one.name for one in unchecked])}, as {unchecked[0].detail}",
            "Record the scenario again to measure it.",
            unchecked[0].pointer,
            "warning",
        )
