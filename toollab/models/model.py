"""A Model: building a request, sending it through the real SDK, and labelling the reply."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from toollab.errors import DefinitionError, LogprobsRefusedError, ModelError, NoReplyError
from toollab.models import chat_api, responses_api
from toollab.models.backend import MAX_TOOLS, NO_KEY, Backend, backend_at
from toollab.models.failures import Server, failure_of, shortened
from toollab.models.providers import provider_named
from toollab.models.reply import NO_LOGPROBS_NOTE, Reply, refuse_error_body, repaired, usage_of
from toollab.models.tokens import without_logprobs
from toollab.text import Json, plain_copy, sendable

if TYPE_CHECKING:
    from openai import OpenAI

TYPED_FIELDS = {"model", "messages", "input", "tools", "stream"}
NOT_OPTIONS = TYPED_FIELDS | {"extra_headers", "extra_query", "timeout"}
OPTIONS_FOR_TOOLS = {"tool_choice", "parallel_tool_calls"}  # servers refuse them with no tools

APIS = {"chat": chat_api, "responses": responses_api}

Watcher = Callable[[Json], Any]  # sees the assistant's message so far, while it streams
PLACEHOLDERS = {NO_KEY, "anything", "whatever", "nothing", "placeholder", "not-needed", "lm-studio"}
NOT_A_STREAM = ("application/json", "text/html")


@dataclass(repr=False, eq=False)
class Model:
    """Where replies come from. `connect()` and `scripted(...)` each give you one.

    Hand it to a `Chat`, or use its `client` yourself. To wrap a client of your own, write
    `Model(openai.OpenAI(...), "a-model")`; its timeouts and retries are then yours to set.

    Args:
        client: A real `openai.OpenAI`, even when the replies are recorded or scripted.
        name: The model's name on the server.
        api: "chat" for Chat Completions, or "responses" for the Responses API.
        provider: Whose rules and default options apply, as named in `connect`.
        backend: What answers the client in a server's place, if the replies are not live.
        key_source: A sentence that says where the key came from, for an error that refuses it.
    """

    client: "OpenAI"
    name: str
    api: str = "chat"
    _: KW_ONLY
    provider: str = "custom"
    backend: Backend | None = None
    key_source: str = ""

    def __post_init__(self) -> None:
        import openai

        given = type(self.client).__name__
        if isinstance(self.client, openai.AsyncOpenAI):
            raise ModelError(
                f"{given} is async, and a Model's client is not. Use openai.OpenAI(...), "
                "and `await conversation.run_async()`, which does not block."
            )
        if not hasattr(self.client, "chat") or isinstance(self.client, type):
            raise ModelError(f"Model takes a client, such as openai.OpenAI(...), not a {given}.")
        if self.api not in APIS:
            raise ModelError(f'api must be "chat" or "responses", not {self.api!r}.')
        APIS[self.api].endpoint(self.client)  # the SDK imports it lazily, which would slow step one
        self.backend = self.backend or backend_at(self.client.base_url)

    @property
    def source(self) -> str:
        """Where replies come from: live, recorded, scripted, or recorded-first for a mixture."""
        if not self.backend:
            return "live"
        return "recorded-first" if self._usable_live() else self.backend.source

    @property
    def live(self) -> "Model | None":
        """This model if it is live, or else the live one behind its recordings, if any."""
        return self.backend.live() if self.backend else self

    @property
    def steady_options(self) -> Json:
        """For a request of your own: temperature 0, unless the server might refuse it."""
        is_own_server = self.provider != "custom" and not provider_named(self.provider).key_variable
        return {"temperature": 0} if self.backend or is_own_server else {}

    def template(self, tools: list[Json], options: Json, stream: bool) -> "Template":
        """All of a request to this model but its messages."""
        if len(tools) > MAX_TOOLS:
            raise DefinitionError(
                f"{len(tools)} tools are past the limit of {MAX_TOOLS}. Offer fewer."
            )
        if reserved := sorted(options.keys() & NOT_OPTIONS):
            raise ValueError(f"{reserved[0]} is no request option. Set it on Chat or connect.")
        if isinstance(kind := options.get("response_format"), type):
            raise TypeError(
                "response_format takes a dict. For a class, write "
                f"chat.ask(question, answer_type={kind.__name__})."
            )
        defaults = provider_named(self.provider).default_options(self.api, self.name)
        options = defaults | options | options.get("extra_body", {})
        unsent = {"extra_body"} if tools else {"extra_body", *OPTIONS_FOR_TOOLS}
        sent = {key: value for key, value in options.items() if key not in unsent}
        sent = {key: value for key, value in sent.items() if value is not None}
        return Template(self.name, self.api, tools, plain_copy(sent), stream, self.provider)

    def ask(self, body: Json, used_ids: Collection[str], watch: Watcher | None = None) -> Reply:
        """Send one request, and return its reply, repaired and labelled with who wrote it.

        Logprobs do not change a reply, so a server that refuses them is asked again without.
        """
        started = time.perf_counter()
        recorded = self.backend and self.backend.recording_of(body)
        try:
            reply = Sending(self, watch).reply_to(body, set(used_ids))
        except LogprobsRefusedError:
            if (plainer := without_logprobs(body)) == body:
                raise
            reply = Sending(self, watch).reply_to(plainer, set(used_ids))
            reply.logprobs_refused, reply.notes = True, (*reply.notes, NO_LOGPROBS_NOTE)
        if recorded:
            reply.source, reply.model, reply.seconds = "recorded", recorded.model, recorded.seconds
        else:
            writer = self.live or self
            reply.source, reply.model = writer.source, writer.name
            reply.seconds = time.perf_counter() - started
        return reply

    def _usable_live(self) -> "Model | None":
        with suppress(ModelError):  # a broken setting is reported by the request that needs it
            return self.live
        return None

    def __repr__(self) -> str:
        if self.source == "scripted":
            return "<Model: scripted replies, not a model's>"
        if self.backend and (live := self._usable_live()):
            return f"<Model: recorded replies from {self.name}, or else live from {live.name}>"
        return f"<Model: {self.source} replies from {self.name}>"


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
        provider = provider_named(self.provider)
        history = list(provider.acceptable(history))
        fields: Json = APIS[self.api].body(history, self.tools, self.options, self.stream)
        if not provider.takes_stream_options:
            fields.pop("stream_options", None)
        return {"model": self.model} | fields


class Sending:
    """One exchange with a server."""

    def __init__(self, model: Model, watch: Watcher | None) -> None:
        self._client, self._api, self._watch = model.client, APIS[model.api], watch
        self._model = model
        self._watchers_error: Exception | None = None

    def reply_to(self, body: Json, used_ids: set[str]) -> Reply:
        """The repaired reply, or a ModelError that gives the cause and the cure."""
        try:
            raw = self._without_key(self._send(body))
            refuse_error_body(raw)
            message, finish_reason = self._api.read(raw)
            reply = repaired(message, used_ids, finish_reason)
        except NoReplyError as error:
            raise NoReplyError(error.reason, error.way_on) from None
        except Exception as error:  # replies are not validated, so any shape can arrive
            if error is self._watchers_error:
                raise
            model, host = self._model, self._client.base_url.netloc.decode()
            failure = failure_of(error, Server(model.provider, host, model.key_source))
        else:
            reply.raw, reply.usage = raw, usage_of(raw)
            return reply
        failure.args = (shortened(sendable(_hide(self._client.api_key, failure.args[0]))),)
        failure.__context__ = None  # the SDK's error may quote the key
        raise failure.with_traceback(None) from None

    def _send(self, body: Json) -> Json:
        typed = {key: value for key, value in body.items() if key in TYPED_FIELDS}
        others = {key: value for key, value in body.items() if key not in TYPED_FIELDS}
        sent = self._api.endpoint(self._client).create(**typed, extra_body=others or None)
        if not body.get("stream"):
            return _as_json(sent)
        with sent:
            # An error, or a server that cannot stream, comes whole even when we asked for pieces.
            if sent.response.headers.get("content-type", "").startswith(NOT_A_STREAM):
                return _as_json(json.loads(sent.response.read()))
            whole: Json = self._api.collect(map(_as_json, sent), self._show)
            return whole

    def _show(self, message: Json) -> None:
        if self._watch is None:
            return
        shown = self._without_key(message)
        try:
            self._watch(shown)
        except Exception as error:  # the user's own, which is no fault of the server's
            self._watchers_error = error
            raise

    def _without_key(self, data: Json) -> Json:
        key, copy = self._client.api_key, plain_copy(data)
        hidden: Json = _hidden_in(copy, key) if _is_secret(key) else copy
        return hidden


def _is_secret(key: str) -> bool:
    """A server that needs no key is given some word, and hiding that would garble its replies."""
    return len(key) > len("ollama") and key.lower() not in PLACEHOLDERS


def _hide(key: str, text: str) -> str:
    if not _is_secret(key):
        return text
    return text.replace(key, "[key]").replace(repr(key)[1:-1], "[key]")


def _hidden_in(data: Any, key: str) -> Any:
    if isinstance(data, str):
        return _hide(key, data)
    if isinstance(data, list):
        return [_hidden_in(item, key) for item in data]
    if isinstance(data, dict):
        return {_hide(key, name): _hidden_in(item, key) for name, item in data.items()}
    return data


def _as_json(sent: Any) -> Json:
    raw = sent.to_dict(warnings=False) if hasattr(sent, "to_dict") else sent
    if not isinstance(raw, dict):
        raise ModelError(
            f"The server did not answer with a JSON object: {sent!r}\n"
            "Check the base URL; most end in /v1."
        )
    return raw
