"""A Model: where a conversation's replies come from."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from toollab.errors import DefinitionError, ModelError
from toollab.jsontext import Json, plain_copy
from toollab.models.offline import Endpoint
from toollab.models.providers import provider_named
from toollab.models.reply import Reply
from toollab.models.rules import MAX_TOOLS
from toollab.models.sending import TYPED_FIELDS, Sending, Watcher
from toollab.models.template import APIS, Template

if TYPE_CHECKING:
    from openai import OpenAI

NOT_OPTIONS = TYPED_FIELDS | {"extra_headers", "extra_query", "timeout"}
OPTIONS_FOR_TOOLS = {"tool_choice", "parallel_tool_calls"}  # servers refuse them with no tools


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
    """

    client: "OpenAI"
    name: str
    api: str = "chat"
    _: KW_ONLY
    provider: str = "custom"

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

    @property
    def steady_options(self) -> Json:
        """For a request of your own: temperature 0, unless the server might refuse it."""
        is_own_server = self.provider != "custom" and not provider_named(self.provider).key_variable
        return {"temperature": 0} if self._endpoint or is_own_server else {}

    def answering(self, body: Json) -> "Model":
        """The model to send this request to: this one, or the live one if it is not recorded."""
        if self._endpoint and self.lessons and self._endpoint.original(body) is None:
            return self.live or self
        return self

    def questions_after(self, body: Json) -> list[str]:
        """What a user can say after this request's messages, and get a recorded answer to."""
        return self._endpoint.questions_after(body) if self._endpoint else []

    def template(self, tools: list[Json], options: Json, stream: bool) -> Template:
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
        """Send one request, and return its reply, repaired and labelled with who wrote it."""
        started = time.perf_counter()
        endpoint = self._endpoint
        original = endpoint.original(body) if endpoint else None
        sending = Sending(self.client, APIS[self.api], watch)
        reply = sending.reply_to(body, set(used_ids), self.provider)
        if endpoint and original:
            reply.source = endpoint.source
            reply.model, reply.seconds = original
        else:
            writer = self.live or self
            reply.source, reply.model = writer.source, writer.name
            reply.seconds = time.perf_counter() - started
        return reply

    def _usable_live(self) -> "Model | None":
        with suppress(ModelError):  # a broken setting is reported by the request that needs it
            return self.live
        return None

    @property
    def _endpoint(self) -> Endpoint | None:
        transport = getattr(self.client._client, "_transport", None)
        return transport if isinstance(transport, Endpoint) else None

    def __repr__(self) -> str:
        if self.source == "scripted":
            return "<Model: scripted replies, not a model's>"
        if self._endpoint and (live := self._usable_live()):
            return f"<Model: recorded replies from {self.name}, or else live from {live.name}>"
        return f"<Model: {self.source} replies from {self.name}>"
