"""A Tool is a definition, which the model sees, bound to the function that does the work."""

import inspect
import json
import time
import traceback
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from toollab.concurrency import call_to_the_end, copying_prints, setting
from toollab.errors import DefinitionError, ToolError
from toollab.text import TOOL_NAME, Json, clip, dumps, sendable
from toollab.tools.result import STILL_GOING, ToolResult, to_text
from toollab.tools.schema import for_providers, make_strict
from toollab.tools.validation import Checker
from toollab.tools.wording import AccidentError
from toollab.tools.wrapping import bound_keywords, is_generator, layers, signature_of

SQLITE_IN_A_THREAD = (
    "This tool ran in another thread, as thread_safe, async and timed tools may do, and any under "
    "run_async. A SQLite connection works only in the thread that opened it, so open one inside "
    "the tool. To share one, it needs check_same_thread=False, and a lock around each use."
)
ANOTHER_EVENT_LOOP = (
    "This tool used something that belongs to another event loop. To run async tools on your "
    "own loop, write `await conversation.run_async()`."
)
CURES = {  # each with the words in a traceback that call for it
    SQLITE_IN_A_THREAD: ("SQLite objects created in a thread",),
    ANOTHER_EVENT_LOOP: ("attached to a different loop", "bound to a different event loop"),
}
DEFAULTS: Json = {
    "return_direct": False,
    "result_converter": None,
    "read_only": False,
    "thread_safe": False,
    "needs_approval": False,
    "timeout": None,
    "strict": False,
}


