"""What is particular to one provider."""

import base64
import hashlib

import pytest

from fixturegate.syntax.json_text import dumps
from tests.read.reading import CHAT, answer, calls, cassette, chat, meaning, read, says, turns, user
from tests.read.wires import Sent

HI = [user("Hi.")]
PICTURE = b"\xfb\xff\xfe picture"
ENCODED = base64.b64encode(PICTURE).decode()
MEDIA = {"type": "image/png", "sha256": hashlib.sha256(PICTURE).hexdigest()}
GEMINI = (
    "https://llm.example/v1/projects/p/locations/l/publishers/google/models/m-1:generateContent"
)


def chunks(*deltas):
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    return Sent(CHAT, {"messages": HI}, [{"choices": [choice]} for choice in choices], "sse")


def claude(content, messages=HI, **response):
    body = {"content": content, "stop_reason": "end_turn", **response}
    return Sent("https://llm.example/v1/messages", {"model": "m-1", "messages": messages}, body)


def gemini(*pieces, request=None, **candidate):
    body = {"candidates": [{"content": {"parts": pieces}, "finishReason": "STOP", **candidate}]}
    return Sent(GEMINI, request or {"contents": [{"parts": [{"text": "Hi."}]}]}, body)


def responded(*output, **response):
    body = {"status": "completed", "output": output, **response}
    return Sent("https://llm.example/v1/responses", {"model": "m-1", "input": "Hi."}, body)


def made(sent):
    return [(call["tool"], call["args"]) for call in turns(sent)[-1].get("calls", ())]


@pytest.mark.parametrize("arguments", ['{"city": "Os', "[1]", '"Oslo"', "null"])
def test_arguments_that_are_not_an_object_are_kept_as_sent(arguments):
    reply = {"function_call": {"name": "weather", "arguments": arguments}}
    [call] = turns(chat(HI, reply))[1]["calls"]
    assert call == {"ref": "c1", "tool": "weather", "args": {}, "raw_args": arguments}


def test_legacy_functions():
    reply = {"role": "assistant", "function_call": {"name": "now", "arguments": ""}}
    sent = [*HI, reply, {"role": "function", "name": "now", "content": "noon"}]
    nothing = says("Noon.", function_call={"name": "", "arguments": ""})
    assert turns(chat(HI, reply), chat(sent, nothing))[1:] == [
        {"from": "assistant", "calls": [{"ref": "c1", "tool": "now", "args": {}}]},
        {"from": "tools", "results": [{"ref": "c1", "output": "noon"}]},
        {"from": "assistant", "text": "Noon."},
    ]


@pytest.mark.parametrize(
    ("content", "output"),
    [
        ('{"price": 1.10, "id": 7}', b'{"price":1.10,"id":7}'),
        ([{"type": "text", "text": "[1]"}], b"[1]"),
        ("30", b'"30"'),
        ("{oops", b'"{oops"'),
        (None, b'""'),
        ([{"id": 7, "created": 1}], b'{"id":7,"created":1}'),
    ],
)
def test_a_result_is_parsed_only_when_it_is_an_object_or_array(content, output):
    sent = [*HI, calls(("a", "price", {})), answer("a", content)]
    assert dumps(turns(chat(sent, says("OK.")))[2]["results"][0]["output"]) == output


