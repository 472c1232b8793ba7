"""Commands that write lessons into a folder."""

import re
from pathlib import Path
from zipfile import is_zipfile

from toollab.cli.folders import (
    FIRST_LESSON,
    changed_note,
    existing_lessons,
    files_to_add,
    find_lessons,
    holds_the_course,
    language_around,
    require_empty,
)
from toollab.cli.launch import launch, use_this_environment, write_lab_settings
from toollab.cli.model import revive_local_server
from toollab.course.authoring.variations import filled_in
from toollab.course.checking import exercises
from toollab.course.folder import (
    DEFAULT_FOLDER,
    LessonFolder,
    lessons_in,
    named,
    without_outputs,
)
from toollab.course.grading import progress
from toollab.course.handing_out import hand_out, is_emptied, read_sources
from toollab.course.lesson_files import CHECK, read_lesson, write_lesson
from toollab.course.needs import needed_by
from toollab.course.overview import START_PAGE
from toollab.course.own_lessons import import_judges, own_lessons
from toollab.errors import CommandError, ExplainedError

ANY_CHECK = re.compile(rf"\b{CHECK.pattern.removeprefix('^')}")
IF_STILL_OPEN = (
    "If one is open, go to its tab. It changes to the fresh one, and keeps what you had not saved "
    "in a copy too. Then restart its kernel."
)


def start(
    folder: Path | None,
    no_launch: bool,
    no_browser: bool,
    port: int | None,
    lessons: Path | None = None,
    language: str | None = None,
) -> int:
    """Copy the lessons to a folder of your own, and open them in JupyterLab."""
    folder = folder or find_lessons(Path(), holds_the_course) or Path(DEFAULT_FOLDER)
    if folder.is_file():
        cure = "Unzip it, and name the folder inside." if is_zipfile(folder) else "Name a folder."
        raise CommandError(f"{folder} is a file. {cure}")
    copies = _opened(folder, lessons, language)
    copied = copies.fill()
    print(f"Your lessons are in {folder.resolve()} ({copied} files added or updated).")
    if copies.notice:
        print(
            "Some files are not as the course now has them, and the start page names them.\n"
            "`toollab update` gets fresh ones, and keeps your work."
        )
    write_lab_settings(folder)
    use_this_environment()
    try:
        revive_local_server(folder)
    except ExplainedError as error:  # the lessons can still be read, and the setting changed
        print(error)
    if no_launch:
        return 0
    needs_the_list = copies.notice or (folder / progress.FILE).exists() or own_lessons(folder)
    options = ["--no-browser"] if no_browser else []
    if port is not None:
        options.append(f"--port={port}")
    return launch(folder, START_PAGE if needs_the_list else FIRST_LESSON, options)


def _opened(folder: Path, lessons: Path | None, language: str | None = None) -> LessonFolder:
    own = files_to_add(lessons) if lessons and not is_emptied(lessons, folder) else {}
    copies = LessonFolder(folder, language)
    if copies.repair:
        print(copies.repair)
    for line in hand_out(own, lessons, copies) if lessons else ():
        print(line)
    return copies


def update(folder: Path | None, lessons: Path | None = None) -> None:
    """Get fresh copies of outdated and spoiled files. Yours are kept."""
    copies = _opened(existing_lessons(folder, holds_the_course), lessons)
    copies.forget_withdrawn()
    _fill(copies)
    _renew(copies, [*copies.outdated(), *copies.spoiled()])
    if not lessons and own_lessons(copies.path):
        source = " or ".join(sorted({*read_sources(copies.path).values()})) or "FOLDER"
        print(f"For a newer version of lessons that are not the course's, add --lessons {source}")


def reset(names: list[str], folder: Path | None, lessons: Path | None = None) -> None:
    """Get a fresh copy of a lesson and its files. Yours are kept."""
    copies = _opened(existing_lessons(folder, holds_the_course), lessons)
    originals = copies.originals()
    notebooks = {name for name in originals if name.suffix == ".ipynb"}
    notebooks |= {Path(lesson.file) for lesson in own_lessons(copies.path)}
    chosen = [
        Path(name) if Path(name) in originals else named(sorted(notebooks), [name])[0]
        for name in names
    ]
    for name in chosen:
        if name not in originals:
            raise CommandError(
                f"{name} was put here by hand, so there is no fresh copy of it, and nothing was "
                "changed. Add --lessons with the folder that it came from."
            )
    _fill(copies)
    beside = needed_by([name for name in chosen if name in notebooks], copies.changed(), originals)
    _renew(copies, [*chosen, *beside, *copies.spoiled(with_notebooks=False)])


def _fill(copies: LessonFolder) -> None:
    if copied := copies.fill():
        print(f"{copied} files added or updated.")


def _renew(copies: LessonFolder, names: list[Path]) -> None:
    for line in copies.renew(list(dict.fromkeys(names))):
        print(line)
    if names:
        print(IF_STILL_OPEN)
    if changed := copies.changed():
        print(changed_note(changed))
    elif not names:
        print("Up to date.")


def solutions(folder: Path, lessons: Path | None = None, language: str | None = None) -> None:
    """Write the lessons with their solutions filled in, to a new folder."""
    require_empty(folder)
    own = files_to_add(lessons)
    for place in {original.parent for name, original in own.items() if name.suffix == ".ipynb"}:
        import_judges(place)
    copies = LessonFolder(folder, language or language_around())
    copies.adopt(own)
    copies.fill()
    for path in lessons_in(folder):
        write_lesson(path, without_outputs(filled_in(read_lesson(path))))
    for lesson in own_lessons(folder):
        for name, reason in _unsolved(folder / lesson.file).items():
            print(f"{name} in {lesson.file} is not solved: {reason}.")
    print(f"The solved lessons are in {folder}. Open them with `toollab start {folder}`.")


def _unsolved(lesson: Path) -> dict[str, str]:
    code = "\n".join(x.source for x in read_lesson(lesson).cells if x.cell_type == "code")
    reasons = {}
    for name in ANY_CHECK.findall(code):
        if name not in CHECK.findall(code):
            reasons[name] = "its check(...) must start a line, with no indent"
        elif name not in exercises():
            reasons[name] = "no module beside it has its judge"
    return reasons
