"""Record what the real SDKs send and receive as a conversation file."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from ..authoring.importing import Scenario, Update, scenario_file, source_of_traffic
from ..core.errors import FixturegateError, UsageError
from ..core.safe_text import visible, visible_lines
from ..read.endpoints import has_no_conversation, is_model_call
from ..read.recording import read_exchanges
from ..report.text import render_file
from ..scan.masker import ScannedProject
from ..syntax.json_text import dumps
from . import interception
from .fixture import StrPath, tree_holding
from .interception import Captured, SentRequest


class Recorder:
    """One recording of one scenario. Nothing is written before `save`."""

    def __init__(self, path: StrPath, note: str = ""):
        name = os.path.basename(path)
        if not name.endswith(".json"):
            raise UsageError(f"{name}: the name of a conversation's file ends in .json")
        scenario_file(name.removesuffix(".json"))
        self._tree = tree_holding(path)
        self._project, self._path = ScannedProject(self._tree), self._tree.relative(os.fspath(path))
        # The files are checked now, before any request has cost money.
        self._scenario = Scenario(self._project, self._path)
        self._note = self._scenario.note or note
        if not self._note.strip():
            raise UsageError(f"{self._path} is new, so it needs `note`: what the scenario is for")
        self._captured: list[Captured] = []
        self._update: Update | None = None
        self.report = ""
        """After `save`, this says what happened to the file, and shows any change of behaviour."""

    @property
    def requests(self) -> list[SentRequest]:
        """The requests that the model has answered so far."""
        bodies = [
            one.exchange.request.body
            for one in self._captured
            if is_model_call(one.exchange) and not has_no_conversation(one.exchange.url)
        ]
        return [SentRequest(body, dumps(body).decode()) for body in bodies if type(body) is dict]

    @contextlib.contextmanager
    def capture(self) -> Iterator[None]:
        __tracebackhide__ = True
        with interception.capturing() as captured:
            self._captured = captured
            yield
        exchanges = [one.exchange for one in captured]
        try:
            source = source_of_traffic(read_exchanges(exchanges))
            if source.unread:
                raise FixturegateError(f"model traffic cannot be read: {source.unread[0]}")
        except FixturegateError as error:
            cause = visible_lines(self._project.masker.mask(str(error)))
            raise FixturegateError(f"{self._path} was not recorded: {cause}") from None
        note = "" if self._scenario.note else self._note
        try:
            self._update = self._scenario.update(source.conversations, note)
        except FixturegateError as error:
            # pytest prints the arguments of each frame, and those below hold the secret.
            raise FixturegateError(str(error)) from None

    def save(self, *, colour: bool = False) -> None:
        assert self._update is not None
        self._update.write(self._tree.top)
        files, diff = self._update
        lines = [f"{path}: {'written' if data else 'removed'}" for path, data in files.items()]
        lines = lines or [f"{self._path}: the same behaviour, so it was left as it is"]
        self.report = "".join(f"{visible(line)}\n" for line in lines)
        if diff and diff.value.status == "behaviour":
            note = visible(self._project.masker.mask(self._note))
            self.report += f"\n{render_file(diff, colour=colour)}\n"
            self.report += f"The behaviour changed. Check that `meta.note` still holds: {note}\n"


@contextlib.contextmanager
def record(path: StrPath, *, note: str = "") -> Iterator[Recorder]:
    """Record the block's model traffic, and write it unless the block raises.

    `note` is for a new file; one that exists keeps its own.
    """
    recorder = Recorder(path, note)
    with recorder.capture():
        yield recorder
    recorder.save()
