"""What a recording measures, and when it writes that down."""

import json

import openai
import pytest

from fixturegate.authoring.tool_requests.selection import Captured
from fixturegate.core.errors import FixturegateError
from fixturegate.testing import pricing, record
from fixturegate.testing.interception import HttpRequest, HttpResponse, exchange_of
from fixturegate.testing.spending import measure
from tests.contracts.builders import contract, findings, write_contract
from tests.testing import billing
from tests.testing import provider as wire
from tests.testing.agents import MODES, Chat
from tests.testing.billing import BILLS, CHAT_COST

ASKED = contract()["input"]


@pytest.fixture
def usage(provider, repo):
    """Record these replies, and return the record."""

    def usage(*replies, agent=Chat, questions=(ASKED,), **mode):
        provider.failures = [one if type(one) is tuple else (200, one) for one in replies]
        with record(repo.path / "refund.json", note="a refund"):
            for question in questions:
                agent(provider.url, **mode)(question=question)
        return json.loads((repo.path / "refund.usage.json").read_bytes())

    return usage


def link(repo, max_cost_usd, path="refund.json"):
    budgets = {"max_latency_ms": 10**9, "max_cost_usd": max_cost_usd}
    write_contract(repo, conversation=path, budgets=budgets)


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize(("agent", "reply", "cost"), BILLS)
def test_every_api_is_counted_and_priced(usage, agent, reply, cost, mode):
    found = usage(reply(mode["streamed"]), agent=agent, **mode)
    assert found["cost_usd"] == pytest.approx(cost)
    assert [found["tokens"][name] for name in ("input", "cached", "output")] == [1000, 400, 200]


def test_a_retried_error_is_free_and_every_part_counts(usage, repo):
    replies = (429, {"error": {"message": "slow down"}}), billing.chat(), billing.chat()
    found = usage(*replies, questions=(ASKED, "Is that polite?"))
    assert (repo.path / "refund.part2.json").exists()
    assert (found["cost_usd"], found["tokens"]["reasoning"]) == (2 * CHAT_COST, 100)
    link(repo, 1.5 * CHAT_COST)
    assert repo.rules(".") == ["contract/failed"]


def test_embeddings_are_paid_for_too(provider, repo):
    vectors = {"data": [{"embedding": [0.5]}], "usage": {"prompt_tokens": 10**6}}
    provider.failures = [(200, vectors), (200, billing.chat())]
    with record(repo.path / "refund.json", note="a refund"):
        client = Chat(provider.url).client(openai.OpenAI, None)
        client.embeddings.create(model="openai/text-embedding-3-small", input="mug")
        Chat(provider.url)(question=ASKED)
    found = json.loads((repo.path / "refund.usage.json").read_bytes())
    assert found["cost_usd"] == pytest.approx(0.02 + CHAT_COST)


def test_a_dearer_service_tier_costs_more(usage):
    assert usage(billing.chat(service_tier="priority"))["cost_usd"] == pytest.approx(
        1.7 * CHAT_COST
    )


@pytest.mark.parametrize(
    ("reply", "mode", "reason"),
    [
        (billing.chat(model="ours-7b"), {}, "no price is known for `ours-7b`"),
        (billing.chat(model="ours-7b"), {"model": "gpt-4o"}, "no price is known for `ours-7b`"),
        (billing.chat(True)[:-1], {"streamed": True}, "a stream needs `include_usage`"),
    ],
)
def test_what_cannot_be_priced_has_no_cost(usage, repo, reply, mode, reason):
    assert reason in usage(reply, **mode)["cost_usd"]
    link(repo, 0)
    [finding] = findings(repo, ".")
    assert (finding["rule"], finding["severity"]) == ("contract/not-run", "warning")
    assert "`max_cost_usd`" in finding["message"] and reason in finding["message"]


def test_without_the_price_list_there_is_no_cost_until_it_is_back(usage, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pricing, "_SHIPPED", None)
        assert "`record` extra" in usage(billing.chat())["cost_usd"]
    assert usage(billing.chat())["cost_usd"] == CHAT_COST


@pytest.mark.parametrize(
    ("price", "reply", "cost"),
    [
        ('model = "ours-*", input = 1, output = 2', billing.chat(model="ours-7b"), 0.0014),
        ('model = "gpt-*", input = 1, output = 2, cached_input = 0', billing.chat(), 0.001),
        ('model = "small-1", input = 0, output = 0', wire.chat("Refunded.", None, False), 0),
    ],
)
def test_the_teams_own_prices_come_first(usage, repo, price, reply, cost):
    repo.write(".fixturegate.toml", f"prices = [{{ {price} }}]\n")
    assert usage(reply)["cost_usd"] == cost


def test_the_record_is_rewritten_only_with_the_conversation_or_across_a_budget(usage, repo):
    link(repo, 0.005)
    first = usage(billing.chat())
    assert usage(billing.chat(output=300)) == first
    over = usage(billing.chat(output=301))
    assert over["cost_usd"] == 0.00501
    assert repo.rules(".") == ["contract/failed"]
    assert usage(billing.chat(output=900)) == over
    assert usage(billing.chat(output=100))["cost_usd"] == 0.003
    assert usage(billing.chat(text="No, it is not refunded."))["cost_usd"] == CHAT_COST
    assert repo.rules(".") == []


def test_a_damaged_record_is_replaced_but_somebody_elses_file_is_not(usage, repo, provider):
    repo.write("refund.usage.json", "<<<<<<< HEAD\n")
    assert usage(billing.chat())["cost_usd"] == CHAT_COST
    file = repo.write("refund.usage.json", {"ours": 1})
    with pytest.raises(FixturegateError, match="in the way"):
        usage(billing.chat())
    assert (json.loads(file.read_bytes()), len(provider.paths)) == ({"ours": 1}, 1)


def timed(started, ended, reply, url="https://api.openai.com/v1/chat/completions", model="gpt-4o"):
    sent = {"model": model, "messages": [{"role": "user", "content": f"At {started}?"}]}
    request = HttpRequest("POST", url, {}, json.dumps(sent if model else {}).encode())
    response = HttpResponse(200, {}, json.dumps(reply).encode())
    return Captured(exchange_of(request, response), started, ended)


def test_latency_runs_from_the_first_request_to_the_last_reply():
    calls = [timed(*times, billing.chat()) for times in ((10, 12), (10.5, 11), (12.25, 13))]
    upload = timed(1, 20, {}, "https://shop.example/orders", model="")
    assert measure([upload, *calls], ()).spent == (3000, 3 * CHAT_COST)
    assert measure([upload], ()) is None


def test_a_stream_that_was_left_early_has_no_cost():
    url = "https://api.anthropic.com/v1/messages"
    call = timed(0, 1, billing.messages(True)[:3], url, "claude-sonnet-4-5")
    assert "does not give its token counts" in measure([call], ()).spent.cost_usd


def test_a_call_that_cannot_be_read_is_not_taken_to_be_free():
    url = "https://api.openai.com/v1/audio/transcriptions"
    calls = [timed(0, 1, {"text": "My mug"}, url, model=""), timed(1, 2, billing.chat())]
    assert measure(calls, ()).spent == (
        2000,
        "a reply from `(unnamed)` does not give its token counts",
    )
