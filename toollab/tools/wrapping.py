"""Seeing through `functools.partial`, decorators and bound methods to the function inside."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, partialmethod
from types import CodeType
from typing import Any

MOST_LAYERS = 100  # a proxy may make up a `__wrapped__` for ever


def layers(function: Any) -> Iterator[Any]:
    """The function itself, and then each one that it is known to wrap."""
    for _ in range(MOST_LAYERS):
        if function is None:
            return
        yield function
        if isinstance(function, partial | partialmethod):
            function = function.func
        elif inspect.ismethod(function):
            function = function.__func__
        else:
            function = getattr(function, "__wrapped__", None)


def without_partials(function: Any) -> Any:
    """The outermost layer that has a name and a body of its own."""
    return next(layer for layer in layers(function) if not isinstance(layer, partial))


def bound_keywords(function: Any) -> set[str]:
    """The parameters that some layer has filled in by name. A model must not overrule them."""
    return {
        key for layer in layers(function) if isinstance(layer, partial) for key in layer.keywords
    }


def mentions(function: Any, plain: Any) -> bool:
    """Whether its body names this function, or something that wraps it."""
    bodies = (one for x in (function, type(function).__call__) for one in layers(x))
    for body in filter(inspect.isfunction, bodies):
        names = set(_names_in(body.__code__))
        values = [body.__globals__.get(name) for name in names]
        with suppress(ValueError):  # a variable that has no value yet
            values += [cell.cell_contents for cell in body.__closure__ or ()]
        is_held = any(layer is plain for one in filter(callable, values) for layer in layers(one))
        if is_held or getattr(plain, "__name__", None) in names:
            return True
    return False


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Python 3.14 works out annotations only when asked. A faulty one must not raise here."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)
