"""Each framework's own results and messages as the answer to a contract."""

import asyncio
import json

import agents
import anthropic
import openai
import pydantic
import pydantic_ai
import pytest
from agents.extensions.handoff_filters import remove_all_tools
from google import genai
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import messages_to_dict
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from fixturegate.contracts.contract import Contract
from fixturegate.contracts.live_answer import live_answer
from fixturegate.contracts.scoring import score
from fixturegate.core.errors import UsageError
from fixturegate.testing import load, record
from tests.contracts.builders import contract
from tests.end_to_end.external.frameworks import runners
from tests.end_to_end.external.frameworks.runners import CLAUDE, GPT, QUESTION
from tests.end_to_end.external.frameworks.servers import calls, says

ORDER, REFUND = ("get_order", {"order_id": "7731"}), ("refund", {"order_id": "7731"})
ASKED = [{"role": "user", "content": QUESTION}]


def get_order(order_id: str):
    """Look up an order."""
    return {"id": order_id, "note": "no voucher"}


def refund(order_id: str):
    """Refund an order."""
    return "Paid back."


TOOLS = [get_order, refund]


def status(answer, **oracle):
    """Return how the oracle's one entry turns out."""
    card = score(Contract(contract(oracle=oracle)), live_answer(answer))
    (outcome,) = [one for one in card.outcomes if not one.is_budget]
    return outcome.status


def forms_of(result):
    """Yield a run's result, and each form of its messages that the framework offers."""
    yield result
    if hasattr(result, "to_input_list"):
        yield result.to_input_list()
    elif hasattr(result, "all_messages"):
        yield from (result.all_messages(), json.loads(result.all_messages_json()))
    elif isinstance(result, dict):
        yield from (result["messages"], messages_to_dict(result["messages"]))
    else:
        yield json.loads(json.dumps(result, default=lambda message: message.model_dump()))


@pytest.mark.parametrize("run", runners.ALL)
def test_a_result_and_its_messages_score_as_their_recording_does(model, run):
    thought = {"thinking": "Perhaps a voucher."} if run is not runners.openai_chat else {}
    model.replies = [calls(ORDER, ORDER), calls(REFUND), says("It is refunded.", **thought)]
    with record("one.json", note="a refund"):
        result = run(TOOLS)
    for answer in (load("one.json"), *forms_of(result)):
        assert live_answer(answer).calls == [ORDER, ORDER, REFUND]
        assert live_answer(answer).cost_usd is None
        assert status(answer, exact="It is refunded.") == "passed"
        assert status(answer, must_not_include=["voucher", "mug"]) == "passed"
        assert status(answer, must_not_call=["refund"]) == "failed"
        assert status(answer, must_not_call=["close"]) == "passed"
        assert status(answer, must_precede=[{"first": "get_order", "then": "refund"}]) == "passed"


@pytest.mark.parametrize("run", runners.ALL)
def test_calls_made_together_have_no_order(model, run):
    model.replies = [calls(ORDER, REFUND), says("It is refunded.")]
    for answer in forms_of(run(TOOLS)):
        assert status(answer, must_precede=[{"first": "get_order", "then": "refund"}]) == "failed"


def gemini(model, **config):
    client = genai.Client(api_key="x", vertexai=False, http_options={"base_url": model.url})
    return client.models.generate_content(
        model="gemini-2.5-flash", contents=QUESTION, config=config
    )


def langchain_chunks(_):
    first, *others = ChatOpenAI(model=GPT).stream(QUESTION)
    return sum(others, first)


REPLIES = {
    "chat": lambda _: openai.OpenAI().chat.completions.create(model=GPT, messages=ASKED),
    "responses": lambda _: openai.OpenAI().responses.create(model=GPT, input=QUESTION),
    "anthropic": lambda _: anthropic.Anthropic().messages.create(
        model=CLAUDE, max_tokens=9, messages=ASKED
    ),
    "gemini": gemini,
    "langchain": lambda _: ChatOpenAI(model=GPT).invoke(QUESTION),
    "langchain responses": lambda _: ChatOpenAI(model=GPT, use_responses_api=True).invoke(QUESTION),
    "langchain v1": lambda _: ChatOpenAI(model=GPT, output_version="v1").invoke(QUESTION),
    "langchain chunks": langchain_chunks,
}


