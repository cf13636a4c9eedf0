"""Turn a trace or a recording into a conversation file and a draft of its contract."""

from __future__ import annotations

import posixpath
from datetime import date

from ..checks.conversation_rules import scenario_of
from ..contracts.contract import BUDGETS, DETERMINISTIC, WHOLE_ORACLE
from ..core.conversation import Conversation
from ..core.errors import FixturegateError
from ..core.json_values import Json, JsonObject
from ..project.document import Document
from ..read.traces import Traced, read_trace
from ..scan.masker import ScannedProject
from ..syntax.canonical import canonical_bytes
from .importing import clean, refuse_faults
from .sources import source_of

RECORDING = "recording"


def candidates(document: Document) -> tuple[str, list[Traced]]:
    """Return the file's format and its conversations. Raises `FixturegateError` if it has none."""
    if trace := read_trace(document.value, document.text):
        return trace
    if error := document.error:
        raise FixturegateError(f"line {error.line}: {error.message}. {error.remedy}")
    if document.kind != "conversation" and document.recording is None:
        raise FixturegateError(
            "it is neither a recording nor an OpenTelemetry, LangSmith or Braintrust trace"
        )
    source = source_of(document)
    return RECORDING, [
        Traced(one, "", source.recorded, source.unread) for one in source.conversations
    ]


def promoted_files(
    project: ScannedProject, traced: Traced, origin: str, path: str, note: str
) -> dict[str, bytes]:
    """Return the bytes of the conversation at `path` and of its draft contract, by path.

    Raises `FixturegateError` if the conversation would not pass `check`, as when it holds a secret.
    """
    scenario = scenario_of(path)
    meta = {
        **traced.conversation["meta"],
        "scenario": scenario,
        "recorded": traced.recorded or date.today().isoformat(),
        "note": note or traced.conversation["meta"].get("note") or f"promoted from {origin}",
    }
    conversation = clean({**traced.conversation, "meta": meta}, project, path)
    data = canonical_bytes(conversation, "conversation")
    refuse_faults(project, path, data)
    # Some tracers let a team choose the id, so it may hold an email address or a token.
    draft = _draft(conversation, origin, project.masker.mask(traced.trace), path)
    return {
        path: data,
        f"{path.removesuffix('.json')}.contract.json": canonical_bytes(draft, "contract"),
    }


def _draft(conversation: Conversation, origin: str, trace: str, path: str) -> JsonObject:
    """Draft a contract. Its oracle is empty, as what happened in production may be the fault."""
    return {
        "id": scenario_of(path),
        "version": 1,
        "interface": "",
        "task": scenario_of(path),
        "conversation": posixpath.basename(path),
        "input": _input_of(conversation),
        "oracle": {},
        "scorers": [{"name": WHOLE_ORACLE, "type": DETERMINISTIC, "threshold": 1.0}],
        "budgets": dict.fromkeys(BUDGETS),
        "provenance": {
            "source": RECORDING if origin == RECORDING else "production_trace",
            "promoted_from": origin,
            **({"trace_id": trace} if trace else {}),
            "reviewed_by": "",
        },
        "retire_when": "",
    }


def _input_of(conversation: Conversation) -> Json:
    """Return the user's one message, or else all the messages up to the user's last."""
    said = [
        {"role": turn["from"], "content": turn["text"]}
        for turn in conversation["turns"]
        if turn["from"] in ("user", "assistant") and turn.get("text")
    ]
    while said and said[-1]["role"] != "user":
        said.pop()
    return said if len(said) > 1 else said[0]["content"] if said else ""
