"""The way into this package: finding every leak in a document or a value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.json_values import Json
from ..project.document import Document
from ..project.settings import Settings
from . import triggers
from .hits import WARNINGS, ExtraSearch, Leak
from .team_patterns import TeamPattern

if TYPE_CHECKING:
    from .document_scan import DocumentScan
    from .finder import Found


class Scanner:
    """Searches with one project's settings, and remembers the result for each file's content."""

    def __init__(self, settings: Settings):
        self._settings = settings
        self._scanned: dict[tuple[str, int, int], list[Leak]] = {}
        self._whole: set[tuple[str, int, int]] = set()
        self._found: Found = {}
        """The recordings of one review share their headers, prompts and files."""
        self.patterns: list[ExtraSearch] = [TeamPattern(entry) for entry in settings.patterns]

    def leaks(self, document: Document, *, whole_text: bool = True) -> list[Leak]:
        """Return one leak for each value in a document.

        Without `whole_text` the search is quicker, and may miss values that no report could show.
        """
        if self._is_plainly_clean(document):
            return []
        content = hash((document.data, *document.body_files.values()))
        key = f"{document.syntax} {document.kind}", len(document.data), content
        if key in self._scanned and (key in self._whole or not whole_text):
            return self._scanned[key]
        leaks = self._scanned[key] = self._search(document, whole_text)
        if whole_text:
            self._whole.add(key)
        return leaks

    def leaks_in_value(self, value: Json) -> list[Leak]:
        """Return one leak for each place of each value."""
        scan = self._new_scan()
        scan.value(value)
        return scan.leaks()

    def is_clean(self, value: Json) -> bool:
        """Whether a value holds nothing that would be an error."""
        return all(leak.rule in WARNINGS for leak in self.leaks_in_value(value))

    def _search(self, document: Document, whole_text: bool) -> list[Leak]:
        if recording := document.recording:
            from .recording_scan import RecordingScan  # A conversation needs none of the readers.

            is_quick = not whole_text and recording.is_all_traffic
            found = self._found if is_quick else None
            traffic = RecordingScan(recording, self.patterns, self._settings.kingfisher, found)
            if is_quick:
                traffic.for_masking()
            else:
                traffic.document(document, whole_text=whole_text)
            return traffic.leaks_of(document)
        scan = self._new_scan()
        scan.document(document, whole_text=whole_text)
        return scan.leaks_of(document)

    def _new_scan(self) -> DocumentScan:
        from .document_scan import DocumentScan  # Most files fire no trigger, and never get here.

        return DocumentScan(self.patterns, self._settings.kingfisher)

    def _is_plainly_clean(self, document: Document) -> bool:
        """Whether this is a JSON file with no HTTP bodies, in whose bytes no trigger fires."""
        if document.syntax != "json" or document.error or self._settings.kingfisher:
            return False
        if document.kind not in ("conversation", "contract") and document.recording:
            return False
        is_utf8 = (
            document.data.startswith((b"{\n", b"{\r\n", b'{"')) and b"\0" not in document.data[:4]
        )
        data = document.data if is_utf8 else document.text.encode(errors="replace")
        return not triggers.may_leak(data, self.patterns)
