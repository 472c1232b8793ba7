"""Telling a spoiled file from one that a learner, or a lesson, has changed on purpose."""

import ast
import csv
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from toollab.connecting.course_recordings import FOLDER as RECORDINGS
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import read_lesson
from toollab.course.own_lessons import holds_judges
from toollab.course.translation.catalogue import catalogue
from toollab.course.translation.drawings import redrawn
from toollab.course.translation.lessons import IMAGES
from toollab.language import ENGLISH, language_of
from toollab.models.recordings import read_file

PICTURE_STARTS = (b"\x89PNG", b"\xff\xd8", b"GIF")


def damage_to(copy: Path, original: Path) -> str:
    """What is wrong with a copy that has been changed, or "" if a lesson can still use it."""
    if not copy.is_file():
        return "is missing"
    if not copy.stat().st_size and original.stat().st_size:
        return "is empty"
    if not can_be_read(copy) and can_be_read(original):  # a lesson may come with a broken file
        return "is damaged"
    return "holds judges, and was changed" if holds_judges(original) else ""


def spoiled_drawings(folder: Path) -> dict[Path, str]:
    """Those in the folder's language, which have no originals: each start draws them again."""
    chosen, spoiled = catalogue(language_of(folder) or ENGLISH), {}
    for original in sorted((shipped_lessons() / IMAGES).glob("*.svg")):
        name = Path(IMAGES, chosen.code, original.name)
        is_drawn = redrawn(original.read_text(encoding="utf-8"), chosen.entries, chosen.tag)
        if is_drawn and (damage := damage_to(folder / name, original)):
            spoiled[name] = damage
    return spoiled


def can_be_read(path: Path) -> bool:
    """Whether it is what its name says. None of it is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return READERS.get(path.suffix.lower(), Path.read_bytes)(path) is not False
    except Exception:  # each reader has errors of its own
        return False


def _has_columns(path: Path) -> bool:
    return len(next(csv.reader(path.read_text(encoding="utf-8").splitlines()))) > 1


def _is_a_picture(path: Path) -> bool:
    return path.read_bytes().startswith(PICTURE_STARTS)


def _has_lines_of_json(path: Path) -> bool:
    if RECORDINGS in path.parts[-3:-1]:
        return bool(read_file(path))
    return bool([json.loads(line) for line in path.read_bytes().splitlines() if line.strip()])


READERS: dict[str, Callable[[Path], object]] = {
    ".csv": _has_columns,
    ".ipynb": read_lesson,
    ".json": lambda path: json.loads(path.read_bytes()),
    ".jsonl": _has_lines_of_json,
    ".py": lambda path: ast.parse(path.read_bytes()),
    ".svg": ElementTree.parse,
    **dict.fromkeys((".gif", ".jpeg", ".jpg", ".png"), _is_a_picture),
}
