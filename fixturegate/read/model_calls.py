"""Exchanges to conversations, with everything that is not in them accounted for."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..core.conversation import Conversation
from ..core.errors import note_caught
from ..core.failures import CUT_OFF
from ..core.json_values import Json, map_json
from ..syntax import json_text
from . import endpoints, parts
from .batches import with_batches_unpacked
from .call_records import CallRecord
from .exchange import Exchange, FetchedCall, Message, Skipped, Stream, bare_url, first_object
from .fields import without_bookkeeping
from .joining import Joiner
from .polling import with_fetches_as_calls, without_polling
from .providers import PROVIDERS, is_model_response, provider_of_url, providers_for
from .providers.interface import ModelCall, Prompt, Provider, Reply
from .shapes import ShapeError, cause_of, expect_object

_CREDENTIAL = r"(?i)(?<=[?&])(?:key|api[-_]?key|access_token|sig|signature|x-amz-[\w-]+)=[^&]*&?"
_SHORTEST_ID = 12
_UNKNOWN_FORMAT = "a model call in a format that is not read"


class _NotReadError(Exception):
    """A model call cannot be put in a conversation. The exception's text is the cause."""


class Reading(NamedTuple):
    """The conversations in a recording, all that is not in them, and their calls."""

    conversations: list[Conversation]
    left: list[Skipped]
    records: list[CallRecord]
    issued: dict[str, str]
    """The ids that came with the conversations' replies, or that they use. Each has its stand-in
    in the conversations, or else ""."""


class KnownCalls:
    """What has been read already. Each request repeats the messages of those before it."""

    def __init__(self) -> None:
        self.messages: dict[tuple[str, bytes], list[parts.Part]] = {}
        self.calls: dict[int, tuple[Exchange, ModelCall]] = {}
        """Each call by the `id` of its exchange, which is kept so that no other can get that id."""


def read_traffic(entries: list[Exchange | Skipped], known: KnownCalls | None = None) -> Reading:
    """Read the entries. Pass the same `known` each time when reading a list that grows."""
    reader = _Reader(known or KnownCalls())
    for entry in with_batches_unpacked(with_fetches_as_calls(without_polling(entries))):
        if isinstance(entry, Skipped):
            reader.left.append(entry)
        elif isinstance(entry, FetchedCall):
            reader.add_call(entry.exchange, entry)
        else:
            reader.add(entry)
    conversations = reader.with_ids_numbered(reader.joiner.conversations())
    issued = reader.replies_ids | reader.numbered
    left = [entry._replace(entry=reader.with_ids_numbered(entry.entry)) for entry in reader.left]
    return Reading(conversations, left, reader.records, issued)


