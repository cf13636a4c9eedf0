"""The registry of containers, which are the recorders' file formats. Each has one module."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from ...core.json_values import Json

if TYPE_CHECKING:
    from .interface import Container

CONTAINERS = {
    "vcr": "interactions http_interactions responses",
    "tool_requests": "exchanges",
    "har": "log",
    "nock": "scope",
    "wiremock": "request mappings",
    "reqllm": "request",
    "pairs": "request recordings entries",
    "httpmock": "when",
    "azure_test_proxy": "Entries",
    "aimock": "fixtures",
    "gemini_cli": "method",
    "lone_response": "body choices stop_reason stopReason candidates output message response"
    " steps outputs interaction messageStart delta generation_id",
    "adk_eval_sets": "eval_cases evalCases",
    "adk": "events query data",
    "tau_bench": "traj",
    "swe_agent": "trajectory",
    "snapshots": "conversations",
    "message_lists": "role type from messages contents conversation conversations history input"
    " query",
}
"""Each module, and the keys of which a file's first object must have one for it to be loaded.

They are asked in this order, so those with the loosest signs stand last.
"""

_ONLY_IN_LISTS = frozenset({"role", "type", "from"})


def find_container(value: Json) -> tuple[str, Container] | None:
    """Return the name of the recorder that wrote a parsed file, and the container that reads it."""
    # A file that is one stream, and so has no keys, is a response's body.
    first = {"body": value} if type(value) in (str, bytes) else value
    while type(first) is list and first:
        first = first[0]
    if type(first) is not dict:
        return None
    keys = first.keys() - _ONLY_IN_LISTS if first is value else first.keys()
    for module, its_keys in CONTAINERS.items():
        if not keys.isdisjoint(its_keys.split()):
            container: Container = import_module(f"{__name__}.{module}").CONTAINER
            if name := container.name_of(value):
                return name, container
    return None
