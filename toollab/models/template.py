"""All of a request but its messages."""

from collections.abc import Sequence
from dataclasses import dataclass

from toollab.jsontext import Json
from toollab.models import chat_api, responses_api
from toollab.models.providers import provider_named

APIS = {"chat": chat_api, "responses": responses_api}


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
        if provider.is_particular:
            history = list(provider.acceptable(history))
        fields: Json = APIS[self.api].body(history, self.tools, self.options, self.stream)
        if not provider.takes_stream_options:
            fields.pop("stream_options", None)
        return {"model": self.model} | fields
