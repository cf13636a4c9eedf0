"""Collapsing the history that requests repeat, and keeping what the client did to it."""

import pytest

from fixturegate.read.history_edits import Label, read_labels, write_labels
from tests.read.reading import answer, calls, chat, failure, read, says, turns, user
from tests.read.wires import Sent

ASK = user("Roll two dice.")
ROLLS = calls(("a1", "roll", {"sides": 6}), ("a2", "roll", {"sides": 20}))
FIRST = chat([ASK], ROLLS)
DONE = says("A four and a nine.")
RESULTS = [answer("a1", "4"), answer("a2", "9")]


def outputs(turn):
    return [(result["ref"], result["output"]) for result in turn["results"]]


def history(turn):
    return turn.get("request", {}).get("history")


def tools_called(recording):
    talks = recording.conversations
    return [[c["tool"] for turn in talk["turns"] for c in turn.get("calls", ())] for talk in talks]


def test_results_are_matched_by_id_not_by_order():
    spoken = turns(FIRST, chat([ASK, ROLLS, *RESULTS[::-1]], DONE))
    assert outputs(spoken[2]) == [("c2", "9"), ("c1", "4")]


def test_ids_that_the_client_replaced_are_followed():
    echo = calls(("a2", "roll", {"sides": 6}), ("a1", "roll", {"sides": 20}))
    spoken = turns(FIRST, chat([ASK, echo, *RESULTS], DONE))
    assert outputs(spoken[2]) == [("c2", "4"), ("c1", "9")]
    assert history(spoken[3]) is None


def test_an_unmatched_id_falls_back_to_name_and_then_position():
    made = calls(("", "roll", {}), ("", "flip", {}), ("", "spin", {}))
    given = [answer("x", "heads", name="flip"), answer("y", "4"), answer("z", "red")]
    spoken = turns(chat([ASK], made), chat([ASK, made, *given], DONE))
    assert outputs(spoken[2]) == [("c2", "heads"), ("c1", "4"), ("c3", "red")]


def test_a_reused_id_means_the_newest_call():
    one, two = calls(("0", "roll", {})), calls(("0", "flip", {}))
    sent = [ASK, one, user("No, a coin."), two, answer("0", "tails")]
    spoken = turns(chat([ASK], one), chat(sent[:3], two), chat(sent, DONE))
    assert outputs(spoken[4]) == [("c2", "tails")]


def test_a_result_that_answers_nothing_is_a_block():
    spoken = turns(FIRST, chat([ASK, ROLLS, *RESULTS, answer("a1", "5")], DONE))
    assert spoken[2]["blocks"] == [{"type": "result", "output": "5"}]


def test_seeded_history_is_shown_once():
    seeded = [ASK, ROLLS, *RESULTS]
    recording = read(chat(seeded, DONE), chat([*seeded, DONE, user("Again.")], says("No.")))
    assert tools_called(recording) == [["roll", "roll"]]


@pytest.mark.parametrize(
    ("echo", "expected"),
    [
        (
            [calls(("a1", "roll", {"sides": "6"}), ("a2", "roll", {"sides": 20})), *RESULTS],
            [
                {
                    "replaced": "call roll",
                    "with": [{"call roll": {"tool": "roll", "args": {"sides": "6"}}}],
                }
            ],
        ),
        (
            [calls(("a2", "roll", {"sides": 20}), ("a1", "roll", {"sides": 6})), *RESULTS],
            [{"calls_reordered": [2, 1]}],
        ),
        (
            [
                calls(("a1", "roll", {"sides": 6})),
                RESULTS[0],
                calls(("a2", "roll", {"sides": 20})),
                RESULTS[1],
            ],
            [{"calls_separated": True}],
        ),
        (
            [ROLLS, calls(("a1", "roll", {"sides": 6})), *RESULTS],
            [{"added": [{"call roll": {"tool": "roll", "args": {"sides": 6}}}]}],
        ),
        (
            [ROLLS | {"content": "Rolling."}, *RESULTS],
            [{"added": [{"assistant text": "Rolling."}]}],
        ),
    ],
    ids=["edited", "reordered", "separated", "doubled", "padded"],
)
def test_an_echo_that_differs_is_noted_and_its_calls_count_once(echo, expected):
    spoken = turns(FIRST, chat([ASK, *echo], DONE))
    assert [turn["from"] for turn in spoken] == ["user", "assistant", "tools", "assistant"]
    assert outputs(spoken[2]) == [("c1", "4"), ("c2", "9")]
    assert history(spoken[3]) == expected


