"""The OpenAI-compatible endpoint that the environment names for the ready judge."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import sys
import time
from typing import NamedTuple
from urllib.parse import urlsplit

from ...core.errors import note_caught
from ...core.json_values import Json, JsonObject
from ..scorer_result import NotRun, ScorerFailed
from . import post

# These are no pytest options, since a pull request could then set them through `addopts`.
URL, MODEL, TIMEOUT = (f"FIXTUREGATE_JUDGE_{name}" for name in ("URL", "MODEL", "TIMEOUT"))

_PATH = "/chat/completions"
_DEFAULT_TIMEOUT = "120"
_BUSY = (429, 500, 502, 503, 504, 529)
_ATTEMPTS = 3
_LONGEST_WAIT = 30
_UNFINISHED = {"length": "was cut off", "content_filter": "was stopped by a content filter"}


class _Response(NamedTuple):
    status: int
    text: str
    wait: str | None
    """The `Retry-After` header."""


class Endpoint(NamedTuple):
    """Where the judge's model is. Only the script `post` is given the key."""

    url: str
    model: str
    timeout: float

    def reply_to(self, messages: list[JsonObject]) -> str:
        """Return the model's whole reply. Raises `ScorerFailed`, with text that needs masking."""
        body = {"model": self.model, "messages": messages}
        response = self._send(body | {"temperature": 0})
        if response.status in (400, 422) and "temperature" in response.text:
            response = self._send(body)  # Reasoning models accept only their own.
        if response.status in (401, 403):
            # The server's message is left out, as it may quote a part of the key.
            raise ScorerFailed(f"the endpoint answered HTTP {response.status}; check {post.KEY}")
        if response.status != 200:
            raise ScorerFailed(f"the endpoint answered HTTP {response.status}: {response.text}")
        return _content_of(response.text)

    def _send(self, body: JsonObject) -> _Response:
        response = self._send_once(body)
        for attempt in range(1, _ATTEMPTS):
            if response.status in _BUSY:
                asked = re.fullmatch(r"[0-9]{1,9}", response.wait or "")
                time.sleep(min(int(asked[0]), _LONGEST_WAIT) if asked else 2 * attempt)
                response = self._send_once(body)
        return response

    def _send_once(self, body: JsonObject) -> _Response:
        command = [sys.executable, "-I", post.__file__]
        request = json.dumps({"url": self.url, "body": body}).encode()
        try:
            done = subprocess.run(command, input=request, capture_output=True, timeout=self.timeout)
        except subprocess.TimeoutExpired:
            problem = f"the endpoint did not answer in {self.timeout:g} s; see {TIMEOUT}"
            raise ScorerFailed(problem) from None
        if done.returncode:
            raise ScorerFailed(f"the process that asks the judge exited with {done.returncode}")
        returned = json.loads(done.stdout)
        if "problem" in returned:
            raise ScorerFailed(f"the endpoint in {URL} cannot be reached: {returned['problem']}")
        return _Response(**returned)


def named_endpoint() -> Endpoint:
    """Read the environment. Raises `NotRun` if it names no endpoint, or else `ScorerFailed`."""
    url, model, timeout = (os.environ.get(name, "").strip() for name in (URL, MODEL, TIMEOUT))
    if not url:
        raise NotRun(f"no function is registered for it, and {URL} names no endpoint")
    if not model:
        raise ScorerFailed(f"{URL} is set, but {MODEL} is not")
    timeout = timeout or _DEFAULT_TIMEOUT
    if not re.fullmatch(r"[0-9]{1,5}(?:\.[0-9]+)?", timeout) or not float(timeout):
        raise ScorerFailed(f"{TIMEOUT} must be a number of seconds, above 0")
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc:
            path = parts.path.rstrip("/").removesuffix(_PATH) + _PATH
            return Endpoint(parts._replace(path=path).geturl(), model, float(timeout))
    raise ScorerFailed(f"{URL} must be an http or https URL with no password; use {post.KEY}")


def without_key(text: str) -> str:
    """Return the text with a mask for the judge's key. A short stand-in such as `none` stays."""
    key = os.environ.get(post.KEY, "").strip()
    return text.replace(key, "‹judge-key›") if len(key) >= 8 else text


def _content_of(completion: str) -> str:
    try:
        choice = json.loads(completion)["choices"][0]
        content: Json = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        refusal, ending = choice["message"].get("refusal"), choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        note_caught(error)
        raise ScorerFailed(f"the endpoint's answer is no chat completion: {completion}") from None
    if refusal:
        raise ScorerFailed(f"the judge refused: {refusal}")
    if str(ending) in _UNFINISHED:
        raise ScorerFailed(f"the judge's reply {_UNFINISHED[ending]}")
    return str(content)
