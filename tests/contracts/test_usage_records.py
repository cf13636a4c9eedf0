"""Budgets in `check`, the hook and the gate."""

import json

import pytest

from fixturegate.contracts.usage_records import Spent, record_bytes
from tests.branches import REFUND, branched, change, gate, open_keys, refund, say
from tests.contracts.builders import fake_email, findings
from tests.support import contract, conversation, says, user

USAGE, CONTRACT = "fixtures/refund.usage.json", "fixtures/refund.contract.yaml"


def usage(latency_ms=3000, cost_usd=0.01, parts=None):
    return record_bytes(Spent(latency_ms, cost_usd), {"input": 900}, parts or [refund()])


def linked(max_latency_ms=4000, path="refund.json"):
    budgets = {"max_latency_ms": max_latency_ms, "max_cost_usd": 0.02}
    return contract(conversation=path, budgets=budgets)


def staged(repo):
    return [(one["rule"], one["severity"]) for one in findings(repo, "--staged")]


def questions(repo):
    return [one["question"] for one in repo.json("diff", "main...HEAD")["decisions"]]


@pytest.mark.parametrize(
    ("base", "files", "failure"),
    [
        ({}, {USAGE: usage(4001)}, "`max_latency_ms` failed: 4001 is not within 4000"),
        ({USAGE: None}, {USAGE: usage(cost_usd=0.03)}, "`max_cost_usd` failed: 0.03 is not"),
        ({}, {CONTRACT: linked(2999)}, "`max_latency_ms` failed: 3000"),
        ({USAGE: usage(5000, parts=[refund(15)])}, {REFUND: refund(15)}, "failed: 5000"),
    ],
)
def test_any_one_file_can_break_a_budget(repo, base, files, failure):
    start = {CONTRACT: linked(), USAGE: usage(), **base}
    branched(repo, {path: content for path, content in start.items() if content})
    change(repo, files)
    assert ("contract/failed", "error") in staged(repo)
    assert failure in repo.fixturegate("check", *files).stdout
    repo.commit()
    done = gate(repo)
    assert done.returncode == 1 and failure in done.stdout


@pytest.mark.parametrize("settings", ["", 'conversations = ["fixtures/refund*.json"]'])
def test_a_record_within_budget_asks_nothing_and_is_no_noise(repo, settings):
    branched(repo, {CONTRACT: linked(), ".fixturegate.toml": settings})
    for record in (usage(), usage(4000, 0)):
        change(repo, {USAGE: record})
        assert repo.fixturegate("check", "--staged").stdout == "1 fixture checked: no problems\n"
        repo.commit()
        assert gate(repo).returncode == 0
        assert repo.json("diff", "HEAD~1..HEAD")["files"] == []


def test_every_part_is_measured_and_may_be_linked(repo):
    second, path = refund(scenario="refund.part2"), "fixtures/refund.part2.json"
    second["meta"]["model"] = "large-1"
    branched(repo, {path: second, CONTRACT: linked(path="refund.part2.json")})
    change(repo, {USAGE: usage(5000, parts=[refund(), second])})
    assert staged(repo) == [("contract/failed", "error")]
    repo.commit()
    change(repo, {REFUND: refund(15)})
    assert staged(repo) == [("contract/not-run", "warning")]


def test_layout_and_notes_leave_a_record_current(repo):
    renamed = refund()
    renamed["meta"]["note"] = "another note"
    compact = json.dumps(json.loads(usage(5000, 0.00001)), sort_keys=True)
    repo.write(REFUND, json.dumps(renamed, sort_keys=True))
    repo.write(USAGE, b"\xef\xbb\xbf" + compact.replace("1e-05", "0.000010").encode() + b"\r\n")
    repo.write(CONTRACT, linked())
    assert [one["rule"] for one in findings(repo, ".")] == ["contract/failed"]


def test_redact_keeps_a_record_current_but_does_not_revive_one(repo):
    talk = conversation(turns=[*refund()["turns"], user(f"Mail {fake_email()}"), says("Done.")])
    for parts, rule in (([talk], "contract/failed"), ([refund()], "contract/not-run")):
        change(repo, {REFUND: talk, USAGE: usage(5000, parts=parts), CONTRACT: linked()})
        assert "1 personal value replaced" in repo.fixturegate("redact", REFUND).stdout
        assert repo.rules(".") == [rule]


