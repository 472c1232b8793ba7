"""Reading and writing a lesson's notebook. None of it is run, so a learner's is safe to read."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from toollab.connecting.course_recordings import shipped_lessons
from toollab.errors import CommandError
from toollab.files import replace_file

CHECK = re.compile(r"""^check\(\s*["']([\w-]+)["']""", re.MULTILINE)
TITLE = re.compile(r"^# +(.+)", re.MULTILINE)
HEADING = re.compile(r"^#{2,} +(?:Exercise[^:\n]*: *)?(.+)", re.MULTILINE)
NUMBER = re.compile(r"(\d+)[_ -]")
TRANSLATION = "translation"  # in a text cell's metadata: its English, and what took its place


class UnreadableLessonError(CommandError):
    """The file is no notebook."""


def read_lesson(path: Path) -> Any:
    """A notebook, or an UnreadableLessonError."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
    except (ValueError, AttributeError, TypeError, RecursionError, nbformat.ValidationError):
        raise UnreadableLessonError(f"{path} is not a notebook that can be read.") from None


def write_lesson(path: Path, notebook: Any) -> None:
    """Replace the file, all at once."""
    replace_file(path, nbformat.writes(notebook) + "\n")


def english_of(cell: Any) -> str:
    """A cell's text as it was before it was translated, unless it has been edited since."""
    match cell.metadata.get(TRANSLATION):
        case {"english": str(english), "shown": shown} if shown == cell.source:
            return english
    return str(cell.source)


@dataclass(frozen=True)
class Contents:
    """A lesson's title and minutes, and the heading above each of its exercises, by name."""

    file: str
    title: str
    minutes: int | None
    exercises: dict[str, str]

    @property
    def label(self) -> str:
        """Its number, or else its file's name."""
        numbered = NUMBER.match(self.file)
        return numbered[1] if numbered else Path(self.file).stem


def contents_of(path: Path) -> Contents:
    """Raises a CommandError if the file is no notebook."""
    cells = read_lesson(path).cells
    opening = next((cell.source for cell in cells if cell.cell_type == "markdown"), "")
    title, minutes = TITLE.search(opening), re.search(r"(\d{1,4}) minutes", opening)
    exercises: dict[str, str] = {}
    heading = ""
    for cell in cells:
        if cell.cell_type == "markdown":
            heading = [heading, *HEADING.findall(cell.source)][-1]
        elif cell.cell_type == "code":
            for name in CHECK.findall(cell.source):
                exercises.setdefault(name, heading.replace("`", "").strip() or name)
                heading = ""
    return Contents(
        file=path.name,
        title=title[1].strip() if title else path.stem,
        minutes=int(minutes[1]) if minutes else None,
        exercises=exercises,
    )


def course_lessons() -> list[Contents]:
    """The course's numbered lessons, in order."""
    return list(map(_shipped_contents, sorted(shipped_lessons().glob("[0-9][0-9]_*.ipynb"))))


_shipped_contents = cache(contents_of)  # one command asks for them many times


def files_in(folder: Path, notebooks: list[Path]) -> list[Path]:
    """These notebooks, and what lessons keep beside them, relative to the folder."""
    patterns = ["*.py", "data/**/*", "images/**/*", "recordings/**/*.jsonl"]
    beside = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    names = [path.relative_to(folder) for path in [*notebooks, *beside] if path.is_file()]
    return [name for name in names if not _is_left_behind(name)]


def course_files() -> list[Path]:
    """The course's files, relative to its folder."""
    return files_in(shipped_lessons(), sorted(shipped_lessons().glob("*.ipynb")))


def _is_left_behind(name: Path) -> bool:
    is_cache = any(part.startswith((".", "__pycache__")) for part in name.parts)
    return is_cache or name.name.endswith(".unfinished.jsonl")
