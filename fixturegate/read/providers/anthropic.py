"""Anthropic's Messages, also as Bedrock and Vertex serve it."""

from __future__ import annotations

from ...core.conversation import Role
from ...core.failures import CUT_OFF
from ...core.json_values import Json, JsonObject, map_json
from .. import parts
from ..fields import as_list, content_only, rest
from ..parts import Part
from ..shapes import (
    ShapeError,
    expect_object,
    index_at,
    list_at,
    object_at,
    objects_at,
    required,
    required_list,
    required_object,
    required_text,
    text_at,
)
from . import field_tables
from .common import Accumulator, calls_itself, params_of, role_of, tool_of
from .interface import Prompt, Provider, Reply

_OWN_BLOCKS = ("tool_use", "tool_result", "redacted_thinking", "image", "document")
_CALL = ("type", "id", "name", "input")
_SOURCES = ("base64", "url", "file")
_RESULT = ("type", "tool_use_id", "content", "is_error")


def recognises(request: JsonObject, response: JsonObject) -> bool:
    if "anthropic_version" in request:
        return "messages" in request
    return response.get("type") in ("message", "message_start")


def is_response(body: JsonObject) -> bool:
    if calls_itself(body, "message"):
        return "stop_reason" in body
    return calls_itself(body, "message_start") and "message" in body


def owns_block(block: JsonObject, message: JsonObject) -> bool:
    return str(block.get("type")).endswith(_OWN_BLOCKS) and "tool_calls" not in message


def read_request(body: JsonObject) -> Prompt:
    tools = [read_tool(tool) for tool in objects_at(body, "tools")]
    params = params_of(body, ("model", "system", "messages", "tools", "thread"))
    system = read_content("system", body.get("system"))
    follows = text_at(object_at(body, "thread"), "previous_message_id")
    messages = required_list(body, "messages")
    return Prompt(body.get("model"), system, messages, tools, params, follows, keeps_setup=True)


def read_tool(tool: JsonObject) -> JsonObject:
    return tool_of(rest(tool, ("type",)) if tool.get("type") == "custom" else tool, "input_schema")


def read_message(given: Json) -> list[Part]:
    message = expect_object(given, "a message")
    role = role_of(required(message, "role"))
    found = read_content(role, required(message, "content"))
    return found + parts.options(role, message, ("role", "content"))


def read_content(role: Role, content: Json) -> list[Part]:
    return parts.merged([part for item in as_list(content) for part in read_block(role, item)])


def read_block(role: Role, given: Json) -> list[Part]:
    if type(given) is str:
        return parts.text(role, given)
    block = expect_object(given, "a block")
    kind = required_text(block, "type")
    if block.get("caller") == {"type": "direct"}:
        block = rest(block, ("caller",))
    known: tuple[str, ...]
    if kind == "text":
        found = parts.text(role, required(block, "text"))
        found += parts.note("citations", block.get("citations"))
        known = ("type", "text", "citations", "parsed_output")
    elif kind == "thinking":
        found, known = parts.thinking(block.get("thinking")), ("type", "thinking")
    elif kind == "redacted_thinking":
        return parts.block(role, {"type": kind})
    elif kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
        server = kind != "tool_use"
        found = parts.call(
            required(block, "name"), block.get("input"), block.get("id"), server=server
        )
        known = _CALL
    elif kind.endswith("tool_result"):
        found, known = _result(block, server=kind != "tool_result"), _RESULT
        role = found[0].role
    elif kind in ("image", "document") and required_object(block, "source").get("type") in _SOURCES:
        source = block["source"]
        where = source.get("url") or source.get("file_id")
        others = rest(source, ("type", "media_type", "data", "url", "file_id"))
        found = parts.media(role, source.get("media_type", kind), source.get("data"), where, others)
        known = ("type", "source")
    else:
        return parts.block(role, block)
    return found + parts.options(role, block, known)


def _result(block: JsonObject, *, server: bool) -> list[Part]:
    content, failed = block.get("content"), block.get("is_error")
    if server and block["type"] != "mcp_tool_result":
        output = content_only(content)
        failed = failed or (type(content) is dict and str(content.get("type")).endswith("_error"))
    else:
        output = parts.output_of(
            [p for item in as_list(content) for p in read_block("tools", item)]
        )
    return parts.result(output, block.get("tool_use_id"), failed=failed, server=server)


def read_response(body: JsonObject) -> Reply:
    found = read_content("assistant", required(body, "content"))
    for key in ("stop_sequence", "stop_details", "context_management", "incomplete_content"):
        found += parts.note(key, _without_tokens(body.get(key)))
    container = object_at(body, "container")
    found += parts.ending(body.get("stop_reason"), found)
    return Reply(found, handles=(body.get("id"),), issued=(container.get("id"),))


def _without_tokens(details: Json) -> Json:
    """Drop the one-time tokens with which a client can resume a reply that stopped."""
    return map_json(details, keep=lambda key, inner: key != "token" or type(inner) is not str)


def read_stream(events: list[JsonObject]) -> Reply:
    message: JsonObject = {}
    blocks: dict[int, Accumulator] = {}
    for event in events:
        kind = required(event, "type")
        if kind == "content_block_delta":
            if (block := blocks.get(index_at(event, "index"))) is None:
                raise ShapeError("a delta belongs to a block that has not started")
            for key, piece in required_object(event, "delta").items():
                if key == "citation":
                    block.add("citations", [piece])
                elif key != "type":
                    block.add(key, piece)
        elif kind == "content_block_start":
            if index_at(event, "index") in blocks:
                raise ShapeError("a block starts twice")
            blocks[required(event, "index")] = Accumulator(required_object(event, "content_block"))
        elif kind == "message_start":
            message |= required_object(event, "message")
        elif kind == "message_delta":
            message |= rest(event, ("delta",)) | rest(required_object(event, "delta"), ())
    if events and not message:
        raise ShapeError("the stream has no message")
    content = [*list_at(message, "content"), *(_whole(block) for block in blocks.values())]
    reason = message.get("stop_reason") or CUT_OFF
    reply = read_response(message | {"content": content, "stop_reason": reason})
    if reason == CUT_OFF or any(event["type"] == "message_stop" for event in events):
        return reply
    return reply._replace(parts=reply.parts + parts.stop(CUT_OFF))


def _whole(growing: Accumulator) -> JsonObject:
    block = growing.whole()
    if arguments := block.pop("partial_json", None):
        block["input"] = arguments
    return block


PROVIDER = Provider(
    name="anthropic-messages",
    read_request=read_request,
    read_message=read_message,
    read_response=read_response,
    read_stream=read_stream,
    recognises=recognises,
    is_response=is_response,
    fields=field_tables.ANTHROPIC,
    starts_stream=lambda event: calls_itself(event, "message_start"),
    url_ending=r"/v1/messages",
    owns_block=owns_block,
    read_saved_tool=lambda tool: [read_tool(tool)] if "input_schema" in tool else None,
)