def piece(name=None, arguments="", **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


@pytest.mark.parametrize(
    "deltas",
    [
        [piece("a", '{"n"', index=0), piece("b", "{}", index=1), piece(None, ":1}", index=0)],
        [piece("a", '{"n"', index=0), piece("a", ":1}", index=0), piece("b", index=1)],
        [piece("a", '{"n":1}', index=0, id="x"), piece("b", "{}", index=0, id="y")],
        [piece("a", '{"n":1}'), piece("b"), piece(None, "{}")],
    ],
    ids=["interleaved", "name repeated", "one index", "no index"],
)
def test_calls_as_compatible_servers_stream_them(deltas):
    assert made(chunks(*deltas)) == [("a", {"n": 1}), ("b", {})]


@pytest.mark.parametrize(
    "sent",
    [
        chat(HI, says("Yes.", reasoning_content="Hm, so.")),
        chat(HI, says("Yes.", reasoning="Hm, so.", reasoning_details=[{"text": "Hm, so."}])),
        chunks(
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm, "}]}]},
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "so."}]}]},
            {"content": "Yes."},
        ),
        claude(
            [
                {"type": "thinking", "thinking": "Hm, so.", "signature": "c2ln"},
                {"type": "text", "text": "Yes."},
                {"type": "text", "text": ""},
            ]
        ),
        gemini({"text": "Hm, so.", "thought": True}, {"text": "Yes.", "thoughtSignature": "c2ln"}),
        responded(
            {"type": "reasoning", "summary": [{"text": "Hm, so."}], "encrypted_content": "c2ln"},
            {"type": "message", "role": "assistant", "content": "Yes.", "status": "completed"},
        ),
    ],
)
def test_thinking_without_its_signature(sent):
    assert turns(sent)[1:] == [{"from": "assistant", "thinking": "Hm, so.", "text": "Yes."}]


def shown(url, request):
    return Sent(f"https://llm.example{url}", request, {"error": "not needed"}, "", 500)


DATA_URL = f"data:image/png;base64,{ENCODED}"
SOURCE = {"type": "base64", "media_type": "image/png", "data": ENCODED}
INLINE = {"mime_type": "image/png", "data": base64.urlsafe_b64encode(PICTURE).decode().rstrip("=")}


@pytest.mark.parametrize(
    "sent",
    [
        chat([user([{"type": "image_url", "image_url": {"url": DATA_URL}}])], says("A mug.")),
        claude([], [user([{"type": "image", "source": SOURCE}])]),
        gemini(request={"contents": {"parts": {"inline_data": INLINE}}}),
        shown(
            "/v1/responses",
            {"model": "m", "input": [user([{"type": "input_image", "image_url": DATA_URL}])]},
        ),
        shown(
            "/model/m/converse",
            {"messages": [user([{"image": {"format": "png", "source": {"bytes": ENCODED}}}])]},
        ),
    ],
)
def test_media_is_kept_by_digest(sent):
    assert turns(sent)[0] == {"from": "user", "media": [MEDIA]}


@pytest.mark.parametrize(
    "sent",
    [
        claude(
            [
                {
                    "type": "server_tool_use",
                    "id": "s",
                    "name": "web_search",
                    "input": {"q": "mugs"},
                },
                {
                    "type": "web_search_tool_result",
                    "tool_use_id": "s",
                    "content": [{"title": "Mugs", "encrypted_content": "c2ln"}],
                },
                {"type": "text", "text": "Found."},
            ]
        ),
        responded(
            {"type": "web_search_call", "id": "ws_1", "q": "mugs", "results": [{"title": "Mugs"}]},
            {"type": "message", "role": "assistant", "content": "Found."},
        ),
        gemini(
            {"toolCall": {"toolType": "web_search", "args": {"q": "mugs"}}},
            {"toolResponse": {"response": [{"title": "Mugs"}]}},
            {"text": "Found."},
        ),
    ],
)
def test_tools_that_the_provider_runs(sent):
    call = {"ref": "c1", "tool": "web_search", "args": {"q": "mugs"}, "server": True}
    assert turns(sent)[1:] == [
        {"from": "assistant", "calls": [call]},
        {"from": "tools", "results": [{"ref": "c1", "output": [{"title": "Mugs"}]}]},
        {"from": "assistant", "text": "Found."},
    ]


@pytest.mark.parametrize(
    ("sent", "stop"),
    [
        (chat(HI, says("A"), "length"), "length"),
        (chat(HI, says(None), "content_filter"), "content_filter"),
        (claude([], stop_reason="max_tokens"), "length"),
        (claude([], stop_reason="refusal"), "refusal"),
        (claude([], stop_reason="tool_use"), "tool_use"),
        (chat(HI, calls(("a", "now", {})), "stop"), "end_of_turn"),
        (gemini(finishReason="SAFETY"), "content_filter"),
        (gemini(finishReason="MALFORMED_FUNCTION_CALL"), "malformed_function_call"),
        (
            gemini()._replace(response={"promptFeedback": {"blockReason": "OTHER"}}),
            "content_filter",
        ),
        (
            responded(status="incomplete", incomplete_details={"reason": "max_output_tokens"}),
            "length",
        ),
    ],
)
def test_an_unusual_end_is_kept(sent, stop):
    assert turns(sent)[-1]["stop"] == stop


