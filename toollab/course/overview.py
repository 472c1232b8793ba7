"""The start page: the lessons, their minutes, and what is done."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from toollab.course import progress
from toollab.course.contents import course_lessons
from toollab.course.own import own_lessons
from toollab.display.html import Html, box, page, run_again, tag
from toollab.display.table import table


@dataclass(frozen=True)
class Lesson:
    """A row of the start page."""

    file: str
    title: str
    minutes: int | None
    solved: int
    left: list[str]  # the exercises' names
    headings_left: tuple[str, ...] = ()  # the same, as the lesson shows them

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
        left = ", ".join(f"“{heading}”" for heading in self.headings_left or self.left)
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
        left = {name: heading for name, heading in one.exercises.items() if name not in solved}
        done = len(one.exercises) - len(left)
        lessons.append(Lesson(one.file, one.title, one.minutes, done, [*left], (*left.values(),)))
    return lessons
