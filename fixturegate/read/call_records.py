"""What a recording says of each model call, beyond what is in its conversation."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property

from ..core.failures import CUT_OFF
from ..core.json_values import Json, JsonObject
from .endpoints import model_in
from .exchange import Exchange, Stream
from .providers.interface import ModelCall, Provider
from .reply_fields import ReplyFields, other_fields
from .request_shapes import RequestShape, property_orders, shape_of
from .usage import Usage, usage_in, usage_report

_DONE = "ends with DONE"


class CallRecord:
    """One model call that was read into a conversation. Its details are worked out on demand."""

    def __init__(
        self, conversation: int, turn: int, exchange: Exchange, provider: Provider, call: ModelCall
    ):
        self.conversation = conversation
        """The index of its conversation in the recording, from 0."""
        self.turn = turn
        """The number of its reply's first turn, from 1."""
        self.exchange = exchange
        self.status = exchange.status
        self.provider = provider.name
        self.asked_model: Json = call.prompt.model
        self.item_count = len(call.reply.items) if call.reply else 0
        """How many items of the reply have ids, those that hold only encrypted reasoning too."""
        self._prompt, self._reply = call.prompt, call.reply
        self._table = provider.fields

    @property
    def has_reply(self) -> bool:
        """Whether the call got a reply, rather than an HTTP error or an empty body."""
        return 200 <= self.status < 300 and bool(self.exchange.response.body)

    @property
    def url_model(self) -> str:
        """The model that the URL names, or ""."""
        return model_in(self.exchange.url)

    @property
    def settings_of_model(self) -> Container[str]:
        """The paths in `reply_fields` whose defaults differ from one model to the next."""
        return self._table.defaults

    @cached_property
    def _objects(self) -> list[JsonObject]:
        """The objects that hold the reply's fields. An error has none, as it is read whole."""
        if not self.has_reply:
            return []
        body = self.exchange.response.body
        events = body.events if isinstance(body, Stream) else body if type(body) is list else [body]
        return self._table.objects([event for event in events if type(event) is dict])

    def _first(self, *keys: str) -> Json:
        return next((one[key] for one in self._objects for key in keys if one.get(key)), None)

    @property
    def reply_id(self) -> str:
        return str(self._first("id", "responseId", "response_id", "generation_id") or "")

    @property
    def created(self) -> Json:
        """When the reply was made, as the provider wrote it: a number or a date. It may be None."""
        return self._first("created", "created_at", "createTime", "create_time")

    @cached_property
    def served_model(self) -> str:
        """The model that the reply says it came from, or "". A stream may name several."""
        names = (
            one.get("model") or one.get("modelVersion") or one.get("model_version")
            for one in self._objects
        )
        distinct = dict.fromkeys(name for name in names if type(name) is str and name)
        return ", ".join(name.removeprefix("models/") for name in distinct)

    @cached_property
    def usage(self) -> Usage:
        return usage_in(self._objects)

    @property
    def usage_report(self) -> JsonObject:
        return usage_report(self._objects)

    @property
    def is_cut_off(self) -> bool:
        """Whether the reply is a stream that ended, or was left, before its last event."""
        parts = self._reply.parts if self._reply else ()
        return any(part.kind == "stop" and part.value == CUT_OFF for part in parts)

    @cached_property
    def reply_fields(self) -> ReplyFields:
        """The fields of the reply that are neither in the conversation nor bookkeeping."""
        fields = other_fields(self._objects, self._table, self.request)
        body = self.exchange.response.body
        if isinstance(body, Stream) and body.has_done_event is not None:
            fields.values[_DONE] = body.has_done_event
            fields.at_default.add(_DONE)
        return fields

    @property
    def request(self) -> JsonObject:
        """The request's body, or {} if it was not recorded as an object."""
        body = self.exchange.request.body
        return body if type(body) is dict else {}

    @cached_property
    def request_shape(self) -> RequestShape:
        return shape_of(self.request)

    @cached_property
    def property_orders(self) -> dict[str, list[str]]:
        """The order of the properties in each schema that the model is held to."""
        return property_orders(self._prompt)
