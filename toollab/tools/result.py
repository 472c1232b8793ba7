"""What a tool gave back, as text for the model and as evidence for the learner."""

import dataclasses
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from pydantic import BaseModel
from pydantic.dataclasses import is_pydantic_dataclass
from pydantic_core import to_jsonable_python

from toollab.text import Json, clip, dumps, sendable

# A class must declare that it is one. An XML element has a length and keys, and holds much more.
LISTS = (Sequence, Set, ValuesView)

# An error that leaves a call's effect unknown ends in one of these, so any copy of it tells.
STILL_GOING, STOPPED_MIDWAY, NO_WORD_OF_IT = UNSURE = (
    "may still take effect.",
    "may or may not have taken effect.",
    "may have taken effect all the same.",
)


@dataclass(frozen=True)
class ToolResult:
    """What came of a call. Only `content` goes to the model. The rest is for you.

    Attributes:
        content: The text that the model is told.
        is_error: Whether the call was refused, or its function raised.
        exception: What was raised. If `is_error` is False, it says why the function's return
            value could not become text.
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

    @property
    def has_a_value(self) -> bool:
        """Whether `content` is what the function returned, and not a word on why there is none."""
        return not self.is_error and self.exception is None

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
        return sendable(dumps(as_data(value)))
    except NameClashError as error:
        raise TypeError(
            f"The tool's result holds {error}. Rename one, or give the tool a result_converter."
        ) from error
    except (ValueError, TypeError, RecursionError) as error:
        raise TypeError(
            f"The tool's {_fault_in(value)}, which is not data. Return text, numbers, lists, "
            "dicts or models, or give the tool a result_converter."
        ) from error


def _fault_in(value: object) -> str:
    """The innermost part that is not data, and where it is."""
    place, seen = "result", set()
    while id(value) not in seen:
        seen.add(id(value))
        faulty = next(((step, part) for step, part in parts_of(value) if not _is_data(part)), None)
        if faulty is None:
            return f"{clip(place)} is a {type(value).__name__}"
        place, value = place + faulty[0], faulty[1]
    return f"{clip(place)} is a {type(value).__name__} that holds itself"


def _is_data(value: object) -> bool:
    try:
        as_data(value)
    except (ValueError, TypeError, RecursionError):
        return False
    return True


class NameClashError(ValueError):
    """Two values have one name, and JSON would keep only the last."""


def as_data(value: Any) -> Any:
    """Raises a TypeError or a ValueError for a value that is not data."""
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value) is float:
        return value if math.isfinite(value) else dumps(value)  # JSON has no NaN or Infinity
    value = _outside_numpy(_outside_pandas(value))
    if (labelled := _labelled(value)) is not None:
        return _as_object(labelled)
    if isinstance(value, LISTS) and not isinstance(value, str | bytes | bytearray | Enum):
        return [as_data(item) for item in value]
    _refuse_iterators(value)
    return as_data(to_jsonable_python(value, fallback=lambda part: _inside_a_model(part, value)))


def _inside_a_model(part: Any, whole: Any) -> Any:
    if part is whole:
        raise TypeError(f"{type(part).__name__} is not data")
    return as_data(part)


def _refuse_iterators(value: object) -> None:
    """pydantic would read a generator or an open file to its end, and there may be none."""
    if isinstance(value, Iterator):
        raise TypeError(f"{type(value).__name__} is an iterator")
    for _, part in parts_of(value):
        _refuse_iterators(part)


def _labelled(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """The names and the values, if it has names. A pydantic type chooses its own."""
    if isinstance(value, BaseModel | type) or is_pydantic_dataclass(type(value)):
        return None
    if dataclasses.is_dataclass(value):
        return [(one.name, getattr(value, one.name)) for one in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        return value.items()
    if not isinstance(value, Sequence):
        return None
    names = getattr(value, "_fields", None) or getattr(value, "__match_args__", ())
    if names and len(names) == len(value):
        return zip(names, value, strict=True)
    if hasattr(value, "keys"):  # a database's row
        return zip(value.keys(), value, strict=True)
    return None


def _as_object(labelled: Iterable[tuple[Any, Any]]) -> Json:
    found: Json = {}
    for label, item in labelled:
        name = _name_of(label)
        if name in found:
            raise NameClashError(f"two values under the name {clip(name, 80)!r}")
        found[name] = as_data(item)
    return found


def _name_of(label: Any) -> str:
    if isinstance(label, tuple):
        return ",".join(map(_name_of, label))
    data = "None" if label is None else as_data(label)
    return data if isinstance(data, str) else dumps(data)


def _outside_pandas(value: Any) -> Any:
    """A table becomes its columns, and its index is among them unless that only counts rows."""
    if (pandas := sys.modules.get("pandas")) is None:
        return value
    if value is pandas.NaT or value is pandas.NA:
        return None
    if isinstance(value, pandas.Period | pandas.Interval):
        return str(value)
    if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return list(value)
    if not isinstance(value, pandas.Series | pandas.DataFrame):
        return value
    index = value.index
    is_made_up = isinstance(index, pandas.RangeIndex) and index.name is None
    only_counts = is_made_up and index.equals(pandas.RangeIndex(len(index)))
    if isinstance(value, pandas.Series) and index.is_unique and index.nlevels == 1:
        return value.tolist() if only_counts else dict(value.items())
    table = value if only_counts else value.reset_index(allow_duplicates=True)
    return _as_object((name, column.tolist()) for name, column in table.items())


def _outside_numpy(value: Any) -> Any:
    """Its own `tolist` makes a time a bare number, and drops the names of a record's fields."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(value, numpy.ndarray | numpy.generic):
        return value
    if value.dtype.kind not in "MmV":
        return value.tolist()
    if value.ndim:
        return list(value)
    if value.dtype.names:
        return {name: value[name] for name in value.dtype.names}
    plain = value.tolist()
    is_exact = plain is None or not (value.dtype.kind == "M" or isinstance(plain, int))
    return plain if is_exact else str(value)


def parts_of(value: object) -> list[tuple[str, object]]:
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
