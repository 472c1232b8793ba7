from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.agent_guards import finished, try_part


@no_type_check
def stub():
    def page_of(text, start):
        return ...

    return page_of


@exercise(
    "text.splitlines() counts from 0, and start counts from 1.",
    "The page is lines[start - 1 : start - 1 + PAGE].",
    "There is more if the line start + PAGE exists. An empty file has one page, which is empty.",
    stub=stub,
    solution=finished("page_of"),
)
def read_by_pages(answer: Any) -> str:
    return try_part("page_of", answer)
