import json
import re
import sys
import uuid

import pytest
import yaml

from fixturegate.testing import FAKE_SECRET
from tests.support import ROOT, calls, contract, conversation, results, user
from tests.testing.agents import EMAIL
from tests.testing.provider import chat


def interaction(request, response, path="chat/completions"):
    return {
        "request": {
            "method": "POST",
            "uri": f"https://llm.test/v1/{path}",
            "headers": {"authorization": [f"Bearer {FAKE_SECRET}"]},
            "body": json.dumps(request),
        },
        "response": {
            "status": {"code": 200},
            "headers": {"Date": ["Tue, 03 Nov 2026 10:00:00 GMT"]},
            "body": {"string": json.dumps(response)},
        },
    }


def interactions(reason="damaged", question=f"Write to {EMAIL}.", **output):
    ticket = str(uuid.uuid4())
    asked = [{"role": "user", "content": question}]
    first = chat(None, ("open_ticket", {"reason": reason}), False)
    message = first["choices"][0]["message"]
    result = json.dumps({"ticket_id": ticket, "latency_ms": uuid.uuid4().int % 999, **output})
    answer = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": result}
    return [
        interaction({"model": "small-1", "messages": asked}, first),
        interaction(
            {"model": "small-1", "messages": [*asked, message, answer]},
            chat(f"Your ticket is {ticket}.", None, False),
        ),
    ]


def cassette(entries):
    return yaml.safe_dump({"interactions": entries, "version": 1})


@pytest.fixture
def run(repo):
    def run(entries, *more):
        repo.write("tape.yaml", cassette(entries))
        named = ("--scenario", "ticket", "--note", "a ticket", "--out", "out")
        return repo.fixturegate("import", "tape.yaml", *named, *more)

    return run


def test_a_cassette_becomes_a_clean_conversation_whatever_its_noise(repo, run):
    assert run(interactions()).stdout == "out/ticket.json: written\n"
    assert run(interactions(), "--out", "again").returncode == 0
    data = (repo.path / "out/ticket.json").read_bytes()
    assert data == (repo.path / "again/ticket.json").read_bytes()
    assert repo.rules("out") == []
    value = json.loads(data)
    assert value["meta"] == conversation("ticket", note="a ticket")["meta"]
    asked, _, answered, said = value["turns"]
    assert re.fullmatch(r"Write to person\.\w{4}@example\.com\.", asked["text"])
    assert answered["results"][0]["output"]["ticket_id"] in said["text"]


def test_a_file_is_replaced_only_when_asked(repo, run):
    run(interactions())
    path = repo.path / "out/ticket.json"
    before = path.read_bytes()
    assert "left as it is" in run(interactions()).stdout
    for more in ([], ["--note", "another"]):
        done = run(interactions("late" if not more else "damaged"), *more)
        assert (done.returncode, path.read_bytes()) == (1, before)
        assert "add --force" in done.stderr
    done = run(interactions("late"), "--force", "--recorded", "2026-12-01")
    assert 'reason: "late"' in done.stdout
    assert json.loads(path.read_bytes())["meta"]["recorded"] == "2026-12-01"


def test_a_file_of_another_kind_is_never_replaced(repo, run):
    path = repo.write("out/ticket.json", {"name": "shop"})
    assert "in the way" in run(interactions(), "--force").stderr
    assert json.loads(path.read_bytes()) == {"name": "shop"}


def test_a_secret_stops_every_file_until_it_is_allowed(repo, run):
    entries = interactions() + interactions(question="Again", token=FAKE_SECRET)
    done = run(entries, "--force")
    assert done.returncode == 1 and "secret/github" in done.stderr
    assert FAKE_SECRET[4:] not in done.stdout + done.stderr
    assert not (repo.path / "out").exists()
    command = done.stderr.split("`fixturegate allow ")[1].split()[:3]
    assert repo.fixturegate("allow", *command, "made up").returncode == 0
    assert run(entries).stdout == "out/ticket.json: written\nout/ticket.part2.json: written\n"
    assert repo.rules("out") == []


