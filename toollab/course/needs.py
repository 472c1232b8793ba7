"""Which of the files beside the lessons belong to which, going by the lessons' own text."""

import re
from pathlib import Path

from toollab.connecting.course_recordings import FOLDER as RECORDINGS
from toollab.course.lesson_files import course_files, read_lesson


def needed_by(lessons: list[Path], names: list[Path], originals: dict[Path, Path]) -> list[Path]:
    """Those of `names` that these lessons mention.

    An own file that no lesson mentions, such as a judge's data, goes with every own lesson.
    """
    own = originals.keys() - course_files()
    texts = {
        name: "\n".join(cell.source for cell in read_lesson(original).cells)
        for name, original in originals.items()
        if name in lessons or (name in own and name.suffix == ".ipynb")
    }
    needed = []
    for name in names:
        users = {lesson for lesson, text in texts.items() if _mentions(lesson, text, name)}
        if (users or (own if name in own else set())).intersection(lessons):
            needed.append(name)
    return needed


def _mentions(lesson: Path, text: str, name: Path) -> bool:
    if name.parts[0] == RECORDINGS and name.stem == lesson.stem:
        return True
    # As a path or a module. A folder such as data/agent is used whole.
    start = Path(*name.parts[:2]).with_suffix("").parts
    return bool(re.search(rf"(?<!\w){'[/.]'.join(map(re.escape, start))}(?!\w)", text))
