"""What a tool gave back, as text for the model and as evidence for the learner."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from toollab.jsontext import dumps, sendable


@dataclass(frozen=True)
class ToolResult:
    """Only `content` goes to the model. The rest is for you."""

    content: str
    is_error: bool = False
    exception: BaseException | None = field(default=None, repr=False, compare=False)
    traceback: str = field(default="", repr=False)
    python_call: str = field(default="", repr=False)  # empty if the function never ran
    printed: str = field(default="", repr=False)
    repairs: tuple[str, ...] = field(default=(), repr=False)
    seconds: float = field(default=0.0, repr=False, compare=False)

    @classmethod
    def error(cls, message: str) -> "ToolResult":
        return cls(sendable(f"Error: {message}"), is_error=True)


def to_text(value: object) -> str:
    """Text stays as it is, None says that the work is done, and other data becomes JSON."""
    if value is None:
        return "Done."
    if type(value) is str:
        return sendable(value)
    try:
        _refuse_iterators(value)
        return sendable(dumps(to_jsonable_python(value, inf_nan_mode="strings")))
    except (ValueError, TypeError, RecursionError) as error:
        raise TypeError(
            f"The tool returned a {type(value).__name__} that is not data. Return text, numbers, "
            "lists, dicts or models, or give the tool a result_converter."
        ) from error


def _refuse_iterators(value: object) -> None:
    # pydantic would read a generator or an open file to its end, and there may be none.
    if isinstance(value, Iterator):
        raise TypeError(f"{type(value).__name__} is an iterator")
    if isinstance(value, BaseModel):
        value = vars(value)
    elif dataclasses.is_dataclass(value):
        value = [getattr(value, item.name, None) for item in dataclasses.fields(value)]
    if isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            _refuse_iterators(item)
