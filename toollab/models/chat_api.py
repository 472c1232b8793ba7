"""Writing requests and reading replies, whole or streamed, for the Chat Completions API."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from toollab.errors import ModelError, RefusedError
from toollab.models.reply import MAX_CALLS, UNFINISHED, raise_reported_error
from toollab.models.tokens import logprobs_of
from toollab.text import Json, clip, dumps, read_arguments

SENT_WHOLE = {"role", "id", "type", "name", "format", "index"}  # once, or again in each piece
SIGNATURES = {"signature", "thought_signature"}
PROSE_PARTS = {"reasoning.text", "reasoning.summary", "text", "thinking"}
NOTHING: tuple[object, ...] = (None, "", [], {})


def endpoint(client: Any) -> Any:
    """Return the part of the SDK that speaks this API."""
    return client.chat.completions


def body(
    history: Sequence[tuple[Json, Any]], tools: list[Json], options: Json, stream: bool
) -> Json:
    """Return a request, with all but the name of its model."""
    request: Json = {"messages": [message for message, _ in history]}
    if tools:
        request["tools"] = tools
    if stream:
        request |= {"stream": True, "stream_options": {"include_usage": True}}
    return request | options


def read(raw: Json) -> tuple[Json, object]:
    """Return the assistant's message in a reply, and the reason why it ended."""
    match raw.get("choices"):
        case [dict(choice), *_]:
            raise_reported_error(choice)
            if isinstance(choice.get("message"), dict):
                return choice["message"], choice.get("finish_reason")
    raise ModelError(f"The server's reply holds no message: {clip(dumps(raw))}")


def collect(chunks: Iterable[Json], watch: Callable[[Json], None]) -> Json:
    """Join a stream into the reply that would have come whole, or raise if it may be cut short."""
    message: Json = {"role": "assistant"}
    choice: Json = {"index": 0, "message": message}
    raw: Json = {}
    calls = _Calls(message)
    ends_with_the_bill = False
    for chunk in chunks:
        # Usage comes once, at the end, unless the server puts it in every chunk.
        is_alone_or_first = not chunk.get("choices") or "usage" not in raw
        ends_with_the_bill = bool(chunk.get("usage")) and is_alone_or_first and bool(raw)
        raw |= {key: value for key, value in chunk.items() if value is not None}
        for part in chunk.get("choices") or []:
            if part.get("index"):  # only the first choice is used
                continue
            raise_reported_error(part)
            delta = dict(part.get("delta") or {})
            for piece in delta.pop("tool_calls", None) or []:
                calls.add(piece)
            _extend(message, delta)
            if entries := logprobs_of(chunk | {"choices": [part]}):
                choice.setdefault("logprobs", {"content": []})["content"] += entries
            if part.get("finish_reason"):
                choice["finish_reason"] = part["finish_reason"]
            watch(message)
    if "finish_reason" not in choice and not (ends_with_the_bill and _looks_whole(message)):
        raise ModelError(UNFINISHED)
    return raw | {"object": "chat.completion", "choices": [choice]}


def _looks_whole(message: Json) -> bool:
    """Return whether a message with no finish reason is complete. Empty arguments may not be."""
    functions = [call["function"] for call in message.get("tool_calls", [])]
    if message.get("function_call"):
        functions.append(message["function_call"])
    if not functions:
        return bool(message.get("content"))
    return all(_as_object(function.get("arguments")) for function in functions)


class _Calls:
    """Sorts the pieces of a stream into calls. Some servers give every call index 0, or none."""

    def __init__(self, message: Json) -> None:
        self._message = message
        self._latest: dict[object, Json] = {}  # by index, and under None the latest of all

    def add(self, piece: Json) -> None:
        calls = self._message.setdefault("tool_calls", [])
        index, call_id = piece.get("index"), piece.get("id")
        call = self._latest.get(index)
        if call_id and call and call.get("id") != call_id:  # interleaved under one index
            call = next((other for other in calls if other.get("id") == call_id), call)
        if call is None or _starts_another(piece, call):
            call = {"function": {}}
            calls.append(call)
            if len(calls) > MAX_CALLS:
                raise RefusedError(
                    f"The reply is past the limit of {MAX_CALLS} calls. None was run."
                )
        self._latest[index] = self._latest[None] = call
        _extend(call, {key: value for key, value in piece.items() if key != "index"})


