import json
import zlib
from typing import NamedTuple
from urllib.parse import quote

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from fixturegate.core import rules
from fixturegate.core.findings import Finding
from fixturegate.project.document import Document
from fixturegate.project.settings import Settings
from fixturegate.scan import triggers
from fixturegate.scan.echoes import Echoes
from fixturegate.scan.finder import Finder, is_clean
from fixturegate.scan.masker import Masker
from fixturegate.syntax import json_text
from tests.read.reading import cassette, chat, interaction, says, user
from tests.read.wires import Sent
from tests.scan.fakes import Fakes, b64
from tests.scan.places import PLACES, talk

fake = Fakes(3)


def masker_for(*files):
    masker = Masker(Settings())
    for path, content in files:
        masker.learn(Document(path, content if isinstance(content, bytes) else content.encode()))
    return masker


def test_one_value_has_one_mask_and_others_have_others():
    first, second = fake.email(), fake.email()
    masker = masker_for()
    assert masker.mask(f"{first}, {second}") == "‹email#1›, ‹email#2›"
    assert masker.mask({second: [first.replace("@", "%40")]}) == {"‹email#2›": ["‹email#1›"]}


def test_a_learned_value_is_masked_wherever_it_is_echoed():
    given, family, password = fake.word(), fake.word(), fake.fill("{a10}")
    record = {"full_name": f"{given} {family}", "password": password, "phone": "07911 284756"}
    masker = masker_for(talk(record))
    echoes = [f"Dear Ms {family},", family.upper(), f"{given}.{family}".lower(), f"try {password}"]
    echoes += [b64(f"a letter for {family} and nobody else"), 7911284756, "0791-128-4756"]
    for echo, masked in zip(echoes, masker.mask(echoes), strict=True):
        assert "‹" in masked, echo
    assert masker.mask(f"{family}ville") == f"{family}ville"


def test_structure_alone_is_enough():
    name = fake.name()
    assert masker_for().mask({"customer": {"name": name}}) == {"customer": {"name": "‹name#1›"}}
    assert name not in masker_for().mask(json.dumps({"patients": [{"name": name}]}))


def test_a_json_web_key_shows_only_its_public_members():
    key = {"kty": "EC", "x": fake.fill("{a43}"), "d": fake.fill("{a43}")}
    assert masker_for().mask({"signer": key}) == {"signer": {**key, "d": "‹private-key#1›"}}
    assert masker_for().mask({"d": key["d"]}) == {"d": key["d"]}


def test_our_own_fields_and_number_spellings_are_kept():
    class Row(NamedTuple):
        line: int
        before: object

    masker = masker_for(talk({"password": "warning", "ssn": "412771830"}))
    finding = Finding(
        "a.json", 1, 1, "secret/password", "warning", "a warning", "", "412771830abcdef0"
    )
    assert masker.mask(finding) == finding._replace(message="a ‹password#1›")
    assert masker.mask(Row(412771830, 412771830)) == Row(412771830, "‹national-id#1›")
    assert json_text.dumps(masker.mask(json_text.loads("[1.10]"))) == b"[1.10]"


@pytest.mark.parametrize("place", PLACES)
def test_masked_data_has_nothing_left_to_find(place):
    fakes = Fakes(place)
    for _, key, text, part in fakes.secrets() + fakes.personal():
        path, content = PLACES[place](key, text)
        document = Document(path, content if isinstance(content, bytes) else content.encode())
        masker = masker_for((path, content))
        recording = document.recording
        shown = recording.conversations if recording else document.value or document.text
        masked = masker.mask(shown)
        assert part not in json.dumps(masked, ensure_ascii=False)
        assert masker.mask(masked) == masked
        assert Finder().in_value(masked) == []


ROWS = fake.secrets() + fake.personal() + fake.personal()
WORDS = [row[1] for row in ROWS] + ["name", "customer", "value", "Name", "text", "delta", "email"]
GLUE = st.sampled_from([" ", "\n", "\t", ": ", "=", '"', "'", "\\", "\\n", '\\"', "é", "%20", ""])
PIECE = st.sampled_from([row[2] for row in ROWS] + WORDS) | GLUE
TEXT = st.lists(PIECE, min_size=1, max_size=4).map("".join)
VALUE = st.recursive(
    TEXT,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
        | inner.map(json.dumps)
        | inner.map(lambda value: b64(json.dumps(value)))
    ),
    max_leaves=3,
)


