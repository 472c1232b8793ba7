"""Translating between the Responses API and the Chat Completions messages that the loop keeps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from toollab.errors import ModelError
from toollab.models.reply import (
    UNFINISHED,
    holds_a_refusal,
    raise_reported_error,
    text_of,
    without_commentary,
)
from toollab.models.tokens import LOGPROBS
from toollab.text import Json, clip, dumps


def endpoint(client: Any) -> Any:
    """Return the part of the SDK that speaks this API."""
    return client.responses


def body(
    history: Sequence[tuple[Json, Any]], tools: list[Json], options: Json, stream: bool
) -> Json:
    """Return a request without its model. Chat Completions' options get this API's names."""
    if options.get("store") is False:
        history = [(message, None if _is_forgotten(raw) else raw) for message, raw in history]
    request: Json = {"input": [item for message, raw in history for item in _items(message, raw)]}
    if tools:  # this API tries strict mode unless it is told not to
        request["tools"] = [
            {"type": "function", "strict": False} | one["function"] for one in tools
        ]
    if stream:
        request["stream"] = True
    for key, value in options.items():
        match key, value:
            case "tool_choice", {"function": {"name": name}}:
                request[key] = {"type": "function", "name": name}
            case (("max_tokens" | "max_completion_tokens"), _):
                request["max_output_tokens"] = value
            case "response_format", dict():
                form = {"type": value.get("type")} | value.get("json_schema", {})
                request["text"] = options.get("text", {}) | {"format": form}
            case "text", _ if "response_format" in options:
                pass  # it goes with the format
            case "reasoning_effort", _:
                request["reasoning"] = {"effort": value}
            case "logprobs", _:
                pass  # it is asked for below
            case _:
                request[key] = value
    if options.get("logprobs"):
        request["include"] = [*request.get("include", ()), LOGPROBS]
    return request


def _is_forgotten(raw: Json | None) -> bool:
    """Return whether a reply has reasoning that was neither stored nor sent, and so is lost."""
    output = (raw or {}).get("output", ())
    return any(item["type"] == "reasoning" and not item.get("encrypted_content") for item in output)


def _items(message: Json, raw: Json | None) -> Iterator[Json]:
    if message["role"] == "tool":
        call_id = message["tool_call_id"]
        yield {"type": "function_call_output", "call_id": call_id, "output": message["content"]}
        return
    calls = (
        {"type": "function_call", "call_id": call["id"]}
        | {key: call["function"][key] for key in ("name", "arguments")}
        for call in message.get("tool_calls", ())
    )
    output = list(_echo(raw["output"])) if raw and "choices" not in raw else []
    while output and output[-1]["type"] == "reasoning":  # refused unless something follows it
        output.pop()
    if output:  # reasoning goes back in its place, beside the repaired calls
        for item in output:
            yield item | next(calls) if item["type"] == "function_call" else item
        return
    if message["content"] is not None:
        yield {"role": message["role"], "content": message["content"]}
    yield from calls


def _echo(output: list[Json]) -> Iterator[Json]:
    """Yield the items of a reply that may be sent back to the server."""
    for item in output:
        match item:
            case {"type": "reasoning" | "function_call"}:
                yield item
            case {"type": "message", "role": "assistant", "content": [{"text": str()}, *_]}:
                # Logprobs are far larger than the text, and the server has no use for them.
                yield item | {"content": [_without(x, "logprobs") for x in item["content"]]}
            case {"type": "message"}:
                phase = {"phase": item["phase"]} if item.get("phase") else {}
                text = text_of(item.get("content"))
                yield {"type": "message", "role": "assistant", "content": text} | phase


def _without(part: Any, key: str) -> Any:
    return {x: value for x, value in part.items() if x != key} if isinstance(part, dict) else part


def read(raw: Json) -> tuple[Json, object]:
    """Return the assistant's message in a reply, and the reason why it ended."""
    output = raw.get("output")
    if raw.get("status") in ("failed", "cancelled", "queued", "in_progress"):
        raise ModelError(f"The server left the reply {raw['status']}. Try the step again.")
    if not isinstance(output, list) or "choices" in raw:
        raise ModelError(f"The server's reply holds no output: {clip(dumps(raw))}")
    reason = None
    if raw.get("status") == "incomplete":
        filtered = (raw.get("incomplete_details") or {}).get("reason") == "content_filter"
        reason = "content_filter" if filtered else "length"
    elif any(_is_half_a_call(item) for item in output):
        raise ModelError(UNFINISHED)
    return _message(output), reason


def _is_half_a_call(item: Json) -> bool:
    return item["type"] == "function_call" and item.get("status") in ("in_progress", "incomplete")


def _message(output: Iterable[Json]) -> Json:
    text, calls, is_refusal = "", [], False
    for item in without_commentary(list(output)):
        if item["type"] == "message":
            text += text_of(item.get("content"))
            is_refusal |= holds_a_refusal(item)
        elif item["type"] == "function_call":
            function = {key: item.get(key) for key in ("name", "arguments")}
            calls.append({"id": item.get("call_id"), "function": function})
    return {"content": text, "tool_calls": calls} | ({"refusal": text} if is_refusal else {})


def collect(events: Iterable[Json], watch: Callable[[Json], None]) -> Json:
    """Show the pieces of a stream as they come, and return the whole reply from its last event."""
    growing: dict[object, Json] = {}
    finished: list[Json] = []
    for event in events:
        kind, place = event.get("type", "").removeprefix("response."), event.get("output_index")
        if kind in ("completed", "incomplete", "failed"):
            raw: Json = event["response"]
            begun = [item for item in growing.values() if item["type"] == "function_call"]
            ended = [item for item in finished if item["type"] == "function_call"]
            if kind == "completed" and not raw.get("output") and len(ended) < len(begun):
                break
            return raw | {"output": raw.get("output") or finished}
        if kind == "error":
            raise_reported_error({"error": event})
        elif kind == "output_item.added":
            growing[place] = event["item"] | {"content": "", "arguments": ""}
        elif kind == "output_item.done":
            finished.append(event["item"])
        elif kind in ("output_text.delta", "function_call_arguments.delta"):
            item = growing.setdefault(place, {"type": "message", "content": "", "arguments": ""})
            item["content" if kind == "output_text.delta" else "arguments"] += event["delta"]
        watch(_message(growing.values()))
    raise ModelError(UNFINISHED)