def test_a_stale_record_is_no_measurement_and_blocks_nothing(repo):
    branched(repo, {CONTRACT: linked(), USAGE: usage()})
    change(repo, {REFUND: refund(15)})
    [finding] = findings(repo, "--staged")
    assert (finding["rule"], finding["severity"]) == ("contract/not-run", "warning")
    assert f"the conversation has changed since {USAGE} was measured" in finding["message"]
    repo.commit()
    assert questions(repo) == ["behaviour"]


@pytest.mark.parametrize("has_contract", [True, False])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (usage(5000).replace(b"5000", b"3000"), "was edited after it was measured"),
        (usage().replace(b'"cost_usd"', b'"cost"'), "was edited after it was measured"),
        (usage(None), "was edited after it was measured"),
        (usage()[:60], "cannot be read"),
        (b"<<<<<<< HEAD\n" + usage(), "a merge conflict marker"),
        (usage().replace(b'usage": 1', b'usage": 2'), "this version of fixturegate"),
    ],
)
def test_a_damaged_record_is_an_error(repo, content, cause, has_contract):
    branched(repo, {USAGE: usage(5000), **({CONTRACT: linked()} if has_contract else {})})
    change(repo, {USAGE: content})
    [finding] = repo.json("check", "--staged")["findings"]
    assert (finding["path"], finding["rule"]) == (USAGE, "contract/usage-record")
    assert cause in finding["message"]
    repo.commit()
    assert gate(repo).returncode == 1


MOVED = {
    REFUND: None,
    "fixtures/mug.json": refund(scenario="mug"),
    CONTRACT: linked(path="mug.json"),
}


@pytest.mark.parametrize(
    ("latency_ms", "files", "asked"),
    [
        (5000, {USAGE: None}, ["removal"]),
        (5000, {USAGE: {"latency_ms": 1}}, ["removal"]),
        (3000, {USAGE: None, REFUND: refund(15)}, ["removal", "behaviour"]),
        (3000, {USAGE: usage(parts=[refund(15)]), CONTRACT: linked(2000)}, ["removal", "rest"]),
        (5000, {REFUND: refund(15)}, ["removal", "behaviour"]),
        (3000, {USAGE: usage(5000), REFUND: refund(15)}, ["removal", "behaviour"]),
        (3000, {USAGE: usage(3500), REFUND: refund(15)}, ["behaviour"]),
        (5000, MOVED, ["removal"]),
        (5000, {USAGE: usage(3000)}, ["rest"]),
        (5000, {USAGE: usage(parts=[refund(15)]), REFUND: refund(15)}, ["behaviour"]),
        (3000, {**MOVED, USAGE: None, "fixtures/mug.usage.json": usage()}, []),
    ],
)
def test_a_budget_never_stops_failing_or_being_checked_unseen(repo, latency_ms, files, asked):
    branched(repo, {CONTRACT: linked(), USAGE: usage(latency_ms)})
    change(repo, files)
    repo.commit()
    assert questions(repo) == asked
    assert gate(repo).returncode == bool(asked)


def test_a_deleted_record_is_named_in_every_report_and_a_verdict_settles_it(repo):
    branched(repo, {CONTRACT: linked(), USAGE: usage(5000)})
    change(repo, {USAGE: None})
    repo.commit()
    for form in ("text", "markdown", "html", "json"):
        report = repo.fixturegate("diff", "main...HEAD", "--format", form).stdout
        assert "refund.usage.json" in report and "its budgets go unchecked" in report
    say(repo, *open_keys(repo), "retired")
    assert gate(repo).returncode == 0


def test_a_record_that_no_contract_uses_may_be_deleted(repo):
    branched(repo, {USAGE: usage(5000)})
    change(repo, {USAGE: None})
    repo.commit()
    assert gate(repo).returncode == 0


def test_a_record_that_a_rename_left_behind_is_not_called_deleted(repo):
    branched(repo, {CONTRACT: linked(), USAGE: usage()})
    renamed = refund()
    renamed["meta"]["scenario"] = "mug"
    change(repo, {REFUND: None, "fixtures/mug.json": renamed, CONTRACT: linked(path="mug.json")})
    repo.commit()
    assert "renamed without its usage record" in gate(repo).stdout


def test_the_review_says_in_words_whether_a_budget_was_kept(repo):
    branched(repo, {CONTRACT: linked(), USAGE: usage()})
    change(repo, {REFUND: refund(15), USAGE: usage(5000, parts=[refund(15)])})
    shown = " ".join(repo.fixturegate("diff").stdout.split())
    assert "`max_cost_usd` kept, `max_latency_ms` exceeded (fails)" in shown
