"""Finding what a command works on: the lesson folder, own lessons, and the manual."""

from collections.abc import Callable
from importlib.metadata import metadata
from importlib.util import find_spec
from pathlib import Path

from toollab.course.folder import DEFAULT_FOLDER
from toollab.course.own_lessons import (
    STATE,
    check_exercises_are_apart,
    check_fit_to_hand_out,
    own_files,
    own_lessons,
)
from toollab.errors import CommandError
from toollab.language import language_of

FIRST_LESSON = "00_first_tool_call.ipynb"

PACKAGE = Path(__file__).parents[1]
IN_A_WHEEL = PACKAGE / "manual"


def holds_the_course(path: Path) -> bool:
    """Whether `toollab start` filled it, or the course was copied there some other way."""
    return (path / STATE).is_dir() or (path / FIRST_LESSON).is_file()


def holds_lessons(path: Path) -> bool:
    """Whether it holds the course, or only lessons of an instructor's own."""
    return holds_the_course(path) or bool(own_lessons(path))


def holds_lessons_or_settings(path: Path) -> bool:
    """An application's folder has no lessons, but its `.env` may already name a model."""
    settings = path / ".env"
    return holds_lessons(path) or (settings.is_file() and b"TOOLLAB_" in settings.read_bytes())


def find_lessons(start: Path, is_wanted: Callable[[Path], bool] = holds_lessons) -> Path | None:
    """The lesson folder that is at this place, in it under the usual name, or around it."""
    around = [start, start / DEFAULT_FOLDER, *start.resolve().parents]
    return next((place for place in around if is_wanted(place)), None)


def existing_lessons(given: Path | None, is_wanted: Callable[[Path], bool] = holds_lessons) -> Path:
    """The lesson folder that was named, or that we are in. Anything else is refused."""
    if given and not given.is_dir():
        raise CommandError(f"There is no folder {given}. Nothing was changed.")
    if found := find_lessons(given or Path(), is_wanted):
        return found
    raise CommandError(
        f"{(given or Path()).resolve()} is not a lesson folder, and is not inside one, so nothing "
        "was changed. Go to yours or name it with --folder. `toollab start` makes one."
    )


def files_to_add(given: Path | None) -> dict[Path, Path]:
    """The files of the own lessons that `--lessons` names, or else of any that are around us."""
    folder = given or find_lessons(Path())
    if folder is None:
        return {}
    if not given and not own_lessons(folder):
        check_exercises_are_apart(folder)
        return {}
    check_fit_to_hand_out(folder)
    names = ", ".join(lesson.file for lesson in own_lessons(folder))
    print(f"With the lessons in {folder.resolve()}: {names}")
    return own_files(folder)


def language_around() -> str | None:
    """The language of the lesson folder that we are in or beside, if it has one."""
    folder = find_lessons(Path())
    return language_of(folder) if folder else None


def changed_note(names: list[Path]) -> str:
    """For files that differ from their originals, and may well be meant to."""
    return (
        f"Changed by you or by a lesson: {', '.join(name.as_posix() for name in names)}. "
        f"For a fresh copy of one, keeping yours: toollab reset {names[0].as_posix()}"
    )


def require_empty(folder: Path) -> None:
    """Refuse a folder whose files could be overwritten."""
    if folder.exists() and any(folder.iterdir()):
        raise CommandError(f"{folder} is not empty. Name a new folder, so that nothing is lost.")


def require_teaching_extra(*modules: str) -> None:
    """Say how to install these modules, if one is missing."""
    if missing := [name for name in modules if not find_spec(name)]:
        raise CommandError(
            f"This needs {missing[0]}. Install toollab again as you did, with [teach] after its "
            'name. In a checkout, that is: pip install -e ".[teach]"'
        )


def docs_folder() -> Path:
    """The folder that is `docs` in a checkout."""
    return IN_A_WHEEL if IN_A_WHEEL.is_dir() else PACKAGE.parent / "docs"


def readme() -> str:
    """A wheel has it as its description."""
    if IN_A_WHEEL.is_dir():
        return str(metadata("toollab").json["description"])
    return (PACKAGE.parent / "README.md").read_text(encoding="utf-8")
