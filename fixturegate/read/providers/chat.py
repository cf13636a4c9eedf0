"""OpenAI's Chat Completions, and the many APIs that follow it."""

from __future__ import annotations

from ...model import Json, JsonObject, Role
from .. import parts
from ..fields import as_list, expect_text, rest
from ..parts import Part
from ..wire import CUT_OFF, ROLES, Growing, Prompt, Reply, params_of, tool_of

NAME = "chat-completions"

_THINKING = ("reasoning_content", "reasoning", "thinking", "reasoning_text", "tool_plan")
_NOTES = ("annotations", "citations", "executed_tools", "context")
_CONTENT = frozenset({"role", "content", "tool_calls", "function_call", "refusal", "audio"})
_MESSAGE = _CONTENT | {"images", "reasoning_details", "thinking_blocks", *_THINKING, *_NOTES}
_SOURCES = ("citations", "search_results")
_MEDIA = ("image_url", "audio_url", "video_url", "document_url")


def recognises(request: JsonObject, response: JsonObject) -> bool:
    if request:
        return type(request.get("messages")) is list
    return response.get("object") in ("chat.completion", "chat.completion.chunk")


def read_request(body: JsonObject) -> Prompt:
    tools = [read_tool(tool) for key in ("tools", "functions") for tool in body.get(key) or ()]
    params = params_of(body, ("model", "messages", "tools", "functions"))
    if body.get("functions"):
        params["legacy_functions"] = True
    return Prompt(body.get("model"), [], body["messages"], tools, params)


def read_tool(tool: JsonObject) -> JsonObject:
    kind = tool.get("type") or "function"
    inner = tool.get(kind)
    return tool_of(rest(tool, (kind,)) | inner if type(inner) is dict else tool)


def read_message(message: JsonObject) -> list[Part]:
    role = ROLES.get(message["role"].lower(), "user")
    if role == "tools":
        output = parts.output_of(read_content(role, message.get("content")))
        found = parts.result(output, message.get("tool_call_id"), message.get("name"))
        return found + parts.options(role, message, ("role", "content", "name"))
    if role == "assistant":
        return read_reply(message) + parts.options(role, _set(message), _MESSAGE)
    known = ("role", "content") if message["role"] in (role, "human") else ("content",)
    return read_content(role, message.get("content")) + parts.options(role, message, known)


def _set(message: JsonObject) -> JsonObject:
    """Without what Mistral's SDK and others write for the default."""
    return {k: v for k, v in message.items() if k not in ("prefix", "index") or v}


def read_content(role: Role, content: Json) -> list[Part]:
    if type(content) is str:
        return parts.text(role, content)
    return [part for item in as_list(content) for part in read_item(role, item)]


def read_item(role: Role, item: Json) -> list[Part]:
    if type(item) is str:
        return parts.text(role, item)
    kind = item.get("type") if type(item) is dict else None
    inner = item.get(kind) if type(kind) is str else None
    if kind == "text":
        found = parts.text(role, inner)
    elif kind == "thinking":
        pieces = read_content("assistant", inner)
        found = [p for piece in pieces for p in _as_thinking(piece)]
        item = rest(item, ("closed",))
    elif kind == "reasoning" and "summary" in item:
        return parts.thinking("".join(piece["text"] for piece in item["summary"]))
    elif kind in _MEDIA:
        source = inner if type(inner) is dict else {"url": inner}
        found = _media(role, kind.removesuffix("_url"), source, "data", "url")
    elif kind == "input_audio" and type(inner) is dict:
        found = _media(role, "audio", inner, "data", "url")
    elif kind == "file" and type(inner) is dict:
        found = _media(role, "file", inner, "file_data", "file_id")
    else:
        return parts.data(item) if role == "tools" else parts.block(role, item)
    return found + parts.options(role, item, ("type", kind))


def _as_thinking(part: Part) -> list[Part]:
    return parts.thinking(part.value) if part.kind == "text" else [part]


def _media(role: Role, kind: str, source: JsonObject, data: str, url: str) -> list[Part]:
    return parts.media(role, kind, source.get(data), source.get(url), rest(source, (data, url)))


def read_reply(message: JsonObject) -> list[Part]:
    found = _thinking(message) + read_content("assistant", message.get("content"))
    if refusal := message.get("refusal"):
        found += parts.block("assistant", {"type": "refusal", "refusal": refusal})
    if images := message.get("images"):
        found += read_content("assistant", [rest(image, ("index",)) for image in images])
    if audio := message.get("audio"):
        found += parts.note("transcript", audio.get("transcript"))
        found += parts.media("assistant", "audio", audio["data"]) if audio.get("data") else []
    for key in _NOTES:
        if key in message:
            found += parts.note(key, message[key])
    found = parts.merged(found)
    for call in message.get("tool_calls") or ():
        found += _call(call)
    if call := message.get("function_call"):
        found += parts.call(call.get("name"), call.get("arguments"))
    return found


