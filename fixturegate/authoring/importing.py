"""Turn recordings into clean conversation files, for `import`, `promote` and the recorder."""

from __future__ import annotations

import copy
import itertools
import json
import os
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ..checks import conversation_rules, leaks
from ..checks.formatting import rewritten
from ..checks.runner import findings_to_report
from ..core.bookkeeping import renumber_refs, strip_bookkeeping
from ..core.conversation import Conversation
from ..core.errors import FixturegateError, UsageError
from ..core.findings import Finding
from ..core.json_values import Json, JsonObject
from ..core.safe_text import visible
from ..core.writing import write_together
from ..diff.conversation_files import compare_conversations
from ..diff.file_diff import FileDiff
from ..project.document import Document
from ..project.scenario_files import part_path
from ..scan.masker import Masked, ScannedProject
from ..scan.renewing import renewals, renewed, renewed_text
from ..syntax.canonical import canonical_bytes
from ..syntax.json_text import identity
from .redacting import contract_files, redacted
from .shared_ids import Stable, stable_parts
from .tool_requests.file import RequestsFile
from .tool_requests.selection import ToolTraffic

_NAME = r'[^\x00-\x1f<>:"/\\|?*.\s](?:[^\x00-\x1f<>:"/\\|?*]*[^\x00-\x1f<>:"/\\|?*.\s])?'
_LEAK_REMEDY = (
    "Keep it out of the conversation, and rotate a real secret."
    ' If it is harmless: `fixturegate allow {} --force --reason "…"`'
)


def clean(conversation: Conversation, project: ScannedProject, path: str) -> Conversation:
    """Return a copy with refs in order, no bookkeeping, stable ids and pseudonyms.

    Secrets are not removed: `refuse_faults` stops a conversation that holds one.
    """
    return _cleaned([_as_recorded(conversation, path)], project).parts[0]


def _as_recorded(conversation: Conversation, path: str) -> Document:
    """Return a conversation as a file that still has its personal values and its minted ids."""
    plain = copy.deepcopy(conversation)
    strip_bookkeeping(plain)
    renumber_refs(plain)
    return _document(path, canonical_bytes(plain, "conversation"))


def _cleaned(
    parts: Sequence[Document], project: ScannedProject, beside: Sequence[Document] = ()
) -> Stable:
    """Clean a scenario's parts together, as one file may label a value that another has bare."""
    linked = [*parts, *beside]
    named = [_document(part.path, redacted(part, project, linked).data) for part in parts]
    return stable_parts({part.path: part.value for part in named}, project.settings)


def _document(path: str, data: bytes) -> Document:
    document = Document(path, data, "conversation")
    if document.error:
        raise FixturegateError(f"{path} was not written: {document.error}")
    return document


def refuse_faults(project: ScannedProject, path: str, data: bytes) -> None:
    """Raise `FixturegateError` if `check` would not pass this conversation, as for a secret."""
    document = _document(path, data)
    _refuse(conversation_rules.check(document), document, project)


def _refuse(faults: list[Finding], document: Document, project: ScannedProject) -> None:
    path, findings = document.path, faults + leaks.check(document, project)
    if any(finding.severity == "error" for finding in findings):
        project.masker.learn(document)
    errors = [f for f in findings_to_report(findings, project) if f.severity == "error"]
    if errors:
        lines = [f"{path} was not written, as it would not pass `fixturegate check`:"]
        for finding in project.masker.publish(errors).value:
            is_leak = finding.rule.is_leak
            remedy = _LEAK_REMEDY.format(finding.fingerprint) if is_leak else finding.remedy
            lines += [f"  {finding.rule}: {visible(finding.message)}", f"    {visible(remedy)}"]
        raise FixturegateError("\n".join(lines))


def scenario_file(name: str) -> str:
    """Return a scenario's file name. Raises `UsageError` if some system could not store it."""
    if not re.fullmatch(_NAME, name) or name.lower().endswith(".json"):
        raise UsageError("a scenario is named like a file, with no folder and no extension")
    return f"{name}.json"


class Update(NamedTuple):
    """What is to be written for one scenario. Nothing in it would fail `check`."""

    files: dict[str, bytes | None]
    """The new bytes of each file that changes, or None for one that is to be removed."""
    diff: Masked[FileDiff] | None
    """How the scenario changes, or None if it is new."""
    requests_diff: Masked[FileDiff] | None = None
    """How the requests of its tools change, if they do."""

    @property
    def changes_of_behaviour(self) -> list[Masked[FileDiff]]:
        own = self.diff if self.diff and self.diff.value.status == "behaviour" else None
        return list(filter(None, (own, self.requests_diff)))

    def write(self, top: str) -> None:
        """Change all of the files or, after a failure, none."""
        write_together({os.path.join(top, path): data for path, data in self.files.items()})


