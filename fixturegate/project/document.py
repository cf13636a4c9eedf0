"""One data file: its text, its parsed value and what kind of file it is."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ..core import rules
from ..core.conversation import Conversation, is_conversation
from ..core.errors import InputError
from ..core.findings import Finding, Severity, fingerprint
from ..core.json_values import Json, Pointer
from ..core.rules import Rule
from ..evals.recognition import FormatName, eval_format, is_test_table
from ..read import open_recording
from ..syntax import http_trace, json_text
from ..syntax.compression import decompress
from ..syntax.extensions import syntax_of
from ..syntax.first_bytes import guessed_syntax, is_binary, raw_traffic
from ..syntax.positions import Positions, json_tokens
from ..syntax.text import decode_text, readable_text
from .file_names import has_recorders_extension, is_written_for_people, may_hold_recording
from .recognise import FileKind, kind_of_broken, may_be_recording, own_kind
from .scenario_files import is_usage_record
from .signs import bytes_have_signs, data_has_signs, text_has_signs

if TYPE_CHECKING:
    from ..read.recorded_file import RecordedFile

_LONG_TEXT = 2**20
_OWN_KINDS = ("conversation", "contract")
_TEST_KEYS = ("test_id", "testId", "test_name", "testName", "nodeid")
_CONFLICT = "\n" + ">" * 7 + " "
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Document:
    """A parsed file. Bad input does not raise: it sets `error`, and `value` is then None.

    A recording is known by its content. A conversation or a contract needs the extension of a data
    file, unless someone named it or its kind is forced.
    """

    def __init__(
        self,
        path: str,
        data: bytes | InputError,
        forced_kind: FileKind | None = None,
        *,
        is_named: bool = False,
    ):
        self.path = path
        self.data = data if isinstance(data, bytes) else b""
        self.forced_kind = forced_kind
        self.syntax = syntax_of(path)
        self._any_extension = is_named or forced_kind is not None
        self.text = ""
        self.value: Json = None
        self.has_several_documents = False
        """Whether `value` is the list of a YAML file's documents."""
        self.why_not_parsed: InputError | None = None
        """Why a recording is taken as plain text, although its name or start promises more."""
        self.body_files: dict[str, bytes] = {}
        """The other files that hold its responses, by path. `Project` puts them in `value`."""
        self.error = None if isinstance(data, bytes) else data
        if self.error is None:
            try:
                self._parse()
            except InputError as error:
                self.error = error

    @property
    def test_id(self) -> str:
        """The id of the test that made the recording, if the file gives it."""
        value = self.value if self.kind == "recording" else None
        names = (value.get(key) for key in _TEST_KEYS) if isinstance(value, dict) else ()
        return next((name for name in names if isinstance(name, str)), "")

    def _parse(self) -> None:
        if self.data.startswith(_LFS_POINTER):
            message = "this is a Git LFS pointer, not the content"
            raise InputError(rules.INPUT_LFS_POINTER, message, "Run `git lfs pull`.")
        data = self._uncompressed()
        is_unlabelled = self.syntax == "text" and self.forced_kind in (None, "recording")
        if (
            (is_unlabelled and not (self._any_extension or may_hold_recording(self.path)))
            or self._reads_as_traffic(data)
            or (is_unlabelled and is_binary(data))
        ):
            del self.text
        else:
            self._parse_text(data)

    def _reads_as_traffic(self, data: bytes) -> bool:
        value = None if self.forced_kind in _OWN_KINDS else raw_traffic(data)
        if value is not None and open_recording(value):
            self.syntax, self.value = "http", value
            return True
        if value is None:
            self.why_not_parsed = http_trace.why_unreadable(data)
        # Events are valid YAML too, in which each would hide the one before it.
        if type(value) is str and value.count("\ndata:") > 1 and text_has_signs(value):
            self.syntax = "text"
            return True
        return False

    def _parse_text(self, data: bytes) -> None:
        self.text = readable_text(data)
        is_guess = self.syntax == "text"
        if is_guess and not is_test_table(self.path, self.text):
            self.syntax = guessed_syntax(self.text, "yaml" if self._any_extension else "text")
        try:
            if self.syntax != "text":
                self.text = decode_text(data)
                self._load()
        except InputError as error:
            if not self._is_plain_text(error, is_guess):
                raise
            self.syntax = "text"
            if not is_guess:
                self.why_not_parsed = error
        # Much text is valid YAML by chance, and would lose its comments and its layout.
        is_chance = is_guess and self.syntax == "yaml" and self.forced_kind not in _OWN_KINDS
        if is_chance and not (self._own_kind or self.recording or self.eval_format):
            self.syntax, self.value, self.has_several_documents = "text", None, False
        if self.syntax == "json" and len(self.text) > _LONG_TEXT:
            del self.text

    def _load(self) -> None:
        if self.syntax == "jsonl" and self.text.startswith(("[\n", "[\r\n")):
            self.syntax = "json"
        if self.syntax == "jsonl" or self._is_lines_by_another_name():
            self.syntax, self.value = "jsonl", json_text.loads_lines(self.text)
        elif self.syntax == "yaml":
            from ..syntax import yaml_text

            documents = yaml_text.loads_all(self.text)
            self.has_several_documents = len(documents) > 1
            self.value = documents[0] if len(documents) == 1 else documents
        else:
            self.value = json_text.loads(self.text)

    def _is_lines_by_another_name(self) -> bool:
        if self.forced_kind in _OWN_KINDS or not json_text.has_object_lines(self.text):
            return False
        return kind_of_broken(self.text) not in _OWN_KINDS

    def _is_plain_text(self, error: InputError, is_guess: bool) -> bool:
        """Tell whether a file that does not parse was never meant to, rather than being damaged."""
        if self.forced_kind in _OWN_KINDS:
            return False
        if is_guess and (self.forced_kind or not self._any_extension):
            return True
        if error.rule not in (rules.INPUT_SYNTAX, rules.INPUT_ENCODING) or _CONFLICT in self.text:
            return False
        return self._has_signs and not kind_of_broken(self.text)

    def _uncompressed(self) -> bytes:
        if not self.path.lower().endswith(".gz"):
            return self.data
        return decompress(self.data, "gzip")

    @cached_property
    def text(self) -> str:
        """The decoded file. What is long or seldom needed is decoded only on demand."""
        return readable_text(self._uncompressed())

    @cached_property
    def kind(self) -> FileKind:
        if is_usage_record(self.path, self.value):
            return "other"  # It is no fixture itself, even in a folder whose kind is forced.
        if self.forced_kind:
            return self.forced_kind
        if self.error and self.error.rule != rules.INPUT_SYNTAX and not self.text:
            # The file is too large, damaged or in Git LFS, so only its path can say what it is.
            is_data = self.syntax != "text" and may_be_recording(self.path)
            return "recording" if is_data or has_recorders_extension(self.path) else "other"
        if kind := kind_of_broken(self.text) if self.error else self._own_kind:
            return kind
        if not self.error and self.eval_format:
            return "eval"
        if (recording := self.recording) and (recording.has_model_traffic or self.is_tool_requests):
            return "recording"
        # A cassette may hold nothing but telemetry, which quotes conversations.
        has_more = not recording or recording.other_fields or recording.unread
        return "recording" if has_more and self._has_signs else "other"

    @property
    def is_tool_requests(self) -> bool:
        """Whether this is our own file of the requests that a conversation's tools made."""
        return self.recording is not None and self.recording.container == "fixturegate"

    @property
    def _has_signs(self) -> bool:
        """Whether the file holds a model's reply, in whatever format."""
        if not may_hold_recording(self.path) or is_written_for_people(self.path):
            return False
        if self.is_binary:
            return bytes_have_signs(self.data)
        if self.value is None or self.syntax == "http":
            return text_has_signs(self.text)
        return data_has_signs(self.value, self.text)

    @property
    def is_binary(self) -> bool:
        return self.syntax == "text" and not self.error and is_binary(self._uncompressed())

    @property
    def has_unknown_format(self) -> bool:
        """Whether this is a recording that no container reads."""
        return self.kind == "recording" and not self.error and self.recording is None

    @cached_property
    def _own_kind(self) -> FileKind | None:
        # A copy such as `refund.json.orig` is not to be checked, or rewritten, as a conversation.
        if syntax_of(self.path) == "text" and not self._any_extension:
            return None
        documents = self.value if self.has_several_documents else [self.value]
        return next(filter(None, map(own_kind, documents)), None)

    @cached_property
    def eval_format(self) -> FormatName | None:
        """The eval format that the content is in, whatever the settings call the file."""
        if self.syntax == "text":
            is_table = not self.is_binary and is_test_table(self.path, self.text)
            return "promptfoo-tests" if is_table else None
        return eval_format(self.path, self.value, self._holds_exchanges)

    def _holds_exchanges(self) -> bool:
        return bool(self.recording and self.recording.exchanges)

    @cached_property
    def conversation(self) -> Conversation | None:
        """The content of a conversation file, or None if its turns cannot be followed."""
        value = self.value
        return value if self.kind == "conversation" and is_conversation(value) else None

    @cached_property
    def recording(self) -> RecordedFile | None:
        """The content of any cassette or message dump, with or without a model call."""
        if self.value is None or self._own_kind:
            return None
        return open_recording(self.value, in_documents=self.has_several_documents)

    @cached_property
    def positions(self) -> Positions:
        """The index from pointers to lines and columns. It is built only when it is needed."""
        if self.error or self.syntax in ("text", "http"):
            return Positions(self.text, [])
        if self.syntax == "yaml":
            from ..syntax.yaml_text import yaml_tokens

            return Positions(self.text, yaml_tokens(self.text))
        return Positions(self.text, json_tokens(self.text), as_list=self.syntax == "jsonl")

    def finding(
        self,
        rule: Rule,
        message: str,
        remedy: str,
        at: Pointer | int = (),
        severity: Severity = "error",
        identity: str | None = None,
    ) -> Finding:
        """Return a finding at a pointer, or at an offset in `text`.

        The fingerprint is made from `identity`, or from the message if there is none.
        """
        line, column = 1, 1
        if at:
            offset = at if isinstance(at, int) else self.positions.offset(at)
            line, column = self.positions.at_offset(offset)
        mark = fingerprint(self.path, rule.name, message if identity is None else identity)
        return Finding(self.path, line, column, rule, severity, message, remedy, mark)