def test_a_call_left_out_of_the_echo_is_named():
    spoken = turns(FIRST, chat([ASK, calls(("a1", "roll", {"sides": 6})), RESULTS[0]], DONE))
    assert history(spoken[3]) == [{"left_out": "call roll", "nth": 2}]


def test_notes_on_an_echo_do_not_quote_the_reply():
    reply = says(" Four. ", reasoning_content="A die has six sides.")
    spoken = turns(chat([ASK], reply), chat([ASK, says("Four."), user("Again.")], DONE))
    assert history(spoken[3]) == [{"left_out": "assistant thinking"}, {"trimmed": "assistant text"}]


def test_a_sliding_window_is_one_conversation_with_one_note_a_request():
    system, said, exchanges = {"role": "system", "content": "Count."}, [], []
    for n in range(6):
        said.append(user(f"After {n}?"))
        exchanges.append(chat([system, *said[-3:]], says(str(n + 1))))
        said.append(says(str(n + 1)))
    spoken = turns(*exchanges)
    assert [turn["text"] for turn in spoken[1:]] == [message["content"] for message in said]
    dropped = [{"left_out": "user text, assistant text", "parts_back": 3}]
    assert [history(turn) for turn in spoken[2::2]] == [None, None, *[dropped] * 4]


def test_an_edited_prompt_is_kept_with_its_new_text():
    spoken = turns(FIRST, chat([user("Roll them."), ROLLS, *RESULTS], DONE))
    edit = {"replaced": "user text", "with": [{"user text": "Roll them."}], "parts_back": 1}
    assert history(spoken[3]) == [edit]


def test_retries_add_only_their_replies():
    later = [ASK, ROLLS, *RESULTS]
    spoken = turns(
        failure([ASK]), FIRST, failure(later, 500), failure(later, 503), chat(later, DONE)
    )
    statuses = [turn.get("error", {}).get("http_status") for turn in spoken]
    assert statuses == [None, 429, None, None, 500, 503, None]
    assert not any("request" in turn or "blocks" in turn for turn in spoken)


def test_asking_again_leaves_the_last_reply_out():
    later = [ASK, ROLLS, *RESULTS]
    spoken = turns(FIRST, chat(later, DONE), chat(later, says("Thirteen.")))
    assert len(spoken) == 5
    assert history(spoken[4]) == [{"left_out": "assistant text"}]


def test_a_branch_says_how_far_back_it_starts():
    start = [ASK, DONE]
    long = [*start, user("Sum?"), says("13."), user("Sure?")]
    spoken = turns(
        chat([ASK], DONE),
        chat(long[:3], long[3]),
        chat(long, says("Yes.")),
        chat([*start, user("Product?")], says("36.")),
    )
    assert spoken[-2] == {"from": "user", "text": "Product?"}
    assert history(spoken[-1]) == [{"replies_undone": 2}]


def test_interleaved_conversations_are_told_apart_without_ids():
    same = calls(("", "roll", {}))
    asks = [user(f"Roll for player {n}.") for n in range(9)]
    firsts = [chat([ask], same) for ask in asks]
    seconds = [chat([ask, same, answer("", str(n))], DONE) for n, ask in enumerate(asks)]
    talks = read(*firsts, *seconds).conversations
    assert [outputs(talk["turns"][2]) for talk in talks] == [[("c1", str(n))] for n in range(9)]
    assert not any(history(turn) for talk in talks for turn in talk["turns"])


def test_a_test_that_ran_twice_is_two_conversations():
    run = [FIRST, chat([ASK, ROLLS, *RESULTS], DONE)]
    one, two = read(*run, *run).conversations
    assert one == two == read(*run).conversations[0]


def test_a_stock_phrase_does_not_join_two_conversations():
    other = chat([user("Hello."), says("OK."), user("Bye.")], says("Bye."))
    assert len(read(chat([ASK], says("OK.")), other).conversations) == 2


