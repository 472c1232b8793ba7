"""The Chat Completions wire format."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from toollab.errors import ModelError
from toollab.jsontext import Json, clip, dumps
from toollab.models.failures import refuse_error_body
from toollab.models.stream import join_stream


def endpoint(client: Any) -> Any:
    """The part of the SDK that speaks this API."""
    return client.chat.completions


def body(
    history: Sequence[tuple[Json, Any]], tools: list[Json], options: Json, stream: bool
) -> Json:
    """A request, all but its model."""
    request: Json = {"messages": [message for message, _ in history]}
    if tools:
        request["tools"] = tools
    if stream:
        request |= {"stream": True, "stream_options": {"include_usage": True}}
    return request | options


def read(raw: Json) -> tuple[Json, object]:
    """The assistant's message, and why it ended."""
    match raw.get("choices"):
        case [dict(choice), *_]:
            refuse_error_body(choice)
            if isinstance(choice.get("message"), dict):
                return choice["message"], choice.get("finish_reason")
    raise ModelError(f"The server's reply holds no message: {clip(dumps(raw))}")


def collect(chunks: Iterable[Json], watch: Callable[[Json], None]) -> Json:
    """Show the pieces as they come, and return the whole reply."""
    return join_stream(chunks, watch)
