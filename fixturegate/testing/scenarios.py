"""The `scenario` fixture: replay, or record the one scenario that the command line names."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from ..core.json_values import Json
from .fixture import Fixture, StrPath, load
from .interception import SentRequest
from .recorder import Recorder
from .replaying import Replay, replay
from .script import Aspect

if TYPE_CHECKING:
    from .rerecording import Rerecording

RealTools = Callable[[str, Any], Any]
"""A function that runs the tool with this name on these arguments."""

_NO_REAL_TOOLS = (
    "`scenario.run_tool` has no recorded result while it records;"
    " pass `real_tools=` to `scenario`, a function of a tool's name and arguments"
)


class _Recording:
    """What stands in the place of a replay while a scenario is recorded."""

    def __init__(
        self, recorder: Recorder, real_tools: RealTools | None, fail: Callable[[str], NoReturn]
    ):
        self._recorder, self._real_tools, self._fail = recorder, real_tools, fail
        self.has_lacked_tools = False

    @property
    def requests(self) -> list[SentRequest]:
        return self._recorder.requests

    def run_tool(self, tool: str, args: Mapping[str, Json] | None = None) -> Json:
        # The old file's results are not used, as they would be saved under today's date.
        if self._real_tools is None:
            self.has_lacked_tools = True
            self._fail(_NO_REAL_TOOLS)
        return self._real_tools(tool, args or {})


class Scenarios:
    """The type of the `scenario` fixture. It is given `fail`, so that it needs no pytest."""

    def __init__(
        self, root: StrPath, rerecording: Rerecording | None, fail: Callable[[str], NoReturn]
    ):
        self._fail = fail
        self._root = root
        self._rerecording = rerecording
        self._open: list[Replay | _Recording] = []
        self._ended: Replay | _Recording | None = None

    @contextlib.contextmanager
    def __call__(
        self,
        path: StrPath | Fixture,
        *more: Fixture,
        note: str = "",
        real_tools: RealTools | None = None,
        ignore: Collection[Aspect] = (),
        strict: bool = False,
        allow_hosts: Collection[str] = (),
    ) -> Iterator[bool]:
        """Replay or record the conversation at `path`, which counts from pytest's root folder.

        The `with` statement's value is True when recording. A `Fixture` is always replayed.
        """
        __tracebackhide__ = True
        if not isinstance(path, Fixture):
            given, path = os.fspath(path), os.path.normpath(os.path.join(self._root, path))
            if self._rerecording and self._rerecording.claims(path):
                recorder = Recorder(path, note, allow_hosts)
                recording = _Recording(recorder, real_tools, self._fail)
                with recorder.capture(), self._running(recording):
                    yield True
                    if recording.has_lacked_tools:
                        self._fail(_NO_REAL_TOOLS)
                self._rerecording.save_if_passed(recorder)
                return
            if not os.path.lexists(path):
                name = os.path.basename(path).removesuffix(".json")
                self._fail(f"{given} is not recorded yet; run `pytest --record-scenario {name}`")
        with (
            replay(path, *more, ignore=ignore, strict=strict, allow_hosts=allow_hosts) as session,
            self._running(session),
        ):
            yield False

    def load(self, path: StrPath) -> Fixture:
        """Read the conversation at `path`, which counts from pytest's root folder."""
        return load(os.path.join(self._root, path))

    @property
    def requests(self) -> list[SentRequest]:
        """The requests to the model in the open block, or else in this test's latest one."""
        __tracebackhide__ = True
        session = self._open[-1] if self._open else self._ended
        if session is None:
            # An empty list would pass any check that something was not sent.
            self._fail("`scenario.requests` was read before this test's `with scenario(…)` block")
        return session.requests

    def run_tool(self, tool: str, args: Mapping[str, Json] | None = None) -> Json:
        """Return a tool's recorded output as `Replay.run_tool` does, or record `real_tools`."""
        __tracebackhide__ = True
        if not self._open:
            self._fail("`scenario.run_tool` was called outside a `with scenario(…)` block")
        return self._open[-1].run_tool(tool, args)

    def stub(self, function: object, tool: str = "") -> None:
        """Do as `Replay.stub` does. While the scenario is recorded, the function runs as usual."""
        __tracebackhide__ = True
        if not self._open:
            self._fail("`scenario.stub` was called outside a `with scenario(…)` block")
        if isinstance(session := self._open[-1], Replay):
            session.stub(function, tool)

    def start_test(self) -> None:
        """Forget the block that an earlier test ended."""
        self._ended = None

    @contextlib.contextmanager
    def _running(self, session: Replay | _Recording) -> Iterator[None]:
        self._open.append(session)
        try:
            yield
        finally:
            self._open.remove(session)
            self._ended = session
