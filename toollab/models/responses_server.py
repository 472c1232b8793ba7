"""Serving the Responses API from a backend whose replies are Chat Completions."""

from collections.abc import Iterator
from typing import Any

from toollab.models.reply import text_of, usage_of
from toollab.models.tokens import LOGPROBS, logprobs_of
from toollab.text import Json, clip

ONLY_HERE = {"input", "instructions", "store", "include", "text", "reasoning"}


class InvalidRequestError(ValueError):
    """A server would refuse this request, for the reason in the message."""


def is_for_responses(request: Json) -> bool:
    """Return whether a request is written for the Responses API."""
    return "input" in request and "messages" not in request


def as_chat(request: Json) -> Json:
    """Return the same request for Chat Completions, unless it is written so already."""
    if not is_for_responses(request):
        return request
    if request.get("previous_response_id") or request.get("conversation"):
        raise InvalidRequestError("No earlier response is stored here. Send all items in input.")
    chat = {key: value for key, value in request.items() if key not in ONLY_HERE}
    chat["messages"] = _messages(request)
    if request.get("tools"):
        chat["tools"] = [_nested(tool, "Each tool") for tool in request["tools"]]
    if isinstance(request.get("tool_choice"), dict):
        chat["tool_choice"] = _nested(request["tool_choice"], "tool_choice")
    if "max_output_tokens" in chat:
        chat["max_tokens"] = chat.pop("max_output_tokens")
    if LOGPROBS in (request.get("include") or ()):
        chat["logprobs"] = True
    match request.get("reasoning"):
        case {"effort": effort}:
            chat["reasoning_effort"] = effort
    match request.get("text"):
        case {"format": {"type": "json_schema", **schema}}:
            chat["response_format"] = {"type": "json_schema", "json_schema": schema}
        case {"format": form}:
            chat["response_format"] = form
    return chat


def _nested(flat: Any, what: str) -> Json:
    match flat:
        case {"type": "function", **function} if "name" in function:
            return {"type": "function", "function": function}
    raise InvalidRequestError(
        f'{what} must be flat in the Responses API: {{"type": "function", "name": ...}}.'
    )


def _messages(request: Json) -> list[Json]:
    items = request["input"]
    if not isinstance(items, list):
        items = [{"role": "user", "content": items}]
    messages: list[Json] = []
    if request.get("instructions"):
        messages.append({"role": "system", "content": request["instructions"]})
    for number, item in enumerate(items):
        last = messages[-1] if messages else {}
        match item:
            case {"type": "function_call", "call_id": call_id, "name": name, "arguments": text}:
                if last.get("role") != "assistant":
                    messages.append({"role": "assistant", "content": None})
                call = {"id": call_id, "type": "function"}
                call["function"] = {"name": name, "arguments": text}
                messages[-1].setdefault("tool_calls", []).append(call)
            case {"type": "function_call_output", "call_id": call_id, "output": str(output)}:
                messages.append({"role": "tool", "tool_call_id": call_id, "content": output})
            case {"role": "assistant", "content": content} if last.get("role") == "assistant":
                last["content"] = text_of(last["content"]) + text_of(content)  # one reply's items
            case {"role": "system" | "developer" | "user" | "assistant", "content": content}:
                messages.append({"role": item["role"], "content": _text(content, number)})
            case {"type": "reasoning"}:
                pass
            case _:
                raise InvalidRequestError(
                    f"input[{number}] must be a message, a function_call, or a "
                    f"function_call_output with a call_id and text as its output: {clip(str(item))}"
                )
    return messages


def _text(content: Any, number: int) -> str:
    parts = content if isinstance(content, list) else [content]
    if not all(isinstance(part, str) or text_of([part]) for part in parts):
        raise InvalidRequestError(f"Only text is taken here, and input[{number}] holds more.")
    return text_of(content)


def as_response(completion: Json) -> Json:
    """Return the same reply in the Responses API. An error, or a response, stays as it is."""
    if not completion.get("choices"):
        return completion
    choice = completion["choices"][0]
    message, output = choice["message"], []
    if text := text_of(message.get("content")):
        part = {"type": "output_text", "text": text, "annotations": []}
        content = [part | {"logprobs": logprobs_of(completion)}]
        output.append({"type": "message", "role": "assistant", "content": content})
    for call in message.get("tool_calls") or ():
        output.append({"type": "function_call", "call_id": call.get("id")} | call["function"])
    reasons = {"length": "max_output_tokens", "content_filter": "content_filter"}
    reason, usage = reasons.get(choice.get("finish_reason")), usage_of(completion)
    status = "incomplete" if reason else "completed"
    return {
        "id": completion.get("id"),
        "object": "response",
        "created_at": completion.get("created"),
        "model": completion.get("model"),
        "status": status,
        "incomplete_details": reason and {"reason": reason},
        "output": [item | {"status": status} for item in output],
        "usage": usage
        and {
            "input_tokens": usage["prompt_tokens"],
            "output_tokens": usage["completion_tokens"],
            "total_tokens": usage["total_tokens"],
        },
    }


def events(response: Json) -> Iterator[Json]:
    """Yield a response as a streaming server would send it, with each text in one piece."""
    if response.get("error"):
        yield {"type": "error", "error": response["error"]}
        return
    begun = response | {"status": "in_progress", "output": []}
    yield {"type": "response.created", "response": begun}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item.get("id")}
        for kind, fields in _growth(item):
            yield {"type": f"response.{kind}"} | place | fields
        yield {"type": "response.output_item.done", "item": item} | place
    yield {"type": f"response.{response['status']}", "response": response}


def _growth(item: Json) -> Iterator[tuple[str, Json]]:
    if item["type"] == "function_call":
        yield "output_item.added", {"item": item | {"arguments": ""}}
        yield "function_call_arguments.delta", {"delta": item["arguments"]}
        yield "function_call_arguments.done", {key: item[key] for key in ("name", "arguments")}
        return
    yield "output_item.added", {"item": item | {"content": []}}
    for index, part in enumerate(item.get("content") or ()):
        if part["type"] == "output_text":
            place = {"content_index": index, "logprobs": []}
            yield "content_part.added", place | {"part": part | {"text": ""}}
            yield "output_text.delta", place | {"delta": part["text"]}
            yield "output_text.done", place | {"text": part["text"]}
