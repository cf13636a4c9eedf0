"""Going through tools' results for their times, proven ids, temporary paths and addresses."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..core.bookkeeping import TIME_KEYS, time_kind
from ..core.conversation import Turn
from ..core.json_values import Json, Pointer, format_pointer
from ..syntax.json_text import dumps
from . import minted_ids, scratch, times
from .echoes import with_spans_replaced
from .id_proofs import BOOKKEEPING_KEYS, Proofs
from .minted_ids import Minted
from .overrides import Overrides
from .text_fields import fields_in
from .time_order import TimePlace

_KEYS = frozenset(key.encode() for key in (*TIME_KEYS, *BOOKKEEPING_KEYS))
_LABELS = (b"request id", b"trace id", b"correlation id")
_WORD_BYTES = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))


class Source(NamedTuple):
    """The call that gave a result."""

    ref: str
    tool: str
    nth: int
    """Which call of that tool it is, from 1."""
    turn: int
    proofs: Proofs
    creates: bool


def _has_keys(lowered: bytes) -> bool:
    """Tell quickly whether a text may have the key of a time or of a bookkeeping id."""
    if any(label in lowered for label in _LABELS):
        return True
    # Escapes would glue their letters to what follows.
    text = lowered.replace(b"\\n", b" ").translate(_WORD_BYTES, b"_-")
    # It is split in stretches, since all the words of a long text take ten times its memory.
    stretches = re.finditer(rb"(?s).{1,65536}\S*", text)
    return any(not _KEYS.isdisjoint(stretch[0].split()) for stretch in stretches)


class ResultNoise:
    """Collects the noise in one conversation's results, and takes the times out of them."""

    def __init__(
        self,
        turns: Sequence[Turn],
        overrides: Overrides,
        note: Callable[[str, Json], None],
        put_back: Mapping[TimePlace, Json],
        *,
        keep_times: bool,
    ):
        """`put_back` has the times to leave in. With `keep_times`, the others become constants."""
        self.minted: dict[str, Minted] = {}
        self.turns: dict[str, int] = {}
        """The turn in which each id was found."""
        self.significant: set[str] = set()
        self.moments: dict[TimePlace, Json] = {}
        self.taken_out: set[TimePlace] = set()
        self.time_shapes: set[tuple[str, bool]] = set()
        """The key of each time that was taken out, and whether its value was a string."""
        self._overrides, self._note, self._put_back = overrides, note, put_back
        self._keep_times = keep_times
        self._repeats = times.Repeats(turns)
        self._id_keys: set[str] = set()
        self._has_fields = self._has_scratch = False

    def without_times(self, output: Json, source: Source) -> Json:
        lowered = dumps(output).lower()
        self._has_fields = source.creates or _has_keys(lowered)
        self._has_scratch = any(sign in lowered for sign in scratch.SIGNS)
        if self._has_fields or self._has_scratch or b"0000" in lowered:
            return self._value(output, ("output",), source)
        return output

    def _value(self, value: Json, at: Pointer, source: Source) -> Json:
        if type(value) is list:
            return [self._value(item, (*at, n), source) for n, item in enumerate(value)]
        if type(value) is str or type(value) is int:
            return self._scalar(value, at, source)
        if type(value) is not dict:
            return value
        members = {}
        for name, inner in value.items():
            if found := [*self._unkeyed(name), *source.proofs.created_key(name, at)]:
                self._id_keys.add(name)
                self._mint(found, name, (*at, name), source)
            if not self._is_time(name, inner, (*at, name), source):
                members[name] = self._value(inner, (*at, name), source)
            elif (
                kept := self._time(inner, TimePlace(source.ref, (*at, name)), source)
            ) is not None:
                members[name] = kept
            elif self._keep_times:
                members[name] = times.frozen(name, inner)
        return members

    def _unkeyed(self, text: str) -> list[Minted]:
        """Return what is known by its form alone, wherever it stands."""
        found = [Minted(one, "stand-in", "", True) for one in minted_ids.stand_ins_in(text)]
        if self._has_scratch and len(text) > minted_ids.SHORTEST:
            found += [*scratch.temporary_paths(text), *scratch.addresses(text)]
        return found

    def _scalar(self, value: str | int, at: Pointer, source: Source) -> str | int:
        self._mint(self._unkeyed(str(value)), value, at, source)
        if not self._has_fields:
            return value
        fields = list(fields_in(value)) if type(value) is str and re.search("[:=(]", value) else []
        # Prose may lead up to the data.
        data = next((field.start for field in fields if field.is_in_record), None)
        prose = value if data is None else re.split(r"""[{\[(="']""", str(value)[:data])[0]
        self._mint(
            [*source.proofs.bookkeeping(value, at), *source.proofs.created(prose, at)],
            value,
            at,
            source,
        )
        edits = []
        seen: Counter[Pointer] = Counter()
        for path, start, text, is_string, is_in_record in fields:
            inside, key = (*at, *path), str(path[-1])
            if is_in_record and self._is_time(key, text, inside, source):
                seen[path] += 1
                kept = self._time(text, TimePlace(source.ref, inside, seen[path]), source)
                edits.append((start, start + len(text), str(kept or times.frozen(key, text))))
                continue
            inner = int(text) if not is_string and re.fullmatch("[1-9][0-9]{0,30}", text) else text
            found = [*source.proofs.bookkeeping(inner, inside)]
            found += source.proofs.created(inner, inside) if is_in_record else ()
            if self._overrides.is_significant(value, at, source.tool):
                self.significant.update(minted.text for minted in found)
            self._mint(found, value, inside, source)
        return with_spans_replaced(str(value), edits) if edits else value

    def _is_time(self, key: str, value: Json, at: Pointer, source: Source) -> bool:
        is_time = times.is_bookkeeping_time(key, value)
        return is_time and not self._overrides.is_significant(value, at, source.tool)

    def _time(self, value: Json, place: TimePlace, source: Source) -> Json:
        """Note a time, and return as much of it as must stay, or None."""
        key = str(place.path[-1])
        kept = self._repeats.kept(key, value, source.turn)
        is_cut_to_its_day = kept == value and times.is_cut_to_its_day(value)
        if time_kind(key) == "moment" and not is_cut_to_its_day:
            self.moments[place] = value
        if kept is None:
            self.taken_out.add(place)
            self.time_shapes.add((key, isinstance(value, str)))
        if kept != value and not times.is_frozen(value) and not times.is_stand_in(value):
            self._note(key, value)
        return self._put_back.get(place, kept)

    def _mint(self, found: Iterable[Minted], value: str | int, at: Pointer, source: Source) -> None:
        for number, minted in enumerate(found):
            text = minted.text
            is_significant = self._overrides.is_significant(value, at, source.tool)
            if is_significant or self._overrides.is_private(text, str(value)):
                self.significant.add(text)
            known = self.minted.get(text)
            if known is None or known.proof == "stand-in":
                # A path must not hold the id that it helps to replace.
                path = format_pointer(tuple(0 if s in self._id_keys else s for s in at))
                place = f"{source.tool} {source.nth} {number} {path}"
                self.minted[text] = minted._replace(place=place)
                self.turns.setdefault(text, source.turn)
