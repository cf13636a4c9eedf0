"""One way to run an agent in each framework, given its tools as plain functions."""

import asyncio
import functools
import inspect
import json

import agents
import anthropic
import openai
import pydantic_ai
import pydantic_core
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

SYSTEM = "You run the help desk."
QUESTION = "My mug from order 7731 came in pieces."
GPT, CLAUDE = "gpt-4.1-mini", "claude-sonnet-4-6"


def _definition(tool):
    names = list(inspect.signature(tool).parameters)
    properties = {name: {"type": "string"} for name in names}
    schema = {"type": "object", "properties": properties, "required": names}
    return {"name": tool.__name__, "description": tool.__doc__, "parameters": schema}


def _run(tools, name, args):
    output = next(tool for tool in tools if tool.__name__ == name)(**args)
    return output if isinstance(output, str) else pydantic_core.to_json(output).decode()


def openai_chat(tools):
    client = openai.OpenAI()
    offered = [{"type": "function", "function": _definition(tool)} for tool in tools]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
    while True:
        reply = client.chat.completions.create(model=GPT, messages=messages, tools=offered)
        messages.append(message := reply.choices[0].message)
        if not message.tool_calls:
            return messages
        for call in message.tool_calls:
            output = _run(tools, call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})


def openai_responses(tools):
    client = openai.OpenAI()
    offered = [{"type": "function", **_definition(tool)} for tool in tools]
    items = [{"role": "user", "content": QUESTION}]
    while True:
        reply = client.responses.create(model=GPT, instructions=SYSTEM, input=items, tools=offered)
        items += reply.output
        if not (made := [item for item in reply.output if item.type == "function_call"]):
            return items
        for call in made:
            output = _run(tools, call.name, json.loads(call.arguments))
            items.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": output}
            )


def anthropic_messages(tools):
    client = anthropic.Anthropic()
    offered = [_definition(tool) for tool in tools]
    for tool in offered:
        tool["input_schema"] = tool.pop("parameters")
    messages = [{"role": "user", "content": QUESTION}]
    while True:
        reply = client.messages.create(
            model=CLAUDE, max_tokens=99, system=SYSTEM, messages=messages, tools=offered
        )
        messages.append({"role": "assistant", "content": reply.content})
        results = [
            {"type": "tool_result", "tool_use_id": b.id, "content": _run(tools, b.name, b.input)}
            for b in reply.content
            if b.type == "tool_use"
        ]
        if not results:
            return messages
        messages.append({"role": "user", "content": results})


def anthropic_runner(tools, **options):
    """The SDK's own loop, which leaves the history with the provider."""

    def as_tool(tool):
        return anthropic.beta_tool(
            functools.wraps(tool)(lambda **args: _run([tool], tool.__name__, args))
        )

    asked = {"role": "user", "content": QUESTION}
    runner = anthropic.Anthropic().beta.messages.tool_runner(
        model=CLAUDE,
        max_tokens=99,
        system=SYSTEM,
        messages=[asked],
        tools=[*map(as_tool, tools)],
        **options,
    )
    return [asked, *runner]


def sdk_agent(tools, name="desk", **options):
    tools = [agents.function_tool(tool) if inspect.isroutine(tool) else tool for tool in tools]
    model = agents.OpenAIResponsesModel(GPT, openai.AsyncOpenAI())
    return agents.Agent(name=name, instructions=SYSTEM, tools=tools, **{"model": model, **options})


def agents_sdk(tools, **options):
    return asyncio.run(agents.Runner.run(sdk_agent(tools, **options), QUESTION))


def agents_sdk_chat(tools, **options):
    model = agents.OpenAIChatCompletionsModel(GPT, openai.AsyncOpenAI())
    return agents_sdk(tools, model=model, **options)


def agents_sdk_streamed(tools, **options):
    async def run():
        result = agents.Runner.run_streamed(sdk_agent(tools, **options), QUESTION)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(run())


def pydantic_agent(tools, model=f"openai-chat:{GPT}", **options):
    return pydantic_ai.Agent(model, instructions=SYSTEM, tools=tools, **options)


def pydantic_chat(tools, **options):
    return asyncio.run(pydantic_agent(tools, **options).run(QUESTION))


def pydantic_responses(tools, **options):
    return pydantic_chat(tools, model=f"openai-responses:{GPT}", **options)


def pydantic_anthropic(tools, **options):
    return pydantic_chat(tools, model=f"anthropic:{CLAUDE}", **options)


def pydantic_streamed(tools, **options):
    async def run():
        async with pydantic_agent(tools, **options).run_stream(QUESTION) as result:
            await result.get_output()
        return result

    return asyncio.run(run())


def langgraph(tools, model=None, **options):
    graph = create_agent(model or ChatOpenAI(model=GPT), tools, system_prompt=SYSTEM, **options)
    return graph.invoke({"messages": [("user", QUESTION)]})


def langgraph_responses(tools, **options):
    return langgraph(tools, ChatOpenAI(model=GPT, use_responses_api=True), **options)


def langgraph_anthropic(tools, **options):
    return langgraph(tools, ChatAnthropic(model=CLAUDE), **options)


def langgraph_streamed(tools, **options):
    async def run():
        model = ChatOpenAI(model=GPT, streaming=True)
        graph = create_agent(model, tools, system_prompt=SYSTEM, **options)
        question = {"messages": [("user", QUESTION)]}
        return [state async for state in graph.astream(question, stream_mode="values")][-1]

    return asyncio.run(run())


FIVE = [openai_chat, anthropic_runner, agents_sdk, pydantic_chat, langgraph]
FRAMEWORKS = [
    *(agents_sdk, agents_sdk_chat, agents_sdk_streamed),
    *(pydantic_chat, pydantic_responses, pydantic_anthropic, pydantic_streamed),
    *(langgraph, langgraph_responses, langgraph_anthropic, langgraph_streamed),
]
ALL = [openai_chat, openai_responses, anthropic_messages, anthropic_runner, *FRAMEWORKS]
