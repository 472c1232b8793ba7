"""Commands for people who write lessons."""

from pathlib import Path

from toollab.cli.folders import existing_lessons
from toollab.connecting.course_recordings import FOLDER
from toollab.course.authoring import execute
from toollab.course.authoring.record import record as record_lesson
from toollab.course.folder import lessons_in
from toollab.errors import CommandError


def record(names: list[str], folder: Path | None) -> None:
    """Run lessons against their live models, and keep what those really reply."""
    folder = _authored(folder)
    for path in lessons_in(folder, names):
        print(f"{path.name}: ", end="", flush=True)
        print(f"{record_lesson(path)} replies")
    if not names:
        _mention_strays(folder)


def _mention_strays(folder: Path) -> None:
    """A file with no lesson of its name may serve a renamed one, or a learner's older copy."""
    for path in sorted((folder / FOLDER).glob("**/*.jsonl")):
        if (folder / f"{path.stem}.ipynb").exists():
            continue
        if path.stat().st_size == 0:
            path.unlink()
        else:
            print(f"{path.name} has no lesson of its name, and was left as it is.")


def refresh(names: list[str], folder: Path | None) -> None:
    """Run lessons on recorded replies, and save their outputs without widget state."""
    for path in lessons_in(_authored(folder), names):
        execute.refresh(path)
        print(f"Refreshed {path.name}")


def _authored(given: Path | None) -> Path:
    """In a checkout, the lessons to work on are the originals."""
    in_checkout = Path("notebooks").is_dir() and Path("toollab").is_dir()
    folder = existing_lessons(given or (Path("notebooks") if in_checkout else None))
    if not lessons_in(folder):
        raise CommandError(f"{folder} holds no notebooks.")
    return folder