def test_a_later_request_says_what_it_changed():
    tool = {"type": "function", "function": {"name": "roll"}}
    first = chat([ASK], ROLLS, tools=[tool], seed=1)
    second = chat([ASK, ROLLS, *RESULTS], DONE, model="m-2", seed=True)
    request = turns(first, second)[3]["request"]
    assert request == {"model": "m-2", "tools": [], "params": {"seed": True}}


def responded(id, output, **fields):
    response = {"id": id, "status": "completed", "output": output}
    return Sent("https://llm.example/v1/responses", {"model": "m-1", **fields}, response)


CALL = {"type": "function_call", "id": "fc_1", "call_id": "a1", "name": "roll", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "a1", "output": "4"}
MESSAGE = {"type": "message", "role": "assistant", "content": "Four."}


def test_previous_response_id_is_followed_and_not_kept():
    second = responded("r2", [MESSAGE], input=[OUTPUT], previous_response_id="r1", instructions="B")
    recording = read(
        responded("r1", [CALL], input="Roll.", instructions="A"),
        responded("other", [MESSAGE], input="Unrelated."),
        second._replace(response={"error": {"message": "Busy."}}, status=503),
        second,
    )
    _, _, _, given, failed, last = recording.conversations[0]["turns"]
    assert outputs(given) == [("c1", "4")]
    edit = {"replaced": "system text", "with": [{"system text": "B"}], "parts_back": 1}
    assert history(failed) == [{"kept_by": "provider"}, edit]
    assert last == {"from": "assistant", "text": "Four."}
    assert "r1" not in str(recording.conversations)


def test_a_chain_may_go_on_with_its_history_in_full():
    whole = [user("Roll."), CALL, OUTPUT, MESSAGE, user("Again.")]
    spoken = turns(
        responded("r1", [CALL], input="Roll."),
        responded("r2", [MESSAGE], input=[OUTPUT], previous_response_id="r1"),
        responded("r3", [MESSAGE], input=whole),
    )
    assert len(spoken) == 6
    assert history(spoken[-1]) == [{"kept_by": "client"}]


def test_a_reference_to_an_item_stands_for_it():
    sent = [user("Roll."), {"type": "item_reference", "id": "fc_1"}, OUTPUT]
    spoken = turns(responded("r1", [CALL], input="Roll."), responded("r2", [MESSAGE], input=sent))
    assert outputs(spoken[2]) == [("c1", "4")]
    assert history(spoken[3]) is None


def test_a_conversation_may_move_to_another_provider():
    sent = [ASK, CALL, OUTPUT]
    spoken = turns(chat([ASK], calls(("a1", "roll", {}))), responded("r", [MESSAGE], input=sent))
    assert history(spoken[3]) == [{"api": "responses"}]


def test_labels_read_back_as_they_were_written():
    labels = [Label("user", "text"), Label("call", "look up"), Label("result")]
    assert write_labels(labels) == "user text, call look up, result"
    assert read_labels(write_labels(labels)) == labels
    assert read_labels("") == []


def test_a_thread_of_anthropics_keeps_its_system_prompt_and_tools():
    def exchange(id, block, stop, **request):
        reply = {"id": id, "type": "message", "content": [block], "stop_reason": stop}
        return Sent("https://llm.example/v1/messages", {"model": "m", **request}, reply)

    call = {"type": "tool_use", "id": "a1", "name": "roll", "input": {}}
    result = user([{"type": "tool_result", "tool_use_id": "a1", "content": "4"}])
    setup = {"system": "A", "tools": [{"name": "roll", "input_schema": {}}]}
    following = {"type": "continue", "previous_message_id": "m1"}
    (talk,) = read(
        exchange("m1", call, "tool_use", messages=[ASK], thread={"type": "create"}, **setup),
        exchange(
            "m2", {"type": "text", "text": "4"}, "end_turn", messages=[result], thread=following
        ),
    ).conversations
    *_, given, last = talk["turns"]
    assert outputs(given) == [("c1", "4")]
    assert last["request"] == {"history": [{"kept_by": "provider"}]}
    assert "params" not in talk
