"""Take the credentials out of tools' requests and responses.

A value is a credential by its name, by how it was sent, or because the scanner says so. A harmless
one that is taken out costs little, since in replay the placeholder matches any value.
"""

from __future__ import annotations

import base64
import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import parse_qsl, quote, quote_plus, unquote

from ...core.json_values import Json, JsonObject, plain_key, texts_in
from ...diff.wire import RANDOM
from ...read.exchange import Exchange
from ...read.routing import is_credential, is_known_to_steer, steering_headers
from ...read.traffic.contents import body_of
from ...scan.detectors import labels
from ...scan.hits import UNDECODABLE
from ...scan.placeholders import is_words
from ...scan.rewriting import Rewriter
from ...scan.scanner import Scanner

REDACTED = "REDACTED"

_SECRET_KINDS = (labels.AUTHORIZATION, labels.PASSWORD, labels.CREDENTIAL, labels.COOKIE)
_SECRET_KEYS = frozenset({"jwt", "assertion", "clientassertion", "codeverifier", "privatekey"})
_GRANT_KEYS = frozenset({"code", "devicecode"})
"""These are secret only in a request for a token."""
_MAY_BE_KEY = r"(?i)\w*api_?key|key|appid|pass"
"""In a query or at the top of a request's body, a long random value under this name is a key."""
_SHORTEST = 8
"""A shorter value is replaced only under its own name, since elsewhere it may be anything."""
_LABELLED_IN_TEXT = r"<(\w+)>([^<>]+)</|(?<![^?&#])([\w-]+)=([^&\s\"'<>]+)"


def _is_secret_name(name: str) -> bool:
    return labels.kind_of(name) in _SECRET_KINDS or plain_key(name) in _SECRET_KEYS


def _name_within(holder: str, key: str) -> str:
    """Return the name that says what a member is: `token` for the `value` of a `token`."""
    return holder if key.lower() in ("value", "key") and _is_secret_name(holder) else key


def _in_environment() -> Iterator[str]:
    for name, value in os.environ.items():
        if _is_secret_name(name) or labels.kind_of(name) is labels.POSSIBLE_KEY:
            yield value
        elif "WEBHOOK" in name and re.search(RANDOM, step := value.rpartition("/")[2]):
            yield step


def is_sign_in(body: Json) -> bool:
    """Tell whether a request's body asks an OAuth server for a token."""
    return isinstance(body, dict) and "grant_type" in body


