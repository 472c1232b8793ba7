"""Turning what a tool returned into text, without dropping any of it or leaking anything else."""

import dataclasses
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from enum import Enum
from typing import Any

from pydantic import BaseModel
from pydantic.dataclasses import is_pydantic_dataclass
from pydantic_core import to_jsonable_python

from toollab.text import Json, clip, dumps, sendable

# A class must declare that it is one. An XML element has a length and keys, and holds much more.
LISTS = (Sequence, Set, ValuesView)


def to_text(value: object) -> str:
    """Return text as it is, "Done." for None, and JSON for any other data."""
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
            f"The tool's {_describe_bad_part(value)}, which is not data. Return text, numbers, "
            "lists, dicts or models, or give the tool a result_converter."
        ) from error


def _describe_bad_part(value: object) -> str:
    """Name the innermost part of a value that is not data, and say where it is."""
    place, seen = "result", set()
    while id(value) not in seen:
        seen.add(id(value))
        bad = next(((step, part) for step, part in _parts_of(value) if not _is_data(part)), None)
        if bad is None:
            return f"{clip(place)} is a {type(value).__name__}"
        place, value = place + bad[0], bad[1]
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
    """Return a value as JSON data, or raise a TypeError or a ValueError if it is not data."""
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value) is float:
        return value if math.isfinite(value) else dumps(value)  # JSON has no NaN or Infinity
    value = _from_numpy(_from_pandas(value))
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
    """Raise if a value holds an iterator, which pydantic would read to an end that may not come."""
    if isinstance(value, Iterator):
        raise TypeError(f"{type(value).__name__} is an iterator")
    for _, part in _parts_of(value):
        _refuse_iterators(part)


def _labelled(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """Return the names and values of a record, or None. A pydantic type chooses its own names."""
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


def _from_pandas(value: Any) -> Any:
    """Return a pandas table as its columns, with its index unless that only counts the rows."""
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


def _from_numpy(value: Any) -> Any:
    """Return a NumPy value as Python's. `tolist` would lose times and the names of fields."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(value, numpy.ndarray | numpy.generic):
        return value
    if value.dtype.kind not in "MmV":
        return value.tolist()
    if value.ndim:
        return list(value)
    if value.dtype.names:
        return {name: value[name] for name in value.dtype.names}
    native = value.tolist()
    is_exact = native is None or not (value.dtype.kind == "M" or isinstance(native, int))
    return native if is_exact else str(value)


def _parts_of(value: object) -> list[tuple[str, object]]:
    """Return each part of a value, after the Python that reaches it, such as `[0]` or `.name`."""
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
