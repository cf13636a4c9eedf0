"""Exchanges to conversations, with everything that is not in them accounted for."""

from __future__ import annotations

import re

from ..model import Conversation, Json
from ..syntax import json_text
from . import endpoints, parts
from .exchange import MISSHAPEN, Exchange, Message, Skipped, Stream, address
from .fields import without_bookkeeping
from .providers import providers_for
from .threads import Threads
from .wire import Prompt, Provider, Reply, Step

_CREDENTIAL = r"(?i)(?<=[?&])(?:key|api[-_]?key|access_token|sig|signature|x-amz-[\w-]+)=[^&]*&?"
_SHORTEST_ID = 12


class _NotReadError(Exception):
    """Its text is the cause."""


def read_traffic(entries: list[Exchange | Skipped]) -> tuple[list[Conversation], list[Skipped]]:
    reader = _Reader()
    for entry in entries:
        if isinstance(entry, Skipped):
            reader.left.append(entry)
        else:
            reader.add(entry)
    conversations = reader.threads.conversations()
    left = [entry._replace(entry=reader.numbered(entry.entry)) for entry in reader.left]
    return reader.numbered(conversations), left


class _Reader:
    def __init__(self) -> None:
        self.threads = Threads()
        self.left: list[Skipped] = []
        self._messages: dict[tuple[str, bytes], list[parts.Part]] = {}
        self._issued: dict[str, str] = {}

    def add(self, exchange: Exchange) -> None:
        if not endpoints.is_model_call(exchange):
            if not endpoints.is_ignored(exchange.url):
                self._leave(exchange, "traffic that is not a model call")
            return
        try:
            self.threads.add(self._step(exchange))
        except _NotReadError as error:
            self._leave(exchange, str(error), by_provider=True)

    def _step(self, exchange: Exchange) -> Step:
        if endpoints.has_no_conversation(exchange.url):
            raise _NotReadError("a model call with no conversation")
        if exchange.response.problem:
            raise _NotReadError(f"the response cannot be decoded: {exchange.response.problem}")
        causes = []
        for provider in providers_for(exchange):
            side = "request"
            try:
                prompt = _prompt(provider, exchange)
                sent = [part for raw in prompt.messages for part in self._message(provider, raw)]
                side = "response"
                reply = self._reply(provider, exchange)
            except MISSHAPEN:
                causes.append(f"the {side} is not in the shape of {provider.NAME}")
            else:
                self._issue(*reply.issued)
                if type(body := exchange.request.body) is not dict and body != "":
                    problem = exchange.request.problem or "it is not a JSON object"
                    cause = f"the request cannot be decoded: {problem}"
                    self.left.append(Skipped(cause, _content(exchange.request), exchange.pointer))
                return Step(provider.NAME, prompt, sent, reply)
        raise _NotReadError(causes[0] if causes else "a model call in a format that is not read")

    def _message(self, provider: Provider, raw: Json) -> list[parts.Part]:
        key = (provider.NAME, json_text.dumps(raw))
        found = self._messages.get(key)
        if found is None:
            found = self._messages[key] = provider.read_message(raw)
        return found

    def _reply(self, provider: Provider, exchange: Exchange) -> Reply:
        body = exchange.response.body
        events = body.events if isinstance(body, Stream) else body
        if not 200 <= exchange.status < 300:
            if isinstance(body, bytes):
                raise TypeError
            return Reply(parts.error(events or "no response", exchange.status))
        if type(body) is dict:
            if body.get("error") and not endpoints.is_model_response(body):
                return Reply(parts.error(body))
            return provider.read_response(body)
        if type(events) is not list:
            raise TypeError
        sound, broken, failures = [], [], []
        for event in events:
            if type(event) is not dict:
                broken.append(event)
            elif event.get("error"):
                failures += parts.error(event["error"])
                sound += [event] if "choices" in event else []
            else:
                sound.append(event)
        if broken and not sound:
            raise TypeError
        reply = provider.read_stream(sound)
        if broken:
            cause = "the stream has an event that is not a JSON object"
            self.left.append(Skipped(cause, broken, exchange.pointer))
        return reply._replace(parts=reply.parts + failures) if failures else reply

    def _leave(self, exchange: Exchange, cause: str, *, by_provider: bool = False) -> None:
        response = _content(exchange.response)
        if by_provider and type(response) is dict:
            made = response["file"] if type(response.get("file")) is dict else response
            self._issue(made.get("id"), made.get("uri"))
            if "/" in str(made.get("name")):
                self._issue(made["name"])
            response = without_bookkeeping(response)
        url = re.sub(_CREDENTIAL, "", exchange.url).rstrip("?&")
        content = [exchange.method, url, exchange.status, _content(exchange.request), response]
        where = f"{exchange.method} {address(url).partition('//')[2].rpartition('@')[2]}"
        self.left.append(Skipped(f"{cause} ({where.strip()})", content, exchange.pointer))

    def _issue(self, *ids: Json) -> None:
        for id in ids:
            if type(id) is str and len(id) >= _SHORTEST_ID:
                self._issued.setdefault(id, f"<issued id {len(self._issued) + 1}>")

    def numbered(self, value: Json) -> Json:
        """Replace the ids of the files and containers that the provider made in this recording."""
        if not self._issued:
            return value
        if type(value) is dict:
            return {key: self.numbered(inner) for key, inner in value.items()}
        if type(value) is list:
            return [self.numbered(item) for item in value]
        return self._issued.get(value, value) if type(value) is str else value


def _prompt(provider: Provider, exchange: Exchange) -> Prompt:
    body = exchange.request.body
    # The reply is worth showing even when the request was left out of the recording, or spoilt.
    prompt = provider.read_request(body) if type(body) is dict else Prompt("", [], [], [], {})
    if type(prompt.messages) is not list:
        raise TypeError
    in_url = endpoints.model_in(exchange.url)
    if prompt.model and in_url and in_url != prompt.model:
        return prompt._replace(params=prompt.params | {"model_in_url": in_url})
    return prompt._replace(model=prompt.model or in_url)


def _content(message: Message) -> Json:
    body = message.body
    if isinstance(body, Stream):
        return body.events
    # A multipart body's boundary is random.
    found = re.search(r'boundary="?([^";]+)', "".join(message.headers.get("content-type", ())))
    if found and isinstance(body, str | bytes):
        text = body.decode("latin-1") if isinstance(body, bytes) else body
        return text.replace(found[1], "")
    return body
