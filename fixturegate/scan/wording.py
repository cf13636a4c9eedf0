"""What a leak is called, and what to do about it."""

from __future__ import annotations

import shlex

from ..model import Kind
from .hits import UNDECODABLE, Leak, is_secret
from .issuers import ISSUERS, MARKED

TITLES = {f"secret/{name}": title for name, title, _, _ in (*ISSUERS, *MARKED)} | {
    "secret/private-key": "private key",
    "secret/jwt": "JSON Web Token",
    "secret/url-password": "password in a URL or a command",
    "secret/authorization": "authorization credential",
    "secret/credential": "value labelled as a key, token or secret",
    "secret/password": "password",
    "secret/session-cookie": "session cookie",
    "secret/organisation-id": "organisation or project id",
    "secret/edge-cookie": "Cloudflare cookie",
    "secret/kingfisher": "secret",
    "pii/email": "email address",
    "pii/phone": "phone number",
    "pii/card": "payment card number",
    "pii/iban": "IBAN",
    "pii/national-id": "national id number",
    "pii/ip-address": "public IP address",
    "pii/address": "postal address",
    "pii/name": "person's name",
    "pii/birth-date": "date of birth",
}

# Each recorder's own way to keep a value out of its files.
_FILTERS = {
    "vcrpy": "vcrpy's `filter_headers`, `filter_query_parameters`, `filter_post_data_parameters`,"
    " `before_record_request` or `before_record_response`",
    "ruby-vcr": "VCR's `filter_sensitive_data` or `before_record`",
    "go-vcr": "a go-vcr `BeforeSaveHook`",
    "har": "the recorder's hook (Polly's is `beforePersist`)",
    "nock": "`nock.back`'s `afterRecord`",
}
_FILTERS["langchain-vcr"] = _FILTERS["vcrpy"]


def title_of(leak: Leak) -> str:
    if leak.title:
        return f"a secret (Kingfisher's rule: {leak.title})"
    title = TITLES.get(leak.rule) or f"match for the pattern `{leak.rule.partition('/')[2]}`"
    return f"{'an' if title.startswith((*'aeioAEIO', 'NV', 'npm', 'xAI', 'HCP')) else 'a'} {title}"


def filter_of(container: str) -> str:
    return _FILTERS.get(container, "a filter in the code that records it")


def remedy_for(leak: Leak, path: str, kind: Kind, container: str) -> str:
    """`container` is the recorder's name, if the file has one."""
    if leak.rule == UNDECODABLE:
        return "Restore it, or record it again with compression off."
    is_recorded = bool(container) or kind == "recording"
    again = f"record again, removing it with {filter_of(container)}"
    if is_secret(leak.rule):
        return f"Rotate it, then {again if is_recorded else 'replace it with a placeholder'}."
    if is_recorded:
        return f"Use made-up data, or {again}."
    return f"Run `fixturegate redact {shlex.quote(path)}`."


def allow_command(leak: Leak, fingerprint: str) -> str:
    force = " --force" if leak.title else ""  # Kingfisher may be on only in the bot.
    return f'fixturegate allow {fingerprint}{force} --reason "…"'
