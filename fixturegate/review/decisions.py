"""Grouping the changed files into decisions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..diff.file_diff import FileDiff, digest_of
from ..project.scenario_files import conversation_behind
from .patterns import Pattern, Topic, pattern_of
from .records import Decision
from .substitutions import shared_substitutions

MAX_PATTERNS = 8
"""Past this many decisions on one topic, the smallest are joined into one."""

_IN_REQUESTS = (Topic.ARGUMENTS, Topic.RESULT)
_SUBSTITUTABLE = (Topic.ARGUMENTS, Topic.ANSWER, Topic.RESULT, Topic.TRAFFIC, Topic.CONTENT)


def _patterns(files: Sequence[FileDiff]) -> dict[int, Pattern]:
    patterns = {number: pattern_of(diff) for number, diff in enumerate(files) if diff.is_reviewed}
    changed = {n: files[n] for n, pattern in patterns.items() if pattern.topic in _SUBSTITUTABLE}
    for number, substitution in shared_substitutions(changed).items():
        patterns[number] = Pattern(Topic.SUBSTITUTION, " ".join(substitution))
    # A tool's requests repeat its arguments and its result, so one change would ask twice.
    repeated = {files[n].path: one for n, one in patterns.items() if one.topic in _IN_REQUESTS}
    for number, pattern in patterns.items():
        if pattern.topic is Topic.TRAFFIC:
            patterns[number] = repeated.get(conversation_behind(files[number].path), pattern)
    return patterns


def _groups(patterns: Mapping[int, Pattern]) -> list[tuple[Topic, list[int]]]:
    topics: dict[Topic, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, (topic, subject) in patterns.items():
        topics[topic][subject].append(number)
    groups = []
    for topic in sorted(topics):
        own = sorted(topics[topic].values(), key=len, reverse=True)
        if len(own) > MAX_PATTERNS:
            own[MAX_PATTERNS - 1 :] = [sorted(n for one in own[MAX_PATTERNS - 1 :] for n in one)]
        groups += [(topic, numbers) for numbers in own]
    return groups


def decide(files: Sequence[FileDiff]) -> list[Decision]:
    """Return a decision for each pattern of change, the most serious first."""
    return [
        Decision(digest_of(sorted(files[n].digest for n in numbers))[:32], topic, numbers)
        for topic, numbers in _groups(_patterns(files))
    ]
