"""The changed steps of a conversation as lines, with the rest folded."""

from __future__ import annotations

from collections.abc import Sequence

from . import display
from .changes import Row
from .display import CONTEXT_CHARACTERS, INDENT, Mask, change_lines, clip, turn_label, wrapped
from .model import Change, Line, Sign
from .steps import Step

_RESULT_CHARACTERS = 300
_TOOLS_NAMED = 4


def _last_turn(step: Step) -> int:
    return max(step.turn, step.result_turn)


class _Folder:
    def __init__(self, lines: list[Line], mask: Mask):
        self.lines = lines
        self._mask = mask
        self._skipped: list[Step] = []
        self._shown_turn = 0
        self._results: list[Line] = []
        self._results_of: tuple[bool, int] = False, 0

    def add(self, row: Row) -> None:
        step = row.new or row.old
        if step is None:
            for change in row.changes:
                self._add_cause(display.request_lines(change))
        elif not row.changes:
            self._skipped.append(step)
        else:
            self._begin(step, is_new=row.new is not None)
            if row.old and row.new:
                self._add_changed(row.new, row.changes)
            else:
                self._add_whole(step, "+" if row.new else "-")

    def finish(self) -> None:
        self.lines += self._results
        self._fold(self._skipped)

    def _add_cause(self, lines: list[Line]) -> None:
        cause = len(self.lines) + 1
        self.lines += [line._replace(cause=cause) for line in lines]

    def _begin(self, step: Step, *, is_new: bool) -> None:
        """Before a changed step: waiting results, a fold, and the question that led to it."""
        if self._results_of != (is_new, step.turn):
            self.lines += self._results
            self._results, self._results_of = [], (is_new, step.turn)
        skipped = [s for s in self._skipped if not is_new or s.turn != step.turn]
        asked = [n for n, s in enumerate(skipped) if s.role == "user" and s.field == "text"]
        if asked and step.role == "assistant":
            question = skipped[asked[-1]]
            self._fold(skipped[: asked[-1]], before=question.turn)
            text = display.spell_prose(self._mask(question.value))
            self._context(turn_label(question.turn, "user"), text)
            self._shown_turn, skipped = question.turn, skipped[asked[-1] :]
        self._fold(skipped, before=step.turn if is_new else None)
        self._skipped = []
        if is_new:
            self._shown_turn = step.turn

    def _context(self, label: str, text: str) -> None:
        self.lines.append(Line(" ", label + clip(text, CONTEXT_CHARACTERS)))

    def _fold(self, steps: list[Step], before: int | None = None) -> None:
        steps = [s for s in steps if s.turn > self._shown_turn and s.turn != before]
        if not steps:
            return
        first, last = steps[0].turn, max(map(_last_turn, steps))
        tools = list(dict.fromkeys(step.tool for step in steps if step.tool))
        named = ", ".join(tools[:_TOOLS_NAMED]) + (", …" if len(tools) > _TOOLS_NAMED else "")
        label = f"turns {first}–{last} " if last > first else turn_label(first, steps[0].role)
        self._context(label.ljust(len(INDENT)), f"(unchanged{', calls ' if tools else ''}{named})")
        self._shown_turn = last

    def _add_whole(self, step: Step, sign: Sign) -> None:
        text = display.spell_field(step.field, self._mask(step.value))
        lines = wrapped(
            sign, turn_label(step.turn, step.role), clip(text, display.VALUE_CHARACTERS)
        )
        if step.role in ("system", "user"):
            self._add_cause(lines)
        else:
            self.lines += lines
        if step.result is not None:
            text = clip(
                display.spell_result(step.tool, self._mask(step.result)), _RESULT_CHARACTERS
            )
            self._results += wrapped(sign, turn_label(step.result_turn, "tools"), text)

    def _add_changed(self, step: Step, changes: list[Change]) -> None:
        label = turn_label(step.turn, step.role)
        if step.tool:
            self._add_changed_call(step, label, changes)
            return
        is_prose = step.field in ("text", "thinking")
        name = "(thinking) " if step.field == "thinking" else ""
        lines = [
            line for c in changes for line in change_lines(c, label, prose=is_prose, name=name)
        ]
        if step.role in ("system", "user"):
            self._add_cause(lines)
        else:
            self.lines += lines

    def _add_changed_call(self, step: Step, label: str, changes: list[Change]) -> None:
        call = dict(self._mask(step.value))
        if isinstance(call.get("args"), dict):
            # The changed arguments follow on lines of their own.
            changed = {c.path for c in changes if c.kind == "arguments"}
            call["args"] = {key: v for key, v in call["args"].items() if key not in changed}
        self._context(label, display.spell_call(call))
        results = []
        for change in changes:
            if change.kind == "order":
                self.lines.append(Line("!", f"{INDENT}  (now {change.after})"))
            elif change.kind == "arguments":
                self.lines += change_lines(change, INDENT + "  ")
            else:
                results += change_lines(change, INDENT + "  ")
        if results:
            turn = step.result_turn or step.turn + 1
            self._results += [Line(" ", f"{turn_label(turn, 'tools')}{step.tool} →"), *results]


def folded_lines(conversations: Sequence[Sequence[Row]], mask: Mask) -> list[Line]:
    """The rows' changes must be masked already."""
    lines: list[Line] = []
    for number, rows in enumerate(conversations, start=1):
        if not any(row.changes for row in rows):
            continue
        if len(conversations) > 1:
            lines.append(Line(" ", f"conversation {number}"))
        folder = _Folder(lines, mask)
        for row in rows:
            folder.add(row)
        folder.finish()
    return lines
