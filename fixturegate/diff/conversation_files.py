"""Comparing two versions of a conversation file or a recording."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..core.conversation import Conversation
from ..core.json_values import Json
from ..project.document import Document
from ..project.settings import Settings
from ..read.written_calls import CallViews
from ..scan.masker import Masked, Masker
from ..scan.renewing import RENEWED, renewals, renewed
from ..syntax.json_text import dumps, same
from .call_changes import CallChanges
from .changes import Row
from .churn import Churn
from .conversations import Comparison
from .excerpt import excerpt_of
from .file_diff import (
    FileDiff,
    Status,
    digest_of,
)
from .kinds import Kind
from .other_fields import other_field_changes, with_other_fields
from .overrides import Overrides
from .repeats import mark_repeats
from .reverting import still_matches
from .sides import Side
from .traffic import TrafficChanges
from .values import changes_by_path


def _is_one_sided(rows: Sequence[Row]) -> bool:
    old, new = any(row.old for row in rows), any(row.new for row in rows)
    return old != new


def _with_rows(diff: FileDiff, conversations: Sequence[Sequence[Row]]) -> FileDiff:
    for number, rows in enumerate(conversations[1:], start=1):
        for row in rows:
            row.changes[:] = [change._replace(conversation=number) for change in row.changes]
    changes = [change for rows in conversations for row in rows for change in row.changes]
    lone = [number for number, rows in enumerate(conversations) if _is_one_sided(rows)]
    excerpt = excerpt_of(conversations)
    return diff._replace(
        status="behaviour", changes=changes, excerpt=excerpt, lone_conversations=lone
    )


def compare_conversations(
    before: Sequence[Conversation], after: Sequence[Conversation], path: str, settings: Settings
) -> Masked[FileDiff]:
    """Compare conversations that are in no file, such as a live one and its recording."""
    masker = Masker(settings)
    for conversation in (*before, *after):
        masker.learn(Document("conversation.json", dumps(conversation), "conversation"))
    old, new = (CallViews(side).conversations for side in (before, after))
    comparison = Comparison(old, new, Overrides(settings, path, masker.mask))
    status: Status = "noise" if comparison.churned else "cosmetic"
    diff = FileDiff(path, "conversation", status, noise=sorted(comparison.churned))
    return masker.publish(_with_rows(diff, comparison.rows) if any(comparison.rows) else diff)


def compare_conversation_files(
    diff: FileDiff, old: Side, new: Side, mask: Callable[[Json], Json]
) -> FileDiff:
    """Fill in a diff. `mask` tells which values are secret or personal, and so never noise."""
    overrides = Overrides(new.project.settings, diff.path, mask)
    pairs = renewals(old.conversations, new.conversations) if old.document.conversation else {}
    comparison = Comparison(renewed(old.conversations, pairs), new.conversations, overrides)
    mark_repeats(comparison, old, new)
    calls = CallChanges(overrides, mask)
    calls.add_to(comparison, old.call_records, new.call_records)
    old_unread, new_unread = old.unread, new.unread
    unread = {**old_unread, **new_unread}
    causes = [unread[key] for key in unread if key not in old_unread or key not in new_unread]
    if not causes and list(old_unread) != list(new_unread):
        causes = ["they are in another order"]
    if causes:
        shown = "; ".join(list(dict.fromkeys(causes))[:3])
        diff = diff._replace(
            status="unreadable", reason=f"parts that cannot be read changed: {shown}"
        )
    notes = [*old.notes, *new.notes]
    others = other_field_changes(old.document, new.document)
    traffic = TrafficChanges(old.traffic, new.traffic, overrides, mask)
    has_changes = any(comparison.rows) or bool(others or traffic.changes)
    if not has_changes and not causes:
        if pairs:
            return diff._replace(reason=RENEWED)
        diff = _same_behaviour(diff, old, new, comparison.churned | traffic.churned)
        if diff.status != "noise" or len(notes) < 2 or same(*notes):
            return diff
        return _deliberate_edit(diff, old.document.value, new.document.value)
    hosts = [", ".join(side.domains) for side in (old, new)]
    digest = digest_of(diff.path, comparison.digest(), hosts, list(old_unread), list(new_unread))
    digest = digest_of(digest, calls.gist) if calls.gist else digest
    if not has_changes:
        return diff._replace(digest=digest)
    diff = diff._replace(digest=digest, stale_note=len(notes) == 2 and same(*notes))
    diff = with_other_fields(traffic.added_to(_with_rows(diff, comparison.rows)), others)
    return diff._replace(status="unreadable") if causes else diff


def _same_behaviour(diff: FileDiff, old: Side, new: Side, churned: set[str]) -> FileDiff:
    before, after = old.document, new.document
    may_have_lost_a_leak = True
    if before.kind == after.kind == "recording":
        churn = Churn(before, after)
        churned = churned | churn.fields()
        may_have_lost_a_leak = not new.project.masker.scanner.is_clean(churn.dropped())
    if not churned:
        return diff._replace(reason="the same conversation, and no new noise")
    if before.is_tool_requests and after.is_tool_requests:
        digests = [one.value.get("results_digest") for one in (before, after)]
        if not same(*digests):
            # The new results may repeat a time or an id, so a revert could break the replay.
            return diff._replace(reason="the same requests, recorded with new results")
    if may_have_lost_a_leak and old.leaks(diff.path) - new.leaks(diff.path):
        # Calling this noise would advise a revert that brings the value back.
        return diff._replace(reason="a secret or personal value was removed")
    if before.recording and after.recording:
        matches = still_matches(before.recording, after.recording, diff.path, churned)
        diff = diff._replace(old_may_not_match=not matches)
    return diff._replace(status="noise", noise=sorted(churned))


def _deliberate_edit(diff: FileDiff, before: Json, after: Json) -> FileDiff:
    """Noise under an edited note was meant, so it is shown and needs a verdict."""
    diff = diff.with_fields(changes_by_path(Kind.RESULT, before, after))
    return diff._replace(noise=(), digest=digest_of(diff.path, before, after))