def test_unread_model_traffic_is_left_out_only_when_asked(repo, run):
    entries = [*interactions(), interaction({"model": "m", "messages": []}, {"choices": 7})]
    done = run(entries)
    assert done.returncode == 1 and "--partial" in done.stderr
    assert not (repo.path / "out").exists()
    assert "Not imported:\n  the response is not in the shape" in run(entries, "--partial").stdout


def test_traffic_without_turns_is_listed(run):
    embedding = interaction({"model": "m", "input": "mug"}, {"data": []}, "embeddings")
    done = run([embedding, embedding, *interactions()])
    assert done.returncode == 0 and "/v1/embeddings) (2 times)" in done.stdout
    assert "holds no conversation" in run([embedding]).stderr


def test_a_tools_requests_are_imported_when_asked_for(repo, run):
    first, second = interactions()
    refund = interaction({"amount": 20, "email": EMAIL}, {"state": "done"}, "refunds")
    entries = [first, refund, second]
    assert "Not imported" in run(entries).stdout
    assert run(entries, "--tool-requests", "--force").stdout == "out/ticket.http.json: written\n"
    text = (repo.path / "out/ticket.http.json").read_text()
    assert repo.rules("out") == [] and EMAIL not in text and FAKE_SECRET not in text
    [entry] = json.loads(text)["exchanges"]
    assert (entry["tools"], entry["request"]["body"]["amount"]) == (["open_ticket"], 20)
    assert run(interactions("late"), "--force").returncode == 0
    assert (repo.path / "out/ticket.http.json").read_text() == text


def test_a_contract_that_would_be_rewritten_is_named_as_such(repo, run):
    linked = contract(input={"question": f"Write to {EMAIL}."}, conversation="ticket.json")
    repo.write("out/ticket.contract.json", linked)
    done = run(interactions())
    assert "the contract out/ticket.contract.json has personal data" in done.stderr
    assert done.returncode == 1 and not (repo.path / "out/ticket.json").exists()


def test_a_conversation_from_another_recorder_is_cleaned(repo):
    turns = [user("Hi"), calls(("call_a", "now", {"n": 1})), results(("call_a", "late"))]
    turns[1]["usage"] = {"tokens": 9}
    repo.write("raw.json", json.dumps({"turns": turns}).replace('"n": 1', '"n": 1.10'))
    assert repo.fixturegate("import", "raw.json", "--scenario", "hi", "--note", "n").returncode == 0
    assert repo.rules("hi.json") == []
    assert b'"n": 1.10' in (repo.path / "hi.json").read_bytes()


@pytest.mark.parametrize(
    "more",
    [["--scenario", "../up"], ["--scenario", "a.json"], ["--note", " "], ["--out", "tape.yaml"]],
)
def test_wrong_usage_writes_nothing(repo, run, more):
    assert run(interactions(), *more).returncode == 2
    assert list(repo.path.parent.rglob("*.json")) == []


def test_the_corpus_script_passes_right_labels_and_fails_wrong_ones(repo):
    for pair, reason in [("same", "damaged"), ("other", "late")]:
        repo.write(f"rerecordings/{pair}/before.yaml", cassette(interactions()))
        repo.write(f"rerecordings/{pair}/after.yaml", cassette(interactions(reason)))
    rows = ["pair\tclass\tcertainty", "same\tnoise\tclear", "other\tnoise\tclear"]
    repo.write("labels.tsv", "\n".join([*rows, "same\tbehaviour\tclear"]))
    done = repo.run(sys.executable, ROOT / ".ci/imports", ".")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "other (noise): the turns differ",
        "same (behaviour): the difference was lost",
        "behaviour: 0 of 1 pairs",
        "noise: 1 of 2 pairs",
    ]
