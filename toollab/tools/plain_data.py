"""A tool's return value as JSON data, with its labels and its meaning."""

import dataclasses
import math
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any

from pydantic import BaseModel
from pydantic.dataclasses import is_pydantic_dataclass
from pydantic_core import to_jsonable_python

from toollab.jsontext import Json, clip, dumps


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
    if hasattr(value, "tolist"):
        return as_data(value.tolist())
    if isinstance(value, Collection) and not isinstance(value, str | bytes | bytearray | Enum):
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
    names = getattr(value, "_fields", None) or getattr(value, "__match_args__", ())
    if isinstance(value, tuple) and names and len(names) == len(value):
        return zip(names, value, strict=True)
    if hasattr(value, "columns") and hasattr(value, "__len__"):  # any other table
        return [(name, list(value[name])) for name in value.columns]
    if hasattr(value, "keys") and issubclass(type(value), Sequence):  # a database's row
        return zip(value.keys(), value, strict=True)
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):
        return [(key, value[key]) for key in value.keys()]  # noqa: SIM118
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
