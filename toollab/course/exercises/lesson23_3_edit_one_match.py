from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.agent_guards import finished, try_part


@no_type_check
def stub():
    def replace_once(text, old, new):
        return ...

    return replace_once


@exercise(
    "text.count(old) says how often old is there.",
    "An empty old is found everywhere, even in an empty file, so refuse it first.",
    stub=stub,
    solution=finished("replace_once"),
)
def edit_one_match(answer: Any) -> str:
    return try_part("replace_once", answer)
