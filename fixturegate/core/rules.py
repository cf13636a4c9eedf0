"""The registry of rules. Every finding and every leak names one of them."""

from __future__ import annotations

from typing import NamedTuple


class Family(NamedTuple):
    """The part of a rule's name before the slash."""

    name: str
    summary: str
    security_severity: str = ""
    """The score from 0 to 10 by which code scanning ranks alerts, for security rules only."""


INPUT = Family("input", "A fixture cannot be read")
FORMAT = Family("format", "A fixture is not in canonical form")
CONVERSATION = Family("conversation", "A conversation is malformed or doubtful")
CONTRACT = Family("contract", "A contract is invalid, doubtful or broken")
EVAL = Family("eval", "An eval was weakened, or cannot fail")
NOISE = Family("noise", "A fixture holds, or changed only in, recorder noise")
SECRET = Family("secret", "A fixture holds a secret", "8.0")
PII = Family("pii", "A fixture holds personal data", "5.0")
FAMILIES = {
    family.name: family
    for family in (INPUT, FORMAT, CONVERSATION, CONTRACT, EVAL, NOISE, SECRET, PII)
}


class Rule(NamedTuple):
    name: str
    """What users see and write in `allow`, such as `pii/email`."""
    title: str = ""
    """What a message calls the value, for a rule that finds secrets or personal data."""

    @property
    def family(self) -> Family:
        return FAMILIES[self.name.partition("/")[0]]

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]

    @property
    def is_secret(self) -> bool:
        return self.family is SECRET

    @property
    def is_leak(self) -> bool:
        """Whether the rule finds secrets or personal data."""
        return self.family in (SECRET, PII)

    def __str__(self) -> str:
        return self.name


DEFINED: list[Rule] = []
"""The rules below. `scan.all_rules` adds those of the detectors and of the team's patterns."""


def _define(name: str, title: str = "") -> Rule:
    DEFINED.append(Rule(name, title))
    return DEFINED[-1]


INPUT_ENCODING = _define("input/encoding")
INPUT_LFS_POINTER = _define("input/lfs-pointer")
INPUT_SETTINGS = _define("input/settings")
INPUT_SYMLINK = _define("input/symlink")
INPUT_SYNTAX = _define("input/syntax")
INPUT_TOO_DEEP = _define("input/too-deep")
INPUT_TOO_LARGE = _define("input/too-large")
INPUT_UNKNOWN_FORMAT = _define("input/unknown-format")
INPUT_UNREADABLE = _define("input/unreadable")

FORMAT_CANONICAL = _define("format/canonical")
FORMAT_DUPLICATE_KEY = _define("format/duplicate-key")
FORMAT_NOT_WRITTEN = _define("format/not-written")

CONVERSATION_BOOKKEEPING = _define("conversation/bookkeeping")
CONVERSATION_ENDS_IN_FAILURE = _define("conversation/ends-in-failure")
CONVERSATION_EXPECTATION = _define("conversation/expectation")
CONVERSATION_INVALID_FIELD = _define("conversation/invalid-field")
CONVERSATION_MISSING_FIELD = _define("conversation/missing-field")
CONVERSATION_NEAR_COPY = _define("conversation/near-copy")
CONVERSATION_REF_ORDER = _define("conversation/ref-order")
CONVERSATION_RESULT_REF = _define("conversation/result-ref")
CONVERSATION_SCENARIO = _define("conversation/scenario")
CONVERSATION_STALE_NOTE = _define("conversation/stale-note")
CONVERSATION_TURN = _define("conversation/turn")
CONVERSATION_UNKNOWN_FIELD = _define("conversation/unknown-field")

CONTRACT_CONTRADICTION = _define("contract/contradiction")
CONTRACT_DUPLICATE_ID = _define("contract/duplicate-id")
CONTRACT_EMPTY_ORACLE = _define("contract/empty-oracle")
CONTRACT_FAILED = _define("contract/failed")
CONTRACT_INTERFACE = _define("contract/interface")
CONTRACT_INVALID_FIELD = _define("contract/invalid-field")
CONTRACT_LINK = _define("contract/link")
CONTRACT_MISSING_FIELD = _define("contract/missing-field")
CONTRACT_NAMED_BY_MODEL = _define("contract/named-by-model")
CONTRACT_NEVER_MATCHES = _define("contract/never-matches")
CONTRACT_NOT_RUN = _define("contract/not-run")
CONTRACT_OTHER_INPUT = _define("contract/other-input")
CONTRACT_SCORER = _define("contract/scorer")
CONTRACT_SETTINGS = _define("contract/settings")
CONTRACT_TEAM_SCHEMA = _define("contract/team-schema")
CONTRACT_UNCHECKED_ORACLE = _define("contract/unchecked-oracle")
CONTRACT_UNKNOWN_EVIDENCE = _define("contract/unknown-evidence")
CONTRACT_UNKNOWN_FIELD = _define("contract/unknown-field")
CONTRACT_USAGE_RECORD = _define("contract/usage-record")

EVAL_CANNOT_FAIL = _define("eval/cannot-fail")
EVAL_DUPLICATE_ID = _define("eval/duplicate-id")
EVAL_MISSING_INCLUDE = _define("eval/missing-include")
EVAL_WEAKENED = _define("eval/weakened")

NOISE_RECORDER_BUG = _define("noise/recorder-bug")

SECRET_AUTHORIZATION = _define("secret/authorization", "authorization credential")
SECRET_CREDENTIAL = _define("secret/credential", "value labelled as a key, token or secret")
SECRET_EDGE_COOKIE = _define("secret/edge-cookie", "Cloudflare cookie")
SECRET_JWT = _define("secret/jwt", "JSON Web Token")
SECRET_KINGFISHER = _define("secret/kingfisher", "secret")
SECRET_MODEL_PROVIDER = _define("secret/model-provider", "model provider's `sk-` key")
SECRET_ORGANISATION_ID = _define("secret/organisation-id", "organisation or project id")
SECRET_PASSWORD = _define("secret/password", "password")
SECRET_PRIVATE_KEY = _define("secret/private-key", "private key")
SECRET_SESSION_COOKIE = _define("secret/session-cookie", "session cookie")
SECRET_UNDECODABLE = _define("secret/undecodable")
SECRET_URL_PASSWORD = _define("secret/url-password", "password in a URL or a command")

PII_ADDRESS = _define("pii/address", "postal address")
PII_BIRTH_DATE = _define("pii/birth-date", "date of birth")
PII_CARD = _define("pii/card", "payment card number")
PII_EMAIL = _define("pii/email", "email address")
PII_HOME_FOLDER = _define("pii/home-folder", "login name in a home folder's path")
PII_IBAN = _define("pii/iban", "IBAN")
PII_IP_ADDRESS = _define("pii/ip-address", "public IP address")
PII_NAME = _define("pii/name", "person's name")
PII_NATIONAL_ID = _define("pii/national-id", "national id number")
PII_PHONE = _define("pii/phone", "phone number")
