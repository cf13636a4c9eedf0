"""The settings that a branch is held to. They come from its base, so it cannot ease them."""

from __future__ import annotations

import contextlib
import re
from difflib import get_close_matches
from typing import NamedTuple

from ..core import rules
from ..core.errors import InputError, UsageError
from ..core.findings import Finding, fingerprint
from ..git.branch import BranchSpan
from ..git.trees import Tree
from ..project.settings import (
    OWN_FILE,
    PYPROJECT,
    Settings,
    load_settings,
    settings_problems,
    settings_table,
)
from ..scan.kingfisher import kingfisher_is_installed
from ..scan.masker import Masker
from .settings_change import SETTINGS_FILES

_WHO_REVIEWS = ("reviewers", "author_may_review")
_EASING = ("exclude", "allow", "volatile", "rest_needs_verdict", "trailers_count", "prices")
"""Doing without one of these settings can only make the gate stricter."""


class Policy(NamedTuple):
    settings: Settings
    check_settings: Settings
    """These also have the `allow` entries that the branch adds, which its review asks about."""
    base_is_invalid: bool
    findings: list[Finding]
    """These are the faults that the branch brings into the settings."""
    lost: Finding | None
    """If a setting that may make the gate stricter cannot be read, this stops what it may cover."""
    wants_kingfisher: bool
    """Whether the base asks for Kingfisher. `settings` only says whether it is installed."""


def load_policy(span: BranchSpan) -> Policy:
    """Return the base's settings or, if those are invalid, all of them that can be made out."""
    findings, lost = [], None
    edits_settings = any(SETTINGS_FILES.intersection(pair) for pair in span.pairs)
    loaded, before = _load(span.base), _load(span.start)
    after = _load(span.head) if edits_settings else before
    if isinstance(loaded, Settings):
        settings = loaded
    else:
        settings, is_whole = _salvaged(span.base)
        if isinstance(before, UsageError) and isinstance(after, Settings):
            settings = _with_stricter(settings, after)
        elif not is_whole:
            lost = Masker(settings).mask(_lost(loaded))
    wants_kingfisher = settings.kingfisher
    settings = settings._replace(kingfisher=kingfisher_is_installed())
    allow = list(settings.allow)
    if isinstance(after, Settings):
        known = before.allow if isinstance(before, Settings) else ()
        # Mending invalid settings is a change to them, so these too stand in a decision.
        allow += [entry for entry in after.allow if entry not in known]
    elif str(after) != str(before):
        findings = [_invalid(problem) for problem in re.split(r"\n(?! )", str(after))]
    findings = Masker(settings).mask(findings)
    checking, is_invalid = settings._replace(allow=allow), isinstance(loaded, UsageError)
    return Policy(settings, checking, is_invalid, findings, lost, wants_kingfisher)


def _load(tree: Tree) -> Settings | UsageError:
    try:
        return load_settings(tree)
    except UsageError as error:
        return error


def _invalid(problem: str) -> Finding:
    path = PYPROJECT if problem.startswith(PYPROJECT) else OWN_FILE
    message, _, hint = problem.removeprefix(f"{path}: ").partition("\n")
    remedy = hint.strip() or "Correct it: until then `fixturegate check` refuses to run."
    rule = rules.INPUT_SETTINGS
    return Finding(
        path, 1, 1, rule, "error", message, remedy, fingerprint(path, rule.name, message)
    )


def _lost(error: UsageError) -> Finding:
    finding = _invalid(str(error))
    return finding._replace(
        message=f"the base branch's settings are invalid, so fixtures cannot be judged: "
        f"{finding.message}",
        remedy="Mend them here, or on the base branch and then run the gate again.",
    )


def _salvaged(base: Tree) -> tuple[Settings, bool]:
    """Return the settings that can be made out, and whether nothing stricter was lost."""
    try:
        table = dict(settings_table(base)[1])
    except (UsageError, TypeError, ValueError):
        limits_reviewers = re.search(r"(?m)^[ \t]*[\w.-]*review[\w-]*[ \t]*=", _text(base))
        return Settings(author_may_review=not limits_reviewers), False
    kept, lost = {}, []
    for key, value in table.items():
        name = next(iter(get_close_matches(key.lower(), Settings._fields, 1, 0.8)), key)
        is_usable = key == name or not (name in _EASING or name in table or name in kept)
        if is_usable and not settings_problems({name: value}):
            kept[name] = value
        elif name not in _EASING:
            lost.append(name)
    if any("review" in name for name in lost):
        kept["author_may_review"] = False
    return Settings(**kept), not lost


def _with_stricter(settings: Settings, mended: Settings) -> Settings:
    """Fill the gaps in salvaged settings from the branch that mends them, easing nothing."""
    gaps = (
        name for name, value in settings._asdict().items() if value == getattr(Settings(), name)
    )
    taken = set(gaps) - {*_EASING, *_WHO_REVIEWS}
    return settings._replace(**{name: getattr(mended, name) for name in taken})


def quoted_globs(tree: Tree) -> list[str]:
    """Return every string in the settings' files, since any may be a glob that was lost."""
    return re.findall(r"""["']([^"'\n]+)["']""", _text(tree))


def _text(tree: Tree) -> str:
    texts = []
    for path in sorted(SETTINGS_FILES):
        with contextlib.suppress(InputError):
            texts.append((tree.read(path) or b"").decode(errors="replace"))
    return "\n".join(texts)
