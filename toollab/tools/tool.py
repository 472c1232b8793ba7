"""A Tool is a definition bound to the function that does the work."""

import copy
import inspect
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from types import MethodType
from typing import Any, overload

from pydantic import ValidationError

from toollab.errors import DefinitionError, ToolError
from toollab.jsontext import Json, clip, dumps, sendable
from toollab.tools.arguments import Checker
from toollab.tools.definition import ToolDefinition
from toollab.tools.printing import copying_prints
from toollab.tools.result import ToolResult, to_text
from toollab.tools.running import call_to_the_end
from toollab.tools.signature import Signature


@dataclass(eq=False, repr=False)
class Tool:
    definition: ToolDefinition
    function: Callable[..., Any]
    _: KW_ONLY
    return_direct: bool = False
    result_converter: Callable[[Any], object] | None = None
    read_only: bool = False
    needs_approval: bool = False
    timeout: float | None = None
    strict: bool = False
    signature: Signature | None = None  # set by @tool, to turn JSON into Python values
    owner: str | None = None  # "self" or "cls", while a method waits to be bound
    entry: Json = field(init=False)  # what goes into a request's `tools`

    def __post_init__(self) -> None:
        if not isinstance(self.definition, ToolDefinition) or not callable(self.function):
            raise DefinitionError("Write Tool(ToolDefinition(...), function), or use @tool.")
        if self.timeout is not None and not 0 < self.timeout < 1e9:
            raise DefinitionError(
                f"The timeout of {self.name} must be a number of seconds above 0."
            )
        if self.signature is None:
            self._check_function_fits()
        self.entry = self.definition.to_openai(self.strict)
        self.__name__, self.__doc__ = self.name, self.function.__doc__
        self.__wrapped__ = self.function  # so help() and inspect see the plain function

    @property
    def name(self) -> str:
        return self.definition.name

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.definition, self.strict, hand_written=self.signature is None)

    def run(self, arguments: str | Json = "{}") -> ToolResult:
        """Check the JSON text that a model sent, call the function, and word the outcome."""
        started, python_call = time.perf_counter(), ""
        repairs: list[str] = []
        printed: list[str] = []
        try:
            args, kwargs = self._python_values(arguments, repairs)
            shown = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
            python_call = f"{self.name}({', '.join(map(clip, shown))})"
            with copying_prints(printed):
                value = call_to_the_end(partial(self.function, *args, **kwargs), self.timeout)
                converted = self.result_converter(value) if self.result_converter else value
            result = ToolResult(to_text(converted))
        except KeyboardInterrupt:
            raise
        except ToolError as error:
            result = replace(ToolResult.error(str(error)), exception=error)
        except BaseException as error:  # its text may hold a secret, so the model gets the type
            result = ToolResult.error(f"{self.name} failed with {type(error).__name__}.")
            trace = sendable("".join(traceback.format_exception(error)))
            result = replace(result, exception=error, traceback=trace)
        return replace(
            result,
            python_call=sendable(python_call),
            printed=sendable("".join(printed)),
            repairs=tuple(repairs),
            seconds=time.perf_counter() - started,
        )

    def accepts(self, arguments: str | Json) -> bool:
        """Whether these arguments fit the schema. Nothing runs."""
        try:
            self._python_values(arguments, [])
        except ToolError:
            return False
        return True

    def _python_values(self, arguments: str | Json, repairs: list[str]) -> tuple[list[Any], Json]:
        text = arguments if isinstance(arguments, str) else dumps(arguments)
        values = self.checker.read(text, repairs)
        try:
            return self.signature.convert(values) if self.signature else ([], values)
        except ValidationError as error:
            first = error.errors()[0]
            raise ToolError(self.checker.refusal(first["loc"], first["input"])) from error

    def _check_function_fits(self) -> None:
        properties = self.definition.input_schema.get("properties")
        try:
            if isinstance(properties, dict):
                inspect.signature(self.function).bind(**properties)
        except ValueError:
            pass  # some built-in functions have no signature to check
        except TypeError as error:
            raise DefinitionError(
                f"The schema of {self.name} does not fit its function ({error}). "
                "Give the properties and the parameters the same names."
            ) from None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        """Reading a tool from an object binds it, as it does a method."""
        target = instance
        if self.owner == "cls" and not isinstance(instance, type):
            target = owner
        if self.owner is None or target is None:
            return self
        bound = copy.copy(self)
        bound.function = bound.__wrapped__ = MethodType(self.function, target)
        bound.owner = None
        return bound

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"


@overload
def tool(function: Any, /, **options: Any) -> Tool: ...
@overload
def tool(**options: Any) -> Callable[[Any], Tool]: ...
def tool(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    **options: Any,
) -> Tool | Callable[[Any], Tool]:
    """Derive a Tool from a function's signature and docstring."""
    if function is None:
        return partial(tool, name=name, description=description, **options)
    if isinstance(function, Tool):
        name, description = name or function.name, description or function.definition.description
        definition = replace(function.definition, name=name, description=description)
        return replace(function, definition=definition, **options)
    owner = _owner(function)
    function = function.__func__ if isinstance(function, staticmethod | classmethod) else function
    signature = Signature(function, skip_first=owner is not None)
    name, description = name or signature.name, description or signature.description
    definition = ToolDefinition(
        name=name, description=description or name, input_schema=signature.schema
    )
    if not description:
        advice = "Add a docstring that says what it does and when to use it."
        warnings.warn(f"{name} has no description, so its name is used. {advice}", stacklevel=2)
    return Tool(definition, function, signature=signature, owner=owner, **options)


def _owner(function: Any) -> str | None:
    """Whether the first parameter is the object or the class, which a model must not fill in."""
    if isinstance(function, classmethod):
        return "cls"
    try:
        first = next(iter(inspect.signature(function).parameters), None)
    except (TypeError, ValueError):
        raise DefinitionError(
            f"{function!r} is not a function with a signature. Wrap it in a def with annotated "
            "parameters. To set a name, write @tool(name=...)."
        ) from None
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    in_class = inspect.isfunction(function) and scope and not scope.endswith("<locals>")
    return first if in_class and first in ("self", "cls") else None
