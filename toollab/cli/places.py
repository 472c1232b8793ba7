"""What a command needs before it starts: its folder, and its packages."""

from importlib.util import find_spec
from pathlib import Path

from toollab.course.folder import DEFAULT_FOLDER, STATE
from toollab.errors import CommandError


def is_lesson_folder(path: Path) -> bool:
    """Whether `toollab start` filled it, or it holds a first lesson."""
    return (path / STATE).is_dir() or any(path.glob("00_*.ipynb"))


def nearby_lessons() -> Path:
    """This folder, if it holds the lessons, as in JupyterLab's terminal. Otherwise the default."""
    return Path() if is_lesson_folder(Path()) else Path(DEFAULT_FOLDER)


def require_empty(folder: Path) -> None:
    """Refuse a folder whose files could be overwritten."""
    if folder.exists() and any(folder.iterdir()):
        raise CommandError(f"{folder} is not empty. Name a new folder, so that nothing is lost.")


def require_teaching_extra(*modules: str) -> None:
    """Say how to install these modules, if one is missing."""
    if missing := [name for name in modules if not find_spec(name)]:
        raise CommandError(f'This needs {missing[0]}. In the checkout: pip install -e ".[teach]"')


def existing_lessons(given: Path | None) -> Path:
    """The folder that was named, or the nearby one. It must exist."""
    folder = given or nearby_lessons()
    if not folder.is_dir():
        raise CommandError(f"There is no folder {folder}. Run `toollab start`, or pass --folder.")
    return folder
