"""Seeing through `functools.partial`, decorators and bound methods to the function inside."""

import inspect
import sys
from collections.abc import Callable, Iterator
from functools import partial, partialmethod
from typing import Any

MOST_LAYERS = 100  # a proxy may make up a `__wrapped__` for ever


def layers(function: Any) -> Iterator[Any]:
    """Yield a function, and then each function that it is known to wrap."""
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
    """Return the outermost layer that has a name and a body of its own."""
    return next(layer for layer in layers(function) if not isinstance(layer, partial))


def bound_keywords(function: Any) -> set[str]:
    """Return the parameters that a `partial` has bound by name, which no model may overrule."""
    # A class may write its __call__ as a partialmethod.
    every = (one for layer in layers(function) for one in (layer, getattr(layer, "__call__", None)))  # noqa: B004
    return {key for one in every if isinstance(one, partial) for key in one.keywords}


def is_generator(function: Any) -> bool:
    """Return whether it, or a function that it wraps, has a `yield`."""
    tests = (inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    return any(test(layer) for layer in layers(function) for test in tests)


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Return a signature, even if one of its annotations names a type that does not exist."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)
