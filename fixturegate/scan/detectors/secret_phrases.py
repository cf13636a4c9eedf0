"""Secrets that a command, a statement, a call or a sentence marks, with no label beside them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...core import rules
from ..hits import Hit
from .credentials import is_bare_key, looks_chosen
from .detector import Detector, Places, Trigger, in_alphabetical_order
from .json_labels import SECRET_RECORD_SIGNS
from .label_values import is_passphrase

_REACH = 400
_VALUE = (
    r"""(?:[NEb]?(?P<quote>["'`]) *(?P<quoted>[^\n]{1,256}?)(?P=quote)"""
    r"""|(?P<bare>[^\s"'`;|<>\\]{1,256}+))"""
)
_VARIABLE = r"-.*|\$[({].*|[$%:@]?[A-Za-z]+(?:_[A-Za-z]+)+|\$[A-Za-z]+|[\w.]+[(\[].*|[./~]+\w.*/.*"


def _password(value: str, is_quoted: bool) -> bool:
    return is_passphrase(value) and not re.fullmatch(_VARIABLE, value)


def _literal(value: str, is_quoted: bool) -> bool:
    """In code and SQL, a word without quotes is a name, unless it could only be a password."""
    return _password(value, is_quoted) and (is_quoted or looks_chosen(value))


def _told(value: str, is_quoted: bool) -> bool:
    return _password(value, is_quoted) and looks_chosen(value)


def _key(value: str, is_quoted: bool) -> bool:
    return is_bare_key(value)


class _Phrase(NamedTuple):
    """Words around a secret. In `before` or `after`, `§` stands for the value."""

    cue: str
    """An RE2 pattern for the trigger, matched in any case."""
    after: str
    is_secret: Callable[[str, bool], bool] = _password
    before: str = ""


def _option(programs: str, flag: str, gap: str = "[ =]") -> _Phrase:
    """Return the phrase for a program's option. Its arguments may be quoted one by one."""
    return _Phrase(programs, rf"""[^\n|;&]{{0,200}}?(?<=[\s"']){flag}{gap} *§""")


_PASSWORD = (
    r"passw|(?:\b|_)pwd\b|pass(?:phrase|code)|mot de passe|contrase|wachtwoord|\bsenha|kennwort"
)
_SAME_SENTENCE = r"(?:[^\n.!?]|\.\w){0,80}?"
_IS = r"(?:\b(?:is|was|to|be|now|ist|lautet|est|es|è|é)\b:?|['’]s|:)\s[\s*]{0,8}(?:now |still )?"
_LOGIN = r"[\w.@+-]{2,64}"
_TEXT = r"""["'][^"'\n]{1,80}["']\s*"""
_CLIENT = (
    "client|credentials?|api|ai|auth|api_?key|token|sdk|anthropic|deepgram|exa|groq|mistral"
    "|pinecone|resend|stripe|together|bot|login|authenticate"
)

_PHRASES = (
    # Commands.
    _option("(?:mysql|mariadb)[a-z]*|sshpass|7z a", "-p", gap="(?! )"),
    _option("sshpass|mongo(?:sh|dump|restore)? |(?:docker|podman|az|oc) login", "-p"),
    _option("sqlcmd|unzip|zip -|ipmitool|mosquitto_[ps]ub", "-P"),
    _option("redis-cli", "(?:-a|--pass|AUTH)"),
    _option("ldap(?:search|add|modify)", "-w"),
    _option("gh secret set", "(?:-b|--body)"),
    _Phrase("put-parameter", r"(?=[^\n]*SecureString)[^\n]*? --value[ =]§"),
    _Phrase("smbclient", r"[^\n]{0,200}? -U ?[\w\\/.-]+%§"),
    _Phrase("sqlplus", r"(?: -\w+)* \w+/(?P<bare>[^\s@]+)"),
    _Phrase("htpasswd -", r"\w*b\w* (?:\S+ )?[\w.@-]+ §(?= *(?:[\n|;&>]|\Z))"),
    _Phrase("-pass(?:in|out)? pass:", "§"),
    _Phrase(
        "-(?:(?:store|key)?pass|secret-string)|requirepass|masterauth|convertto-securestring",
        "[ =](?:-String )?§",
        _literal,
    ),
    _Phrase("sudo -s|-password-stdin", "", before=r"(?:echo(?: -n)?|printf) §\s*\|[^\n|]{0,120}"),
    _Phrase("chpasswd", "", before=r"""[\w-]:(?P<bare>[^\s"']+)["']?\s*\| *(?:sudo )?"""),
    _Phrase("(?:(?:wandb|vault) login|authtoken|--token|--api-key|_access_key) ", "§", _key),
    # SQL.
    _Phrase("identified ", r"(?i:(?:with \w+ )?by) §", _literal),
    _Phrase("passw", r"""(?i:ord(?: for \S+ =| *=| *\()?) *(?=N?['"])§""", _told),
    _Phrase(r"crypt\(", r"§\s*, *gen_salt", _literal),
    # A browser's password field: as code, as a tool's arguments, in HTML and in a page's outline.
    _Phrase(
        _PASSWORD,
        r"""[^\n()]{0,60}\)\.(?:fill|type|send_?[kK]eys|pressSequentially|setValue)\(\s*§""",
        _literal,
    ),
    _Phrase(
        _PASSWORD,
        r"""[^\n,()]{0,40}["']\s*,\s*(?=["'])§""",
        _literal,
        before=r"(?:fill|fill_in|type|define|getenv|environ\.get|setdefault|Property)\([^\n,()]{1,60}",
    ),
    _Phrase(
        _PASSWORD,
        r"""[^\n{}<>]{0,120}?\b(?:text|value)["']?\s*[:=]\s*(?=["'])§""",
        _told,
        before=r"""\b(?:selector|element|locator|type)["']?\s*[:=][^\n,{}]{1,60}""",
    ),
    _Phrase(_PASSWORD, r"""[^\n"]{0,30}"(?: +\[[^\]\n]*\])* *: §""", _told, r'textbox "[^"\n]*'),
    _Phrase(
        _PASSWORD,
        "",
        _told,
        before=r"(?<!\S)§[*\s]+(?:as|into|in|for) (?:the|my|your|a|our) (?:\w+ )?",
    ),
    # Settings files and code.
    _Phrase("passw", r"""ord["']\s*>(?P<bare>[^\s<]+)<""", _told),
    _Phrase(":543[23]:", r"[\w*-]+:[\w*-]+:§"),
    _Phrase(r"@tcp\(", "", before=r"""\w:(?P<bare>[^\s"':]+)"""),
    _Phrase(r"(?:auth ?= ?|auth|\.login|credential)\(", rf"\s*{_TEXT},\s*(?=[\"'])§", _literal),
    _Phrase(rf"(?:{_CLIENT})\(", rf"""\s*(?:(?:\w+|{_TEXT}),\s*)?(?=["'])§""", _key),
    _Phrase("securestring", r"""["'][^{}]{0,80}?\bValue["']?\s*:\s*(?=["'])§"""),
    # Sentences.
    _Phrase(_PASSWORD, rf"{_SAME_SENTENCE}{_IS}§", _told),
    _Phrase(
        "(?:log|sign)(?:ged|ed)?[ -]?[io]n(?: with| as| using|:| is)|credentials|creds",
        rf"{_SAME_SENTENCE}[\s`]{_LOGIN}`?(?: / | and |/(?![^\s/]*/))§",
        _told,
    ),
    _Phrase(r"\bpw:|\bpass:", " §", _told),
    _Phrase(
        "(?:api|access|secret|licen[cs]e|this|my|our) (?:key|token)|the token ",
        rf"{_SAME_SENTENCE}{_IS}§",
        _key,
    ),
)


def _hit(match: re.Match[str], phrase: _Phrase) -> Iterator[Hit]:
    is_quoted = match.groupdict().get("quoted") is not None
    group = "quoted" if is_quoted else "bare"
    value = match[group].rstrip() if is_quoted else match[group].rstrip(".,:)]}*?")
    if value and phrase.is_secret(value, is_quoted):
        rule = rules.SECRET_CREDENTIAL if phrase.is_secret is _key else rules.SECRET_PASSWORD
        yield Hit(match.start(group), match.start(group) + len(value), rule, value)


def secrets_in_phrases(text: str, places: Places) -> Iterator[Hit]:
    for start, end in places:
        for phrase in _PHRASES:
            # The trigger's match may be of another cue that overlaps this one.
            cue = re.compile(phrase.cue, re.IGNORECASE).search(text, start, end + 12)
            if cue is None:
                continue
            before = re.compile(phrase.before.replace("§", _VALUE) + r"\Z")
            match = before.search(text, max(0, start - _REACH // 2), cue.start())
            if match and phrase.after:
                after = re.compile(phrase.after.replace("§", _VALUE))
                match = after.match(text, cue.end(), end + _REACH)
            if match:
                yield from _hit(match, phrase)


# `json_labels` runs only where a trigger fires, so the signs that it needs are here too.
_CUES = dict.fromkeys([*(phrase.cue for phrase in _PHRASES), SECRET_RECORD_SIGNS])
SECRET_PHRASES = Detector(
    secrets_in_phrases,
    Trigger(f"(?i:{in_alphabetical_order('|'.join(_CUES))})", is_word_list=True),
    (rules.SECRET_CREDENTIAL, rules.SECRET_PASSWORD),
)
