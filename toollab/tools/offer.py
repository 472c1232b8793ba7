"""Collecting the tools to offer in a request."""

import inspect
from collections.abc import Iterable
from dataclasses import fields

from toollab.errors import DefinitionError
from toollab.tools.decorator import tool
from toollab.tools.tool import Tool, tool_inside

Offered = Iterable[object]  # Tools, plain functions, and objects with @tool methods


def tools_from(obj: object) -> list[Tool]:
    """The @tool methods of an object, bound to it, in the order that they were written."""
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


def by_name(offered: Offered) -> dict[str, Tool]:
    """Index the offered tools, refusing any that could not be told apart or run."""
    tools: dict[str, Tool] = {}
    for found in (found for item in offered for found in _tools_in(item)):
        first = tools.setdefault(found.name, found)
        if first is not found and not _same(first, found):
            raise DefinitionError(
                f"Two tools are named {found.name!r}, and a call gives only the name. "
                "Rename one with tool(function, name=...), or offer only one."
            )
        found.check_ready()  # a broken schema fails now, not when the model first calls it
    return tools


def _same(one: Tool, other: Tool) -> bool:
    return all(getattr(one, field.name) == getattr(other, field.name) for field in fields(Tool))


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
