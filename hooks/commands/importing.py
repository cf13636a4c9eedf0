"""`fixturegate import`."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from datetime import date

from fixturegate.authoring.importing import Scenario, scenario_file
from fixturegate.authoring.sources import Source, source_of
from fixturegate.authoring.tool_requests.selection import traffic_in
from fixturegate.core.errors import FixturegateError, UsageError
from fixturegate.core.failures import final_failure
from fixturegate.report.text import render_file

from .. import terminal
from ..workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="any recording that `show` reads")
    parser.add_argument("--scenario", required=True, metavar="NAME", help="writes NAME.json")
    parser.add_argument("--note", required=True, metavar="TEXT", help="what the scenario is for")
    parser.add_argument("--out", default=".", metavar="DIR", help="default: the current folder")
    parser.add_argument(
        "--recorded",
        type=date.fromisoformat,
        metavar="YYYY-MM-DD",
        help="default: the day in the recording, else today",
    )
    parser.add_argument("--force", action="store_true", help="replace the scenario if it exists")
    parser.add_argument(
        "--tool-requests",
        action="store_true",
        help="keep the tools' own HTTP requests too, for replay",
    )
    parser.add_argument(
        "--partial", action="store_true", help="go on though some model traffic cannot be read"
    )
    parser.add_argument(
        "--allow-failure",
        action="store_true",
        help="go on though it ends in an error, an empty reply or a cut-off stream",
    )


def _listed(causes: list[str]) -> str:
    counts = Counter(causes)
    return "".join(f"\n  {cause}" + f" ({n} times)" * (n > 1) for cause, n in counts.items())


def _source(workspace: Workspace, options: argparse.Namespace) -> Source:
    document = workspace.readable_document(options.file)
    try:
        source = source_of(document)
        if source.unread and not options.partial:
            raise FixturegateError(
                f"some of its model traffic cannot be read:{_listed(source.unread)}\n"
                "To import the rest without it, add --partial."
            )
        failure = next(filter(None, map(final_failure, source.conversations)), None)
        if failure and not options.allow_failure:
            raise FixturegateError(
                f"it ends in {failure}.\n"
                "Record it again, or add --allow-failure if that is what the test is about."
            )
    except FixturegateError as error:
        workspace.masker.learn(document)
        message = workspace.masker.mask(str(error))
        raise FixturegateError(f"{options.file} was not imported: {message}") from None
    if source.unread or source.other:
        workspace.masker.learn(document)
    return source


def run(options: argparse.Namespace) -> int:
    if not options.note.strip():
        raise UsageError("--note must say what the scenario is for")
    if os.path.exists(options.out) and not os.path.isdir(options.out):
        raise UsageError(f"--out {options.out}: not a folder")
    workspace = Workspace()
    path = workspace.tree.relative(os.path.join(options.out, scenario_file(options.scenario)))
    source = _source(workspace, options)
    recorded = options.recorded.isoformat() if options.recorded else source.recorded
    scenario = Scenario(workspace, path)
    traffic = traffic_in(source.recording) if options.tool_requests else None
    update = scenario.update(source.conversations, options.note, recorded, traffic)
    taken = [name for name in update.files if os.path.lexists(workspace.tree.os_path(name))]
    for diff in update.changes_of_behaviour:
        terminal.emit(render_file(diff, colour=terminal.wants_colour()))
    if (taken or (update.diff and update.files)) and not options.force:
        name = taken[0] if taken else path
        shown = workspace.path_from_here(name)
        if (document := workspace.document(name)) and document.kind == "contract":
            raise FixturegateError(
                f"the contract {shown} has personal data that must get the conversation's"
                " pseudonyms; to rewrite it, add --force"
            )
        raise FixturegateError(f"{shown} exists already; to replace it, add --force")
    update.write(workspace.tree.top)
    for name, data in update.files.items():
        terminal.say(
            f"{workspace.path_from_here(name)}: {'removed' if data is None else 'written'}"
        )
    if not update.files:
        terminal.say(
            f"{workspace.path_from_here(path)}: the same behaviour, so it was left as it is"
        )
    if left_out := source.unread + ([] if traffic else source.other):
        terminal.say(workspace.masker.mask(f"Not imported:{_listed(left_out)}"))
    return 0