def _starts_another(piece: Json, call: Json) -> bool:
    new, old = piece.get("function") or {}, call["function"]
    if not (new.get("name") and old.get("name")):
        return False
    if new["name"] != old["name"] or piece.get("id") not in (None, "", call.get("id")):
        return True
    so_far, more = old.get("arguments"), new.get("arguments")
    if more in (None, ""):  # only the name again, which is all that tells calls with no id apart
        is_complete = so_far in (None, "") or _as_object(so_far) is not None
        return is_complete and not call.get("id")
    earlier, later = _as_object(so_far), _as_object(more)
    if earlier is None:
        return False
    if earlier == later:  # sent again, or asked for twice by a server that gives no ids
        return not call.get("id")
    return {} not in (earlier, later)  # "{}" only holds the place of the real arguments


def _as_object(arguments: object) -> Json | None:
    """Return the arguments as a dict if all of them have arrived, and otherwise None."""
    if isinstance(arguments, dict):
        return arguments
    if not isinstance(arguments, str) or not arguments.rstrip().endswith(("}", '}"')):
        return None
    try:
        return read_arguments(arguments)[0]
    except ValueError:
        return None


def _extend(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        old = whole.get(key)
        if value is None:
            continue
        if key == "arguments":
            whole[key] = _joined_arguments(old, value)
        elif key in SENT_WHOLE and old not in NOTHING or key in SIGNATURES and old == value:
            continue
        else:
            whole[key] = _joined(old, value)


def _joined_arguments(old: Any, more: Any) -> Any:
    if more == "":
        return "" if old is None else old
    if old in NOTHING or (isinstance(old, str) and len(old) < 10 and old.strip() == "{}"):
        return old if old and isinstance(more, str) and not more.strip() else more
    later = _as_object(more)
    if later is not None and (earlier := _as_object(old)) is not None:
        if later in ({}, earlier):
            return old
        if isinstance(old, dict) and isinstance(more, dict):
            return old | more
    # Anything else that does not join into JSON is refused later, and the call does not run.
    return "".join(text if isinstance(text, str) else dumps(text) for text in (old, more))


def _joined(old: Any, more: Any) -> Any:
    """Return two pieces of a field as one, even if the field changes shape midway."""
    if more in NOTHING:
        return more if old is None else old
    if isinstance(more, list):
        return _joined_parts(_as_parts(old), more)
    if old in NOTHING:
        return more
    if isinstance(old, str) and isinstance(more, str | int | float):
        return old + (more if isinstance(more, str) else dumps(more))
    if isinstance(old, dict) and isinstance(more, dict):
        _extend(old, more)
        return old
    if isinstance(old, int | float):  # a count or a flag, of which the latest is right
        return f"{dumps(old)}{more}" if isinstance(more, str) else more
    return _joined_parts(_as_parts(old), _as_parts(more))


def _as_parts(value: Any) -> list[Any]:
    if value in NOTHING:
        return []
    if isinstance(value, list):
        return value
    return [value] if isinstance(value, dict) else [{"type": "text", "text": str(value)}]


def _joined_parts(parts: list[Any], more: list[Any]) -> list[Any]:
    for part in more:
        if unfinished := _continued_by(part, parts):
            _extend(unfinished, part)
        else:
            parts.append(part)
    return parts


def _continued_by(fragment: Any, parts: list[Any]) -> Json | None:
    """Return the part that a fragment continues. A signature holds only for a part's whole text."""
    if not isinstance(fragment, dict) or fragment.get("type") not in PROSE_PARTS:
        return None
    for part in reversed(parts if "index" in fragment else parts[-1:]):
        if not isinstance(part, dict) or part.get("index") != fragment.get("index"):
            continue
        ids = {one["id"] for one in (part, fragment) if one.get("id")}
        is_sealed = part.get("signature") not in (None, "", fragment.get("signature"))
        is_same = part.get("type") == fragment["type"] and len(ids) <= 1 and not is_sealed
        return part if is_same else None
    return None
