"""The rules that a request must keep. A *fault* is a reason for which a server would refuse it."""

from collections.abc import Iterator
from typing import Any

from toollab.text import TOOL_NAME, Json, clip, parse

MAX_TOOLS = 128
ORDER_RULE = (
    "An assistant message with tool_calls must be followed by one tool message for each call id."
)
RESPONSES_ORDER_RULE = (
    "Each function_call in input must be followed by one output with its call_id."
)


def faults(request: Json, is_for_responses: bool = False) -> Iterator[str]:
    """Yield each fault of a request, which is given in the shape of Chat Completions."""
    yield from tool_faults(request)
    messages = request.get("messages")
    if not isinstance(messages, list) or not messages:
        yield "messages must be a list with at least one message."
        return
    waiting: list[str] = []
    for number, message in enumerate(messages):
        where, message = f"messages[{number}]", message if isinstance(message, dict) else {}
        if fault := fault_in_order(message, waiting):
            yield _out_of_order(f"{where} is out of place. {fault}", is_for_responses)
            return
        calls = message.get("tool_calls") if message["role"] == "assistant" else None
        if not is_content(message.get("content")) and not (calls and not message.get("content")):
            yield f"{where}.content must be text."
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        elif calls is not None:
            yield from call_faults(calls, where)
            waiting = [call["id"] for call in calls]
    if waiting:
        yield _out_of_order(f"{len(waiting)} tool call(s) have no result.", is_for_responses)


def _out_of_order(detail: str, is_for_responses: bool) -> str:
    return RESPONSES_ORDER_RULE if is_for_responses else f"{detail} {ORDER_RULE}"


def fault_in_order(message: Json, waiting: list[str]) -> str:
    """Return why a message cannot come next while these calls wait for results, or else ""."""
    role, listed = message.get("role"), ", ".join(map(clip, waiting)) or "none"
    if role not in ("system", "developer", "user", "assistant", "tool"):
        return f"Its role is {clip(str(role), 40)!r}, and must be system, user, assistant or tool."
    if role != "tool":
        return f"It comes before the result of {listed}." if waiting else ""
    if (call_id := message.get("tool_call_id")) not in waiting:
        return (
            f"No call is waiting with its tool_call_id, {clip(str(call_id))!r}. Waiting: {listed}."
        )
    return ""


def is_content(content: Any) -> bool:
    """Return whether a message's content is text, or a list of parts."""
    if isinstance(content, list):
        return bool(content) and all(isinstance(part, dict) and "type" in part for part in content)
    return isinstance(content, str)


def call_faults(calls: Any, where: str) -> Iterator[str]:
    """Yield each fault of a message's `tool_calls`."""
    if not isinstance(calls, list) or not calls:
        yield f"The tool_calls of {where} must hold at least one call, or be left out."
        return
    seen = set()
    for call in calls:
        match call:
            case {"id": str(call_id), "function": {"name": str(name), "arguments": str(text)}}:
                if not call_id or call_id in seen:
                    yield f"{where} has an empty or repeated call id."
                seen.add(call_id)
                yield from _name_faults(name)
                try:
                    parse(text)
                except ValueError as error:
                    yield f"The arguments of a call in {where} {error}."
            case _:
                yield f"Each call in {where} needs an id, a name, and arguments as JSON text."


def tool_faults(request: Json) -> Iterator[str]:
    """Yield each fault of a request's tools."""
    tools = request.get("tools") or []
    if not isinstance(tools, list) or len(tools) > MAX_TOOLS:
        yield f"tools must be a list of at most {MAX_TOOLS}."
    for option in ("parallel_tool_calls", "tool_choice"):
        if option in request and not tools:
            yield f"{option} is allowed only when tools are given."
    for entry in tools:
        match entry:
            case {"type": "function", "function": {"name": str(name)} as function}:
                yield from _name_faults(name)
                schema = function.get("parameters", {"type": "object"})
                if not isinstance(schema, dict) or schema.get("type") != "object":
                    yield f'The parameters of {name} must be a schema of type "object".'
            case _:
                yield 'Each tool must look like {"type": "function", "function": {"name": ...}}.'


def _name_faults(name: str) -> Iterator[str]:
    if not TOOL_NAME.fullmatch(name):
        yield f"The tool name {name!r} does not match {TOOL_NAME.pattern}."
