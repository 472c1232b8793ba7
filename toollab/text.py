"""Text that a model, a tool or a server wrote: reading it as JSON, and keeping it as text."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from pydantic_core import from_json

# All but tab and newline. A terminal would obey them, and they can hide or fake what is shown.
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Json = dict[str, Any]

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every provider accepts
MAX_ARGUMENT_CHARS = 1_000_000
MAX_NESTING = 50


def printable(text: str) -> str:
    """Return the text with each control code spelled out, as Python would write it."""
    return CONTROL_CODES.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def dumps(
    value: object, indent: int | None = None, default: Callable[[Any], Any] | None = None
) -> str:
    """Return JSON that keeps every language readable, with no escapes for its letters."""
    return json.dumps(value, ensure_ascii=False, indent=indent, default=default)


def clip(text: str, limit: int = 200) -> str:
    """Return a short text whole, or else its start and a note of its length."""
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text):,} characters)"


def space_after(text: str) -> str:
    """Return the space to put after a sentence, or "" after a wide mark such as 。."""
    return "" if text and unicodedata.east_asian_width(text[-1]) in ("W", "F") else " "


def in_a_row(*sentences: str) -> str:
    """Join sentences into one text."""
    return "".join(one + space_after(one) for one in sentences).strip()


def sendable(text: str) -> str:
    """Replace halves of surrogate pairs, which UTF-8 cannot carry."""
    return text.encode(errors="replace").decode()


def plain_copy(data: Json, default: Callable[[Any], Any] | None = None) -> Json:
    """Return a copy that a request can hold, or raise for NaN or for nesting that is too deep."""
    copy: Json = from_json(sendable(dumps(data, default=default)), allow_inf_nan=False)
    return copy


def parse(text: str) -> Any:
    """Parse strict JSON within the limits. A ValueError completes "The arguments …"."""
    if len(text) > MAX_ARGUMENT_CHARS:
        raise ValueError(f"are longer than the limit of {MAX_ARGUMENT_CHARS:,} characters")
    too_deep = ValueError(f"are nested deeper than the limit of {MAX_NESTING} levels")
    try:
        value = from_json(text.encode(), allow_inf_nan=False)
    except ValueError as error:
        raise too_deep if "recursion" in str(error) else ValueError("are not valid JSON") from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if any(isinstance(item, float) and math.isinf(item) for item in level):
            raise ValueError("hold a number that is too large")
        level = [inner for item in level for inner in _inside(item)]
        if not level:
            return value
    raise too_deep


def _inside(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()


def read_arguments(text: str) -> tuple[Json, list[str]]:
    """Return the arguments in `text`, and the repairs that it took to read them."""
    if not text.strip():
        return {}, ["Empty arguments were read as {}."]
    value, repairs = parse(text), []
    if isinstance(value, str) and value.lstrip().startswith("{"):
        inner = value
        value, repairs = parse(inner), ["The arguments were encoded twice, and were decoded."]
        refuse_rival_values(inner)  # now, since the repair would keep only one
    if not isinstance(value, dict):
        raise ValueError("are not a JSON object")
    return value, repairs


def refuse_rival_values(text: str) -> None:
    """Raise a ValueError if a key has two values, since an approver may read the wrong one."""
    if text.strip():
        json.loads(text, object_pairs_hook=_with_one_value_each)


def _with_one_value_each(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"give the key {clip(key, 80)!r} two different values")
    return found
