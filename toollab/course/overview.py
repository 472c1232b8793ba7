"""The start page: the lessons, their minutes, and what is done."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from nbformat.v4 import new_output

from toollab.course.grading import progress
from toollab.course.lesson_files import (
    Contents,
    UnreadableLessonError,
    course_lessons,
    read_lesson,
    write_lesson,
)
from toollab.course.own_lessons import own_lessons
from toollab.display.html import Html, box, page, run_again, table, tag

START_PAGE = "start_here.ipynb"
PARTS = {  # by first lesson
    "00": "The call",
    "08": "Tools in an application",
    "16": "Whole tasks",
    "21": "Under the hood, and on your own",
}
OWN_PART = "More lessons"


@dataclass(frozen=True)
class Lesson:
    """A row of the start page."""

    file: str
    title: str
    minutes: int | None
    solved: int
    left: list[str]  # the headings of the other exercises

    @property
    def state(self) -> str:
        """How far the learner is, in a few words."""
        in_all = self.solved + len(self.left)
        if not in_all:
            return "no exercises"
        if not self.left:
            return "✓ done"
        if not self.solved:
            return f"0 of {in_all}"
        left = ", ".join(f"“{heading}”" for heading in self.left)
        return f"{self.solved} of {in_all}; left: {left}"


class Overview(list[Lesson]):
    """The lessons, which show themselves as a table of links."""

    read_at: datetime | None = None  # None where no progress is kept
    problem = ""  # why the progress could not be read

    def _state(self, lesson: Lesson) -> str:
        return "unknown" if self.problem else lesson.state

    def __repr__(self) -> str:
        lines = [self.problem] if self.problem else []
        for one in self:
            minutes = f" ({one.minutes} min)" if one.minutes else ""
            lines.append(f"{one.title}{minutes}: {self._state(one)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        rows = [
            (tag("a", one.title, href=quote(one.file)), str(one.minutes or ""), self._state(one))
            for one in self
        ]
        problem = self.problem and box("Your progress cannot be read.", self.problem, css="tl-bad")
        return page(self._age(), problem, table([("Lesson", "Minutes", "Exercises solved"), *rows]))

    def _age(self) -> Html:
        """The output stays in the notebook long after it was true."""
        when = f"on {self.read_at:%d %B %Y at %H:%M %Z}, " if self.read_at else ""
        return run_again(f"This is your progress as it was {when}when this cell ran.", "Update")


def overview() -> Overview:
    """Each lesson, with the progress that is kept in this folder."""
    lessons, records = Overview(), {}
    if progress.is_on():
        lessons.read_at = datetime.now().astimezone()
        try:
            records = progress.read(Path(progress.FILE))
        except (OSError, ValueError) as error:
            lessons.problem = f"{error} {progress.CURE}"
    solved = {name for name, record in records.items() if record.solved}
    for one in [*course_lessons(), *own_lessons(Path())]:
        left = [heading for name, heading in one.exercises.items() if name not in solved]
        done = len(one.exercises) - len(left)
        lessons.append(Lesson(one.file, one.title, one.minutes, done, left))
    return lessons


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
