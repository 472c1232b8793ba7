"""What a tool gave back, as text for the model and as evidence for the learner."""

import dataclasses
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from toollab.jsontext import clip, dumps, sendable


@dataclass(frozen=True)
class ToolResult:
    """What came of a call. Only `content` goes to the model. The rest is for you.

    Attributes:
        content: The text that the model is told.
        is_error: Whether the call was refused, or failed.
        exception: What was raised, if anything was.
        traceback: Where it was raised, unless it was a ToolError.
        python_call: The call as Python ran it. It is empty if the function never ran.
        printed: What the function printed.
        repairs: What had to be changed in the arguments.
        seconds: How long it took.
    """

    content: str
    is_error: bool = False
    exception: BaseException | None = field(default=None, repr=False, compare=False)
    traceback: str = field(default="", repr=False)
    python_call: str = field(default="", repr=False)
    printed: str = field(default="", repr=False)
    repairs: tuple[str, ...] = field(default=(), repr=False)
    seconds: float = field(default=0.0, repr=False, compare=False)

    @classmethod
    def error(cls, message: str) -> "ToolResult":
        """A result that tells the model of an error."""
        return cls(sendable(f"Error: {message}"), is_error=True)


def to_text(value: object) -> str:
    """Text stays as it is, None says that the work is done, and other data becomes JSON."""
    if value is None:
        return "Done."
    if type(value) is str:
        return sendable(value)
    try:
        return sendable(dumps(_as_data(value)))
    except (ValueError, TypeError, RecursionError) as error:
        raise TypeError(
            f"The tool's {_fault_in(value)}, which is not data. Return text, numbers, lists, "
            "dicts or models, or give the tool a result_converter."
        ) from error


def _as_data(value: object) -> Any:
    _refuse_iterators(value)
    return _with_finite_numbers(to_jsonable_python(value, fallback=_nearest_data))


def _nearest_data(value: Any) -> Any:
    """For the kinds of data that pydantic does not know."""
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and others like them
        return value.tolist()
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):  # such as sqlite3.Row
        return dict(value)
    if isinstance(value, Collection):
        return list(value)
    raise TypeError(f"{type(value).__name__} is not data")


def _with_finite_numbers(data: Any) -> Any:
    """JSON has no NaN or Infinity, so those become text."""
    if isinstance(data, float) and not math.isfinite(data):
        return dumps(data)
    if isinstance(data, dict):
        return {key: _with_finite_numbers(item) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_finite_numbers(item) for item in data]
    return data


def _refuse_iterators(value: object) -> None:
    # pydantic would read a generator or an open file to its end, and there may be none.
    if isinstance(value, Iterator):
        raise TypeError(f"{type(value).__name__} is an iterator")
    for _, part in _parts(value):
        _refuse_iterators(part)


def _parts(value: object) -> list[tuple[str, object]]:
    """What a value holds, each after the Python that reaches it."""
    if isinstance(value, Mapping):
        return [(f"[{key!r}]", item) for key, item in value.items()]
    if isinstance(value, list | tuple | set | frozenset):
        return [(f"[{index}]", item) for index, item in enumerate(value)]
    if isinstance(value, BaseModel):
        return [(f".{name}", item) for name, item in value]
    if dataclasses.is_dataclass(value):
        names = [one.name for one in dataclasses.fields(value)]
        return [(f".{name}", getattr(value, name, None)) for name in names]
    return []


def _fault_in(value: object) -> str:
    """The innermost part that is not data, and where it is."""
    place, seen = "result", set()
    while id(value) not in seen:
        seen.add(id(value))
        faulty = next(((step, part) for step, part in _parts(value) if not _is_data(part)), None)
        if faulty is None:
            return f"{clip(place)} is a {type(value).__name__}"
        place, value = place + faulty[0], faulty[1]
    return f"{clip(place)} is a {type(value).__name__} that holds itself"


def _is_data(value: object) -> bool:
    try:
        _as_data(value)
    except (ValueError, TypeError, RecursionError):
        return False
    return True