class _Reader:
    def __init__(self, known: KnownCalls) -> None:
        self._known = known
        self.joiner = Joiner()
        self.left: list[Skipped] = []
        self.records: list[CallRecord] = []
        self._issued: dict[str, str] = {}
        self.replies_ids: dict[str, str] = {}
        self.numbered: dict[str, str] = {}
        """The ids that `with_ids_numbered` has replaced so far."""
        self._sessions: set[str] = set()

    def add(self, exchange: Exchange) -> None:
        if not endpoints.is_model_call(exchange):
            if not endpoints.is_ignored(exchange.url):
                self._leave(exchange, "traffic that is not a model call")
            return
        self.add_call(exchange)

    def add_call(self, exchange: Exchange, fetched: FetchedCall | None = None) -> None:
        try:
            call = self._read(exchange)
        except _NotReadError as error:
            self._leave(exchange, str(error), by_provider=True)
        except Exception as error:
            # A bug of ours must not stop the review, but this call then needs a verdict.
            self._leave(exchange, cause_of(error, _UNKNOWN_FORMAT), by_provider=True)
            if not isinstance(error, ShapeError):
                self.left[-1] = self.left[-1]._replace(exchange=None)
        else:
            provider = next(one for one in PROVIDERS if one.name == call.provider)
            if provider.session_of:
                session, url = provider.session_of(exchange)
                call, exchange = self._in_session(call, session), exchange._replace(url=url)
            if fetched:
                params = call.prompt.params | fetched.params
                call = call._replace(prompt=call.prompt._replace(params=params))
            conversation, turn = self.joiner.add(call, alone=fetched is not None)
            self.records.append(CallRecord(conversation, turn, exchange, provider, call))

    def _in_session(self, call: ModelCall, session: str) -> ModelCall:
        """Make a call follow the session's last reply. The client may have chosen the id itself."""
        if not session or call.reply is None:
            return call
        if session in self._sessions:
            call = call._replace(prompt=call.prompt._replace(follows=session))
        self._sessions.add(session)
        return call._replace(reply=call.reply and call.reply._replace(handles=(session,)))

    def _read(self, exchange: Exchange) -> ModelCall:
        if cause := endpoints.why_not_read(exchange.url):
            raise _NotReadError(cause)
        if exchange.response.problem:
            raise _NotReadError(f"the response cannot be decoded: {exchange.response.problem}")
        call = self._read_with_best_provider(exchange)
        if broken := _broken_events(exchange.response.body):
            cause = "the stream has an event that is not a JSON object"
            self.left.append(Skipped(cause, broken, exchange.pointer))
        self._note_issued(*(issued := call.reply.issued if call.reply else ()))
        opening = first_object(exchange.response.body)
        for id in (*issued, opening.get("id"), first_object(opening.get("response")).get("id")):
            if type(id) is str and len(id) >= _SHORTEST_ID:
                self.replies_ids[id] = ""
        in_url = endpoints.model_in(exchange.url)
        return call._replace(prompt=_with_model(call.prompt, in_url)) if in_url else call

    def _read_with_best_provider(self, exchange: Exchange) -> ModelCall:
        """Use the first provider that reads both sides. Failing that, return the reply alone."""
        if id(exchange) in self._known.calls:
            return self._known.calls[id(exchange)][1]
        cause, reply_alone = "", None
        for provider in providers_for(exchange):
            try:
                reply = _reply(provider, exchange)
            except ShapeError as error:
                note_caught(error)
                cause = cause or f"the response is not in the shape of {provider.name}"
                continue
            try:
                prompt = provider.read_request(expect_object(exchange.request.body, "the request"))
                sent = [p for raw in prompt.messages for p in self._message(provider, raw)]
                call = ModelCall(provider.name, prompt, sent, reply)
                self._known.calls[id(exchange)] = exchange, call
                return call
            except ShapeError as error:
                note_caught(error)
            reply_alone = reply_alone or ModelCall(
                provider.name, Prompt("", [], [], [], {}), [], reply
            )
        if reply_alone is None:
            raise _NotReadError(cause or _UNKNOWN_FORMAT)
        self._leave_request(exchange, reply_alone.provider)
        return reply_alone

    def _leave_request(self, exchange: Exchange, provider: str) -> None:
        request = exchange.request
        if type(request.body) is dict:
            cause = f"the request is not in the shape of {provider}"
        else:
            cause = f"the request cannot be decoded: {request.problem or 'it is not a JSON object'}"
        if request.body not in ("", {}):
            alone = exchange._replace(response=exchange.response._replace(body=""))
            decoded = None if request.problem else alone
            self.left.append(Skipped(cause, _content(request), exchange.pointer, decoded))

    def _message(self, provider: Provider, raw: Json) -> list[parts.Part]:
        key = (provider.name, json_text.dumps(raw))
        found = self._known.messages.get(key)
        if found is None:
            found = self._known.messages[key] = provider.read_message(raw)
        return found

    def _leave(self, exchange: Exchange, cause: str, *, by_provider: bool = False) -> None:
        response = _content(exchange.response)
        if by_provider and type(response) is dict:
            made = response["file"] if type(response.get("file")) is dict else response
            self._note_issued(made.get("id"), made.get("uri"))
            if "/" in str(made.get("name")):
                self._note_issued(made["name"])
            response = without_bookkeeping(response)
        url = re.sub(_CREDENTIAL, "", exchange.url).rstrip("?&")
        # The URL is kept in pieces, since one may be an id that the provider issued.
        place = re.split(r"([/?])", url)
        content = [exchange.method, place, exchange.status, _content(exchange.request), response]
        where = f"{exchange.method} {bare_url(url).partition('//')[2].rpartition('@')[2]}"
        if problem := _why_undecodable(exchange, by_provider=by_provider):
            cause = problem
        decoded = None if problem else exchange
        self.left.append(Skipped(f"{cause} ({where.strip()})", content, exchange.pointer, decoded))

    def _note_issued(self, *ids: Json) -> None:
        for id in ids:
            if type(id) is str and len(id) >= _SHORTEST_ID:
                self._issued.setdefault(id, f"<issued id {len(self._issued) + 1}>")

    def with_ids_numbered(self, value: Json) -> Json:
        """Replace the ids of the files and containers that the provider made in this recording."""
        if not self._issued:
            return value

        def numbered(leaf: Json) -> Json:
            if type(leaf) is str and leaf in self._issued:
                return self.numbered.setdefault(leaf, self._issued[leaf])
            return leaf

        return map_json(value, numbered)


def _why_undecodable(exchange: Exchange, *, by_provider: bool) -> str:
    """Return why an exchange cannot be shown, or "" if it can. Media is shown by its digest."""
    for side, message in (("response", exchange.response), ("request", exchange.request)):
        if message.problem:
            return f"the {side} cannot be decoded: {message.problem}"
    response = exchange.response
    body = response.body
    is_binary = type(body) is bytes or (type(body) is str and body.startswith("\x1f"))
    declared = "".join(response.headers.get("content-type", ()))
    has_turns = by_provider and provider_of_url(bare_url(exchange.url)) is not None
    if is_binary and (has_turns or re.search("json|event-stream|grpc|protobuf", declared)):
        return "the response cannot be decoded: it is neither text nor media"
    return ""


def _reply(provider: Provider, exchange: Exchange) -> Reply:
    body = exchange.response.body
    events = body.events if isinstance(body, Stream) else body
    if not 200 <= exchange.status < 300:
        if isinstance(body, bytes):
            raise ShapeError("the body of the error is not text")
        return Reply(parts.error(events or "no response", exchange.status))
    if type(body) is dict:
        if body.get("error") and not is_model_response(body):
            return Reply(parts.error(body))
        return provider.read_response(body)
    if body == "":
        # Recorders save a stream that the client never read as an empty body.
        return Reply(parts.stop(CUT_OFF))
    if type(events) is not list:
        raise ShapeError("the response is neither an object nor a stream")
    sound, failures = [], []
    for event in events:
        if type(event) is not dict:
            continue
        if event.get("error"):
            failures += parts.error(event["error"])
            sound += [event] if "choices" in event else []
        else:
            sound.append(event)
    if not sound and _broken_events(body):
        raise ShapeError("no event of the stream is an object")
    reply = provider.read_stream(sound)
    return reply._replace(parts=reply.parts + failures) if failures else reply


def _broken_events(body: Json) -> list[Json]:
    events = body.events if isinstance(body, Stream) else body if type(body) is list else ()
    return [event for event in events if type(event) is not dict]


def _with_model(prompt: Prompt, in_url: str) -> Prompt:
    if prompt.model and in_url != prompt.model:
        return prompt._replace(params=prompt.params | {"model_in_url": in_url})
    return prompt._replace(model=in_url)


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
