"""Commands for people who write lessons."""

from pathlib import Path

from toollab.cli.model import revive_local_server
from toollab.cli.places import existing_lessons
from toollab.course import execute
from toollab.course.folder import lessons_in
from toollab.course.record import record as record_lesson
from toollab.errors import CommandError
from toollab.local.ollama import Ollama
from toollab.models.connect import go_live
from toollab.models.recordings import FOLDER
from toollab.models.settings import read_settings


def record(names: list[str], folder: Path | None) -> None:
    """Run lessons against the live model, and keep what it really replies."""
    folder = _authored(folder)
    settings = read_settings(folder)
    if settings.provider == "recorded":
        raise CommandError(f"Recording needs a live model: `toollab model --folder {folder}`.")
    live, server = go_live(settings.provider, settings), settings.provider
    if settings.provider == "ollama":
        revive_local_server(folder)
        server = f"Ollama {Ollama(str(live.client.base_url)).version()}"
    for path in lessons_in(folder, names):
        print(f"{path.name}: ", end="", flush=True)
        print(f"{record_lesson(path, server)} replies")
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
