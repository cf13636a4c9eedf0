"""The records beside a conversation, in their first formats, still replay and still bind.

The recorder wrote `cracked-mug.*`. Never write them again: add new ones instead.
"""

import uuid
from datetime import UTC, datetime

import httpx2
import openai
import pytest

from fixturegate.testing import Diverged, replay
from tests.stored.test_stored import HERE, restore
from tests.support import contract, conversation
from tests.testing.agents import NO_TLS
from tests.testing.shop import Shop

QUESTION = "My mug from order 7731 came in pieces."


def agent(url, cents):
    http = httpx2.Client(verify=NO_TLS, base_url=url)
    chat = openai.OpenAI(base_url=url, http_client=httpx2.Client(verify=NO_TLS)).chat.completions
    history = [{"role": "system", "content": "Help."}, {"role": "user", "content": QUESTION}]
    while (reply := chat.create(model="m", messages=history).choices[0].message).tool_calls:
        [call] = reply.tool_calls
        if call.function.name == "get_order":
            response = http.get("/orders/7731", params={"expand": "items", "token": "any"})
        else:
            fresh = {"idempotency_key": str(uuid.uuid4()), "sent_at": datetime.now(UTC).isoformat()}
            response = http.post("/refunds", json={"cents": cents, **fresh})
        history += [reply, {"role": "tool", "tool_call_id": call.id, "content": response.text}]
    return reply.content


def test_tools_requests_are_answered_and_compared():
    with Shop() as shop:
        with replay(HERE / "cracked-mug.json", ignore=["tools"]):
            assert "refunded" in agent(shop.url, 1499)
        with (
            pytest.raises(Diverged, match="POST /refunds differs"),
            replay(HERE / "cracked-mug.json", ignore=["tools"]),
        ):
            agent(shop.url, 999)
        assert not shop.seen


@pytest.mark.parametrize(
    ("latency_ms", "cost_usd", "rules"),
    [(14, 0.00108, []), (13, 0.00108, ["contract/failed"]), (14, 0.001, ["contract/failed"])],
)
def test_a_usage_record_is_current_and_holds_its_figures(repo, latency_ms, cost_usd, rules):
    restore(repo, "cracked-mug.json", "cracked-mug.http.json", "cracked-mug.usage.json")
    repo.commit()
    assert repo.rules("--fix") == [] and repo.git("status", "--short") == ""
    budgets = {"max_latency_ms": latency_ms, "max_cost_usd": cost_usd}
    terms = {"input": QUESTION, "oracle": {"must_include": ["refunded"]}, "budgets": budgets}
    repo.write("mug.contract.yaml", contract(conversation="cracked-mug.json", **terms))
    assert repo.rules(".") == rules


def _edit(repo, name, old, new):
    path = repo.path / name
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_one_changed_amount_is_one_decision_and_other_traffic_is_its_own(repo):
    restore(repo, "cracked-mug.json", "cracked-mug.http.json")
    repo.commit()
    _edit(repo, "cracked-mug.http.json", '"cents": 1499', '"cents": 999')
    _edit(repo, "cracked-mug.json", "refunded", "Refunded")
    assert len(repo.json("diff")["decisions"]) == 2
    _edit(repo, "cracked-mug.json", '"cents": 1499', '"cents": 999')
    [decision] = repo.json("diff")["decisions"]
    assert decision["files"] == ["cracked-mug.http.json", "cracked-mug.json"]
    _edit(repo, "cracked-mug.http.json", '"status": 201', '"status": 503')
    assert len(repo.json("diff")["decisions"]) == 2


def test_a_contract_covers_every_file_of_its_scenario_in_the_audit(repo):
    restore(repo, "cracked-mug.json", "cracked-mug.http.json", "cracked-mug.usage.json")
    repo.write("cracked-mug.part2.json", conversation("cracked-mug.part2"))
    repo.commit()
    uncovered = [one["path"] for one in repo.json("audit")["without_contract"]]
    assert uncovered == ["cracked-mug.json", "cracked-mug.part2.json"]
    repo.write("mug.contract.yaml", contract(conversation="cracked-mug.json", input=QUESTION))
    repo.commit()
    assert repo.json("audit")["without_contract"] == []