def choices(*texts):
    return Sent(CHAT, {"messages": HI}, {"choices": [{"message": says(t)} for t in texts]})


def grounded(title, link="a"):
    uri = f"https://vertexaisearch.cloud.google.com/grounding-api-redirect/{link}"
    sources = {"groundingChunks": [{"web": {"title": title, "uri": uri}}]}
    return gemini({"text": "Yes."}, groundingMetadata=sources | {"searchEntryPoint": {"a": link}})


@pytest.mark.parametrize(
    "build",
    [
        lambda word: choices("Yes.", word),
        lambda word: chat(HI, says(None, refusal=word)),
        lambda word: chat(HI, says("Yes.", annotations=[{"url_citation": {"url": word}}])),
        lambda word: chat(HI, says(None, audio={"id": "a", "transcript": word})),
        lambda word: chat([user("Hi.") | {"name": word}], says("Yes.")),
        lambda word: chat([{"role": word, "content": "Hi."}], says("Yes.")),
        lambda word: chat([user([{"type": "novel", "id": word}])], says("Yes.")),
        lambda word: chat(HI, says("Yes."), response_format={"schema": {word: None}}),
        lambda word: chat(HI, says("Yes."))._replace(
            url=f"https://a.example/openai/deployments/{word}/chat/completions"
        ),
        lambda word: claude([{"type": "novel", "value": word}]),
        lambda word: claude(
            [{"type": "text", "text": "Yes.", "citations": [{"cited_text": word}]}]
        ),
        lambda word: claude([{"type": "tool_use", "name": "a", "caller": {"type": word}}]),
        lambda word: gemini({"novelPart": {"value": word}}),
        lambda word: gemini({"executableCode": {"code": word}}),
        lambda word: gemini({"functionCall": {"name": "a", "args": {word: None}}}),
        lambda word: responded({"type": "novel", "value": word}),
        lambda word: responded({"type": "image_generation_call", "result": word}),
        lambda word: responded({"type": "mcp_call", "name": "a", "arguments": "{}", "error": word}),
        lambda word: responded({"type": "computer_call", "action": {"type": word}}),
        lambda word: responded(status="failed", error={"message": word}, object="response"),
        grounded,
    ],
)
def test_what_has_no_field_of_its_own_is_not_lost(build):
    assert turns(build("a_b")) is not None
    assert meaning(cassette(build("a_b"))) != meaning(cassette(build("aB")))


def declared(config, declarations, instruction, any_of):
    schema = {"properties": {"max_age": {any_of: [{"type": "STRING"}]}}}
    tools = [{declarations: [{"name": "a", "parameters": schema}]}]
    request = {"contents": "Hi.", "tools": tools, instruction: {"parts": [{"text": "Be."}]}}
    return gemini({"text": "Yes."}, request=request | config)


def in_container(id):
    first = claude([{"type": "text", "text": "Ran."}], container={"id": id})
    second = claude([], [*HI, says("Ran."), user("Again.")])
    return [first, second._replace(request=second.request | {"container": id})]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            [chat(HI, says("A"))],
            [chat([user([{"type": "text", "text": "Hi."}])], says("A"), tools=[])],
        ),
        (
            [claude([{"type": "tool_use", "name": "a", "input": {}}])],
            [
                claude(
                    [{"type": "tool_use", "name": "a", "input": {}, "caller": {"type": "direct"}}]
                )
            ],
        ),
        (
            [
                declared(
                    {"generationConfig": {"topK": 1}},
                    "functionDeclarations",
                    "systemInstruction",
                    "anyOf",
                )
            ],
            [
                declared(
                    {"generation_config": {"top_k": 1, "seed": None}},
                    "function_declarations",
                    "system_instruction",
                    "any_of",
                )
            ],
        ),
        ([grounded("Mugs", "a")], [grounded("Mugs", "b")]),
        (in_container("container_aaaa"), in_container("container_bbbb")),
    ],
    ids=["one-part list", "default caller", "snake case", "one-time links", "container"],
)
def test_two_spellings_of_the_same_thing(one, other):
    assert turns(*one)
    assert meaning(cassette(*one)) == meaning(cassette(*other))


