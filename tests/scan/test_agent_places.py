"""Secrets and personal data in the places where agents put them."""

import json

import pytest

from fixturegate.core.json_values import map_json
from fixturegate.project.document import Document
from fixturegate.project.settings import Settings
from fixturegate.scan.masker import Masker
from tests.scan.agent_places import KEYS, NAMES, PASSWORDS
from tests.scan.fakes import Fakes
from tests.scan.places import cassette, findings, rules, talk


def filled(sample, value):
    return map_json(sample, lambda leaf: leaf.replace("§", value) if type(leaf) is str else leaf)


def assert_blocked_and_masked(sample, value, family):
    output = filled(sample, value)
    for spelt in (output, json.dumps(output, ensure_ascii=False, indent=1)):
        if spelt is not output and isinstance(output, str):
            spelt = json.dumps({"stdout": output})
        path, data = talk(spelt)
        assert {(f.rule.family.name, f.severity) for f in findings(path, data)} == {
            (family, "error")
        }
        masker, document = Masker(Settings()), Document(path, data)
        masker.learn(document)
        shown = json.dumps(masker.mask([document.value, f"Again: {value}"]), ensure_ascii=False)
        assert not any(word in shown for word in value.split())


@pytest.mark.parametrize("sample", PASSWORDS, ids=str)
def test_a_password(sample):
    fakes = Fakes(str(sample))
    for shape in ("{a6}4{a7}", "Heron{d4}!x"):
        assert_blocked_and_masked(sample, fakes.fill(shape), "secret")
    for placeholder in ("${DB_PASSWORD}", "REDACTED", "your-password", "********"):
        assert rules(*talk(filled(sample, placeholder))) == []


@pytest.mark.parametrize("sample", KEYS, ids=str)
def test_a_key(sample):
    fakes = Fakes(str(sample))
    for shape in ("{a40}", "{h32}"):
        assert_blocked_and_masked(sample, fakes.fill(shape), "secret")
    assert rules(*talk(filled(sample, "YOUR_API_KEY_GOES_RIGHT_HERE"))) == []


@pytest.mark.parametrize("sample", NAMES, ids=str)
def test_a_name(sample):
    assert_blocked_and_masked(sample, f"Ingrid {Fakes(str(sample)).word()}", "pii")
    assert rules(*talk(filled(sample, "John Doe"))) == []


fake = Fakes(5)


@pytest.mark.parametrize(
    ("rule", "output"),
    [
        ("pii/birth-date", "{'date_of_birth': datetime.date(1984, 7, 21)}"),
        ("pii/birth-date", "Customer(id=3, dob=datetime.datetime(1984, 7, 21, 0, 0))"),
        ("pii/birth-date", "{'dob': Timestamp('1984-07-21 00:00:00')}"),
        ("pii/birth-date", "dob: #<Date: 1984-07-21 ((2445903j,0s,0n),+0s,2299161j)>"),
        ("pii/phone", "Customer(phone=PhoneNumber('07911 284756'))"),
        ("pii/birth-date", "id,dob\n7,1984-07-21"),
        ("pii/birth-date", {"geboortedatum": "21-07-1984"}),
        ("pii/birth-date", {"data_di_nascita": "21/07/1984"}),
        ("pii/phone", fake.fill("| Plan | Mobile |\n|-|-|\n| gold | 07{d3} {d6} |")),
        ("pii/phone", {"téléphone": fake.fill("06 {d2} {d2} {d2} {d2}")}),
        ("pii/phone", {"Telefonnummer": fake.fill("0171 {d7}")}),
        ("pii/address", {"Straße": f"{fake.word()} 14"}),
        ("pii/address", f'id,address\n7,"48 {fake.word()} Lane, Perth"'),
        ("pii/name", f"name,email\n{fake.name()},a@example.com"),
        ("pii/name", f"Name: {fake.name()}\nEmail: a@example.com"),
        ("pii/name", f"Dear {fake.name()},\nThank you."),
        ("pii/name", f"Hello Ms {fake.word()}"),
        ("secret/password", "My password is " + "-".join(fake.word().lower() for _ in range(3))),
        ("secret/password", fake.fill("Log in with ci-bot / {a9}7")),
        ("secret/session-cookie", {"Cookie": fake.fill("visitor=s%3A{a24}.{a43}")}),
    ],
    ids=lambda value: value if str(value).startswith(("secret/", "pii/")) else "",
)
def test_found(rule, output):
    assert rules(*talk(output)) == [rule]


@pytest.mark.parametrize(
    "output",
    [
        "Authorization: AWS4-HMAC-SHA256 test-api-key",
        fake.fill("a=ice-ufrag:{a4}\r\na=ice-pwd:{a24}\r\n"),
        fake.fill("default-src 'self'; report-uri https://r.example.com/x?api_key={h32}&v=1"),
        fake.fill("https://logs.example.com/?dd-api-key=pub{h32}"),
        fake.fill("GPG_KEY={h40}\nCACHE_KEY={h32}\nSTRIPE_PUBLIC_KEY={a30}\nSORT_KEY=created"),
        {"Set-Cookie": fake.fill("AWSALB={a90}; Path=/, ARRAffinity={h64}; NID=511={a80}")},
        {"primaryKey": fake.fill("{h32}"), "table": "orders"},
        {"selector": "#password", "text": "Forgotten it?"},
        "mysql -u root -p shop; mysql -P3306; docker run -p 8080:80 mongo; mkdir -p build/out1",
        "The password must be 12-character or longer, and the hash is SHA-256. Password is bcrypt.",
        "To reset your password, go to https://example.com/reset2 or write to help1@example.com.",
        "Client('https://api.example.com/v1/some/long/path') OpenAI('gpt-4o-mini-2024-07-18')",
        "| Name | Type |\n|---|---|\n| Desk Lamp | Light |\n| Get Weather | Tool |",
        "| Field | Password |\n|---|---|\n| Required | Yes, always |",
        "Tool Name: Martin Search\nName: Quarterly Report",
        "Hello World! Hi Alice, Dear Hiring Manager,\nDear Valued Customer,\nThanks,\nThe Team",
        "Free Software Foundation, 51 Franklin Street, Boston, MA 02110-1301",
        "/home/runner/work/x /Users/me/a https://example.com/home/garden/chairs",
    ],
    ids=lambda _: "",
)
def test_quiet(output):
    assert rules(*talk(output)) == []


def test_a_plain_word_as_a_password_only_warns_but_random_letters_block():
    def severities(password):
        return [finding.severity for finding in findings(*talk({"password": password}))]

    assert severities("mellon") == ["warning"]
    assert severities("xkqzvbrtwp") == severities("mellon42") == ["error"]


def test_login_names_in_paths_are_one_warning():
    paths = [f"/Users/{fake.word()}/a.txt", f"C:\\Users\\{fake.word()}\\a.txt"]
    for output in (*paths, paths):
        [finding] = findings(*talk(output))
        assert (finding.rule.name, finding.severity) == ("pii/home-folder", "warning")


def test_a_cassette_with_no_model_call_is_searched_for_cards_ibans_and_national_ids():
    body = json.dumps([fake.email(), fake.card(), fake.iban(), {"ssn": fake.fill("4{d8}")}])
    found = rules(*cassette(body, url="https://shop.example.com/orders", asked="q=1"))
    assert found == ["pii/card", "pii/iban", "pii/national-id"]
