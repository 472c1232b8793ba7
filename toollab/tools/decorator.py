"""`@tool`: making Tools from functions and objects, by reading their signatures."""

import copy
import inspect
import sys
import types
import typing
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from types import MethodType
from typing import Annotated, Any, NoReturn, overload

import typing_extensions
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from toollab.errors import DefinitionError, ToolError
from toollab.text import Json, dumps
from toollab.tools.closing import extra_for, may_take_more_keys
from toollab.tools.docstring import read_docstring
from toollab.tools.result import as_data
from toollab.tools.schema import for_providers, simplified, without_null_defaults
from toollab.tools.tool import OFF, Tool, ToolDefinition, tool_inside
from toollab.tools.validation import Checker, MismatchError
from toollab.tools.wrapping import bound_keywords, layers, signature_of, without_partials

Offered = Iterable[object]  # Tools, plain functions, and objects with @tool methods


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
            To call it from your own code, use its `function`.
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

    _signature: "Signature"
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


class Signature:
    """The parameters of a function that a model may fill in."""

    def __init__(self, function: Callable[..., Any], skip_first: bool = False) -> None:
        inner, hidden = without_partials(function), bound_keywords(function)
        self.name: str = getattr(inner, "__name__", type(inner).__name__)
        module = sys.modules.get(getattr(inner, "__module__", ""))
        *_, innermost = layers(function)
        self._globals: Any = getattr(innermost, "__globals__", module and vars(module))
        by_name = signature_of(function).parameters
        self.description, self._notes = read_docstring(inspect.getdoc(inner) or "", by_name)
        parameters = list(by_name.values())[1:] if skip_first else by_name.values()
        self.parameters = [parameter for parameter in parameters if parameter.name not in hidden]
        try:
            self._model, self.schema_with_null_defaults = self._build(self.parameters)
        except Exception:
            for parameter in self.parameters:
                self._check_alone(parameter)
            raise
        self.schema = without_null_defaults(self.schema_with_null_defaults)
        self._extra = extra_for(self.schema)

    def convert(self, arguments: Json) -> tuple[list[Any], Json]:
        """Positional and keyword values: an enum member for its text, a date for its digits."""
        filled = self._model.model_validate_json(dumps(arguments), extra=self._extra)
        positional, keywords = [], {}
        for parameter, (_, value) in zip(self.parameters, filled, strict=True):
            default = parameter.default
            has_plain_default = default is not parameter.empty and type(default) is not FieldInfo
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            elif parameter.name in arguments or not has_plain_default:
                keywords[parameter.name] = value
        return positional, keywords

    def _build(self, parameters: list[inspect.Parameter]) -> tuple[type[BaseModel], Json]:
        # Fields are numbered and aliased, since pydantic reserves names such as `json` and `_x`.
        fields: Json = {f"p{number}": self._field(one) for number, one in enumerate(parameters)}
        model = create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
        schema = for_providers(simplified(model.model_json_schema(schema_generator=_DataOnly)))
        return model, schema | {"additionalProperties": schema.pop("additionalProperties")}

    def _field(self, parameter: inspect.Parameter) -> Any:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise DefinitionError("has no fixed name. Name each value, or take a list or a dict")
        if parameter.annotation is parameter.empty:
            raise DefinitionError(f"has no type. Annotate it, as in `{parameter.name}: str`")
        holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
        kind = _for_pydantic(typing.get_type_hints(holder, self._globals, None, True)["it"])
        given = parameter.default
        if not isinstance(given, FieldInfo):
            given = Field() if given is parameter.empty else Field(given)
        alias = Field(alias=parameter.name, validation_alias=parameter.name)
        merged = FieldInfo.from_annotated_attribute(kind, given)
        note = Field(description=merged.description or self._notes.get(parameter.name))
        return Annotated[kind, given, note, alias]

    def _check_alone(self, parameter: inspect.Parameter) -> None:
        """Raise a DefinitionError that names this parameter, if it is the one at fault."""
        try:
            self._build([parameter])
        except Exception as error:
            cause = (
                "has a type that a model cannot write as JSON. Use str, int, float, bool, a list, "
                "a dict, an Enum or a model, or bind the value yourself with functools.partial"
            )
            if isinstance(error, NameError):
                cause = f"names an unknown type, {error.name}. Import or define it at the top level"
            elif isinstance(error, DefinitionError):
                cause = str(error)
            raise DefinitionError(
                f"Parameter {parameter.name!r} of {self.name} {cause}."
            ) from error


def defaults_of(function: Callable[..., Any], names: Iterable[str]) -> Json:
    """Return the defaults of these parameters, as JSON data. A schema may not show them all."""
    defaults = {}
    for name in names:
        with suppress(KeyError, TypeError, ValueError):  # it has none, or one that is not data
            default = signature_of(function).parameters[name].default
            if isinstance(default, FieldInfo):
                default = default.get_default(call_default_factory=True)
            defaults[name] = as_data(default)
    return defaults


def _for_pydantic(kind: Any) -> Any:
    """Turn plain text in Annotated into a description, and replace 3.11's TypedDict."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        notes = [Field(description=note) if isinstance(note, str) else note for note in parts[1:]]
        return Annotated[_for_pydantic(parts[0]), *notes]
    if sys.version_info < (3, 12) and typing.is_typeddict(kind):  # pydantic refuses this one
        hints = typing.get_type_hints(kind, include_extras=True)
        fields = {
            name: hint if name in kind.__required_keys__ else typing.NotRequired[hint]
            for name, hint in zip(hints, map(_for_pydantic, hints.values()), strict=True)
        }
        return typing_extensions.TypedDict(kind.__name__, fields)  # type: ignore[operator]
    changed = tuple(map(_for_pydantic, parts))
    if origin is None or changed == parts:
        return kind
    generic: Any = typing.Union if origin is types.UnionType else origin
    return generic[changed if len(changed) > 1 else changed[0]]


class _DataOnly(GenerateJsonSchema):
    """Refuses iterators and classes, which pydantic would describe but a model cannot send."""

    ignored_warning_kinds = {"non-serializable-default"}

    def generator_schema(self, schema: Any) -> NoReturn:
        raise TypeError("not data")

    is_subclass_schema = callable_schema = is_instance_schema = generator_schema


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