def _values_under_secret_names(value: Json, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _values_under_secret_names(inner, _name_within(name, key))
    elif isinstance(value, list):
        for item in value:
            yield from _values_under_secret_names(item, name)
    elif isinstance(value, str) and _is_secret_name(name):
        yield value
    elif isinstance(value, str):
        for element, content, field, given in re.findall(_LABELLED_IN_TEXT, value):
            if _is_secret_name(element or field) or is_credential(field):
                yield content or unquote(given)


def _sent_credentials(exchange: Exchange) -> Iterator[str]:
    """Yield the credentials that an exchange has in its URL, its headers and its bodies."""
    place, _, query = exchange.url.partition("?")
    yield from map(unquote, re.findall(r"^\w+://(?:[^/:@]*:)?([^/@]+)@", place))
    yield from (value for name, value in parse_qsl(query) if is_credential(name))
    body = body_of(exchange.request)
    for name, value in (*parse_qsl(query), *(body.items() if isinstance(body, dict) else ())):
        if re.fullmatch(_MAY_BE_KEY, name) and re.fullmatch(
            rf"(?=.*{RANDOM})[\w-]{{16,200}}", str(value)
        ):
            yield str(value)
    for name, value in steering_headers(exchange).items():
        # A key may travel in a header of any name.
        if re.search(RANDOM, value) and not is_known_to_steer(name) and not name.startswith("if-"):
            yield value
    for message in (exchange.request, exchange.response):
        for name, values in message.headers.items():
            if is_credential(name) or _is_secret_name(name):
                for value in values:
                    yield from _pieces_of(name, value)
        yield from _values_under_secret_names([body_of(message), message.headers.get("location")])


def _pieces_of(header: str, value: str) -> Iterator[str]:
    if header.endswith("cookie"):
        pairs = value.split(";")[: 1 if header == "set-cookie" else None]
        yield from (pair.partition("=")[2].strip('" ') for pair in pairs)
        return
    scheme, _, token = value.rpartition(" ")
    yield token
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(token).decode().partition(":")
            yield password or user


class Credentials:
    """The credentials of some exchanges, and those in the environment.

    A value that the model was shown, as `said` holds it, is kept unless the scanner finds it: the
    conversation has it anyway, and would not replay without it.
    """

    def __init__(self, exchanges: Iterable[Exchange], said: Json, scanner: Scanner):
        self._said, self._scanner = set(texts_in(said)), scanner
        found = {value for exchange in exchanges for value in _sent_credentials(exchange)}
        found |= set(_in_environment())
        known = {
            spelling
            for value in found
            if len(value) >= _SHORTEST and not _is_plain(value) and not self._was_said(value)
            for spelling in (value, quote(value, safe=""), quote_plus(value))
        }
        longest_first = sorted(known, key=len, reverse=True)
        self._known = "|".join(map(re.escape, longest_first)) or "(?!)"

    @cached_property
    def _all_said(self) -> str:
        return "\n".join(self._said)

    def _was_said(self, value: str) -> bool:
        return value in self._said or (len(value) >= _SHORTEST and value in self._all_said)

    def removed_from(self, entry: JsonObject) -> JsonObject:
        """Return a copy of a request's or a response's entry with a placeholder for each."""
        fields = dict(entry)
        kept: JsonObject = {}
        if "base64" in fields:
            data = base64.b64decode(fields.pop("base64"))
            data = re.sub(self._known.encode(errors="replace"), REDACTED.encode(), data)
            kept["base64"] = base64.b64encode(data).decode()
        if "headers" in fields:
            fields["headers"] = {
                name: _blanked_header(name, value) if is_credential(name) else value
                for name, value in fields["headers"].items()
            }
        if is_sign_in(body := fields.get("body", {})):
            fields["body"] = body | {key: REDACTED for key in body if plain_key(key) in _GRANT_KEYS}
        return {**self._without_detected(self._value(fields, "")), **kept}

    def _value(self, value: Json, name: str) -> Json:
        if isinstance(value, dict):
            return {
                self._text(key): self._value(inner, _name_within(name, key))
                for key, inner in value.items()
            }
        if isinstance(value, list):
            return [self._value(item, name) for item in value]
        if type(value) is int and labels.kind_of(name) is labels.PASSWORD:
            return REDACTED
        if not isinstance(value, str):
            return value
        is_secret = value and _is_secret_name(name) and name != "set-cookie"
        return REDACTED if is_secret and not self._was_said(value) else self._text(value)

    def _text(self, text: str) -> str:
        return re.sub(self._known, REDACTED, text)

    def _without_detected(self, value: Json) -> Json:
        leaks = self._scanner.leaks_in_value(value)
        if not (
            secrets := [one for one in leaks if one.rule.is_secret and one.rule != UNDECODABLE]
        ):
            return value
        rewriter = Rewriter(self._scanner.patterns, lambda *_: REDACTED, lambda r: r.is_secret)
        rewriter.learn(secrets)
        return rewriter.rewritten(value)


def _is_plain(value: str) -> bool:
    """Tell whether a value could also stand elsewhere as a word, a number or a file's path."""
    is_word = re.fullmatch(r"[A-Z]?[a-z]{1,12}|\d{1,13}|(?:/[\w.-]+){2,}\.\w+", value) is not None
    return is_word or (is_words(value) and len(value) < 12)


def _blanked_header(name: str, value: Json) -> Json:
    if isinstance(value, list):
        return [_blanked_header(name, one) for one in value]
    if name == "set-cookie":
        # The cookie keeps its name, as a tool may look for it, and never expires.
        return f"{value.partition('=')[0]}={REDACTED}; Path=/"
    return REDACTED
