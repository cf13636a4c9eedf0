"""What must hold for every provider."""

import pytest

from tests.read.reading import cassette, meaning, read
from tests.read.wires import SIDES, TOOL, TURNS, WIRES, traffic
from tests.strategies import places

every_wire = pytest.mark.parametrize("wire", WIRES)
whole_and_streamed = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])

IDS = {"id", "call_id", "tool_call_id", "tool_use_id", "toolUseId", "generation_id"}
BOOKKEEPING = IDS | {"created", "total", "p", "thoughtSignature"}
FRAMING = {"type", "event_type", "role", "index", "output_index", "contentBlockIndex", "done"}


@every_wire
@whole_and_streamed
def test_every_provider_gives_the_same_conversation(wire, stream):
    recording = read(*traffic(wire, stream=stream))
    [conversation] = recording.conversations
    assert conversation["turns"] == TURNS
    assert conversation["tools"] == [TOOL]
    assert conversation["meta"]["model"] == "m-1"
    assert "0.5" in str(conversation["params"])
    assert recording.has_model_traffic
    assert recording.unread == []


@every_wire
def test_ids_chunking_and_usage_are_not_kept(wire):
    recorded = [traffic(wire, stream=seed > 1, seed=seed) for seed in range(6)]
    assert len({repr(sent) for sent in recorded}) == 6
    assert len({meaning(cassette(*sent)) for sent in recorded}) == 1


def changed(value):
    if isinstance(value, bool):
        return not value
    return value + ("x" if isinstance(value, str) else 1)


@every_wire
@whole_and_streamed
def test_a_change_to_any_meaningful_value_is_seen(wire, stream):
    exchanges = traffic(wire, stream=stream)
    before = meaning(cassette(*exchanges))
    tried, unseen = 0, []
    for sent, side in ((sent, side) for sent in exchanges for side in SIDES):
        ignored = BOOKKEEPING | (FRAMING if side == "response" else set())
        for holder, key in list(places(getattr(sent, side))):
            value = holder[key]
            is_call_type = key == "type" and "function" in holder and "id" in holder
            is_skipped = key in ignored or is_call_type or (key, value) == ("arguments", "")
            if isinstance(value, str | int | float) and not is_skipped:
                tried += 1
                holder[key] = changed(value)
                if meaning(cassette(*exchanges)) == before:
                    unseen.append((side, key, value))
                holder[key] = value
    assert tried > 20
    assert unseen == []


@every_wire
def test_an_unknown_field_anywhere_in_a_request_is_seen(wire):
    exchanges = traffic(wire)
    before = meaning(cassette(*exchanges))
    request = exchanges[-1].request
    unseen = []
    for holder in [request, *(h[key] for h, key in places(request) if type(h[key]) is dict)]:
        holder["novelty"] = "on"
        if meaning(cassette(*exchanges)) == before:
            unseen.append(sorted(holder))
        del holder["novelty"]
    assert unseen == []


@every_wire
def test_an_unknown_field_beside_the_reply_is_noise(wire):
    exchanges = traffic(wire)
    before = meaning(cassette(*exchanges))
    for sent in exchanges:
        sent.response["served_from"] = "north"
        sent.request["unset"] = None
    assert meaning(cassette(*exchanges)) == before


@every_wire
def test_a_stream_that_ends_early_is_cut_off(wire):
    first, second = traffic(wire, stream=True)
    recording = read(first, second._replace(response=second.response[:-2]))
    last = recording.conversations[0]["turns"][-1]
    assert last["stop"] == "cut_off"
    assert last["text"].startswith("Köln is")


@every_wire
def test_an_http_error_is_a_turn(wire):
    first, _ = traffic(wire)
    body = {"error": {"message": "Overloaded, req_0123456789abcdef01."}, "request_id": "r1"}
    [conversation] = read(first._replace(response=body, status=529)).conversations
    error = {"http_status": 529, "message": "Overloaded, <id>."}
    assert conversation["turns"] == [*TURNS[:2], {"from": "assistant", "error": error}]


@every_wire
@whole_and_streamed
def test_a_response_of_another_shape_is_unread_not_empty(wire, stream):
    first, _ = traffic(wire, stream=stream)

    def answered(word):
        event = {"type": "novel", "event_type": "novel", "novel": word}
        response = [event, event] if stream else event
        return first._replace(response=response, framing="sse" * stream)

    recording = read(answered("yes"))
    assert recording.conversations == []
    assert recording.has_model_traffic
    assert recording.unread[0].digest != read(answered("no")).unread[0].digest
