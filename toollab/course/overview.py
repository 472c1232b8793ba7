"""The start page: the lessons, their minutes, and what is done."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from toollab.course import progress
from toollab.course.checking import exercises
from toollab.course.execute import read_lesson
from toollab.display.html import page, tag
from toollab.display.table import table
from toollab.models.recordings import shipped_lessons


@dataclass(frozen=True)
class Lesson:
    """A row of the start page."""

    file: str
    title: str
    minutes: int
    solved: int
    left: list[str]

    @property
    def state(self) -> str:
        """How far the learner is, in a few words."""
        if not self.left:
            return "✓ done"
        if self.solved:
            return f"{self.solved} of {self.solved + len(self.left)}; left: {', '.join(self.left)}"
        return f"0 of {len(self.left)}"


class Overview(list[Lesson]):
    """The lessons, which show themselves as a table of links."""

    def __repr__(self) -> str:
        return "\n".join(f"{one.title} ({one.minutes} min): {one.state}" for one in self)

    def _repr_html_(self) -> str:
        rows = [
            (tag("a", one.title, href=quote(one.file)), str(one.minutes), one.state) for one in self
        ]
        return page(table([("Lesson", "Minutes", "Exercises solved"), *rows]))


def overview() -> Overview:
    """Each lesson, with the progress that is kept in this folder."""
    records = progress.read(Path(progress.FILE)) if progress.is_on() else {}
    solved = {name for name, record in records.items() if record.solved}
    lessons, known = Overview(), exercises().values()
    for path in sorted(shipped_lessons().glob("[0-9][0-9]_*.ipynb")):
        opening = read_lesson(path).cells[0].source
        title, minutes = opening.splitlines()[0][2:], re.findall(r"(\d+) minutes", opening)[0]
        names = [exercise.name for exercise in known if path.name.startswith(exercise.lesson)]
        left = [name for name in names if name not in solved]
        lessons.append(Lesson(path.name, title, int(minutes), len(names) - len(left), left))
    return lessons
