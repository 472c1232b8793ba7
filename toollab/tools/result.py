"""What a tool gave back, as text for the model and as evidence for the learner."""

from dataclasses import dataclass, field

from toollab.jsontext import clip, dumps, sendable
from toollab.tools.plain_data import NameClashError, as_data, parts_of

# An error that leaves a call's effect unknown ends in one of these, so any copy of it tells.
STILL_GOING, STOPPED_MIDWAY, NO_WORD_OF_IT = UNSURE = (
    "may still take effect.",
    "may or may not have taken effect.",
    "may have taken effect all the same.",
)


@dataclass(frozen=True)
class ToolResult:
    """What came of a call. Only `content` goes to the model. The rest is for you.

    Attributes:
        content: The text that the model is told.
        is_error: Whether the call was refused, or failed.
        exception: What was raised, if anything was.
        traceback: Where it was raised, unless it was a ToolError.
        python_call: The call as Python ran it. It is empty if the function never ran.
        printed: What the function printed.
        repairs: What had to be changed in the arguments.
        seconds: How long it took.
    """

    content: str
    is_error: bool = False
    exception: BaseException | None = field(default=None, repr=False, compare=False)
    traceback: str = field(default="", repr=False)
    python_call: str = field(default="", repr=False)
    printed: str = field(default="", repr=False)
    repairs: tuple[str, ...] = field(default=(), repr=False)
    seconds: float = field(default=0.0, repr=False, compare=False)

    @classmethod
    def error(cls, message: str) -> "ToolResult":
        """A result that tells the model of an error."""
        return cls(sendable(f"Error: {message}"), is_error=True)


def to_text(value: object) -> str:
    """Text stays as it is, None says that the work is done, and other data becomes JSON."""
    if value is None:
        return "Done."
    if type(value) is str:
        return sendable(value)
    try:
        return sendable(dumps(as_data(value)))
    except NameClashError as error:
        raise TypeError(
            f"The tool's result holds {error}. Rename one, or give the tool a result_converter."
        ) from error
    except (ValueError, TypeError, RecursionError) as error:
        raise TypeError(
            f"The tool's {_fault_in(value)}, which is not data. Return text, numbers, lists, "
            "dicts or models, or give the tool a result_converter."
        ) from error


def _fault_in(value: object) -> str:
    """The innermost part that is not data, and where it is."""
    place, seen = "result", set()
    while id(value) not in seen:
        seen.add(id(value))
        faulty = next(((step, part) for step, part in parts_of(value) if not _is_data(part)), None)
        if faulty is None:
            return f"{clip(place)} is a {type(value).__name__}"
        place, value = place + faulty[0], faulty[1]
    return f"{clip(place)} is a {type(value).__name__} that holds itself"


def _is_data(value: object) -> bool:
    try:
        as_data(value)
    except (ValueError, TypeError, RecursionError):
        return False
    return True
