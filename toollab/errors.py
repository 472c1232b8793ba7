"""The errors that toollab raises, and the one that a tool raises."""

import dis
from typing import Any

from toollab.text import printable


class ToolError(Exception):
    """Raise this in a tool. Its message goes to the model, so that it can correct itself."""


class UnknownOutcomeError(ToolError):
    """A call was given up on, and may have taken effect. The loop holds back a blind retry."""


class SavedError(Exception):
    """Stands for a tool's exception in a conversation that was loaded from a file."""


class ExplainedError(Exception):
    """An error whose message gives the cause and the cure."""

    def __str__(self) -> str:
        return printable(super().__str__())  # it may quote a model or a server

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows these lines in place of a page of library frames.
        return [f"{type(self).__name__}: {self}"]


class DefinitionError(ExplainedError):
    """A tool cannot be defined or offered."""


class ModelError(ExplainedError):
    """A request failed. The conversation is unchanged, so the step can be tried again."""

    conversation: Any = None  # the Conversation that made the request


class NoReplyError(ModelError):
    """No recording or script holds a reply to this request."""

    def __init__(self, reason: str, way_on: str = "") -> None:
        super().__init__(f"{reason}\n{way_on}".strip())
        self.reason, self.way_on = reason, way_on


class BusyError(ModelError):
    """The server wants fewer requests. `seconds` is how long it said to wait, if it did."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class UnreadableCallError(ModelError):
    """The model wrote a call that its server could not read, and the server sent only an error."""


class RefusedError(ModelError):
    """The fault is in what was asked, such as a prompt that is too long, and not in the server."""


class LogprobsRefusedError(RefusedError):
    """The server will not give `logprobs` for this request."""


class TimedOutError(ModelError):
    """The server took the request, and did not finish its reply in time."""


class NoAnswerError(RefusedError):
    """A typed answer was refused, filtered or cut off. Unlike a failure, it is in the history."""


class RoundLimitError(ExplainedError):
    """The model was still calling tools after `max_rounds` replies."""

    conversation: Any = None  # the Conversation, in which every call has its result


class NeedsComputerError(ExplainedError):
    """This cannot be done in a browser, which has no threads, sockets or processes."""


class StoppedError(KeyboardInterrupt):
    """The learner pressed Stop in the browser edition, which has no other interrupt."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class CommandError(ExplainedError):
    """A `toollab` command cannot go on."""


def was_raised_on_purpose(error: BaseException) -> bool:
    """Return whether an error came from a `raise` or an `assert`, not from a slip such as 1 / 0."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    # A built-in such as int() has no frame of its own, so only the instruction tells.
    if last is None:
        return False
    return last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]
