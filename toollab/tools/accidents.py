"""Telling a validator's own refusal from an accident inside it, whose words may hold a secret."""

import dis

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from toollab.errors import ToolError


class AccidentError(ToolError):
    """Its message is safe for the model. Its cause is for the programmer alone."""


def own_words(problem: ErrorDetails) -> str:
    """What the author's validator said, in a `raise` or an `assert` in its own body."""
    if "url" not in problem:  # pydantic's own errors each link to its manual
        return problem["msg"]
    error = _raised(problem)
    return str(error) if error and _is_deliberate(error) else ""


def accident_in(refusal: ValidationError) -> BaseException | None:
    """The first error that came out of something that a validator called."""
    errors = filter(None, map(_raised, refusal.errors()))
    return next((error for error in errors if not _is_deliberate(error)), None)


def _raised(problem: ErrorDetails) -> BaseException | None:
    error = problem.get("ctx", {}).get("error")
    return error if isinstance(error, BaseException) else None


def _is_deliberate(error: BaseException) -> bool:
    entry = error.__traceback__
    while entry and entry.tb_next and _is_pydantics(entry.tb_frame.f_globals):
        entry = entry.tb_next
    if entry is None or entry.tb_next:
        return False
    # A built-in such as int() has no frame of its own, so only the instruction tells.
    return entry.tb_frame.f_code.co_code[entry.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def _is_pydantics(names: dict[str, object]) -> bool:
    return str(names.get("__name__")).startswith("pydantic.")
