"""Whatever is done to a recording, reading it does not raise and gives valid conversations."""

import copy
import random

import pytest

from fixturegate.read import open_recording
from tests.read.reading import assert_valid, cassette
from tests.read.test_containers import FILES, document, in_parsed_form
from tests.read.test_dumps import DUMPS
from tests.read.wires import WIRES, traffic
from tests.strategies import places

ODD = [None, True, 0, -1, 1.5, "", " ", "x", "{", b"\xff", [], [None], [[]], {}, {"type": "x"}]


def damage(value, rng):
    for _ in range(rng.randint(1, 3)):
        if not (spots := list(places(value))):
            return
        (holder, key), (donor, other) = rng.choice(spots), rng.choice(spots)
        action = rng.randrange(4)
        if action == 0:
            del holder[key]
        elif action == 1 and isinstance(holder, dict) and isinstance(other, str):
            holder[other] = copy.deepcopy(donor[other])
        else:
            holder[key] = copy.deepcopy(donor[other] if action == 2 else rng.choice(ODD))


def fuzz(original, rounds, seed=0):
    rng = random.Random(seed)
    recognised = 0
    for _ in range(rounds):
        value = copy.deepcopy(original)
        damage(value, rng)
        before = repr(value)
        if recording := open_recording(value):
            recognised += recording.has_model_traffic
            for conversation in recording.conversations:
                assert_valid(conversation)
            assert all(part.cause for part in recording.unread)
        assert repr(value) == before
    return recognised


@pytest.mark.parametrize("wire", WIRES)
@pytest.mark.parametrize("stream", [False, True])
def test_damaged_bodies(wire, stream):
    assert fuzz(cassette(*map(in_parsed_form, traffic(wire, stream=stream))), 100) > 50


@pytest.mark.parametrize("name", FILES)
def test_damaged_containers(name):
    assert fuzz(document(name, FILES[name](traffic("chat"))).value, 60) > 20


@pytest.mark.parametrize("name", DUMPS)
def test_damaged_dumps(name):
    assert fuzz(DUMPS[name], 80) > 20
