"""Settings, from `.fixturegate.toml` or `[tool.fixturegate]` in `pyproject.toml`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, Required, TypedDict

from ..core import globs
from ..core.errors import InputError, UsageError
from ..core.findings import Finding
from ..core.json_values import JsonObject, format_pointer
from ..core.rules import Rule
from ..git.trees import Tree
from ..schemas import violations
from ..syntax.extensions import syntax_of
from ..syntax.text import decode_text
from .recognise import FileKind

OWN_FILE = ".fixturegate.toml"
PYPROJECT = "pyproject.toml"
_FORCED_KINDS: tuple[FileKind, ...] = ("conversation", "contract", "eval", "recording")


class AllowEntry(TypedDict, total=False):
    """An entry of `allow`. It has a value's digest, a fingerprint, or a rule and a path."""

    value: str
    fingerprint: str
    rule: str
    path: str
    reason: Required[str]


class OverrideEntry(TypedDict, total=False):
    """An entry of `volatile` or `significant`. It has at least a path, a pattern or a tool."""

    path: str
    pattern: str
    tool: str
    files: str


class PatternEntry(TypedDict):
    """An entry of `patterns`, which describes a secret or personal value of the team's own."""

    name: str
    pattern: str
    family: NotRequired[Literal["secret", "pii"]]


class PriceEntry(TypedDict):
    """An entry of `prices`, in US dollars for a million tokens."""

    model: str
    input: float
    output: float
    cached_input: NotRequired[float]


class Settings(NamedTuple):
    """The validated settings. `schemas/settings.schema.json` describes each field."""

    conversations: Sequence[str] = ()
    contracts: Sequence[str] = ()
    evals: Sequence[str] = ()
    recordings: Sequence[str] = ()
    exclude: Sequence[str] = ()
    allow: Sequence[AllowEntry] = ()
    volatile: Sequence[OverrideEntry] = ()
    significant: Sequence[OverrideEntry] = ()
    recording_noise: Literal["warn", "fail"] = "warn"
    patterns: Sequence[PatternEntry] = ()
    kingfisher: bool = False
    reviewers: Sequence[str] = ()
    rest_needs_verdict: bool = True
    author_may_review: bool = True
    trailers_count: bool = False
    interfaces: Sequence[str] = ()
    required_contract_fields: Sequence[str] = ()
    contract_schema: str = ""
    evidence_index: str = ""
    prices: Sequence[PriceEntry] = ()

    @property
    def limits_reviewers(self) -> bool:
        return bool(self.reviewers) or not self.author_may_review

    def forced_kind(self, path: str) -> FileKind | None:
        """Return the kind that the settings give a file whatever it holds, or None."""
        named = self.conversations, self.contracts, self.evals, self.recordings
        for kind, patterns in zip(_FORCED_KINDS, named, strict=True):
            if patterns and globs.matches(path, _globs_that_may_force(path, patterns)):
                return kind
        return None

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and globs.matches(path, self.exclude)

    def allows(self, finding: Finding) -> bool:
        return self.allows_at(finding.path, finding.rule, finding.fingerprint)

    def allows_at(self, path: str, rule: Rule, fingerprint: str) -> bool:
        """Whether an entry covers a finding. Only the scan can match an entry with a `value`."""
        return any(
            globs.matches(rule.name, [entry["rule"]]) and globs.matches(path, [entry["path"]])
            if "fingerprint" not in entry and "value" not in entry
            else entry.get("fingerprint") == fingerprint
            for entry in self.allow
        )


def _globs_that_may_force(path: str, patterns: Sequence[str]) -> Sequence[str]:
    """Return the globs that may force this file's kind.

    A folder's glob covers its data files but not its README, so any other file needs a glob
    whose last part matches its name.
    """
    if syntax_of(path) != "text":
        return patterns
    name = path.rpartition("/")[2]
    endings = ((glob, glob.rpartition("/")[2]) for glob in patterns)
    return [glob for glob, last in endings if last.strip("*") and globs.matches(name, [last])]


def settings_table(tree: Tree) -> tuple[str, JsonObject]:
    """Return the path of the settings and their table, not yet validated. Raises `UsageError`."""
    own, shared = _read_toml(tree, OWN_FILE), _read_toml(tree, PYPROJECT)
    if own is not None and shared is not None:
        raise UsageError(f"settings stand in both {OWN_FILE} and {PYPROJECT}; keep one")
    return (PYPROJECT, shared) if shared is not None else (OWN_FILE, own or {})


def _read_toml(tree: Tree, path: str) -> JsonObject | None:
    try:
        data = tree.read(path)
        if data is None:
            return None
        text = decode_text(data)
    except InputError as error:
        raise UsageError(f"{path}: {error}") from None
    if path == PYPROJECT and "fixturegate" not in text:
        return None
    import tomllib  # It compiles its patterns on import, and many projects have no settings.

    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    tools = table.get("tool")
    nested: JsonObject | None = tools.get("fixturegate") if isinstance(tools, dict) else None
    # Either file may use the `[tool.fixturegate]` heading.
    return nested if path == PYPROJECT or (nested is not None and len(table) == 1) else table


def load_settings(tree: Tree) -> Settings:
    """Return a tree's settings, or the defaults if it has none. Raises `UsageError`."""
    path, table = settings_table(tree)
    if table == {}:
        return Settings()
    if problems := settings_problems(table):
        raise UsageError("\n".join(f"{path}: {problem}" for problem in problems))
    return Settings(**table)


def settings_problems(table: JsonObject) -> list[str]:
    problems = [f"{v.message}\n  {v.expected}".rstrip() for v in violations("settings", table)]
    return problems or _bad_patterns(table)


def _bad_patterns(table: JsonObject) -> list[str]:
    problems = []
    for setting in ("volatile", "significant", "patterns"):
        for index, entry in enumerate(table.get(setting, ())):
            try:
                re.compile(entry.get("pattern", ""))
            except (re.error, OverflowError, RecursionError) as error:
                where = format_pointer((setting, index, "pattern"))
                problems.append(f"`{where}` is not a regular expression: {error}")
    return problems