@given(st.lists(VALUE, min_size=10, max_size=20))
def test_the_prefilter_loses_nothing(values):
    quick = [Finder().in_value(value) for value in values]
    passes = [triggers.may_leak(json_text.dumps(value, indent=True)) for value in values]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(triggers, "may_leak", lambda *_, **__: True)
        patch.setattr(triggers, "fired", lambda text: list(triggers.TRIGGERS))
        full = [Finder().in_value(value) for value in values]
    assert quick == full
    assert all(passed for passed, leaks in zip(passes, full, strict=True) if leaks)


@given(st.text() | TEXT)
def test_any_text_can_be_masked_and_twice_is_once(text):
    masker = masker_for()
    masked = masker.mask(text + "\ud800")
    assert masker.mask(masked) == masked


@pytest.mark.parametrize(
    ("url", "side"),
    [
        ("https://crm.example/customers/7", "response"),
        ("https://crm.example/customers", "request"),
        ("https://llm.example/v1/embeddings", "request"),
        ("https://llm.example/v1/embeddings", "response"),
        ("https://llm.example/v1/chat/completions", "response"),
    ],
)
def test_a_value_from_traffic_that_is_not_shown_is_masked_in_every_file(repo, url, side):
    name = fake.name()
    bodies = {"request": {}, "response": {}, side: {"customer_name": name}}
    bodies["response"]["data"] = [{"object": "embedding", "embedding": [0.25, 0.5]}]
    unshown = interaction(Sent(url, bodies["request"], bodies["response"]))
    for folder, greeting in (("a", "Hello"), ("b", "Goodbye")):
        shown = chat([user("Who am I?")], says(f"{greeting}, {name}."))
        repo.write(f"{folder}/echoes.yaml", yaml.dump(cassette(shown)))
        repo.write(f"{folder}/holds.yaml", yaml.dump(cassette(unshown, shown)))
    for sides in (("a", "b"), ("a/holds.yaml", "b/holds.yaml")):
        changes = [file["changes"] for file in repo.json("diff", *sides)["files"]]
        assert {change["after"] for (change,) in changes} == {"Goodbye, ‹name#1›."}


@pytest.mark.parametrize("others", [0, 300])
def test_an_echo_is_found_however_many_values_are_known(others):
    name = fake.name()
    masker = masker_for(
        talk([{"full_name": n} for n in [name, *(fake.name() for _ in range(others))]])
    )
    assert masker.mask([f"Ask {name}.", f"Ask {name} — now."]) == [
        "Ask ‹name#1›.",
        "Ask ‹name#1› — now.",
    ]


def test_a_password_in_a_downloaded_document_is_masked():
    password = fake.fill("{a8}{d2}")
    document = b"%PDF-1.7\n\xff\xfe\n(password: " + password.encode() + b" )\n"
    download = interaction(Sent("https://files.example/a.pdf", {}, {}), document)
    recording = yaml.dump(cassette(download, chat([user("Read it.")], says("Done."))))
    assert masker_for(("a.yaml", recording)).mask(f"Try {password}") == "Try ‹password#1›"


def test_a_value_from_another_file_is_masked_before_its_line_is_cut(repo):
    password = fake.fill("{a24}")
    question = f"{'Hello. ' * 11}Try {password} next."
    for take in ("one", "two"):
        repo.write("a.json", talk({"password": password}, answer=take)[1])
        repo.write("b.json", talk(text=question, answer=take)[1])
        repo.commit()
    output = repo.fixturegate("diff", "HEAD~1", "HEAD").stdout
    assert "Try ‹password#1›" in output
    assert password[:6] not in output


@pytest.mark.parametrize("encode", [b64, quote, lambda text: text.encode().hex()])
def test_an_encoded_echo_of_a_value_from_another_file_is_masked(repo, encode):
    password = fake.fill("{a6}#{a6}")
    echo = encode(f"Sign in with {password} and wait.")
    for take in ("one", "two"):
        repo.write("a.json", talk({"password": password}, answer=take)[1])
        repo.write("b.json", talk(answer=f"{take} {echo}")[1])
        repo.commit()
    [change] = repo.json("diff", "HEAD~1", "HEAD")["files"][1]["changes"]
    assert "‹" in change["after"]
    assert echo not in change["after"]


