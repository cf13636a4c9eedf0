"""`fixturegate show`."""

from __future__ import annotations

import argparse

from fixturegate.contracts.discovery import learn_linking_contracts
from fixturegate.core.errors import FixturegateError
from fixturegate.diff.file_diff import Transcript
from fixturegate.diff.sides import Side
from fixturegate.diff.traffic import whole_exchanges
from fixturegate.report import data, text

from .. import terminal
from ..workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    terminal.add_colour_option(parser)


def run(options: argparse.Namespace) -> int:
    workspace = Workspace()
    side = Side(workspace, workspace.readable_document(options.file))
    kind = side.document.kind
    if kind not in ("conversation", "recording") and not (kind == "eval" and side.conversations):
        what = {"contract": "a contract", "eval": "an eval"}.get(kind, "no model call that we know")
        raise FixturegateError(f"{options.file} holds {what}, so there is no transcript")
    if side.problem:
        raise FixturegateError(f"{options.file}: {side.problem}")
    if side.document.has_unknown_format:
        message = "its format is not one that we read, so there is no transcript"
        raise FixturegateError(f"{options.file}: {message}")
    workspace.masker.learn(side.document)
    learn_linking_contracts(workspace, side.document.path)
    traffic = whole_exchanges(side.traffic)
    whole = Transcript(list(side.conversations), list(side.unread.values()), traffic=traffic)
    transcript = workspace.masker.publish(whole)
    if options.format == "json":
        terminal.emit(data.render_transcript(transcript))
    else:
        colour = terminal.wants_colour(options.color)
        terminal.emit(text.render_transcript(transcript, colour=colour))
    return 0
