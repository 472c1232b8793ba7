"""What an MCP server gives back, or fails with, as text for a model."""

import base64
import json
from contextlib import suppress
from typing import Any

from toollab.text import dumps

TEXT_KINDS = ("text/", "application/json", "application/xml")


def text_of_result(result: Any) -> str:
    """All of a result's text and data. What is not text is named, and left out."""
    parts = [_text_of_part(part) for part in result.content]
    data = result.structured_content
    if data is not None and not _is_repeated(data, parts):
        parts.append(dumps(data))
    return "\n".join(parts)


def _text_of_part(part: Any) -> str:
    if part.type == "text":
        return str(part.text)
    if part.type == "resource_link":
        about = f" {part.description}" if part.description else ""
        return f"[A link to {part.name}: {part.uri}]{about}"
    if part.type == "resource":
        return _text_of_resource(part.resource)
    return f"[{part.type} content ({part.mime_type}) left out, as a result can hold only text]"


def _text_of_resource(resource: Any) -> str:
    text = getattr(resource, "text", None)
    if text is None and (resource.mime_type or "").startswith(TEXT_KINDS):
        with suppress(ValueError):
            text = base64.b64decode(resource.blob).decode()
    if text is None:
        return f"[{resource.uri} ({resource.mime_type}) left out, as a result can hold only text]"
    return f"[{resource.uri}]\n{text}"


def _is_repeated(data: Any, parts: list[str]) -> bool:
    """Servers usually give their data as text too, and the model should not pay for both."""
    whole, values = "\n".join(parts), [_json_or_text(part) for part in parts]
    forms = [data]
    if isinstance(data, dict) and len(data) == 1:  # a wrapper, such as {"result": 5}
        forms += data.values()
    said = [values, *values, *([parts, whole] if parts else [])]
    return bool(parts) and any(form in said for form in forms)


def _json_or_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def cause_of(error: BaseException) -> str:
    """The words of the error that began it all."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    words = str(error) or type(error).__name__
    if (code := getattr(error, "code", None)) is not None:  # a JSON-RPC error
        data = getattr(error, "data", None)
        words += f" (code {code}: {dumps(data)})" if data else f" (code {code})"
    return words
