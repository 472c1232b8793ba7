"""The lessons by part, for a page on which no cell has been run."""

import re
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from nbformat.v4 import new_output

from toollab.course.contents import Contents, course_lessons
from toollab.course.execute import UnreadableLessonError, read_lesson, write_lesson
from toollab.course.own import own_lessons

START_PAGE = "start_here.ipynb"
PARTS = {"00": "The call", "08": "Tools in an application", "16": "Whole tasks"}  # by first lesson
OWN_PART = "More lessons"


def by_part(folder: Path, place: str = "") -> str:
    """The course and the folder's own lessons, as Markdown. Each link starts with `place`."""
    grouped = [(part, list(lessons)) for part, lessons in groupby(course_lessons(), _part_of)]
    return "\n".join(
        f"## {part}\n\n" + "".join(_item(lesson, place) for lesson in lessons)
        for part, lessons in [*grouped, (OWN_PART, own_lessons(folder))]
        if lessons
    )


def _part_of(lesson: Contents) -> str:
    return PARTS[max(first for first in PARTS if first <= lesson.label)]


def _item(lesson: Contents, place: str) -> str:
    title = re.sub(r"([\\\[\]<>*_`])", r"\\\1", lesson.title)
    minutes = f" ({lesson.minutes} min)" if lesson.minutes else ""
    return f"- [{title}]({place}{quote(lesson.file)}){minutes}\n"


def list_the_lessons(folder: Path) -> None:
    """Put the list under the start page's cell, until running that puts progress there."""
    with suppress(UnreadableLessonError):  # `toollab doctor` names it
        page = read_lesson(folder / START_PAGE)
        for cell in page.cells:
            if cell.get("execution_count", 1) is None and cell.source.endswith("overview()"):
                outputs = [new_output("display_data", {"text/markdown": by_part(folder)})]
                if cell.outputs != outputs:
                    cell.outputs = outputs
                    write_lesson(folder / START_PAGE, page)