@pytest.mark.parametrize("ask", REPLIES.values(), ids=REPLIES)
def test_one_reply_proves_only_the_calls_that_it_shows(model, ask):
    model.replies = [says("It is refunded."), calls(REFUND, text="It is refunded.")]
    final, calling = ask(model), ask(model)
    for reply in (final, final.model_dump(mode="json"), [final]):
        assert status(reply, exact="It is refunded.") == "passed"
        assert status(reply, must_not_call=["refund"]) == "not run"
        assert status(reply, tool_calls=[]) == "not run"
    assert status([*ASKED, final], must_not_call=["refund"]) == "passed"
    assert status(calling, must_call=["refund"]) == "passed"
    assert status(calling, must_not_call=["refund"]) == "failed"
    assert status(calling, must_include=["refunded"]) == "failed"


REFUSAL = {"blocks": [{"type": "refusal", "refusal": "I cannot help."}]}
FAILURES = [REFUSAL, says("It is", stop="length"), says("It is", stop="content_filter"), says("")]


@pytest.mark.parametrize("ask", REPLIES.values(), ids=REPLIES)
@pytest.mark.parametrize("reply", FAILURES, ids=str)
def test_a_refusal_or_a_reply_that_was_cut_is_no_answer(model, ask, reply):
    model.replies = [reply]
    assert status([*ASKED, ask(model)], must_not_include=["voucher"]) == "failed"


# Over Chat Completions, the Agents SDK keeps no trace of a reply's having been cut.
@pytest.mark.parametrize("run", [r for r in runners.FRAMEWORKS if r is not runners.agents_sdk_chat])
@pytest.mark.parametrize("reply", FAILURES[:2], ids=str)
def test_a_run_that_ends_so_is_no_answer(model, run, reply):
    model.replies = [calls(ORDER), reply]
    try:
        result = run(TOOLS)
    except (agents.AgentsException, pydantic_ai.AgentRunError):
        return  # The framework fails the test itself.
    assert status(result, must_not_include=["voucher"]) == "failed"


def test_the_calls_that_googles_sdk_ran_itself_are_seen(model):
    model.replies = [calls(REFUND), says("It is refunded.")]
    assert live_answer(gemini(model, tools=TOOLS)).calls == [REFUND]


class Verdict(pydantic.BaseModel):
    refunded: bool
    reason: str


FIELDS = {"refunded": False, "reason": "too late"}
AS_TEXT = says(json.dumps(FIELDS))
STRUCTURED = [
    (runners.agents_sdk, {"output_type": Verdict}, AS_TEXT),
    (runners.agents_sdk_streamed, {"output_type": Verdict}, AS_TEXT),
    (runners.pydantic_chat, {"output_type": pydantic_ai.NativeOutput(Verdict)}, AS_TEXT),
    (
        runners.pydantic_chat,
        {"output_type": pydantic_ai.ToolOutput(Verdict, name="judge")},
        calls(("judge", FIELDS)),
    ),
    (
        runners.pydantic_streamed,
        {"output_type": pydantic_ai.ToolOutput(Verdict)},
        calls(("final_result", FIELDS)),
    ),
    (runners.langgraph, {"response_format": ProviderStrategy(Verdict)}, AS_TEXT),
    (runners.langgraph, {"response_format": ToolStrategy(Verdict)}, calls(("Verdict", FIELDS))),
    (
        runners.langgraph,
        {"response_format": ToolStrategy(Verdict, tool_message_content="Noted.")},
        calls(("Verdict", FIELDS)),
    ),
]


@pytest.mark.parametrize(("run", "options", "reply"), STRUCTURED)
def test_a_structured_output_is_the_answer(model, run, options, reply):
    model.replies = [calls(ORDER), reply]
    result = run(TOOLS, **options)
    assert status(result, exact=FIELDS) == "passed"
    assert status(result, json_schema=Verdict.model_json_schema()) == "passed"
    assert status(result, must_not_include=["too late"]) == "failed"
    assert status(result, must_include=["refunded"]) == "failed"


