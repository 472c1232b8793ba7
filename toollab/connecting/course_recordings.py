"""Finding the course's recordings, and choosing those that answer for a lesson folder."""

from pathlib import Path
from urllib.parse import quote

from toollab.errors import ModelError
from toollab.models.recordings import Recording, read_file

FOLDER = "recordings"
SMOLLM2, SMOLLM3 = "toollab-smollm2", "toollab-smollm3"  # as Ollama serves the recorded models
SHORT_NAMES = {"smollm2": SMOLLM2, "smollm3": SMOLLM3}


def shipped_lessons() -> Path:
    """Return the course's folder. It is in the package in a wheel, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"


def has_recordings(folder: Path) -> bool:
    """Return whether a folder has recordings of its own, as a lesson folder does."""
    return any((folder / FOLDER).rglob("*.jsonl"))


def read_folder(lessons: Path) -> dict[str, Recording]:
    """Return a folder's recordings that answer when no model is named."""
    files = sorted((lessons / FOLDER).resolve().glob("*.jsonl"))
    return {found.key: found for path in files for found in read_file(path)}


def read_model(lessons: Path, model: str) -> dict[str, Recording]:
    """Return all of one model's recordings in a folder."""
    files = sorted(model_folder(lessons, model).resolve().glob("*.jsonl"))
    apart = {found.key: found for path in files for found in read_file(path)}
    unnamed = read_folder(lessons)
    return {key: found for key, found in unnamed.items() if found.model == model} | apart


def model_folder(lessons: Path, model: str) -> Path:
    """Return the folder for a model that lessons name. It is apart, as it has the same requests."""
    return lessons / FOLDER / quote(model, safe="")


def recordings_for(lessons: Path, model: str | None = None) -> dict[str, Recording]:
    """Return the recordings for a lesson folder. Its own come first, so it outlives its release."""
    if model is None:
        found: dict[str, Recording] = {}
        for name in SHORT_NAMES.values():  # what a lesson asked of one by name fills the gaps
            found = recordings_of(lessons, name) | found
        return found | unnamed_recordings(lessons)
    name = SHORT_NAMES.get(model, model)
    if found := recordings_of(lessons, name):
        return found
    raise ModelError(
        f"There are no recordings of {model!r}. The course has {' and '.join(SHORT_NAMES)}. "
        'For a live model, name a provider too: connect("ollama", model=...).'
    )


def unnamed_recordings(lessons: Path) -> dict[str, Recording]:
    """Return the course's and the folder's recordings for lessons that name no model."""
    return read_folder(shipped_lessons()) | read_folder(lessons)


def recordings_of(lessons: Path, name: str) -> dict[str, Recording]:
    """Return the course's and the folder's recordings of one model."""
    return read_model(shipped_lessons(), name) | read_model(lessons, name)
