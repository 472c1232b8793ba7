"""Commands that write lessons into a folder."""

from pathlib import Path

from toollab.cli.launch import launch, use_this_environment
from toollab.cli.model import revive_local_server
from toollab.cli.places import existing_lessons, nearby_lessons, require_empty
from toollab.course import progress
from toollab.course.execute import read_lesson, write_lesson
from toollab.course.folder import LessonFolder, lessons_in, without_outputs
from toollab.course.solutions import filled_in
from toollab.errors import ExplainedError
from toollab.models.recordings import shipped_lessons


def start(folder: Path | None, no_launch: bool, no_browser: bool, port: int | None) -> int:
    """Copy the lessons to a folder of your own, and open them in JupyterLab."""
    folder = folder or nearby_lessons()
    copies = LessonFolder(folder)
    copied = copies.fill()
    print(f"Your lessons are in {folder.resolve()} ({copied} files added, none overwritten).")
    if copies.outdated():
        print("The course has changed since. `toollab update` gets it, and keeps your work.")
    use_this_environment()
    try:
        revive_local_server(folder)
    except ExplainedError as error:  # the lessons can still be read, and the setting changed
        print(error)
    if no_launch:
        return 0
    first = "start_here" if (folder / progress.FILE).exists() else "00_first_tool_call"
    options = ["--no-browser"] if no_browser else []
    if port is not None:
        options.append(f"--port={port}")
    return launch(folder, f"{first}.ipynb", options)


def update(folder: Path | None) -> None:
    """Get the installed course's newer lessons. Yours are kept beside them."""
    copies = LessonFolder(existing_lessons(folder))
    copies.fill()
    _renew(copies, copies.outdated())


def reset(names: list[str], folder: Path | None) -> None:
    """Get a fresh copy of a lesson. Yours is kept beside it."""
    chosen = [Path(path.name) for path in lessons_in(shipped_lessons(), names)]
    _renew(LessonFolder(existing_lessons(folder)), chosen)


def _renew(copies: LessonFolder, names: list[Path]) -> None:
    for line in copies.renew(names):
        print(line)
    print("If one is open, choose File > Reload Notebook from Disk." if names else "Up to date.")


def solutions(folder: Path) -> None:
    """Write the lessons with their solutions filled in, to a new folder."""
    require_empty(folder)
    LessonFolder(folder).fill()
    for path in lessons_in(folder):
        write_lesson(path, without_outputs(filled_in(read_lesson(path))))
    print(f"The solved lessons are in {folder}. Open them with `toollab start {folder}`.")
