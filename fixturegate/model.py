"""A conversation as plain data. Conversation files and recordings are both read into it."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

Json = Any
JsonObject = dict[str, Any]
Pointer = tuple[str | int, ...]
"""The keys and indexes that lead from the top of a document to one value."""

Kind = Literal["conversation", "contract", "recording", "other"]
Role = Literal["system", "user", "assistant", "tools"]


class Call(TypedDict):
    ref: str
    tool: str
    args: JsonObject
    raw_args: NotRequired[str]  # Arguments that were not a JSON object; `args` is then empty.
    server: NotRequired[bool]  # The provider ran the tool itself.


class Result(TypedDict):
    ref: str
    output: Json
    is_error: NotRequired[bool]


class Request(TypedDict, total=False):
    """What the team sent for one reply, where it differs from what was in force before."""

    model: str
    tools: list[JsonObject]
    params: JsonObject
    history: Json  # How the history sent differs from the previous request and its reply.


Turn = TypedDict(
    "Turn",
    {
        "from": Role,
        "request": NotRequired[Request],
        "thinking": NotRequired[str],
        "text": NotRequired[str],
        "media": NotRequired[list[JsonObject]],  # `type`, and `sha256` or `url`.
        "calls": NotRequired[list[Call]],
        "results": NotRequired[list[Result]],
        "blocks": NotRequired[list[Json]],  # Content of any other kind, without ids or signatures.
        "stop": NotRequired[str],  # Only when the reply did not end in the ordinary way.
        "error": NotRequired[JsonObject],
    },
)


class Conversation(TypedDict):
    meta: JsonObject  # A recording gives only `provider` and `model`.
    tools: NotRequired[list[JsonObject]]  # `name`, `description`, `parameters`, then any others.
    params: NotRequired[JsonObject]
    turns: list[Turn]


def format_pointer(pointer: Pointer) -> str:
    """Spell a pointer as people do: `items[0].sku`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in pointer)
    return "".join(steps).removeprefix(".")
