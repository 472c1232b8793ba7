"""Telling a validator's own refusal from an accident inside it, whose words may hold a secret."""

import dis
from types import TracebackType

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from toollab.errors import ToolError


class AccidentError(ToolError):
    """Its message is safe for the model. Its cause is for the programmer alone."""

    def __init__(self, message: str, may_be_a_bug: bool = True) -> None:
        super().__init__(message)
        self.may_be_a_bug = may_be_a_bug  # and not a helper's way of refusing this value


def own_words(problem: ErrorDetails) -> str:
    """What the author's validator said, in a `raise` or an `assert` in its own body."""
    if "url" not in problem:  # pydantic's own errors each link to its manual
        return problem["msg"]
    error = _raised(problem)
    return str(error) if error and _is_deliberate(error) else ""


def accident_in(refusal: ValidationError) -> BaseException | None:
    """The first error that came out of something that a validator called."""
    return next(map(_raised, filter(is_an_accident, refusal.errors())), None)


def is_an_accident(problem: ErrorDetails) -> bool:
    """Whether it came out of something that a validator called."""
    error = _raised(problem)
    return error is not None and not _is_deliberate(error)


def is_about_the_value(refusal: ValidationError) -> bool:
    """Whether each error quotes its value, or was raised on purpose in the validator's module."""
    for problem in refusal.errors():
        if (error := _raised(problem)) and repr(problem["input"]) not in str(error):
            frames = _frames(error)
            modules = {one.tb_frame.f_globals.get("__name__") for one in frames}
            if len(modules) != 1 or not _is_a_raise(frames[-1]):
                return False
    return True


def _raised(problem: ErrorDetails) -> BaseException | None:
    error = problem.get("ctx", {}).get("error")
    return error if isinstance(error, BaseException) else None


def _is_deliberate(error: BaseException) -> bool:
    frames = _frames(error)
    return len(frames) == 1 and _is_a_raise(frames[0])


def _frames(error: BaseException) -> list[TracebackType]:
    """From the validator's own to the one that raised."""
    entry, frames = error.__traceback__, []
    while entry and entry.tb_next and _is_pydantics(entry.tb_frame.f_globals):
        entry = entry.tb_next
    while entry:
        frames.append(entry)
        entry = entry.tb_next
    return frames


def _is_a_raise(entry: TracebackType) -> bool:
    """A built-in such as int() has no frame of its own, so only the instruction tells."""
    return entry.tb_frame.f_code.co_code[entry.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def _is_pydantics(names: dict[str, object]) -> bool:
    return str(names.get("__name__")).startswith("pydantic.")
