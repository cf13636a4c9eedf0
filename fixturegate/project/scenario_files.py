"""The names of a scenario's files: its conversations, and the records beside them."""

from __future__ import annotations

import re

from ..core.json_values import Json

_REQUESTS_SUFFIX = ".http.json"
USAGE_SUFFIX = ".usage.json"
USAGE_MARK = "fixturegate_usage"
"""The key by which a usage record is known. Its value is the format's version."""


def part_path(path: str, number: int) -> str:
    """Return the path of a scenario's conversation with this number, counting from 1."""
    return path if number == 1 else f"{path.removesuffix('.json')}.part{number}.json"


def first_part(path: str) -> str:
    """Return the path of a scenario's first conversation, given that of any of its files."""
    if ".part" not in path and not path.endswith(USAGE_SUFFIX):
        return path
    return re.sub(r"\.(?:part\d+|usage)\.json$", ".json", path)


def usage_path(path: str) -> str:
    """Return the path of a scenario's usage record, given that of any of its files."""
    return first_part(path).removesuffix(".json") + USAGE_SUFFIX


def requests_path(path: str) -> str:
    """Return the path of the file that holds the HTTP requests of a conversation's tools."""
    return path.removesuffix(".json") + _REQUESTS_SUFFIX


def conversation_behind(path: str) -> str:
    """Return the path of the conversation whose tools made the requests in this file, or ""."""
    return path.removesuffix(_REQUESTS_SUFFIX) + ".json" if path.endswith(_REQUESTS_SUFFIX) else ""


def is_usage_record(path: str, value: Json) -> bool:
    return path.endswith(USAGE_SUFFIX) and isinstance(value, dict) and USAGE_MARK in value
