"""`@tool` makes a Tool from a function, and `tools_from` finds the tools of an object."""

import copy
import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from types import MethodType
from typing import Any, overload

from toollab.errors import DefinitionError
from toollab.text import Json
from toollab.tools.closing import may_take_more_keys
from toollab.tools.definition import ToolDefinition
from toollab.tools.options import check_names, takes_tool_options
from toollab.tools.signature import Signature
from toollab.tools.tool import Tool, tool_inside
from toollab.tools.validation import Checker
from toollab.tools.wrapping import bound_keywords, signature_of

Offered = Iterable[object]  # Tools, plain functions, and objects with @tool methods


@overload
def tool(function: Any, /, **options: Any) -> Tool: ...
@overload
def tool(**options: Any) -> Callable[[Any], Tool]: ...
@takes_tool_options
def tool(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    **options: Any,
) -> Tool | Callable[[Any], Tool]:
    """Derive a Tool from a function's signature and docstring.

        @tool
        def get_weather(city: Annotated[str, "City name"]):
            "Look up today's weather. Use when the user asks about rain."

    The function stays callable, and is registered nowhere: offer it with `tools=[...]`.
    Given a Tool, this returns a copy that differs only in what you name. So does a
    `functools.partial` of one, or a decorator that uses `functools.wraps`.

    Args:
        function: A function or method with annotated parameters. It may be async.
        name: What the model calls it. The default is the function's name.
        description: What it does, and when to use it. The default is the docstring.
    """
    check_names(options)
    if function is None:
        return partial(tool, name=name, description=description, **options)
    if inner := tool_inside(function):
        description = description or inner.definition.description
        definition = replace(inner.definition, name=name or inner.name, description=description)
        if isinstance(function, Tool):
            return function.copy_with(definition, options)
        if not isinstance(inner, DerivedTool):
            definition = replace(
                definition, input_schema=_schema_without_bound_keywords(inner, function)
            )
            return Tool(definition, function, **options)
    unbound = _self_or_cls(function)
    if isinstance(function, staticmethod | classmethod):
        function = function.__func__
    signature = Signature(function, skip_first=unbound is not None)
    name, description = name or signature.name, description or signature.description
    definition = ToolDefinition(
        name=name, description=description or name, input_schema=signature.schema
    )
    if not description:
        advice = "Add a docstring that says what it does and when to use it."
        warnings.warn(f"{name} has no description, so its name is used. {advice}", stacklevel=2)
    return DerivedTool(definition, function, signature, unbound, **options)


class DerivedTool(Tool):
    """A Tool that `@tool` made. It converts JSON to the function's types, and can be a method."""

    def __init__(
        self,
        definition: ToolDefinition,
        function: Callable[..., Any],
        signature: Signature,
        unbound: str | None,
        **options: Any,
    ) -> None:
        super().__init__(definition, function, **options)
        self._signature = signature
        self._unbound = unbound  # "self" or "cls", for a method that has no object yet

    def copy_with(self, definition: ToolDefinition, options: Json) -> Tool:
        """Return a copy that has this definition, and these options in place of its own."""
        options = self.options | options
        return DerivedTool(definition, self.function, self._signature, self._unbound, **options)

    def check_ready(self) -> None:
        """Raise a DefinitionError if it is a method that has no object."""
        if self._unbound:
            raise DefinitionError(f"{self.name} is a method. Take it from an object, not a class.")

    @cached_property
    def _checker(self) -> Checker:
        schema, types = self._signature.schema_with_null_defaults, self._signature.types
        return Checker(self.name, schema, strict=self.strict, types=types)

    def _convert(self, values: Json) -> tuple[list[Any], Json]:
        return self._signature.bind(self._checker.convert(values), values)

    def _check_function_fits(self) -> None:
        """Do nothing, since a schema that came from the function always fits it."""

    def __get__(self, instance: object, owner: type | None = None) -> Tool:
        target = instance
        if self._unbound == "cls" and not isinstance(instance, type):
            target = owner
        if self._unbound is None or target is None:
            return self
        bound = copy.copy(self)
        bound.function = bound.__wrapped__ = MethodType(self.function, target)
        bound._unbound = None
        return bound


def _schema_without_bound_keywords(inner: Tool, wrapper: Any) -> Json:
    """Return a hand-written schema without the parameters that a wrapper has bound.

    It is not derived again from the signature, which may lack some of its rules.
    """
    schema = inner.definition.input_schema
    by_position = signature_of(inner).parameters.keys() - signature_of(wrapper).parameters.keys()
    if not (bound := by_position | bound_keywords(wrapper)):
        return schema
    if may_take_more_keys(schema):
        raise DefinitionError(
            f"The schema of {inner.name} may let a model send {', '.join(sorted(bound))}, which "
            "you have bound. Write a schema without that, and use Tool(definition, function)."
        )
    return schema | {
        "properties": {key: one for key, one in schema["properties"].items() if key not in bound},
        "required": [key for key in schema.get("required", ()) if key not in bound],
    }


def _self_or_cls(function: Any) -> str | None:
    """Return the name of the first parameter if it is `self` or `cls`, which no model fills in."""
    if isinstance(function, classmethod):
        return "cls"
    try:
        first = next(iter(signature_of(function).parameters), None)
    except (TypeError, ValueError):
        raise DefinitionError(
            f"{function!r} is not a function with a signature. Wrap it in a def with annotated "
            "parameters. To set a name, write @tool(name=...)."
        ) from None
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    in_class = inspect.isfunction(function) and scope and not scope.endswith("<locals>")
    return first if in_class and first in ("self", "cls") else None


def tools_from(obj: object) -> list[Tool]:
    """Return the @tool methods of an object, bound to it, in the order in which they stand."""
    owner, instance = (obj, None) if isinstance(obj, type) else (type(obj), obj)
    members: dict[str, object] = {}
    for base in reversed(owner.__mro__):
        members |= vars(base)
    tools = []
    for name, member in members.items():
        if isinstance(member, staticmethod | classmethod):
            member = member.__func__
        if isinstance(member, Tool):
            tools.append(member.__get__(instance, owner))
        elif not isinstance(member, type) and tool_inside(member):  # under a decorator
            tools.append(tool(getattr(obj, name)))
    return tools


def tools_by_name(offered: Offered) -> dict[str, Tool]:
    """Return the offered tools by name. Raise if two share a name, or if one cannot run."""
    tools: dict[str, Tool] = {}
    for found in chain.from_iterable(map(_tools_in, offered)):
        first = tools.setdefault(found.name, found)
        if first is not found and not _same(first, found):
            raise DefinitionError(
                f"Two tools are named {found.name!r}, and a call gives only the name. "
                "Rename one with tool(function, name=...), or offer only one."
            )
        found.check_ready()  # a broken schema fails now, not when the model first calls it
    return tools


def _same(one: Tool, other: Tool) -> bool:
    names = ("definition", "function", "options")
    return all(getattr(one, name) == getattr(other, name) for name in names)


def _tools_in(item: object) -> list[Tool]:
    if isinstance(item, Tool):
        return [item]
    if inspect.ismethod(item) and isinstance(item.__func__, Tool):  # @classmethod over @tool
        return [item.__func__.__get__(item.__self__)]
    if found := tools_from(item):
        return found
    if callable(item) and not isinstance(item, type):
        return [tool(item)]
    raise DefinitionError(
        f"A {type(item).__name__} cannot be offered. List Tools, functions, or objects with @tool "
        "methods. Name a function without brackets, which call it: tools=[f], not tools=[f()]. "
        "Bind a definition to its function with Tool(definition, function)."
    )