def test_masks_are_numbered_across_files(repo):
    emails = [fake.email(), fake.email()]
    for take in ("Hello", "Goodbye"):
        for name, email in zip("abc", [emails[0], emails[1], emails[0]], strict=True):
            repo.write(f"{name}.json", talk(text=f"{take}, {email}")[1])
        repo.commit()
    files = repo.json("diff", "HEAD~1", "HEAD")["files"]
    assert [file["changes"][0]["after"] for file in files] == [
        f"Goodbye, ‹email#{number}›" for number in (1, 2, 1)
    ]


def test_what_many_files_repeat_is_known_to_each_of_their_maskers():
    name, password, token = fake.name(), fake.fill("{a12}"), fake.fill("{a8}{d8}")
    download = interaction(Sent("https://crm.example/7", {}, {"customer_name": name}))
    download["request"]["headers"] = {"x-api-key": [token]}
    system = {"role": "system", "content": f"{'Be brief. ' * 100}password: {password}"}
    first = Masker(Settings())
    for answer in ("One.", "Two."):
        recording = yaml.dump(cassette(download, chat([system, user("Go.")], says(answer))))
        masker = first.blank_copy()
        assert masker.mask(name) == name
        masker.learn(Document("a.yaml", recording.encode()))
        assert masker.mask([name, password, token]) == [
            "‹name#1›",
            "‹password#1›",
            "‹credential#1›",
        ]


SPELLING = st.text('abnrtuİıKkßΣσ09 \n\t\x08\x1b\\"-é名', min_size=1, max_size=12)


@given(SPELLING, SPELLING, st.sampled_from([str, str.lower, str.upper, ascii, json.dumps]))
def test_the_prefilter_loses_no_echo(value, around, respell):
    echoes = Echoes()
    echoes.add(rules.SECRET_PASSWORD, value)
    for text in (value, value.replace(" ", "\n"), value.replace(" ", "\\n")):
        text = f"{around} {respell(text)} {around}"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Echoes, "_may_occur", lambda *_: True)
            full = Finder([echoes]).in_text(text)
        assert Finder([echoes]).in_text(text) == full
        assert not (full and is_clean([text], [echoes]))


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: text.encode("utf-16-le"), lambda text: zlib.compress(text.encode())],
)
def test_one_value_is_found_among_thousands_of_short_blobs(encode):
    key = fake.key()
    lines = [f"{b64(f'word number {n}')} {n}" for n in range(1000)]
    lines[700] = f"{b64(encode(key))} 700"
    assert [hit.value for hit in Finder().in_text("\n".join(lines))] == [key]


def _sent_file(api, text):
    data = b64(text)
    if api == "chat":
        part = {"type": "file", "file": {"file_data": f"data:text/csv;base64,{data}"}}
        return chat([{"role": "user", "content": [part]}], says("Read."))
    source = {
        "base64": {"type": "base64", "media_type": "text/csv", "data": data},
        "text": {"type": "text", "media_type": "text/plain", "data": text},
    }[api]
    content = [{"type": "document", "source": source}]
    request = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": content}]}
    reply = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Read."}]}
    return interaction(Sent("https://llm.example/v1/messages", request, reply))


@pytest.mark.parametrize("api", ["chat", "base64", "text"])
def test_a_name_in_a_sent_file_is_masked_where_it_is_echoed(api):
    name, first = fake.name(), Masker(Settings())
    sent = _sent_file(api, f"Invoice 12\ncustomer_name: {name}\nTotal: 4\n")
    for question in ("One?", "Two?"):
        masker = first.blank_copy()
        recording = yaml.dump(cassette(sent, chat([user(question)], says("Yes."))))
        masker.learn(Document("a.yaml", recording.encode()))
        assert masker.mask(f"Ask {name}.") == "Ask ‹name#1›."


def test_a_record_that_was_ruled_out_is_searched_for_what_a_later_one_teaches():
    class Note(NamedTuple):
        content: object

    name = fake.name()
    notes = [Note(f"Ask {name}."), Note({"customer_name": name})]
    masker = masker_for()
    assert masker.mask(notes[:1]) == notes[:1]
    assert masker.mask(Note(notes)).content[0] == Note("Ask ‹name#1›.")


def test_data_that_changed_since_it_was_ruled_out_is_searched_again():
    masker, data = masker_for(), ["Hello."]
    assert masker.mask(data) == ["Hello."]
    data.append(fake.email())
    assert masker.mask(data) == ["Hello.", "‹email#1›"]
