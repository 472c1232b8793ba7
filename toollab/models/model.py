"""A Model builds a request, sends it through the real SDK, and labels the reply."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from toollab.errors import DefinitionError, LogprobsRefusedError, ModelError, NoReplyError
from toollab.models import chat_api, responses_api
from toollab.models.backend import NO_KEY, Backend, backend_at
from toollab.models.failures import Server, model_error_for, shortened
from toollab.models.providers import WithItsReply, provider_named
from toollab.models.reply import Reply, raise_reported_error, repaired, usage_of
from toollab.models.request_rules import MAX_TOOLS
from toollab.models.tokens import without_logprobs
from toollab.text import Json, plain_copy, sendable

if TYPE_CHECKING:
    from openai import OpenAI

SDK_KEYWORDS = {"model", "messages", "input", "tools", "stream"}  # the rest go in extra_body
NOT_OPTIONS = SDK_KEYWORDS | {"extra_headers", "extra_query", "timeout"}
OPTIONS_FOR_TOOLS = {"tool_choice", "parallel_tool_calls"}  # servers refuse them with no tools

APIS = {"chat": chat_api, "responses": responses_api}

Watcher = Callable[[Json], Any]  # sees the assistant's message so far, while it streams
PLACEHOLDERS = {NO_KEY, "anything", "whatever", "nothing", "placeholder", "not-needed", "lm-studio"}
NOT_A_STREAM = ("application/json", "text/html")


@dataclass(repr=False, eq=False)
class Model:
    """A source of replies. `connect()` and `scripted(...)` each give you one.

    Hand it to a `Chat`, or use its `client` yourself. To wrap a client of your own, write
    `Model(openai.OpenAI(...), "a-model")`; its timeouts and retries are then yours to set.

    Args:
        client: A real `openai.OpenAI`, even when the replies are recorded or scripted.
        name: The model's name on the server.
        api: "chat" for Chat Completions, or "responses" for the Responses API.
        provider: Whose rules and default options apply, as named in `connect`.
        backend: What answers the client in a server's place, if the replies are not live.
        key_source: A sentence that says where the key came from, for an error that refuses it.
        is_shared: Whether only an instructor can start its server, for an error that it is down.
    """

    client: "OpenAI"
    name: str
    api: str = "chat"
    _: KW_ONLY
    provider: str = "custom"
    backend: Backend | None = None
    key_source: str = ""
    is_shared: bool = False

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
        """This model if it is live, or else the live one behind its recordings, or else None."""
        return self.backend.live() if self.backend else self

    @property
    def steady_options(self) -> Json:
        """The options for a request of your own: temperature 0, unless the server may refuse it."""
        is_own_server = self.provider != "custom" and not provider_named(self.provider).key_variable
        return {"temperature": 0} if self.backend or is_own_server else {}

    def template(self, tools: list[Json], options: Json, stream: bool) -> "Template":
        """Return all of a request to this model but its messages, or raise if it is invalid."""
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
        options = {key: x for key, x in options.items() if key not in unsent and x is not None}
        if options:
            options = plain_copy(options)
        return Template(self.name, self.api, tools, options, stream, self.provider)

    def ask(self, body: Json, used_ids: Collection[str], watch: Watcher | None = None) -> Reply:
        """Send one request, and return its reply, repaired and labelled with who wrote it.

        Logprobs do not change a reply, so a server that refuses them is asked again without.
        """
        started = time.perf_counter()
        recorded = self.backend and self.backend.recording_of(body)
        try:
            reply = self._reply_to(body, used_ids, watch)
        except LogprobsRefusedError:
            if without_logprobs(body) == body:
                raise
            reply = self._reply_to(without_logprobs(body), used_ids, watch)
            reply.flag("logprobs_refused")
        if recorded:
            reply.source, reply.model, reply.seconds = "recorded", recorded.model, recorded.seconds
        else:
            writer = self.live or self
            reply.source, reply.model = writer.source, writer.name
            reply.seconds = time.perf_counter() - started
        return reply

    def _reply_to(self, body: Json, used_ids: Collection[str], watch: Watcher | None) -> Reply:
        """Return the repaired reply, or raise a ModelError that gives the cause and the cure."""
        watch_errors = []

        def show(message: Json) -> None:
            try:
                if watch:
                    watch(self._without_key(plain_copy(message)))
            except Exception as error:
                watch_errors.append(error)
                raise

        try:
            raw = self._without_key(plain_copy(self._send(body, show)))
            raise_reported_error(raw)
            message, finish_reason = APIS[self.api].read(raw)
            reply = repaired(message, used_ids, finish_reason)
        except NoReplyError as error:
            raise NoReplyError(error.reason, error.way_on) from None
        except Exception as error:  # replies are not validated, so any shape can arrive
            if error in watch_errors:  # it is from the user's own code, and not from the server
                raise
            server = Server(self.provider, self.client.base_url, self.key_source, self.is_shared)
            explained = model_error_for(error, server)
        else:
            reply.raw, reply.usage = raw, usage_of(raw)
            return reply
        explained.args = (shortened(sendable(self._without_key(explained.args[0]))),)
        explained.__context__ = None  # the SDK's error may quote the key
        raise explained.with_traceback(None) from None

    def _send(self, body: Json, show: Watcher) -> Json:
        """Send a request through the SDK, and return the whole reply as JSON data."""
        api = APIS[self.api]
        keywords = {key: value for key, value in body.items() if key in SDK_KEYWORDS}
        others = {key: value for key, value in body.items() if key not in SDK_KEYWORDS}
        # We keep the reply as JSON, so the SDK need not build its objects from it.
        create = api.endpoint(self.client).with_raw_response.create
        response = create(**keywords, extra_body=others or None)
        # An error, or a server that cannot stream, comes whole even when we asked for pieces.
        is_whole = response.headers.get("content-type", "").startswith(NOT_A_STREAM)
        if is_whole or not body.get("stream"):
            return _json_object(response.http_response.read())
        with response.parse() as pieces:
            whole: Json = api.collect((one.to_dict(warnings=False) for one in pieces), show)
            return whole

    def _without_key(self, data: Any) -> Any:
        """Return text or JSON data with "[key]" wherever the server has echoed the API key."""
        key = self.client.api_key  # if a function gives it, it is known only after the request
        # A server that needs no key is given some word, and hiding that would garble its replies.
        is_secret = len(key) > len("ollama") and key.lower() not in PLACEHOLDERS
        return _hide(key, data) if is_secret else data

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
    """A Template holds all of a request but its messages: the model, the tools and the options."""

    model: str
    api: str
    tools: list[Json]
    options: Json
    stream: bool
    provider: str = "custom"

    def body(self, history: Sequence[WithItsReply]) -> Json:
        """Return the request that sends these messages, each given with its raw reply, if any."""
        provider = provider_named(self.provider)
        history = provider.adapt(history)
        fields: Json = APIS[self.api].body(history, self.tools, self.options, self.stream)
        if not provider.takes_stream_options:
            fields.pop("stream_options", None)
        return {"model": self.model} | fields


def _hide(key: str, data: Any) -> Any:
    if isinstance(data, str):
        return data.replace(key, "[key]").replace(repr(key)[1:-1], "[key]")
    if isinstance(data, list):
        return [_hide(key, item) for item in data]
    if isinstance(data, dict):
        return {_hide(key, name): _hide(key, item) for name, item in data.items()}
    return data


def _json_object(content: bytes) -> Json:
    with suppress(ValueError):
        if isinstance(data := json.loads(content), dict):
            return data
    raise ModelError(
        f"The server did not answer with a JSON object: {content.decode(errors='replace')!r}\n"
        "Check the base URL; most end in /v1."
    )
