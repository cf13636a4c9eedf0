"""A scenario's usage record, as the bot sees it from its partial clone."""

from tests.branches import REFUND, refund
from tests.contracts.test_usage_records import CONTRACT, USAGE, linked, usage


def test_a_record_passes_within_its_budget_fails_over_it_and_cannot_go_unseen(world):
    world.commit("main", {REFUND: refund(), CONTRACT: linked(4000), USAGE: usage(3000)})
    world.open({USAGE: usage(3500)})
    assert world.run().state == "success"
    world.push({USAGE: usage(5000)})
    assert world.run().state == "failure"
    assert "5000 is not within 4000" in world.comment().body
    world.push({USAGE: None})
    assert world.run().state == "pending"
    assert "its budgets go unchecked" in world.comment().body
