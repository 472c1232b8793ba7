"""`@tool`: a Tool whose definition is derived from its function."""

import copy
import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MethodType
from typing import Any, overload

from pydantic import ValidationError

from toollab.errors import DefinitionError, ToolError
from toollab.jsontext import Json
from toollab.schema import MAY_ALLOW_MORE_KEYS
from toollab.tools.arguments import Checker, MismatchError
from toollab.tools.definition import ToolDefinition
from toollab.tools.signature import Signature, signature_of
from toollab.tools.tool import OFF, Tool, tool_inside
from toollab.tools.wrapping import bound_keywords


@overload
def tool(
    function: Any,
    /,
    *,
    name: str | None = ...,
    description: str | None = ...,
    return_direct: bool = ...,
    result_converter: Callable[[Any], object] | None = ...,
    read_only: bool = ...,
    thread_safe: bool = ...,
    needs_approval: bool = ...,
    timeout: float | None = ...,
    strict: bool = ...,
) -> Tool: ...
@overload
def tool(
    *,
    name: str | None = ...,
    description: str | None = ...,
    return_direct: bool = ...,
    result_converter: Callable[[Any], object] | None = ...,
    read_only: bool = ...,
    thread_safe: bool = ...,
    needs_approval: bool = ...,
    timeout: float | None = ...,
    strict: bool = ...,
) -> Callable[[Any], Tool]: ...
def tool(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    return_direct: bool = OFF,
    result_converter: Callable[[Any], object] | None = OFF,
    read_only: bool = OFF,
    thread_safe: bool = OFF,
    needs_approval: bool = OFF,
    timeout: float | None = OFF,
    strict: bool = OFF,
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
        return_direct: The result is the answer, and the model is not asked again.
        result_converter: Is applied to the return value, before that becomes text.
        read_only: A promise that it changes nothing. Async reads then run side by side.
        thread_safe: With read_only, a promise that lets a blocking tool do so too, in threads.
        needs_approval: A call waits for a decision, and is declined if nobody can give one.
        timeout: Seconds to wait. An async tool is then cancelled. A blocking one goes on in its
            thread, and its conversation starts no other call until it ends.
        strict: Send the schema in OpenAI's strict form.
    """
    every_option: Json = {
        "return_direct": return_direct,
        "result_converter": result_converter,
        "read_only": read_only,
        "thread_safe": thread_safe,
        "needs_approval": needs_approval,
        "timeout": timeout,
        "strict": strict,
    }
    options = {option: value for option, value in every_option.items() if value is not OFF}
    if function is None:
        return partial(tool, name=name, description=description, **options)
    if isinstance(function, Tool):
        name, description = name or function.name, description or function.definition.description
        definition = replace(function.definition, name=name, description=description)
        return replace(function, definition=definition, **options)
    if inner := tool_inside(function):
        description = description or inner.definition.description
        if not isinstance(inner, DerivedTool):
            schema = _less_what_is_bound(inner, function)
            name = name or inner.name
            definition = ToolDefinition(name=name, description=description, input_schema=schema)
            return Tool(definition, function, **options)
    waits_for = _self_or_cls(function)
    if isinstance(function, staticmethod | classmethod):
        function = function.__func__
    signature = Signature(function, skip_first=waits_for is not None)
    name, description = name or signature.name, description or signature.description
    definition = ToolDefinition(
        name=name, description=description or name, input_schema=signature.schema
    )
    if not description:
        advice = "Add a docstring that says what it does and when to use it."
        warnings.warn(f"{name} has no description, so its name is used. {advice}", stacklevel=2)
    return DerivedTool(definition, function, _signature=signature, _waits_for=waits_for, **options)


@dataclass(eq=False, repr=False, kw_only=True)
class DerivedTool(Tool):
    """What `@tool` makes. It turns JSON into the function's own types, and binds as methods do."""

    _signature: Signature
    _waits_for: str | None  # "self" or "cls", while a method is not yet bound

    def check_ready(self) -> None:
        """Raise a DefinitionError if it is a method that has no object."""
        if self._waits_for:
            raise DefinitionError(f"{self.name} is a method. Take it from an object, not a class.")

    @cached_property
    def _checker(self) -> Checker:
        schema = self.definition.input_schema
        if schema == self._signature.schema:
            schema = self._signature.schema_with_null_defaults
        return Checker(self.name, schema, strict=self.strict, is_hand_written=False)

    def _read(self, arguments: str | Json) -> tuple[Json, tuple[str, ...]]:
        try:
            return super()._read(arguments)
        except MismatchError as error:  # all faults at once, or each would cost a round
            said = [str(error), *self._faults_of_type(error.fitting)]
        raise ToolError(" ".join(said))

    def _faults_of_type(self, values: Json) -> Iterable[str]:
        try:
            self._signature.convert(values)
        except ValidationError as error:
            known = self.definition.input_schema.get("properties", {}).keys() & values.keys()
            problems = [one for one in error.errors() if one["loc"] and one["loc"][0] in known]
            return self._checker.wording.of_problems(problems, values)
        except Exception:  # a validator may count on an argument that is left out here
            pass
        return ()

    def _python_values(self, values: Json) -> tuple[list[Any], Json]:
        try:
            return self._signature.convert(values)
        except ValidationError as error:
            refusal = self._checker.wording.of_conversion(error, values)
        raise refusal

    def _check_function_fits(self) -> None:
        """The schema came from the function, so it fits."""

    def __get__(self, instance: object, owner: type | None = None) -> Tool:
        target = instance
        if self._waits_for == "cls" and not isinstance(instance, type):
            target = owner
        if self._waits_for is None or target is None:
            return self
        bound = copy.copy(self)
        bound.function = bound.__wrapped__ = MethodType(self.function, target)
        bound._waits_for = None
        return bound


def _less_what_is_bound(inner: Tool, wrapper: Any) -> Json:
    """A hand-written schema may hold rules that the signature does not, so it is kept."""
    schema = inner.definition.input_schema
    by_position = signature_of(inner).parameters.keys() - signature_of(wrapper).parameters.keys()
    if not (bound := by_position | bound_keywords(wrapper)):
        return schema
    is_open = any(schema.get(key, False) is not False for key in MAY_ALLOW_MORE_KEYS)
    if is_open or "properties" not in schema:
        raise DefinitionError(
            f"The schema of {inner.name} may let a model send {', '.join(sorted(bound))}, which "
            "you have bound. Write a schema without that, and use Tool(definition, function)."
        )
    return schema | {
        "properties": {key: one for key, one in schema["properties"].items() if key not in bound},
        "required": [key for key in schema.get("required", ()) if key not in bound],
    }


def _self_or_cls(function: Any) -> str | None:
    """Whether the first parameter is the object or the class, which a model must not fill in."""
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
