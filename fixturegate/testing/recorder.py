"""Record what the real SDKs send and receive as a conversation file."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterator
from urllib.parse import urlsplit

from ..authoring.importing import Scenario, Update, scenario_file
from ..authoring.sources import source_of_traffic
from ..authoring.tool_requests.selection import Captured, tool_traffic
from ..core.errors import FixturegateError, UsageError
from ..core.safe_text import visible, visible_lines
from ..read.endpoints import holds_turns
from ..read.recording import read_exchanges
from ..report.text import render_file
from ..scan.masker import ScannedProject
from ..syntax.json_text import dumps
from . import interception
from .fixture import StrPath, tree_holding
from .interception import SentRequest
from .metering import recording_into
from .offline import host_names, is_allowed
from .usage_keeping import UsageKeeper


class Recorder:
    """One recording of one scenario. Nothing is written before `save`."""

    def __init__(self, path: StrPath, note: str = "", allow_hosts: Collection[str] = ()):
        self._hosts = host_names(allow_hosts)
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
        self._usage = UsageKeeper(self._project, self._path)
        self._captured: list[Captured] = []
        self._update: Update | None = None
        self.report = ""
        """After `save`, this says what happened to the file, and shows any change of behaviour."""

    @property
    def requests(self) -> list[SentRequest]:
        """The requests that the model has answered so far."""
        bodies = [one.exchange.request.body for one in self._captured if holds_turns(one.exchange)]
        return [SentRequest(body, dumps(body).decode()) for body in bodies if type(body) is dict]

    @contextlib.contextmanager
    def capture(self) -> Iterator[None]:
        __tracebackhide__ = True
        with interception.capturing() as captured, recording_into(captured):
            self._captured = captured
            yield
        recording = read_exchanges([one.exchange for one in captured])
        try:
            source = source_of_traffic(recording)
            if source.unread:
                raise FixturegateError(f"model traffic cannot be read: {source.unread[0]}")
        except FixturegateError as error:
            cause = visible_lines(self._project.masker.mask(str(error)))
            raise FixturegateError(f"{self._path} was not recorded: {cause}") from None
        note = "" if self._scenario.note else self._note
        traffic = tool_traffic(recording, [one for one in captured if not self._is_allowed(one)])
        try:
            self._update = self._scenario.update(source.conversations, note, traffic=traffic)
        except FixturegateError as error:
            # pytest prints the arguments of each frame, and those below hold the secret.
            raise FixturegateError(str(error)) from None

    def _is_allowed(self, one: Captured) -> bool:
        """Tell whether a replay will really send this request, so that it need not be recorded."""
        host = urlsplit(one.exchange.url).hostname or ""
        return is_allowed(host, self._hosts) and not holds_turns(one.exchange)

    def save(self, *, colour: bool = False) -> None:
        assert self._update is not None
        files = self._update.files
        usage = self._usage.files(self._captured, files)
        self._update._replace(files={**files, **usage}).write(self._tree.top)
        lines = [f"{path}: {'written' if data else 'removed'}" for path, data in files.items()]
        lines = lines or [f"{self._path}: the same behaviour, so it was left as it is"]
        lines += [f"{path}: written" for path in usage]
        self.report = "".join(f"{visible(line)}\n" for line in lines)
        if diffs := self._update.changes_of_behaviour:
            note = visible(self._project.masker.mask(self._note))
            self.report += "".join(f"\n{render_file(one, colour=colour)}\n" for one in diffs)
            self.report += f"The behaviour changed. Check that `meta.note` still holds: {note}\n"


@contextlib.contextmanager
def record(
    path: StrPath, *, note: str = "", allow_hosts: Collection[str] = ()
) -> Iterator[Recorder]:
    """Record the block's model traffic, and write it unless the block raises.

    `note` is for a new file; one that exists keeps its own. Tools' requests are recorded too,
    except those to `allow_hosts`.
    """
    recorder = Recorder(path, note, allow_hosts)
    with recorder.capture():
        yield recorder
    recorder.save()
