import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules

import pytest

from fixturegate.project.settings import Settings
from fixturegate.scan import detectors, triggers
from fixturegate.scan.all_rules import all_rules
from fixturegate.scan.detectors import DETECTORS
from fixturegate.scan.detectors.detector import Detector, in_alphabetical_order
from fixturegate.scan.hits import ADDRESS_PART
from tests.scan.fakes import ISSUED, Fakes
from tests.support import conversation

fake = Fakes(8)
TEXTS = [
    *(f"{key}: {text}" for _ in range(5) for _, key, text, _ in fake.secrets() + fake.personal()),
    *map(fake.key, ISSUED),
    fake.fill('"kty": "EC", "d": "{a43}"'),
    f"customer: {fake.name()}",
    f"Name: Ingrid {fake.word()}",
    fake.fill("sshpass -p {a9}7 ssh host"),
    f"/home/{fake.word()}/notes",
    f"My name is {fake.name()}",
    f"She lives at 48 {fake.word()} Road",
]


def test_every_detector_is_registered_once():
    modules = [f"{detectors.__name__}.{found.name}" for found in iter_modules(detectors.__path__)]
    values = [value for module in modules for value in vars(import_module(module)).values()]
    assert {value for value in values if isinstance(value, Detector)} == set(DETECTORS)
    assert len(set(DETECTORS)) == len(DETECTORS)


@pytest.mark.parametrize("detector", DETECTORS, ids=lambda detector: detector.find.__name__)
def test_a_detector_finds_a_sample_and_reports_only_the_rules_that_it_declares(detector):
    reported = {hit.rule for text in TEXTS for hit in detector.hits(text)}
    assert reported
    assert reported <= {*detector.rules, ADDRESS_PART}
    assert all(rule.is_leak and rule.title for rule in detector.rules)


def test_each_rule_is_listed_under_one_title():
    names = [rule.name for rule in all_rules(Settings())]
    assert len(names) == len(set(names))
    assert {"secret/model-provider", "secret/telegram", "pii/email"} <= set(names)


@pytest.mark.parametrize("has_email", [False, True])
def test_the_search_is_loaded_only_when_a_trigger_fires(repo, has_email):
    talk = conversation()
    talk["turns"][0]["text"] = fake.email() if has_email else "Hello."
    repo.write("refund.json", talk)
    script = "import sys; from fixturegate.hooks.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", "refund.json"]
    loaded = subprocess.check_output(command, cwd=repo.path, text=True).split()
    assert ("fixturegate.scan.finder" in loaded) == has_email
    assert not {"stdnum", "phonenumbers"} & set(loaded)


def test_sorting_a_trigger_spells_out_only_a_leading_choice_that_must_match():
    choices = r"pw|(?:db|api)_(?:key|pin)|(?:my)?key|\(x(?:a|(?:b|c))"
    assert in_alphabetical_order(choices) == (
        r"(?:my)?key|\(x(?:a|(?:b|c))|api_(?:key|pin)|db_(?:key|pin)|pw"
    )


def test_the_usual_folder_of_rubys_cassettes_fires_no_trigger():
    assert triggers.fired("spec/vcr_cassettes/chat.yml") == []
    assert triggers.fired("vcr_" + "a1" * 5) != []
