"""Telling a pydantic validator that rejects a value from one that crashes on it.

A validator rejects a value with a `raise` or an `assert` in its own body, and the model is told
those words. An error from anything that it calls is a crash. That text may hold a secret, so only
the programmer sees it.
"""

from traceback import walk_tb

from pydantic_core import ErrorDetails

from toollab.errors import ToolError, was_raised_on_purpose


class ValidatorCrashError(ToolError):
    """A validator crashed. The message is safe for the model, and `crash` is for the programmer."""

    def __init__(self, message: str, crash: BaseException, may_be_a_bug: bool) -> None:
        super().__init__(message)
        self.crash, self.may_be_a_bug = crash, may_be_a_bug


def own_words(problem: ErrorDetails) -> str:
    """Return the words with which a validator rejected a value, or "" if it did not."""
    if "url" not in problem:  # pydantic's own errors each link to its manual
        return problem["msg"]
    error = _exception_in(problem)
    return str(error) if error and not crash_in(problem) else ""


def crash_in(problem: ErrorDetails) -> BaseException | None:
    """Return the exception behind a problem, if it came from something that a validator called."""
    error = _exception_in(problem)
    if error is None or (len(_modules_passed(error)) == 1 and was_raised_on_purpose(error)):
        return None
    return error


def may_be_a_bug(problem: ErrorDetails) -> bool:
    """Return whether a crash neither quotes the value nor is a `raise` in the author's helper."""
    error = crash_in(problem)
    if error is None or repr(problem["input"]) in str(error):
        return False
    return not (len(set(_modules_passed(error))) == 1 and was_raised_on_purpose(error))


def _exception_in(problem: ErrorDetails) -> BaseException | None:
    error = problem.get("ctx", {}).get("error")
    return error if isinstance(error, BaseException) else None


def _modules_passed(error: BaseException) -> list[str]:
    """Return the module of each frame, from the validator's own to the one that raised."""
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in walk_tb(error.__traceback__)]
    while len(modules) > 1 and modules[0].startswith("pydantic."):
        del modules[0]
    return modules
