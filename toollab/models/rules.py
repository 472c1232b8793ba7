"""What real endpoints refuse with a 400. Recorded and scripted ones refuse the same."""

from collections.abc import Iterator
from typing import Any

from toollab.jsontext import TOOL_NAME, Json, parse

MAX_TOOLS = 128


def faults(request: Json) -> Iterator[str]:
    """Each reason for which a server would refuse this request."""
    yield from tool_faults(request)
    messages = request.get("messages")
    if not isinstance(messages, list) or not messages:
        yield "messages must be a list with at least one message."
        return
    waiting: list[str] = []
    for number, message in enumerate(messages):
        where = f"messages[{number}]"
        role = message.get("role") if isinstance(message, dict) else None
        if role not in ("system", "developer", "user", "assistant", "tool"):
            yield f"{where} needs a role: system, user, assistant or tool."
            return
        calls = message.get("tool_calls") if role == "assistant" else None
        if not is_content(message.get("content")) and not (calls and not message.get("content")):
            yield f"{where}.content must be text."
        if role == "tool":
            if message.get("tool_call_id") not in waiting:
                yield (
                    f"{where} is a tool result, but no call is waiting for it. Its tool_call_id "
                    "must be the id of an unanswered call in the assistant message before it."
                )
                return
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        elif calls is not None:
            yield from call_faults(calls, where)
            waiting = [call["id"] for call in calls]
    if waiting:
        yield (
            f"{len(waiting)} tool call(s) have no result. An assistant message with tool_calls "
            "must be followed by one tool message for each call id."
        )


def is_content(content: Any) -> bool:
    """Whether it is text, or a list of parts."""
    if isinstance(content, list):
        return bool(content) and all(isinstance(part, dict) and "type" in part for part in content)
    return isinstance(content, str)


def call_faults(calls: Any, where: str) -> Iterator[str]:
    """Each reason for which a server would refuse a message's `tool_calls`."""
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
    """Each reason for which a server would refuse this request's tools."""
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
