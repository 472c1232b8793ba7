"""Finding a model's reasoning, which each server keeps in a place of its own."""

from typing import Any

from toollab.jsontext import Json

FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
WORDS_OF_A_PART = ("text", "summary", "thinking", "content")


def reasoning_of(message: Json, raw: Json | None) -> str:
    """What the model wrote before its reply, as far as the server shows it."""
    for field in FIELDS:
        if words := _words(message.get(field)):
            return words
    match raw:
        case {"choices": [{"message": {"content": list(parts)}}, *_]} | {"output": list(parts)}:
            return _words([part for part in parts if _is_reasoning(part)])
    return ""


def _is_reasoning(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")


def _words(value: Any) -> str:
    if isinstance(value, dict):
        value = [value.get(key) for key in WORDS_OF_A_PART]
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_words, value)))
    return value.strip() if isinstance(value, str) else ""