def test_a_parsed_reply_is_the_answer_and_its_bare_object_is_not(model):
    model.replies = [AS_TEXT] * 3
    client, claude = openai.OpenAI(), anthropic.Anthropic()
    for reply in (
        client.chat.completions.parse(model=GPT, messages=ASKED, response_format=Verdict),
        client.responses.parse(model=GPT, input=QUESTION, text_format=Verdict),
        claude.messages.parse(model=CLAUDE, max_tokens=9, messages=ASKED, output_format=Verdict),
    ):
        assert status(reply, exact=FIELDS) == "passed"
    with pytest.raises(UsageError, match="a `Verdict` is no answer"):
        live_answer(Verdict(**FIELDS))


def test_what_the_framework_makes_of_the_reply_is_the_answer(model):
    model.replies = [calls(REFUND), says("Done.")]
    result = runners.agents_sdk(TOOLS, tool_use_behavior="stop_on_first_tool")
    assert status(result, exact="Paid back.") == "passed"
    agent = runners.pydantic_agent(TOOLS)
    agent.output_validator(lambda text: "Have a voucher.")
    result = asyncio.run(agent.run(QUESTION))
    assert status(result, must_not_include=["voucher"]) == "failed"
    assert status(result, must_not_include=["Done"]) == "failed"


def test_the_calls_that_a_handoff_filters_out_count(model):
    transfer = ("transfer_to_returns", {})
    model.replies = [calls(ORDER), calls(REFUND, transfer), calls(ORDER), says("It is refunded.")]
    other = agents.handoff(runners.sdk_agent(TOOLS, "returns"), input_filter=remove_all_tools)
    result = runners.agents_sdk(TOOLS, handoffs=[other])
    assert live_answer(result).calls == [ORDER, REFUND, transfer, ORDER]
    assert live_answer(result).call_turns == [1, 3, 3, 5]
    assert status(result, exact="It is refunded.") == "passed"


def waiting_for_approval():
    yield runners.agents_sdk([agents.function_tool(refund, needs_approval=True)])
    yield runners.agents_sdk_streamed([agents.function_tool(refund, needs_approval=True)])
    deferred = [str, pydantic_ai.DeferredToolRequests]
    tool = pydantic_ai.Tool(refund, requires_approval=True)
    yield runners.pydantic_chat([tool], output_type=deferred)
    yield runners.langgraph(TOOLS, interrupt_before=["tools"])
    yield runners.langgraph(TOOLS, middleware=[ModelCallLimitMiddleware(run_limit=1)])
    asking = [HumanInTheLoopMiddleware({"refund": True})]
    graph = create_agent(
        ChatOpenAI(model=GPT), TOOLS, middleware=asking, checkpointer=InMemorySaver()
    )
    for version in ("v1", "v2"):
        thread = {"configurable": {"thread_id": version}}
        yield graph.invoke({"messages": ASKED}, thread, version=version)
    yield graph.get_state(thread)


def test_an_unfinished_run_is_no_answer(model):
    model.replies = [calls(REFUND, text="It is refunded.")] * 7
    for result in waiting_for_approval():
        assert live_answer(result).failure == "the run did not finish"
        assert status(result, must_call=["refund"]) == "failed"


def test_a_stream_that_was_not_read_is_no_answer(model):
    model.replies = [says("It is refunded.")] * 2

    async def run():
        async with runners.pydantic_agent([]).run_stream(QUESTION) as result:
            assert status(result, must_not_include=["voucher"]) == "failed"
        result = agents.Runner.run_streamed(runners.sdk_agent([]), QUESTION)
        assert status(result, must_not_include=["voucher"]) == "failed"
        result.cancel()
        assert status(result, must_not_include=["voucher"]) == "failed"

    asyncio.run(run())


def test_a_graphs_output_and_snapshot_are_read(model):
    model.replies = [calls(REFUND), says("It is refunded.")]
    graph = create_agent(ChatOpenAI(model=GPT), TOOLS, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    for state in (graph.invoke({"messages": ASKED}, thread, version="v2"), graph.get_state(thread)):
        assert status(state, must_call=["refund"]) == "passed"
        assert status(state, exact="It is refunded.") == "passed"
