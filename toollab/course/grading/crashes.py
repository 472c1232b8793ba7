"""Saying what went wrong when an answer raises an exception."""

import sys

import toollab
from toollab.course.grading.guard import Endless
from toollab.course.grading.reading import undefined_names
from toollab.text import clip

# Other libraries' names that the lessons use. Ours are read from the packages themselves.
BORROWED = {
    "dataclasses": ["dataclass"],
    "datetime": ["date", "datetime"],
    "difflib": ["SequenceMatcher", "get_close_matches"],
    "mcp.server": ["MCPServer"],
    "pydantic": ["AwareDatetime", "BaseModel", "Field"],
    "typing": ["Annotated", "Literal", "TypedDict"],
    "zoneinfo": ["ZoneInfo", "available_timezones"],
}


def reason_for(error: BaseException) -> str:
    """Words to follow "Wrong, because". They hold no name that the learner made up."""
    if isinstance(error, Endless):
        return "it has a loop that does not end."
    if isinstance(error, SystemExit):
        return "it calls exit, which would end your whole program."
    if isinstance(error, NameError) and error.name:
        if _import_for(error.name):
            return f"it uses {error.name}, which has not been imported."
        return "it uses a name that is not defined."
    return f"trying it raised {type(error).__name__}."


def in_a_line(error: BaseException) -> str:
    """An exception's type and words."""
    return f"{type(error).__name__}: {clip(str(error), 500)}".removesuffix(": ")


def advice_on_names(answer: object) -> list[str]:
    """Found by reading the code, since the answer's own `except` may hide a NameError."""
    advice = []
    for name in undefined_names(answer):
        if line := _import_for(name):
            advice.append(f"The name {name} is not defined. Add this above your code: {line}")
        else:
            advice.append(f"The name {name} is not defined. Check the spelling, or run its cell.")
    return advice


def _import_for(name: str) -> str:
    from toollab import course, labs  # not at the top, because the course imports this module

    ours = {package.__name__: package.__all__ for package in (toollab, course, labs)}
    for module, names in (ours | BORROWED).items():
        if name in names:
            return f"from {module} import {name}"
    return f"import {name}" if name in sys.stdlib_module_names or name == "httpx2" else ""
