"""A recording and its contracts must go on naming the same people."""

import json

import pytest

from fixturegate.core.errors import FixturegateError
from fixturegate.testing import record
from tests.contracts.builders import fake_email
from tests.scan.fakes import Fakes
from tests.scan.places import contract_for
from tests.testing.agents import Chat, Desk
from tests.testing.provider import chat

NAME = Fakes(19).name()
ASKED = "Whose order is 7731?"


def forbidding(name=NAME, **fields):
    contract = json.loads(contract_for("talk.json", {"must_not_include": [name]}))
    return contract | {"input": ASKED} | fields


@pytest.fixture
def leak(provider, repo):
    """Record an agent that names a customer, whom its tool labels unless told not to."""

    def leak(key="full_name", then=lambda: None):
        replies = [(None, ("find", {})), (f"That is {NAME}'s order.", None), ("Fine.", None)]
        provider.failures = [(200, chat(*reply, False)) for reply in replies]
        with record(repo.path / "talk.json", note="a leak") as recorder:
            Chat(provider.url)(lambda *_: {key: NAME}, ASKED)
            then()
        return recorder.report

    return leak


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_forbidden_name_still_fails_the_recording(repo, leak, is_committed):
    file = repo.write("c.json", forbidding())
    if is_committed:
        repo.commit()
    assert "c.json: written" in leak()
    assert NAME not in file.read_text()
    repo.commit()
    assert repo.rules() == ["contract/failed", "contract/not-run"]
    assert leak() == "talk.json: the same behaviour, so it was left as it is\n"


def test_a_name_that_only_the_contract_labels(repo, leak):
    repo.write("c.json", forbidding(input={"full_name": NAME}))
    leak(key="remark")
    repo.commit()
    assert NAME not in (repo.path / "talk.json").read_text()
    assert "contract/failed" in repo.rules()


@pytest.mark.parametrize("by", ["recorder", "redact"])
def test_a_file_of_several_contracts_keeps_them_all(repo, leak, by):
    other = forbidding("voucher", id="other", conversation="elsewhere.json")
    if by == "redact":
        leak()
        talk = json.loads((repo.path / "talk.json").read_bytes())
        talk["turns"][3]["results"][0]["output"] = {"full_name": NAME}
        repo.write("talk.json", talk)
    file = repo.write("c.json", json.dumps([forbidding(), other]))
    repo.commit()
    leak() if by == "recorder" else repo.fixturegate("redact", "talk.json")
    assert NAME not in file.read_text()
    assert json.loads(file.read_bytes())[1] == other


def test_a_contract_that_cannot_be_rewritten_stops_the_recording(repo, leak):
    file = repo.write("c.jsonl", json.dumps(forbidding()) + "\n")
    with pytest.raises(FixturegateError, match=r"c\.jsonl") as refusal:
        leak()
    assert NAME not in str(refusal.value)
    assert NAME in file.read_text() and not (repo.path / "talk.json").exists()


def test_a_contract_that_names_nobody_keeps_its_bytes(repo, leak):
    repo.write("c.json", json.dumps(forbidding("voucher")))
    assert leak() == "talk.json: written\ntalk.usage.json: written\n"


def test_a_name_is_replaced_in_a_part_that_has_it_bare(provider, repo, leak):
    leak(then=lambda: Chat(provider.url, system="Judge.")(Desk(), f"Is {NAME} served well?"))
    assert NAME not in (repo.path / "talk.part2.json").read_text()


GIVEN = NAME.split()[0]
EMAIL = fake_email()


def find(who):
    return {"tool": "find", "args": {"who": who}}


@pytest.mark.parametrize(
    ("oracle", "is_broken"),
    [
        ({"must_not_include": [NAME]}, True),
        ({"must_not_include": [f"is {NAME.lower()}'s order"]}, True),
        ({"must_not_include": [GIVEN]}, True),
        ({"must_not_include": [EMAIL]}, True),
        ({"must_not_call": [find(NAME)]}, True),
        ({"must_precede": [{"first": "ask_leave", "then": find(NAME)}]}, True),
        ({"must_not_include": [Fakes(20).name(), f"x{EMAIL}"]}, False),
        ({"must_not_call": [find(Fakes(20).name()), find(GIVEN)]}, False),
    ],
    ids=range(8),
)
def test_a_name_that_is_forbidden_after_the_recording(provider, repo, oracle, is_broken):
    replies = [(None, ("find", {"who": NAME})), (f"That is {NAME}'s order: {EMAIL}.", None)]
    provider.failures = [(200, chat(*reply, False)) for reply in replies]
    with record(repo.path / "talk.json", note="a leak"):
        Chat(provider.url)(lambda *_: {"full_name": NAME}, ASKED)
    assert GIVEN not in (repo.path / "talk.json").read_text()
    repo.write("c.json", forbidding(oracle=oracle))
    repo.commit()
    assert ("contract/failed" in repo.rules()) == is_broken
