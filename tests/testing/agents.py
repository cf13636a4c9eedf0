"""One small agent for each real SDK: sync or async, streamed or not."""

import asyncio
import inspect
import json
import ssl
import uuid
from datetime import UTC, datetime

import anthropic
import httpx2
import openai
from google import genai

SYSTEM = "You run the help desk."
EMAIL = "@".join(["marta.keller", "posteo.de"])
QUESTION = f"My mug came in pieces. Write to {EMAIL} please."
SCHEMA = {"type": "object", "properties": {"reason": {"type": "string"}}}
TOOLS = [
    {"name": "open_ticket", "description": "Opens a ticket.", "parameters": SCHEMA},
    {"name": "close_ticket", "description": "Closes a ticket.", "parameters": SCHEMA},
]
# Loading the system's certificates for each client would be most of these tests' time.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Desk:
    """Real tools, which mint an id and insist on getting it back."""

    def __call__(self, tool, args):
        if tool == "close_ticket":
            assert args["ticket_id"] == self.ticket
            return {"state": "closed"}
        assert args["email"] == EMAIL
        self.ticket = f"tkt_{uuid.uuid4().hex}"
        return {"ticket_id": self.ticket, "created_at": datetime.now(UTC).isoformat()}


async def done(value):
    return await value if inspect.isawaitable(value) else value


async def drained(stream):
    stream = await done(stream)
    return [item async for item in stream] if hasattr(stream, "__aiter__") else list(stream)


async def finished(manager, final):
    if hasattr(manager, "__aenter__"):
        async with manager as stream:
            await drained(stream)
            return await getattr(stream, final)()
    with manager as stream:
        await drained(stream)
        return getattr(stream, final)()


class Agent:
    def __init__(
        self, url, *, is_async=False, streamed=False, system=SYSTEM, tools=TOOLS, **params
    ):
        self.url, self.is_async, self.streamed = url, is_async, streamed
        self.system, self.tools, self.params = system, tools, params

    def __call__(self, run_tool=None, question=QUESTION):
        """The final answer."""
        return asyncio.run(self.loop(run_tool or Desk(), question))

    def client(self, sync, other):
        http = (httpx2.AsyncClient if self.is_async else httpx2.Client)(verify=NO_TLS)
        return (other if self.is_async else sync)(base_url=self.url, api_key="x", http_client=http)


class Chat(Agent):
    def before_request(self, history):
        return history

    async def loop(self, run_tool, question):
        api = self.client(openai.OpenAI, openai.AsyncOpenAI).chat.completions
        history = [{"role": "system", "content": self.system}] if self.system else []
        history.append({"role": "user", "content": question})
        tools = [{"type": "function", "function": tool} for tool in self.tools]
        while True:
            request = {"model": "small-1", "tools": tools, **self.params}
            request["messages"] = self.before_request(history)
            if self.streamed:
                reply = await finished(api.stream(**request), "get_final_completion")
            else:
                reply = await done(api.create(**request))
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            history.append(message)
            for call in message.tool_calls:
                output = json.dumps(
                    run_tool(call.function.name, json.loads(call.function.arguments))
                )
                history.append({"role": "tool", "tool_call_id": call.id, "content": output})


class Responses(Agent):
    kept_by_provider = False

    async def loop(self, run_tool, question):
        api = self.client(openai.OpenAI, openai.AsyncOpenAI).responses
        history = [{"role": "user", "content": question}]
        tools = [{"type": "function", **tool} for tool in self.tools]
        request = {"model": "small-1", "instructions": self.system, "tools": tools, **self.params}
        while True:
            if self.streamed:
                reply = await finished(api.stream(input=history, **request), "get_final_response")
            else:
                reply = await done(api.create(input=history, **request))
            calls = [item for item in reply.output if item.type == "function_call"]
            if not calls:
                return reply.output_text
            history += reply.output
            if self.kept_by_provider:
                history, request["previous_response_id"] = [], reply.id
            for call in calls:
                output = json.dumps(run_tool(call.name, json.loads(call.arguments)))
                history.append(
                    {"type": "function_call_output", "call_id": call.call_id, "output": output}
                )


class Messages(Agent):
    async def loop(self, run_tool, question):
        api = self.client(anthropic.Anthropic, anthropic.AsyncAnthropic).messages
        history = [{"role": "user", "content": question}]
        tools = [
            {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
            for t in self.tools
        ]
        request = {"model": "small-1", "max_tokens": 99, "tools": tools, **self.params}
        request |= {"system": self.system} if self.system else {}
        while True:
            if self.streamed:
                reply = await finished(api.stream(messages=history, **request), "get_final_message")
            else:
                reply = await done(api.create(messages=history, **request))
            results = [
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": json.dumps(run_tool(block.name, block.input)),
                }
                for block in reply.content
                if block.type == "tool_use"
            ]
            if not results:
                return "".join(block.text for block in reply.content if block.type == "text")
            history.append({"role": "assistant", "content": reply.content})
            history.append({"role": "user", "content": results})


class Gemini(Agent):
    async def loop(self, run_tool, question):
        tls = {"verify": NO_TLS, "ssl": NO_TLS}
        options = {"base_url": self.url, "client_args": tls, "async_client_args": tls}
        client = genai.Client(api_key="x", vertexai=False, http_options=options)
        api = client.aio.models if self.is_async else client.models
        history = [{"role": "user", "parts": [{"text": question}]}]
        config = {
            "system_instruction": self.system,
            "tools": [{"function_declarations": self.tools}],
        }
        while True:
            request = {"model": "small-1", "contents": history, "config": config}
            if self.streamed:
                replies = await drained(api.generate_content_stream(**request))
            else:
                replies = [await done(api.generate_content(**request))]
            parts = [part for reply in replies for part in reply.parts]
            calls = [part.function_call for part in parts if part.function_call]
            if not calls:
                return "".join(part.text for part in parts if not part.thought)
            results = [
                {"name": call.name, "response": {"result": run_tool(call.name, call.args)}}
                for call in calls
            ]
            history.append({"role": "model", "parts": parts})
            history.append({"role": "user", "parts": [{"function_response": r} for r in results]})


AGENTS = [Chat, Responses, Messages, Gemini]
MODES = [
    {"is_async": is_async, "streamed": streamed}
    for is_async in (False, True)
    for streamed in (False, True)
]
