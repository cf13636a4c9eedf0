"""Replies with token counts, for the provider on loopback to give."""

from tests.testing import provider as wire
from tests.testing.agents import Chat, Gemini, Messages, Responses

ANSWER = "The mug is refunded."


def chat(streamed=False, *, output=200, model="gpt-4o-2024-08-06", text=ANSWER, **more):
    usage = {"prompt_tokens": 1000, "completion_tokens": output}
    usage |= {"prompt_tokens_details": {"cached_tokens": 400}}
    usage |= {"completion_tokens_details": {"reasoning_tokens": 50}}
    reply = wire.chat(text, None, streamed)
    if not streamed:
        return reply | {"model": model, "usage": usage, **more}
    return [one | {"model": model} for one in (*reply, reply[0] | {"choices": [], "usage": usage})]


def responses(streamed=False):
    usage = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 400}}
    usage |= {"output_tokens": 200, "output_tokens_details": {"reasoning_tokens": 50}}
    reply = wire.responses(ANSWER, None, streamed)
    (reply[-1]["response"] if streamed else reply).update(model="gpt-4o", usage=usage)
    return reply


def messages(streamed=False):
    usage = {"input_tokens": 500, "cache_read_input_tokens": 400, "output_tokens": 200}
    usage |= {"cache_creation_input_tokens": 100}
    usage |= {"cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 100}}
    reply, model = wire.messages(ANSWER, None, streamed), "claude-sonnet-4-5"
    if not streamed:
        return reply | {"model": model, "usage": usage}
    reply[0]["message"] |= {"model": model, "usage": usage | {"output_tokens": 1}}
    reply[-2]["usage"] = {"input_tokens": None, "output_tokens": 200}
    return reply


def gemini(streamed=False):
    usage = {"promptTokenCount": 1000, "cachedContentTokenCount": 400}
    usage |= {"candidatesTokenCount": 150, "thoughtsTokenCount": 50}
    reply = wire.gemini(ANSWER, None, streamed)
    (reply[-1] if streamed else reply).update(modelVersion="gemini-2.5-flash", usageMetadata=usage)
    return reply


CHAT_COST = (600 * 2.5 + 400 * 1.25 + 200 * 10) / 1e6
BILLS = [
    (Chat, chat, CHAT_COST),
    (Responses, responses, CHAT_COST),
    (Messages, messages, (500 * 3 + 400 * 0.3 + 100 * 6 + 200 * 15) / 1e6),
    (Gemini, gemini, (600 * 0.3 + 400 * 0.03 + 200 * 2.5) / 1e6),
]
"""Each agent with its reply, and what that costs by the provider's price list."""