@dataclass(frozen=True, kw_only=True)
class ToolDefinition:
    """A name, a description and a blank form for the arguments. Nothing here runs.

    Args:
        name: What the model calls it: up to 64 ASCII letters, digits, _ and -.
        description: What it does, and when to use it. The model chooses by this.
        input_schema: A JSON Schema of type "object", with a property for each argument.
    """

    name: str
    description: str
    input_schema: Json

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not TOOL_NAME.fullmatch(self.name):
            raise DefinitionError(
                f"{self.name!r} cannot be a tool's name. Give it a name= of up to 64 ASCII "
                "letters, digits, _ and -, that starts with a letter or _."
            )
        if not isinstance(self.description, str):
            raise DefinitionError(f"The description of {self.name} must be text.")
        if not isinstance(self.input_schema, dict) or self.input_schema.get("type") != "object":
            raise DefinitionError(
                f"The input_schema of {self.name} must be a dict like "
                '{"type": "object", "properties": {...}}.'
            )
        try:
            as_sent = json.loads(json.dumps(self.input_schema, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise DefinitionError(
                f'The input_schema of {self.name} is not JSON ({error}). Write "string", not str.'
            ) from None
        if as_sent != self.input_schema:  # a tuple is sent as a list, so it must be checked as one
            object.__setattr__(self, "input_schema", as_sent)

    def to_openai(self, strict: bool = False) -> Json:
        """The entry for the `tools` list of a Chat Completions request."""
        function: Json = {"name": self.name, "description": self.description}
        schema = for_providers(self.input_schema)
        if strict:
            function |= {"parameters": make_strict(schema, self.name), "strict": True}
        else:
            function["parameters"] = schema
        return {"type": "function", "function": deepcopy(function)}


class _Unchanged:
    """The default of an option: off for a function, and as it was for a Tool or its wrapper."""

    def __repr__(self) -> str:
        return "<off>"


OFF: Any = _Unchanged()

# The tools whose calls this code is inside, from the outermost.
_running: ContextVar[Sequence["Tool"]] = ContextVar("running", default=())


@dataclass(eq=False, repr=False)
class Tool:
    """A definition, which the model sees, bound to a function, which it never does.

    `@tool` makes one from a function. Write `Tool(definition, function)` when you have written
    the definition yourself. Call it as you would the function, or `run` it on a model's JSON.
    If the function is a Tool, or wraps one, each option that you leave out is that Tool's.

    Args:
        definition: The name, the description and the schema of the arguments.
        function: Is given the checked arguments, by keyword. It may be async.
        return_direct: The result is the answer, and the model is not asked again.
        result_converter: Is applied to the return value, before that becomes text.
        read_only: A promise that it changes nothing. Async reads then run side by side.
        thread_safe: With read_only, a promise that lets a blocking tool do so too, in threads.
        needs_approval: A call waits for a decision, and is declined if nobody can give one.
            To call it from your own code, use its `function`.
        timeout: Seconds to wait. An async tool is then cancelled. A blocking one goes on in its
            thread, and its conversation starts no other call until it ends.
        strict: Send the schema in OpenAI's strict form.

    Attributes:
        entry: What goes into a request's `tools` list.
    """

    definition: ToolDefinition
    function: Callable[..., Any]
    _: KW_ONLY
    return_direct: bool = OFF
    result_converter: Callable[[Any], object] | None = OFF
    read_only: bool = OFF
    thread_safe: bool = OFF
    needs_approval: bool = OFF
    timeout: float | None = OFF
    strict: bool = OFF
    entry: Json = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.definition, ToolDefinition) or not callable(self.function):
            raise DefinitionError("Write Tool(ToolDefinition(...), function), or use @tool.")
        inner = tool_inside(self.function)
        for option, default in DEFAULTS.items():
            if getattr(self, option) is OFF:
                setattr(self, option, getattr(inner, option) if inner else default)
        if self.timeout is not None and not 0 < self.timeout < 1e9:
            raise DefinitionError(
                f"The timeout of {self.name} must be a number of seconds above 0."
            )
        self._check_function_fits()
        self.entry = self.definition.to_openai(self.strict)
        self.__name__, self.__doc__ = self.name, self.function.__doc__
        self.__wrapped__ = self.function  # so help() and inspect see the plain function

    @property
    def name(self) -> str:
        """The name by which a model calls it."""
        return self.definition.name

    @property
    def may_overlap(self) -> bool:
        """Whether a call to it may run beside other such calls."""
        return bool(self.read_only and (self.thread_safe or _is_async(self.function)))

    def run(self, arguments: str | Json = "{}") -> ToolResult:
        """Check the JSON text that a model sent, call the function, and word the outcome.

        Bad arguments and a function that fails both give an error result, and raise nothing.
        """
        started, python_call = time.perf_counter(), ""
        repairs: tuple[str, ...] = ()
        printed: list[str] = []
        try:
            values, repairs = self._read(arguments)
            args, kwargs = self._python_values(values)
            shown = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
            python_call = f"{self.name}({', '.join(map(clip, shown))})"
            with copying_prints(printed), _inside(self):
                work = partial(self.function, *args, **kwargs)
                late = ToolError(
                    f"The tool timed out after {self.timeout} seconds. It {STILL_GOING}"
                )
                result = self._result_of(call_to_the_end(work, self.timeout, late))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            result = self._failure(error)
        return replace(
            result,
            python_call=sendable(python_call),
            printed=sendable("".join(printed)),
            repairs=repairs,
            seconds=time.perf_counter() - started,
        )

    def accepts(self, arguments: str | Json) -> bool:
        """Whether these arguments fit the schema. Nothing runs."""
        return self.accepted(arguments) is not None

    def accepted(self, arguments: str | Json) -> Json | None:
        """The arguments as a dict, with any repairs, or None if they do not fit. Nothing runs."""
        try:
            values, _ = self._read(arguments)
            self._python_values(values)
        except DefinitionError:
            raise
        except Exception:  # a validator's bug too: `run` would not reach the function
            return None
        return values

    def refusal(self, arguments: str | Json) -> ToolResult | None:
        """The error that `run` would give in place of calling the function. Nothing runs."""
        try:
            self._python_values(self._read(arguments)[0])
        except Exception as error:
            return self._failure(error)
        return None

    def check_ready(self) -> None:
        """Raise a DefinitionError now if it could not take a call, as with a broken schema."""
        self._checker.check_schema()

    @cached_property
    def _checker(self) -> Checker:
        schema = self.definition.input_schema
        return Checker(self.name, schema, strict=self.strict, is_hand_written=True)

    def _read(self, arguments: str | Json) -> tuple[Json, tuple[str, ...]]:
        values, repairs = self._checker.read(_as_text(arguments))
        if bound := values.keys() & bound_keywords(self.function):  # an open schema lets them by
            allowed = self.definition.input_schema.get("properties", ())
            raise ToolError(self._checker.wording.of_unknown_keys((), bound, allowed))
        return values, repairs

    def _python_values(self, values: Json) -> tuple[list[Any], Json]:
        return [], values

    def _result_of(self, value: object) -> ToolResult:
        """The function has returned. A model that was told of a failure would call it again."""
        try:
            value = self.result_converter(value) if self.result_converter else value
            return ToolResult(to_text(value))
        except Exception as error:
            if isinstance(value, Generator | AsyncGenerator) and is_generator(self.function):
                raise  # its body runs only while its result is read, so it has not finished
            told = f"{self.name} ran, but its result cannot be shown. Do not repeat the call."
            if isinstance(error, ToolError):
                told = sendable(f"{told} {error}")
            return replace(self._failure(error), content=told, is_error=False)

    def _failure(self, error: BaseException) -> ToolResult:
        if not isinstance(error, ToolError):
            return self._crash(error)
        told = ToolResult.error(str(error))
        if isinstance(error, AccidentError) and error.__cause__:
            return replace(self._crash(error.__cause__), content=told.content)
        return replace(told, exception=error)

    def _crash(self, error: BaseException) -> ToolResult:
        """The error's text may hold a secret, so the model gets only its type."""
        result = ToolResult.error(f"{self.name} failed with {type(error).__name__}.")
        trace = sendable("".join(traceback.format_exception(error)))
        for cure, signs in CURES.items():
            if any(sign in trace for sign in signs):
                error.add_note(cure)
                trace += f"{cure}\n"
        return replace(result, exception=error, traceback=trace)

    def _check_function_fits(self) -> None:
        properties = self.definition.input_schema.get("properties")
        if not isinstance(properties, dict):
            return
        if bound := properties.keys() & bound_keywords(self.function):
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
        if self.needs_approval and not any(map(self._is_covered_by, _running.get())):
            raise DefinitionError(
                f"{self.name} needs approval, and nobody gave it, so it did not run. If your own "
                "code has already asked, call the tool's .function, or its .run(arguments). If "
                "another tool calls it, give that one needs_approval=True. An approval does not "
                "reach a thread that you start yourself, so use .function there."
            )
        return self.function(*args, **kwargs)

    def _is_covered_by(self, outer: "Tool") -> bool:
        """A wrapper inherits the approval, so one that has none was told to drop it."""
        return outer.needs_approval or any(layer is self for layer in layers(outer.function))

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        return self

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"


def tool_inside(function: Any) -> Tool | None:
    """The Tool that this is, or that it wraps in a way that can be seen."""
    return next((layer for layer in layers(function) if isinstance(layer, Tool)), None)


def without_earlier_approvals() -> AbstractContextManager[object]:
    """Keep an approved tool's approval from the calls of a conversation that it holds."""
    return setting(_running, ())


@contextmanager
def _inside(tool: Tool) -> Iterator[None]:
    tools = [*_running.get(), tool]
    try:
        with setting(_running, tools):
            yield
    finally:
        tools.clear()  # a task that the call started may outlive it, and must not stay approved


def _is_async(function: Any) -> bool:
    """A blocking decorator around an async function is blocking code too."""
    body = next(one for one in layers(function) if not isinstance(one, Tool | partial))
    return any(map(inspect.iscoroutinefunction, (body, type(body).__call__)))


def _as_text(arguments: str | Json) -> str:
    return arguments if isinstance(arguments, str) else dumps(arguments)
