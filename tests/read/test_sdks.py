"""A stream is put together as the provider's own SDK puts it together."""

import anthropic
import httpx2
import openai

from tests.read.reading import interaction, turns
from tests.read.wires import traffic


def client_answering(body):
    """No socket is opened: the transport answers by itself."""
    response = httpx2.Response(200, content=body, headers={"content-type": "text/event-stream"})
    http = httpx2.Client(transport=httpx2.MockTransport(lambda _: response))
    return {"api_key": "unused", "base_url": "http://127.0.0.1:9/v1", "http_client": http}


def test_openai_chat():
    for sent in traffic("chat", stream=True):
        for event in sent.response:
            event |= {"object": "chat.completion.chunk", "model": "m-1", "usage": None}
            event["choices"][0]["index"] = 0
        sent.response[0]["choices"][0]["delta"]["role"] = "assistant"
        client = openai.OpenAI(**client_answering(sent.response_bytes))
        with client.chat.completions.stream(model="m-1", messages=[]) as stream:
            whole = stream.get_final_completion().model_dump()
        assert turns(sent) == turns(sent._replace(response=whole, framing=""))


def test_anthropic_messages():
    for sent in traffic("anthropic", stream=True):
        body = b""
        for event in sent.response:
            delta, block = event.get("delta", {}), event.get("content_block", {})
            if "index" in event and delta:
                delta["type"] = "text_delta" if "text" in delta else "input_json_delta"
            block |= {"text": ""} if block.get("type") == "text" else {}
            event["usage"] = {"output_tokens": 1}
            body += f"event: {event['type']}\n".encode()
            body += sent._replace(response=[event]).response_bytes
        client = anthropic.Anthropic(**client_answering(body))
        with client.messages.stream(model="m-1", messages=[], max_tokens=9) as stream:
            whole = stream.get_final_message().model_dump(warnings=False)
        assert turns(interaction(sent, body)) == turns(sent._replace(response=whole, framing=""))
