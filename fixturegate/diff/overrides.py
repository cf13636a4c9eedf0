"""The `volatile` and `significant` settings."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ..core import globs
from ..core.json_values import Json, Pointer
from ..project.settings import OverrideEntry, Settings
from ..scan.placeholders import is_number_pseudonym
from ..syntax.json_text import identity, same
from .echoes import with_spans_replaced
from .file_diff import Change
from .text_fields import fields_in

VOLATILE = "<volatile>"
_NULLS = ("None", "null")
_FALSE = {"True": "False", "False": "False", "true": "false", "false": "false"}


class _Rule:
    def __init__(self, entry: OverrideEntry):
        self.tool: str = entry.get("tool", "")
        self.pattern = re.compile(entry["pattern"]) if "pattern" in entry else None
        path = entry.get("path", "**" if self.pattern else "output")
        self._glob = "/" + re.sub(r"\[\*?\]", "", path).replace(".", "/")

    def covers(self, pointer: Pointer, tool: str) -> bool:
        """A path names keys only, so it covers every item of a list and all that is below it."""
        keys = "/".join(step for step in pointer if isinstance(step, str))
        return self.tool in ("", tool) and globs.matches(keys, [self._glob])


def _rules(entries: Sequence[OverrideEntry], path: str) -> list[_Rule]:
    return [_Rule(entry) for entry in entries if globs.matches(path, [entry.get("files", "**")])]


class Overrides:
    """The `volatile` and `significant` entries that apply to one file."""

    def __init__(self, settings: Settings, path: str, mask: Callable[[Json], Json]):
        self._mask = mask
        self._last_masked = "", ""
        self._volatile = _rules(settings.volatile, path)
        self._significant = _rules(settings.significant, path)
        self.has_volatile = bool(self._volatile)

    def is_significant(self, value: Json, pointer: Pointer, tool: str) -> bool:
        return any(
            rule.covers(pointer, tool) and (not rule.pattern or rule.pattern.search(str(value)))
            for rule in self._significant
        )

    def is_private(self, piece: str, whole: str) -> bool:
        """A secret, a personal value or its pseudonym is never noise, however random it looks."""
        if is_number_pseudonym(piece):
            return True
        if whole != self._last_masked[0]:
            self._last_masked = whole, self._mask(whole)
        masked = self._last_masked[1]
        return masked != whole and piece not in masked

    def is_volatile(self, change: Change, tool: str = "") -> bool:
        """Tell whether a change outside the turns, such as to a header, is only a volatile one."""
        if not self.has_volatile or change.action != "changed":
            return False
        pointer = tuple(re.sub(r"\[[^\]]*\]", "", change.path).split("."))
        return same(*(self.blank(value, pointer, tool) for value in (change.before, change.after)))

    def blank(self, value: Json, pointer: Pointer, tool: str = "") -> Json:
        """Copy a value with its volatile parts constant. Its keys and their types remain."""
        if isinstance(value, dict):
            return {key: self.blank(inner, (*pointer, key), tool) for key, inner in value.items()}
        rules = [rule for rule in self._volatile if rule.covers(pointer, tool)]
        is_whole = any(rule.pattern is None for rule in rules)
        if isinstance(value, str) and pointer == ("output",) and not is_whole:
            value = self._blank_fields(value, tool)
        if isinstance(value, list):
            items = [self.blank(item, pointer, tool) for item in value]
            # The length of a volatile list is volatile too.
            return list({identity(item): item for item in items}.values()) if is_whole else items
        if not rules or value is None or self.is_significant(value, pointer, tool):
            return value
        if not isinstance(value, str):
            return value if not is_whole else False if isinstance(value, bool) else 0
        if is_whole:
            return "0" if re.fullmatch(r"-?[\d.]+", value) else VOLATILE
        for pattern in filter(None, (rule.pattern for rule in rules)):
            blanked = pattern.sub(VOLATILE, value)
            # Cutting into a secret would leave a part that no mask knows.
            if blanked != value and self._mask(blanked) == pattern.sub(VOLATILE, self._mask(value)):
                value = blanked
        return value

    def _blank_fields(self, text: str, tool: str) -> str:
        """Blank what a path names in a result that is data written as text, as in a Python repr."""
        rules = [rule for rule in self._volatile if rule.pattern is None]
        edits = []
        for path, start, field, is_string, is_in_record in fields_in(text) if rules else ():
            at = ("output", *path)
            if not is_in_record or not any(rule.covers(at, tool) for rule in rules):
                continue
            if self.is_significant(field, at, tool) or (not is_string and field in _NULLS):
                continue
            blanked = self.blank(field, at, tool)
            if not is_string and blanked == VOLATILE:
                blanked = _FALSE.get(field, f"'{VOLATILE}'")
            edits.append((start, start + len(field), blanked))
        return with_spans_replaced(text, edits) if edits else text