def test_gemini_keeps_the_names_that_a_team_chose():
    [talk] = read(
        declared({}, "function_declarations", "system_instruction", "any_of")
    ).conversations
    assert list(talk["tools"][0]["parameters"]["properties"]) == ["max_age"]


def test_gemini_history_with_a_message_for_each_chunk():
    echo = [{"role": "model", "parts": [{"text": text}]} for text in ("Hel", "lo.")]
    contents = [{"parts": [{"text": "Hi."}]}, *echo, {"parts": [{"text": "Bye."}]}]
    spoken = turns(
        gemini({"text": "Hello."}), gemini({"text": "Bye."}, request={"contents": contents})
    )
    assert [turn.keys() for turn in spoken] == [{"from", "text"}] * 4


def test_gemini_arguments_streamed_by_path():
    def partial(path, **value):
        return {
            "functionCall": {"partialArgs": [{"jsonPath": path, **value}], "willContinue": True}
        }

    sent = gemini(
        {"functionCall": {"name": "book", "willContinue": True}},
        partial("$.stops[0].city", stringValue="Os"),
        partial("$.stops[0].city", stringValue="lo"),
        partial("$.seats", numberValue=2),
        {"functionCall": {}},
        {"functionCall": {"name": "pay"}},
    )
    assert made(sent) == [("book", {"stops": [{"city": "Oslo"}], "seats": 2}), ("pay", {})]


@pytest.mark.parametrize(
    ("path", "asked", "response"),
    [
        ("v1/completions", "prompt", {"choices": [{"text": "Yes", "finish_reason": "length"}]}),
        ("v1/complete", "prompt", {"completion": "Yes", "stop_reason": "max_tokens"}),
        ("api/generate", "prompt", {"response": "Yes", "done": True, "done_reason": "length"}),
        (
            "model/titan/invoke",
            "inputText",
            {"results": [{"outputText": "Yes", "completionReason": "LENGTH"}]},
        ),
        ("model/llama/invoke", "prompt", {"generation": "Yes", "stop_reason": "length"}),
        ("model/mistral/invoke", "prompt", {"outputs": [{"text": "Yes", "stop_reason": "length"}]}),
        (
            "model/command/invoke",
            "prompt",
            {"generations": [{"text": "Yes", "finish_reason": "MAX_TOKENS"}]},
        ),
        (
            "model/jurassic/invoke",
            "prompt",
            {"completions": [{"data": {"text": "Yes"}, "finishReason": {"reason": "length"}}]},
        ),
        ("model/command-r/invoke", "message", {"text": "Yes", "finish_reason": "MAX_TOKENS"}),
    ],
)
def test_a_prompt_in_and_text_out(path, asked, response):
    assert turns(Sent(f"https://llm.example/{path}", {"model": "m-1", asked: "Hi."}, response)) == [
        {"from": "user", "text": "Hi."},
        {"from": "assistant", "text": "Yes", "stop": "length"},
    ]


@pytest.mark.parametrize(
    ("path", "model"),
    [
        ("openai/deployments/prod-4/chat/completions?api-version=1", "prod-4"),
        ("model/eu.maker.m-v1%3A0/invoke", "eu.maker.m-v1:0"),
        ("model/arn:aws:bedrock:profile/m-1/invoke", "arn:aws:bedrock:profile/m-1"),
        ("v1/projects/p/locations/l/publishers/maker/models/m@2026:rawPredict", "m@2026"),
        ("gateway/ask", "unknown"),
    ],
)
def test_the_model_in_the_url(path, model):
    sent = choices("Yes.")._replace(url=f"https://llm.example/{path}")
    assert read(sent).conversations[0]["meta"] == {"provider": "chat-completions", "model": model}
