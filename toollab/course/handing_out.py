"""Bringing an instructor's own lessons into a lesson folder, and withdrawing them again."""

from collections.abc import Iterator
from pathlib import Path

from toollab.course.folder import LessonFolder, lessons_in
from toollab.course.lesson_files import contents_of, files_in
from toollab.course.own_lessons import ORIGINALS, STATE, claim_exercises
from toollab.errors import CommandError
from toollab.files import read_versioned, replace_file
from toollab.text import dumps

SOURCES = Path(STATE, "sources.json")  # the folder that each own file came from
KIND, FORMAT = "list of sources", 1


def hand_out(files: dict[Path, Path], source: Path, copies: LessonFolder) -> Iterator[str]:
    """Adopt these files, and withdraw those that their folder no longer holds."""
    here, kept = str(source.resolve()), copies.path / ORIGINALS
    sources = read_sources(copies.path)
    new = [contents_of(path) for name, path in files.items() if name.suffix == ".ipynb"]
    owners = {exercise: lesson.file for lesson in new for exercise in lesson.exercises}
    absent = [name for name in files_in(kept, lessons_in(kept)) if name not in files]
    gone = [name for name in absent if sources.get(name.as_posix()) == here]
    for name in (name for name in absent if name.suffix == ".ipynb" and name not in gone):
        earlier = contents_of(kept / name)
        if name.as_posix() in sources:
            cure = f"Rename the exercise, or delete the earlier lesson's original, {kept / name}."
            claim_exercises(earlier.file, earlier.exercises, owners, cure)
            _check_its_files_stay(name, files, sources, kept)
        elif earlier.exercises.keys() & owners.keys():  # it was handed out with no source noted
            gone.append(name)
    yield from map(copies.withdraw, gone)
    copies.adopt(files)
    sources |= {name.as_posix(): here for name in files}
    replace_file(copies.path / SOURCES, dumps({"kind": KIND, "format": FORMAT, "files": sources}))


def read_sources(folder: Path) -> dict[str, str]:
    """The folder that each of a lesson folder's own files came from."""
    try:
        return dict(read_versioned(folder / SOURCES, KIND, FORMAT)["files"])
    except (OSError, KeyError, TypeError, ValueError):  # it only helps to withdraw
        return {}


def is_emptied(source: Path, folder: Path) -> bool:
    """Whether it was handed out to this lesson folder, and has no notebook left."""
    was_handed_out = str(source.resolve()) in read_sources(folder).values()
    return was_handed_out and source.is_dir() and not lessons_in(source)


def _check_its_files_stay(
    lesson: Path, files: dict[Path, Path], sources: dict[str, str], kept: Path
) -> None:
    """A lesson from another folder stays, so it must not lose its judges or data to this one's."""
    theirs = sources[lesson.as_posix()]
    for name, path in files.items():
        is_theirs = sources.get(name.as_posix()) == theirs and (kept / name).is_file()
        if (
            is_theirs
            and name.suffix != ".ipynb"
            and path.read_bytes() != (kept / name).read_bytes()
        ):
            raise CommandError(
                f"{path} would replace {Path(theirs, name)}, which came with {lesson}, so nothing "
                "was handed out. Rename it, or keep both lessons in one folder."
            )
