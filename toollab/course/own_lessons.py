"""An instructor's own lessons: notebooks, with modules of judges beside them."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import (
    NUMBER,
    Contents,
    UnreadableLessonError,
    contents_of,
    course_files,
    course_lessons,
    files_in,
)
from toollab.course.translation.lessons import is_redrawn
from toollab.errors import CommandError

STATE = ".toollab"
ORIGINALS = Path(STATE, "own")  # in a lesson folder: own lessons, as they were handed out
KEPT_COPY = re.compile(r"-(yours-|earlier-|Copy)\d+$")
JUDGE = re.compile(rb"^@exercise\b.*?^def (\w+)\(", re.MULTILINE | re.DOTALL)
APART = "If one is a copy or an answer key, move it out of the folder. Or rename the exercise."


def own_lessons(folder: Path) -> list[Contents]:
    """The folder's lessons that are not the course's, and not a learner's copy of another."""
    handed_out = {path.name: path for path in _notebooks(folder / ORIGINALS)}
    others = [path for path in _notebooks(folder) if path.name not in handed_out]
    if not handed_out and not others:
        return []
    lessons = course_lessons()
    shipped = len(lessons)
    for path in [*handed_out.values(), *sorted(others, key=_likeliest_original_first)]:
        with suppress(UnreadableLessonError):  # a learner's damaged notebook stops nothing
            found = contents_of(path)
            if path.name in handed_out or _is_a_new_lesson(found, path, lessons):
                lessons.append(found)
    return sorted(lessons[shipped:], key=lambda lesson: lesson.file)


def _notebooks(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.glob("*.ipynb"))
        if path.is_file()
        and not (shipped_lessons() / path.name).exists()
        and not KEPT_COPY.search(path.stem)
        and not path.name.startswith(".")
    ]


def _likeliest_original_first(path: Path) -> tuple[bool, int]:
    return not NUMBER.match(path.name), len(path.name)


def _is_a_new_lesson(found: Contents, path: Path, known: list[Contents]) -> bool:
    if b"toollab" not in path.read_bytes():
        return False
    if found.exercises:
        return bool(found.exercises.keys() - {name for one in known for name in one.exercises})
    is_a_copy = any(path.stem.startswith(Path(one.file).stem) for one in known)
    return bool(NUMBER.match(found.file)) and not is_a_copy


def own_files(folder: Path) -> dict[Path, Path]:
    """What the folder's own lessons need: each file's name, and where its original is."""
    lessons = own_lessons(folder)
    if not lessons:
        return {}
    files, ours = {}, set(course_files())
    for place in (folder, folder / ORIGINALS):
        for name in files_in(place, [place / lesson.file for lesson in lessons]):
            if not (name in ours or is_redrawn(name) or KEPT_COPY.search(name.stem)):
                files[name] = place / name
    return files


def check_fit_to_hand_out(folder: Path) -> None:
    """Refuse an instructor's folder of which a part would go missing beside the course."""
    if not folder.is_dir():
        raise CommandError(f"There is no folder {folder}.")
    for path in _notebooks(folder):
        contents_of(path)
    if not (folder / STATE).is_dir():  # else it has learner's copies of the course's files
        for name in course_files():
            mine = folder / name
            if mine.is_file() and mine.read_bytes() != (shipped_lessons() / name).read_bytes():
                raise CommandError(f"The course has a file called {name} too. Rename {mine}.")
    check_exercises_are_apart(folder)
    _check_judges_are_apart(folder)
    if not own_lessons(folder):
        raise CommandError(
            f"{folder} holds no lesson of your own. A lesson is a notebook that imports toollab, "
            'and has a line that starts check("a-new-name", or a name such as 21_topic.ipynb.'
        )


def check_exercises_are_apart(folder: Path) -> None:
    """Refuse two notebooks with one exercise. Either could be the other's answer key."""
    known = [*course_lessons(), *map(contents_of, _notebooks(folder / ORIGINALS))]
    owners = {exercise: lesson.file for lesson in known for exercise in lesson.exercises}
    for path in _notebooks(folder):
        with suppress(UnreadableLessonError):
            lesson = contents_of(path)
            if not ((folder / STATE).is_dir() and _is_a_working_copy(lesson, known)):
                claim_exercises(lesson.file, lesson.exercises, owners, APART)


def _check_judges_are_apart(folder: Path) -> None:
    """Of two with one name, the one that is imported last would give the verdict."""
    owners = {name: lesson.file for lesson in course_lessons() for name in lesson.exercises}
    for path in (x for x in sorted(folder.glob("*.py")) if not KEPT_COPY.search(x.stem)):
        names = [
            function.decode().replace("_", "-") for function in JUDGE.findall(path.read_bytes())
        ]
        claim_exercises(path.name, names, owners, "Rename one judge, or move an old file out.")


def _is_a_working_copy(lesson: Contents, known: list[Contents]) -> bool:
    """In a lesson folder, people copy a lesson to try things in it."""
    has_a_new_number = NUMBER.match(lesson.file) and all(x.label != lesson.label for x in known)
    is_known = any(lesson.exercises.keys() <= one.exercises.keys() for one in known)
    return is_known and not has_a_new_number


def claim_exercises(file: str, exercises: Iterable[str], owners: dict[str, str], cure: str) -> None:
    """Add a file's exercises to `owners`, which has the file of each."""
    for exercise in exercises:
        if owners.setdefault(exercise, file) != file:
            raise CommandError(
                f"{owners[exercise]} and {file} both have an exercise called {exercise!r}, "
                f"so nothing was handed out. {cure}"
            )


def holds_judges(path: Path) -> bool:
    """Whether it is a module that registers judges."""
    return path.suffix == ".py" and b"toollab.course.checking" in path.read_bytes()


def import_judges(folder: Path) -> None:
    """Run the folder's modules of judges, as its lessons would. Only for a folder of your own."""
    sys.path.insert(0, str(folder.resolve()))  # one may import another
    try:
        for path in sorted(folder.glob("*.py")):
            if holds_judges(path) and not KEPT_COPY.search(path.stem):
                _run_module(path)
    finally:
        sys.path.remove(str(folder.resolve()))


def _run_module(path: Path) -> None:
    spec = spec_from_file_location(path.stem, path)
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)  # a dataclass looks its module up there
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise CommandError(f"{path} cannot be imported. {type(error).__name__}: {error}") from error