class Scenario:
    """The files of one scenario as they are now; there may be none yet."""

    def __init__(self, project: ScannedProject, path: str):
        self._project = project
        self._path = path
        found = (project.document(part_path(path, number)) for number in itertools.count(1))
        self.documents = [document for document in itertools.takewhile(bool, found) if document]
        self._old: list[Conversation] = []
        for document in self.documents:
            if document.conversation is None:
                raise FixturegateError(
                    f"{document.path} is in the way, and is not a well-formed conversation;"
                    " move it, or choose another name"
                )
            self._old.append(document.conversation)

    @property
    def note(self) -> str:
        note = self._old[0].get("meta", {}).get("note") if self._old else ""
        return note if isinstance(note, str) else ""

    def update(
        self,
        conversations: Sequence[Conversation],
        note: str = "",
        recorded: str = "",
        traffic: ToolTraffic | None = None,
    ) -> Update:
        """Work out what to write so that the scenario holds these conversations.

        A file whose behaviour is the same keeps its bytes, unless it gets another note. Without
        `traffic`, the file of the tools' requests is left alone.
        """
        new_meta = {"recorded": recorded or date.today().isoformat()}
        new_meta |= {"note": note} if note else {}
        new: list[Conversation] = []
        files: dict[str, bytes | None] = {}
        old = list(self._old)
        requests = traffic and RequestsFile(self._project, self._path, traffic, conversations)
        drafts = [requests.draft] if requests and requests.draft else []
        parts = self._parts(self._in_old_order(conversations, drafts))
        contracts = contract_files(self._project, [part.path for part in parts])
        linked = [*parts, *contracts, *drafts]
        stable = _cleaned(parts, self._project, [*contracts, *drafts])
        pairs = itertools.zip_longest(self.documents, stable.parts)
        stored: list[Conversation] = []
        renewing: dict[str, dict[str, str]] = {}
        for number, (document, conversation) in enumerate(pairs, start=1):
            path = part_path(self._path, number)
            if conversation is None:
                files[path] = None
                continue
            new.append(self._with_meta(conversation, path, document, new_meta))
            data = self._bytes_for(new[-1], document)
            stored.append(_document(path, data).value)
            if document is None or data != document.data:
                refuse_faults(self._project, path, data)
                files[path] = data
            if document and (pseudonyms := renewals(document.value, new[-1])):
                old[number - 1] = renewed(document.value, pseudonyms)
                for contract in contract_files(self._project, [path]):
                    renewing.setdefault(contract.path, {}).update(pseudonyms)
        for contract in contracts:
            data = self._in_step(contract, linked, renewing.get(contract.path, {}))
            if data != contract.data:
                files[contract.path] = data
        diff = compare_conversations(old, new, self._path, self._project.settings) if old else None
        if requests is None:
            return Update(files, diff)
        changed, requests_diff = requests.update(linked, stable.stand_ins, self._old, stored)
        if written := changed.get(requests.path):
            _refuse([], Document(requests.path, written), self._project)
        return Update(files | changed, diff, requests_diff)

    def _parts(self, conversations: Sequence[Conversation]) -> list[Document]:
        numbered = enumerate(conversations, start=1)
        return [_as_recorded(one, part_path(self._path, number)) for number, one in numbered]

    def _in_step(self, contract: Document, linked: list[Document], pairs: dict[str, str]) -> bytes:
        """Return a contract's bytes with the recording's pseudonyms, so it names the same people.

        `pairs` maps the numbered pseudonyms of the old recording to those of the new one.
        """
        try:
            data = redacted(contract, self._project, linked).data
        except FixturegateError as error:
            raise FixturegateError(
                f"{self._path} was not written: {contract.path} has personal data that needs the"
                f" same pseudonyms, but {error}"
            ) from None
        before = Document(contract.path, data, "contract").text
        text = renewed_text(before, pairs)
        return data if text == before else text.encode(json.detect_encoding(data))

    def _with_meta(
        self, cleaned: Conversation, path: str, document: Document | None, new_meta: JsonObject
    ) -> Conversation:
        """Return the conversation with its `meta` merged over that of the old file."""
        # A team's own fields outlive a re-recording.
        old = document.conversation if document else None
        old_meta = old.get("meta", {}) if old else {}
        meta = {"note": self.note, **old_meta, **cleaned["meta"], **new_meta}
        meta["scenario"] = conversation_rules.scenario_of(path)
        # `$schema` is for editors, and no part of the `Conversation` type.
        saved = document.value if document else {}
        schema: Json = {"$schema": saved["$schema"]} if "$schema" in saved else {}
        return {**schema, **cleaned, "meta": meta}

    def _bytes_for(self, new: Conversation, document: Document | None) -> bytes:
        if document is None or document.conversation is None:
            return canonical_bytes(new, "conversation")
        old, note = document.conversation, new["meta"]["note"]
        diff = compare_conversations([old], [new], document.path, self._project.settings)
        if diff.value.status == "behaviour" or "meta" not in old:
            return rewritten(document, new)
        if old["meta"].get("note") == note:
            return document.data
        return rewritten(document, {**old, "meta": new["meta"] | old["meta"] | {"note": note}})

    def _in_old_order(
        self, conversations: Sequence[Conversation], beside: Sequence[Document]
    ) -> list[Conversation]:
        """Order the conversations as the files are, since concurrent ones come in any order."""
        if len(self.documents) < 2:
            return list(conversations)
        places: dict[bytes, int] = {}
        for place, old in enumerate(self._old):
            places.setdefault(_opening(old), place)
        cleaned = _cleaned(self._parts(conversations), self._project, beside).parts
        openings = list(map(_opening, cleaned))
        if len(set(openings)) < len(openings) or not places.keys() >= set(openings):
            return list(conversations)
        by_opening = dict(zip(openings, conversations, strict=True))
        return [by_opening[opening] for opening in sorted(openings, key=places.__getitem__)]


def _opening(conversation: Conversation) -> bytes:
    """Return a key for the turns that come before the assistant's first reply."""
    turns = conversation["turns"]
    return identity(list(itertools.takewhile(lambda turn: turn.get("from") != "assistant", turns)))