def _thinking(message: JsonObject) -> list[Part]:
    """Gateways give the same reasoning under several names."""
    texts = [expect_text(message[key]) for key in _THINKING if key in message]
    for key in ("reasoning_details", "thinking_blocks"):
        if details := message.get(key):
            said = (d.get("text") or d.get("summary") or d.get("thinking") or "" for d in details)
            texts.append("".join(said))
    return parts.thinking("\n\n".join(dict.fromkeys(filter(None, texts)))) if texts else []


def _call(call: JsonObject) -> list[Part]:
    if custom := call.get("custom"):
        return parts.call(custom["name"], custom.get("input"), call.get("id"))
    if "function" not in call:
        return parts.call(call["name"], call.get("args", call.get("arguments")), call.get("id"))
    function = call["function"]
    found = parts.call(function.get("name"), function.get("arguments"), call.get("id"))
    found += parts.options(
        "assistant", function, ("name", "arguments", "parsed_arguments", "index")
    )
    return found + parts.options("assistant", call, ("id", "type", "index", "function"))


def read_response(body: JsonObject) -> Reply:
    found = parts.first_choice([_choice(choice) for choice in body["choices"]])
    for key in _SOURCES:
        found += parts.note(key, body.get(key))
    return Reply(found + (parts.error(body["error"]) if body.get("error") else []))


def _choice(choice: JsonObject) -> list[Part]:
    found = read_reply(choice["message"])
    if choice.get("error"):
        found += parts.error(choice["error"])
    verdicts = choice.get("content_filter_results") or {}
    flagged = {k: v for k, v in verdicts.items() if type(v) is dict and v.get("filtered")}
    return found + parts.note("content_filter", flagged) + parts.stop(choice.get("finish_reason"))


def read_stream(events: list[JsonObject]) -> Reply:
    choices: dict[int, _Choice] = {}
    body: JsonObject = {}
    for event in events:
        for piece in event.get("choices") or ():
            index = piece.get("index") or 0
            (choices.get(index) or choices.setdefault(index, _Choice())).add(piece)
    if events and not any("choices" in event for event in events):
        raise ValueError
    for key in _SOURCES:
        body[key] = next((event[key] for event in reversed(events) if event.get(key)), None)
    whole = [choices[index].whole() for index in sorted(choices)] or [_Choice().whole()]
    return read_response(body | {"choices": whole})


class _Choice:
    def __init__(self) -> None:
        self._fields: JsonObject = {"finish_reason": CUT_OFF}
        self._message = Growing()
        self._content: list[Json] = []
        self._audio = Growing()
        self._calls: list[JsonObject] = []

    def add(self, piece: JsonObject) -> None:
        delta = piece.get("delta")
        if delta is None:
            delta = piece.get("message") or {"content": piece.get("text")}
        for key, value in delta.items():
            if not value or key == "role":
                continue
            if key == "content":
                self._content.append(value)
            elif key == "tool_calls":
                self._calls += value
            elif key == "function_call":
                self._calls.append({"index": key, "function": value})
            elif key == "audio":
                for field, text in value.items():
                    self._audio.add(field, text)
            elif key in _MESSAGE:
                self._message.add(key, value)
        if piece.get("finish_reason") or "error" in piece:
            self._fields |= rest(piece, ("delta", "message"))

    def whole(self) -> JsonObject:
        message = self._message.whole()
        if all(type(piece) is str for piece in self._content):
            message["content"] = "".join(self._content)
        else:
            message["content"] = [item for piece in self._content for item in as_list(piece)]
        message["audio"] = self._audio.whole()
        message["tool_calls"] = whole_calls(self._calls)
        return self._fields | {"message": message}


def whole_calls(pieces: list[JsonObject]) -> list[JsonObject]:
    calls: list[_Call] = []
    by_index: dict[Json, _Call] = {}
    for piece in pieces:
        call = by_index.get(piece.get("index"))
        if call is None or call.is_followed_by(piece):
            call = by_index[piece.get("index")] = _Call(piece.get("id"))
            calls.append(call)
        call.add(piece)
    return [call.whole() for call in calls]


class _Call:
    def __init__(self, id: Json):
        self._fields: JsonObject = {"id": id}
        self._name = ""
        self._function = Growing()

    def is_followed_by(self, piece: JsonObject) -> bool:
        """Some providers give every call the same index, or none."""
        function = piece.get("function") or {}
        if not (self._name and function.get("name")):
            return False
        if piece.get("id") and self._fields["id"]:
            return bool(piece["id"] != self._fields["id"])
        if not str(function.get("arguments") or "").startswith("{"):
            return False
        return type(parts.parsed(self._function.whole().get("arguments"))) is dict

    def add(self, piece: JsonObject) -> None:
        function = piece.get("function") or piece.get("custom") or {}
        # Some providers repeat the name in every chunk; a few send it in pieces.
        if (name := function.get("name")) and name != self._name:
            self._name += name
        self._function.add("arguments", function.get("arguments", function.get("input")))
        if len(piece) > 2:
            self._fields |= {k: v for k, v in piece.items() if v and k not in ("id", "custom")}
            self._fields["id"] = self._fields["id"] or piece.get("id")

    def whole(self) -> JsonObject:
        return self._fields | {"function": {"name": self._name, **self._function.whole()}}
