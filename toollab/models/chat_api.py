"""The Chat Completions wire format, whole and streamed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from toollab.errors import ModelError
from toollab.jsontext import Json, clip, dumps, read_arguments
from toollab.models.failures import UNFINISHED, refuse_error_body
from toollab.models.reply import MAX_CALLS

USAGE = ("prompt_tokens", "completion_tokens")


def endpoint(client: Any) -> Any:
    return client.chat.completions


def body(
    history: Sequence[tuple[Json, Any]], tools: list[Json], options: Json, stream: bool
) -> Json:
    request: Json = {"messages": [message for message, _ in history]}
    if tools:
        request["tools"] = tools
    if stream:
        request |= {"stream": True, "stream_options": {"include_usage": True}}
    return request | options


def read(raw: Json) -> tuple[Json, object]:
    """The assistant's message, and why it ended."""
    match raw.get("choices"):
        case [{"message": dict(message)} as choice, *_]:
            refuse_error_body(choice)
            return message, choice.get("finish_reason")
    raise ModelError(f"The server's reply holds no message: {clip(dumps(raw))}")


def collect(chunks: Iterable[Json], watch: Callable[[Json], None]) -> Json:
    """Join a stream into the reply that would have come whole."""
    message: Json = {"role": "assistant"}
    choice: Json = {"index": 0, "message": message}
    raw: Json = {}
    open_calls: dict[object, Json] = {}
    for chunk in chunks:
        raw |= {key: value for key, value in chunk.items() if value is not None}
        for part in chunk.get("choices") or []:
            if part.get("index"):  # only the first choice is used
                continue
            refuse_error_body(part)
            delta = dict(part.get("delta") or {})
            for piece in delta.pop("tool_calls", None) or []:
                _add_piece(piece, message.setdefault("tool_calls", []), open_calls)
            _extend(message, delta)
            if part.get("finish_reason"):
                choice["finish_reason"] = part["finish_reason"]
            watch(message)
    if "finish_reason" not in choice and "usage" not in raw:
        raise ModelError(UNFINISHED)
    return raw | {"object": "chat.completion", "choices": [choice]}


def _extend(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        old: Any = whole.get(key)
        if key in ("role", "id", "type", "name"):  # sent once, or repeated whole
            whole[key] = old or value
        elif isinstance(value, dict) and isinstance(old, dict):
            _extend(old, value)
        elif isinstance(value, str | list) and type(old) is type(value):
            whole[key] += value
        elif value not in (None, "") or (value == "" and old is None):
            whole[key] = value


def _add_piece(piece: Json, calls: list[Json], open_calls: dict[object, Json]) -> None:
    index, call_id = piece.get("index"), piece.get("id")
    call = open_calls.get(index)
    if call_id and call and call.get("id") != call_id:  # interleaved under one index
        call = next((other for other in calls if other.get("id") == call_id), call)
    if call is None or _starts_another(piece, call):
        calls.append(call := {"function": {}})
        if len(calls) > MAX_CALLS:
            raise ModelError(f"The reply is past the limit of {MAX_CALLS} calls. None was run.")
    open_calls[index] = open_calls[None] = call
    _extend(call, {key: value for key, value in piece.items() if key != "index"})


def _starts_another(piece: Json, call: Json) -> bool:
    """Some servers give every call index 0, or none, so the index alone cannot tell."""
    new, old = piece.get("function") or {}, call["function"]
    if not (new.get("name") and old.get("name")):
        return False
    if new["name"] != old["name"] or piece.get("id") not in (None, "", call.get("id")):
        return True
    so_far, more = old.get("arguments") or "", new.get("arguments") or ""
    if not isinstance(so_far, str) or not so_far:
        return bool(so_far) or not (more or piece.get("id"))
    try:
        read_arguments(so_far)
    except ValueError:
        return False
    return bool(more) or not piece.get("id")
