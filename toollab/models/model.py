"""A Model sends one request through the real SDK, and returns one mended reply."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toollab.errors import DefinitionError, ModelError, NoReplyError
from toollab.jsontext import Json, clip, plain_copy, sendable
from toollab.models import chat_api, responses_api
from toollab.models.failures import explain, refuse_error_body
from toollab.models.offline import Endpoint
from toollab.models.providers import PROVIDERS
from toollab.models.reply import Reply, repaired
from toollab.models.rules import MAX_TOOLS

if TYPE_CHECKING:
    from openai import OpenAI

Watcher = Callable[[Json], None]  # sees the assistant's message so far, while it streams
APIS = {"chat": chat_api, "responses": responses_api}
TYPED = {"model", "messages", "input", "tools", "stream"}
WHOLE = ("application/json", "text/html")
NOT_OPTIONS = TYPED | {"extra_headers", "extra_query", "timeout"}


@dataclass(frozen=True)
class Template:
    """All of a request but its messages. The steps of a conversation share one."""

    model: str
    api: str
    tools: list[Json]
    options: Json
    stream: bool
    provider: str = "custom"

    def body(self, history: Sequence[tuple[Json, Json | None]]) -> Json:
        """`history` pairs each message with the raw reply that it came from, if any."""
        known = PROVIDERS.get(self.provider, PROVIDERS["custom"])  # a file may name any
        if known.reply_fields or known.first_call_fields:
            history = [(known.acceptable(message), raw) for message, raw in history]
        fields: Json = APIS[self.api].body(history, self.tools, self.options, self.stream)
        return {"model": self.model} | fields


@dataclass(repr=False, eq=False)
class Model:
    client: "OpenAI"
    name: str
    api: str = "chat"
    _: KW_ONLY
    provider: str = "custom"

    def __post_init__(self) -> None:
        if self.api not in APIS:
            raise ModelError(f'api must be "chat" or "responses", not {self.api!r}.')
        APIS[self.api].endpoint(self.client)  # the SDK imports it lazily, which would slow step one

    @property
    def source(self) -> str:
        """Where replies come from: live, recorded, scripted, or recorded-first for a mixture."""
        if not self._endpoint:
            return "live"
        return "recorded-first" if self._usable_live() else self._endpoint.source

    @property
    def live(self) -> "Model | None":
        """This model if it is live, or else the live one behind its recordings, if any."""
        return self._endpoint.live_model() if self._endpoint else self

    @property
    def lessons(self) -> Path | None:
        """The lesson folder whose settings can put a live model behind this one's recordings."""
        return self._endpoint.lessons if self._endpoint else None

    def answering(self, body: Json) -> "Model":
        """The model to send this request to: this one, or the live one if it is not recorded."""
        if self._endpoint and self.lessons and self._endpoint.original(body) is None:
            return self.live or self
        return self

    def questions_after(self, body: Json) -> list[str]:
        """What a user can say after this request's messages, and get a recorded answer to."""
        return self._endpoint.questions_after(body) if self._endpoint else []

    def _usable_live(self) -> "Model | None":
        with suppress(ModelError):  # a broken setting is reported by the request that needs it
            return self.live
        return None

    @property
    def _endpoint(self) -> Endpoint | None:
        transport = getattr(self.client._client, "_transport", None)
        return transport if isinstance(transport, Endpoint) else None

    def template(self, tools: list[Json], options: Json, stream: bool) -> Template:
        if len(tools) > MAX_TOOLS:
            raise DefinitionError(
                f"{len(tools)} tools are past the limit of {MAX_TOOLS}. Offer fewer."
            )
        if reserved := sorted(options.keys() & NOT_OPTIONS):
            raise ValueError(f"{reserved[0]} is no request option. Set it on Chat or connect.")
        options = PROVIDERS[self.provider].options | options | options.get("extra_body", {})
        unsent = ["extra_body"] + ([] if tools else ["tool_choice", "parallel_tool_calls"])
        options = {k: v for k, v in options.items() if k not in unsent and v is not None}
        return Template(self.name, self.api, tools, plain_copy(options), stream, self.provider)

    def ask(self, body: Json, used_ids: Collection[str], watch: Watcher | None = None) -> Reply:
        started, api = time.perf_counter(), APIS[self.api]
        try:
            raw = self._send(body, watch or (lambda message: None))
            refuse_error_body(raw)
            message, finish_reason = api.read(raw)
            reply = repaired(message, used_ids, finish_reason)
        except NoReplyError as error:
            raise NoReplyError(error.reason, error.way_on) from None
        except Exception as error:  # replies are not validated, so any shape can arrive
            words = explain(error, self.provider, self.client.base_url.netloc.decode())
            cause, newline, cure = sendable(self._without_key(words)).rpartition("\n")
            failure = ModelError(clip(cause, 1000) + newline + clip(cure, 1000))
        else:
            counts = [raw["usage"].get(k) for k in api.USAGE if isinstance(raw.get("usage"), dict)]
            if counts and all(type(count) is int for count in counts):
                reply.usage = dict(zip(chat_api.USAGE, counts, strict=True))
            reply.raw, reply.seconds = raw, time.perf_counter() - started
            self._label(reply, body)
            return reply
        raise failure  # outside the handler: the SDK's error may quote the key

    def _label(self, reply: Reply, body: Json) -> None:
        if self._endpoint and (original := self._endpoint.original(body)):
            reply.source = self._endpoint.source
            reply.model, reply.seconds = original
        else:
            writer = self.live or self
            reply.source, reply.model = writer.source, writer.name

    def _send(self, body: Json, watch: Watcher) -> Json:
        api = APIS[self.api]
        typed = {key: value for key, value in body.items() if key in TYPED}
        others = {key: value for key, value in body.items() if key not in TYPED}
        sent = api.endpoint(self.client).create(**typed, extra_body=others)
        if not body.get("stream"):
            return plain_copy(_as_json(sent))
        with sent:
            # An error, or a server that cannot stream, comes whole even when we asked for pieces.
            if sent.response.headers.get("content-type", "").startswith(WHOLE):
                return plain_copy(_as_json(json.loads(sent.response.read())))
            return plain_copy(api.collect(map(_as_json, sent), watch))

    def _without_key(self, text: str) -> str:
        key = self.client.api_key
        # Keys as short as "ollama" are placeholders, and hiding them would garble the message.
        return text.replace(key, "[key]") if len(key) > len("ollama") else text

    def __repr__(self) -> str:
        if self.source == "scripted":
            return "<Model: scripted replies, not a model's>"
        if self._endpoint and (live := self._usable_live()):
            return f"<Model: recorded replies from {self.name}, or else live from {live.name}>"
        return f"<Model: {self.source} replies from {self.name}>"


def _as_json(sent: Any) -> Json:
    raw = sent.to_dict(warnings=False) if hasattr(sent, "to_dict") else sent
    if not isinstance(raw, dict):
        raise ModelError(
            f"The server did not answer with a JSON object: {sent!r}\n"
            "Check the base URL; most end in /v1."
        )
    return raw
