"""A ToolResult holds the text that a model is told of a call, and the evidence for the learner."""

import traceback
from dataclasses import dataclass, field, replace
from typing import Literal

from toollab.errors import ToolError, UnknownOutcomeError
from toollab.text import sendable
from toollab.tools.validator_errors import ValidatorCrashError

ErrorKind = Literal["", "declined", "unknown_outcome", "repeated"]

SQLITE_IN_A_THREAD = (
    "This tool ran in another thread, as thread_safe, async and timed tools may do, and any under "
    "run_async. A SQLite connection works only in the thread that opened it, so open one inside "
    "the tool. To share one, it needs check_same_thread=False, and a lock around each use."
)
ANOTHER_EVENT_LOOP = (
    "This tool used something that belongs to another event loop. To run async tools on your "
    "own loop, write `await conversation.run_async()`."
)
ADVICE = {  # with the words of SQLite or asyncio that call for it
    SQLITE_IN_A_THREAD: ("SQLite objects created in a thread",),
    ANOTHER_EVENT_LOOP: ("attached to a different loop", "bound to a different event loop"),
}


@dataclass(frozen=True)
class ToolResult:
    """The result of one call. Only `content` goes to the model, and the rest is for you.

    Attributes:
        content: The text that the model is told.
        is_error: Whether the call was not run, or its function raised.
        exception: The exception that was raised. If `is_error` is False, it says why the
            function's return value could not become text.
        traceback: Where the exception was raised, unless it was a ToolError.
        python_call: The call as Python ran it. It is empty if the function never ran.
        printed: What the function printed.
        repairs: What had to be changed in the arguments.
        seconds: How long the call took.
        error_kind: "declined" if the call was not approved. "unknown_outcome" if it, or a write
            that it ran, was given up on and may have taken effect. "repeated" if it was held back
            for repeating such a call. It is empty for any other result.
    """

    content: str
    is_error: bool = False
    exception: BaseException | None = field(default=None, repr=False, compare=False)
    traceback: str = field(default="", repr=False)
    python_call: str = field(default="", repr=False)
    printed: str = field(default="", repr=False)
    repairs: tuple[str, ...] = field(default=(), repr=False)
    seconds: float = field(default=0.0, repr=False, compare=False)
    error_kind: ErrorKind = field(default="", repr=False)

    @property
    def has_a_value(self) -> bool:
        """Whether `content` is what the function returned, and not a word on why there is none."""
        return not self.is_error and self.exception is None

    @classmethod
    def error(cls, message: str, kind: ErrorKind = "") -> "ToolResult":
        """Return a result that tells the model of an error."""
        return cls(sendable(f"Error: {message}"), is_error=True, error_kind=kind)


def result_of_error(error: BaseException, tool_name: str) -> ToolResult:
    """Return the result for an exception. Only the message of a ToolError reaches the model."""
    if not isinstance(error, ToolError):  # its text may hold a secret
        return _with_crash(error, f"{tool_name} failed with {type(error).__name__}.")
    if isinstance(error, ValidatorCrashError):
        return _with_crash(error.crash, str(error))
    kind: ErrorKind = "unknown_outcome" if isinstance(error, UnknownOutcomeError) else ""
    return replace(ToolResult.error(str(error), kind), exception=error)


def _with_crash(crash: BaseException, message: str) -> ToolResult:
    trace = sendable("".join(traceback.format_exception(crash)))
    for advice in advice_on(trace):
        crash.add_note(advice)
        trace += f"{advice}\n"
    return replace(ToolResult.error(message), exception=crash, traceback=trace)


def advice_on(trace: str) -> list[str]:
    """Return advice for a traceback that shows a tool in the wrong thread or event loop."""
    return [advice for advice, signs in ADVICE.items() if any(sign in trace for sign in signs)]
