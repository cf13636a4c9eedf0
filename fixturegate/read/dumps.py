"""Messages that were saved without their request, so that only their shape names the provider."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.conversation import Conversation
from ..core.errors import note_caught
from ..core.json_values import Json, JsonObject
from . import frameworks
from .exchange import Dump, Skipped
from .fields import as_list, without_bookkeeping
from .joining import conversation_of
from .parts import Part
from .providers import DEFAULT_PROVIDER, provider_of_message, read_saved_tool
from .providers.common import params_of
from .providers.interface import ModelCall, Prompt
from .shapes import ShapeError, cause_of, expect_list, expect_object

_SYSTEM = ("system", "instructions", "system_instruction", "systemInstruction")
_TOOLS = ("tools", "functions", "tool_definitions")


def read_dumps(dumps: Iterable[Dump | Skipped]) -> tuple[list[Conversation], list[Skipped]]:
    """Return the conversation of each dump that can be read, and the dumps that cannot."""
    conversations, left = [], []
    for dump in dumps:
        if isinstance(dump, Skipped):
            left.append(dump)
            continue
        try:
            conversations.append(_conversation(dump.messages, dump.fields))
        except Exception as error:
            cause = cause_of(error, "no messages, or messages in a format that is not read")
            left.append(Skipped(cause, [dump.messages, dump.fields], dump.pointer))
    return conversations, left


def read_messages(messages: Json, request: JsonObject | None = None) -> Conversation | None:
    """Read a list of messages in any supported format. Return None if it is not one.

    `request` holds the fields that stand beside the messages: `model`, `system`, `tools` and so on.
    """
    try:
        return _conversation(messages, request or {})
    except ShapeError as error:
        note_caught(error)
        return None


def read_message(given: Json) -> tuple[str, list[Part]]:
    """Return the name of the provider whose format a saved message shows, and its parts."""
    message = frameworks.plain_message(expect_object(given, "a message"))
    if frameworks.has_own_content(message):
        return DEFAULT_PROVIDER.name, frameworks.read_message(message)
    provider = provider_of_message(message)
    return provider.name, provider.read_message(message)


def _conversation(messages: Json, fields: JsonObject) -> Conversation:
    found: list[Part] = []
    name = DEFAULT_PROVIDER.name
    for given in expect_list(messages, "messages"):
        provider, read = read_message(given)
        found += read
        name = provider if name == DEFAULT_PROVIDER.name else name
    system = [part for key in _SYSTEM if fields.get(key) for part in _system(fields[key])]
    tools = [tool for key in _TOOLS for given in as_list(fields.get(key)) for tool in _tools(given)]
    model = fields.get("model") if type(fields.get("model")) is str else None
    params = params_of(without_bookkeeping(fields), (*_SYSTEM, *_TOOLS, "model" if model else ""))
    return conversation_of(ModelCall(name, Prompt(model, system, messages, tools, params), found))


def _system(given: Json) -> list[Part]:
    is_message = type(given) is dict and "parts" in given
    message = (given if is_message else {"content": given}) | {"role": "system"}
    return provider_of_message(message).read_message(message)


def _tools(tool: Json) -> list[JsonObject]:
    return [{"name": tool}] if type(tool) is str else read_saved_tool(expect_object(tool, "a tool"))
