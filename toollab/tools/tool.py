"""A Tool is a definition, which the model sees, bound to the function that does the work."""

import inspect
import time
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from toollab.concurrency import call_and_wait, copying_prints, setting
from toollab.errors import DefinitionError, ToolError, UnknownOutcomeError
from toollab.text import Json, clip, dumps, sendable
from toollab.tools.definition import ToolDefinition
from toollab.tools.options import ToolOptions, check_names, takes_tool_options
from toollab.tools.result import ToolResult, result_of_error
from toollab.tools.serializing import to_text
from toollab.tools.validation import Checker
from toollab.tools.wrapping import bound_keywords, is_generator, layers, signature_of


@dataclass
class _RunningCall:
    tool: "Tool"
    has_unknown_outcome: bool = False  # a write inside it was given up on


# The calls that the running code is inside. A direct call of a tool looks here for its approval.
_enclosing_calls: ContextVar[Sequence[_RunningCall]] = ContextVar("enclosing_calls", default=())


@takes_tool_options
class Tool(ToolOptions):
    """A definition, which the model sees, bound to a function, which it never does.

    `@tool` makes one from a function. Write `Tool(definition, function)` when you have written
    the definition yourself. Call it as you would the function, or `run` it on a model's JSON.
    If the function is a Tool, or wraps one, each option that you leave out is that Tool's.

    Args:
        definition: The name, the description and the schema of the arguments.
        function: The function that is given the checked arguments, by keyword. It may be async.

    Attributes:
        entry: The dict that goes into a request's `tools` list.
    """

    def __init__(
        self, definition: ToolDefinition, function: Callable[..., Any], **options: Any
    ) -> None:
        if not isinstance(definition, ToolDefinition) or not callable(function):
            raise DefinitionError("Write Tool(ToolDefinition(...), function), or use @tool.")
        check_names(options)
        inner = tool_inside(function)
        super().__init__(**(inner.options if inner else {}) | options)
        self.definition, self.function = definition, function
        if self.timeout is not None and not 0 < self.timeout < 1e9:
            raise DefinitionError(
                f"The timeout of {self.name} must be a number of seconds above 0."
            )
        self._bound_keywords = bound_keywords(function)
        self._check_function_fits()
        self.entry = definition.to_openai(self.strict)
        self.__name__, self.__doc__ = self.name, function.__doc__
        self.__wrapped__ = function  # so that help() and inspect see the plain function

    @property
    def name(self) -> str:
        """The name by which a model calls the tool."""
        return self.definition.name

    @property
    def is_parallel_read(self) -> bool:
        """Whether its calls change nothing, and can run side by side."""
        return bool(self.read_only and (self.thread_safe or _is_async(self.function)))

    def run(self, arguments: str | Json = "{}") -> ToolResult:
        """Check the arguments that a model sent, call the function, and return its result.

        Bad arguments and a function that fails both give an error result, and raise nothing.
        """
        started, python_call = time.perf_counter(), ""
        repairs: tuple[str, ...] = ()
        printed: list[str] = []
        outer_calls, this_call = _enclosing_calls.get(), _RunningCall(self)
        enclosing = [*outer_calls, this_call]
        try:
            values, repairs = self._validate(arguments)
            args, kwargs = self._convert(values)
            python_call = _as_python(self.name, args, kwargs)
            with copying_prints(printed), setting(_enclosing_calls, enclosing):
                work = partial(self.function, *args, **kwargs)
                value = call_and_wait(work, self.timeout, self._timeout_error)  # your function runs
                result = self._result_of(value)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            result = result_of_error(error, self.name)
        finally:
            enclosing.clear()  # so that a task which outlives this call is no longer approved
        if this_call.has_unknown_outcome:
            result = replace(result, error_kind="unknown_outcome")
        if result.error_kind == "unknown_outcome" and not self.read_only:
            for outer in outer_calls:  # to repeat one of them would repeat this write
                outer.has_unknown_outcome = True
        return replace(
            result,
            python_call=sendable(python_call),
            printed=sendable("".join(printed)),
            repairs=repairs,
            seconds=time.perf_counter() - started,
        )

    def accepts(self, arguments: str | Json) -> bool:
        """Return whether these arguments fit the schema. The function does not run."""
        return self.accepted(arguments) is not None

    def accepted(self, arguments: str | Json) -> Json | None:
        """Return the arguments as a dict, with any repairs, or None if they do not fit."""
        try:
            values, _ = self._validate(arguments)
            self._convert(values)
        except DefinitionError:
            raise
        except Exception:  # a validator's bug too: `run` would not reach the function
            return None
        return values

    def argument_error(self, arguments: str | Json) -> ToolResult | None:
        """Return the error that `run` would give for these arguments, or None if they fit."""
        try:
            self._convert(self._validate(arguments)[0])
        except Exception as error:
            return result_of_error(error, self.name)
        return None

    def check_ready(self) -> None:
        """Raise a DefinitionError if the tool could take no call, as with a broken schema."""
        self._checker.check_schema()

    def copy_with(self, definition: ToolDefinition, options: Json) -> "Tool":
        """Return a copy that has this definition, and these options in place of its own."""
        return Tool(definition, self.function, **self.options | options)

    @cached_property
    def _checker(self) -> Checker:
        schema = self.definition.input_schema
        return Checker(self.name, schema, strict=self.strict)

    def _validate(self, arguments: str | Json) -> tuple[Json, tuple[str, ...]]:
        """Return the arguments as a dict and the repairs that they needed, or raise a ToolError."""
        text = arguments if isinstance(arguments, str) else dumps(arguments)
        values, repairs = self._checker.validate(text)
        if bound := values.keys() & self._bound_keywords:  # an open schema lets them by
            allowed = self.definition.input_schema.get("properties", ())
            raise ToolError(self._checker.wording.of_unknown_keys((), bound, allowed))
        return values, repairs

    def _convert(self, values: Json) -> tuple[list[Any], Json]:
        """Return the function's positional and keyword arguments. `@tool` converts their types."""
        return [], values

    def _timeout_error(self) -> Exception:
        return UnknownOutcomeError(
            f"The tool timed out after {self.timeout} seconds. It may still take effect."
        )

    def _result_of(self, value: object) -> ToolResult:
        """Turn what the function returned into text for the model."""
        try:
            value = self.result_converter(value) if self.result_converter else value
            return ToolResult(to_text(value))
        except Exception as error:
            if isinstance(value, Generator | AsyncGenerator) and is_generator(self.function):
                raise  # its body runs only while its result is read, so it has not finished
            # The work is done, and a model that was told of a failure would do it again.
            content = f"{self.name} ran, but its result cannot be shown. Do not repeat the call."
            if isinstance(error, ToolError):
                content = sendable(f"{content} {error}")
            return replace(result_of_error(error, self.name), content=content, is_error=False)

    def _check_function_fits(self) -> None:
        """Raise a DefinitionError if the function cannot take the schema's properties."""
        properties = self.definition.input_schema.get("properties")
        if not isinstance(properties, dict):
            return
        if bound := properties.keys() & self._bound_keywords:
            raise DefinitionError(
                f"The schema of {self.name} asks a model for {', '.join(sorted(bound))}, which you "
                "have bound with partial. Take that out of the schema, or do not bind it."
            )
        try:
            signature_of(self.function).bind(**properties)
        except ValueError:
            pass  # some built-in functions have no signature to check
        except TypeError as error:
            raise DefinitionError(
                f"The schema of {self.name} does not fit its function ({error}). "
                "Give the properties and the parameters the same names."
            ) from None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Call the plain function. The arguments are not checked.

        A tool that needs approval raises DefinitionError, unless an approved call is calling it.
        """
        if self.needs_approval and not any(map(self._is_approved_by, _enclosing_calls.get())):
            raise DefinitionError(
                f"{self.name} needs approval, and nobody gave it, so it did not run. If your own "
                "code has already asked, call the tool's .function, or its .run(arguments). If "
                "another tool calls it, give that one needs_approval=True. An approval does not "
                "reach a thread that you start yourself, so use .function there."
            )
        return self.function(*args, **kwargs)

    def _is_approved_by(self, call: _RunningCall) -> bool:
        """Return whether a running call of another tool may call this tool.

        It may if it was approved. It may also if it wraps this tool and needs no approval, since a
        wrapper loses that option only when its author turns it off.
        """
        outer = call.tool
        return outer.needs_approval or any(layer is self for layer in layers(outer.function))

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        return self

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"


def tool_inside(function: Any) -> Tool | None:
    """Return the Tool that this function is or wraps, or None if there is none."""
    return next((layer for layer in layers(function) if isinstance(layer, Tool)), None)


def without_earlier_approvals() -> AbstractContextManager[object]:
    """Make the calls of a conversation that runs inside a tool need their own approval."""
    return setting(_enclosing_calls, ())


def _is_async(function: Any) -> bool:
    """Return whether its outermost body is async. A blocking decorator makes it blocking."""
    body = next(one for one in layers(function) if not isinstance(one, Tool | partial))
    return any(map(inspect.iscoroutinefunction, (body, type(body).__call__)))


def _as_python(name: str, args: list[Any], kwargs: Json) -> str:
    written = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
    return f"{name}({', '.join(map(clip, written))})"
