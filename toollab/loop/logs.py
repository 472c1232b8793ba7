"""Finding the messages in what was given as a log, and naming a format that cannot be read."""

from collections.abc import Mapping
from typing import Any

from toollab.jsontext import Json, plain_copy
from toollab.loop.dialects import Logged, blocks, in_chat_shapes

MAX_MESSAGES = 10_000
READABLE = "It reads Chat Completions messages, Responses items and Anthropic's messages."
LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "constructor", "HumanMessage", "AIMessage")


def messages_in(log: Any) -> list[Logged]:
    """`log` is a list of dicts or of an SDK's objects, or is a whole request."""
    items = _in_a_request(log) if isinstance(log, Mapping) else log
    if not isinstance(items, list | tuple):
        raise ValueError(
            f"from_messages takes a list of messages, not a {type(items).__name__}. "
            "Read JSON text with json.loads first."
        )
    if not 0 < len(items) <= MAX_MESSAGES:
        raise ValueError(
            f"A log must hold from 1 to {MAX_MESSAGES:,} messages, not {len(items):,}."
        )
    plain = [_as_dict(item, number) for number, item in enumerate(items, 1)]
    for number, item in enumerate(plain, 1):
        if name := _other_format(item):
            raise ValueError(
                f"Message {number} is in the format of {name}, which from_messages does not read. "
                f"{READABLE}"
            )
    return in_chat_shapes(plain)


def _in_a_request(request: Mapping[str, Any]) -> Any:
    if request.get("kind") == "saved conversation":  # its messages alone would lose its guards
        raise ValueError("This is a saved conversation. Open it with from_dict.")
    keys = [key for key in ("messages", "input", "contents") if key in request]
    if not keys:
        raise ValueError(f"from_messages found no messages or input in this dict. {READABLE}")
    items = request[keys[0]]
    if keys[0] == "input" and isinstance(items, str):
        items = [{"role": "user", "content": items}]
    system = request.get("system") or request.get("instructions")
    if system and isinstance(items, list | tuple):
        return [{"role": "system", "content": system}, *items]
    return items


def _as_dict(message: Any, number: int) -> Json:
    try:
        plain = plain_copy({"message": message}, default=_fields_of)["message"]
    except (TypeError, ValueError, RecursionError) as error:
        cause = error if isinstance(error, TypeError) else "something that is not JSON data"
        raise ValueError(f"Message {number} holds {cause}. {READABLE}") from None
    if not isinstance(plain, dict):
        return {"content": plain}
    return {key: value for key, value in plain.items() if value is not None}


def _fields_of(part: Any) -> Any:
    if not hasattr(part, "to_dict"):
        raise TypeError(f"a {type(part).__module__}.{type(part).__name__}, which is not JSON data")
    return part.to_dict()


def _other_format(item: Json) -> str:
    """Read as ours, each of these would lose its calls, and might then pass as sound."""
    parts = [*blocks(item), *blocks(item, "parts")]
    kinds, keys = [str(part.get("type")) for part in parts], {key for x in parts for key in x}
    if "role" not in item and item.get("type") in LANGCHAIN_TYPES:
        return "LangChain"
    if "part_kind" in keys:
        return "Pydantic AI"
    if "toolInvocations" in item or any(kind.startswith("tool-") for kind in kinds):
        return "Vercel's AI SDK"
    if "parts" in item and "content" not in item:
        return "Vercel's AI SDK or OpenTelemetry" if "type" in keys else "Gemini"
    if "type" not in keys and keys & {"text", "toolUse", "toolResult"}:
        return "Amazon Bedrock's Converse API"
    if item.get("role") in ("USER", "CHATBOT"):
        return "Cohere's first API"
    if "tool_name" in item and "tool_call_id" not in item:
        return "Ollama's own API"
    if item.keys() >= {"from", "value"}:
        return "ShareGPT"
    return ""
