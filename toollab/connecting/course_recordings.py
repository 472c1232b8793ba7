"""Where the course's recordings are, and which of them answer for a lesson folder."""

from pathlib import Path
from urllib.parse import quote

from toollab.errors import ModelError
from toollab.models.recordings import Recording, read_file

FOLDER = "recordings"
SMOLLM2, SMOLLM3 = "toollab-smollm2", "toollab-smollm3"  # as Ollama serves the recorded models
SHORT_NAMES = {"smollm2": SMOLLM2, "smollm3": SMOLLM3}


def shipped_lessons() -> Path:
    """The course: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"


def has_recordings(folder: Path) -> bool:
    """Return whether it has recordings of its own, as a lesson folder does."""
    return any((folder / FOLDER).rglob("*.jsonl"))


def read_folder(lessons: Path) -> dict[str, Recording]:
    """The recordings that answer when no model is named."""
    files = sorted((lessons / FOLDER).resolve().glob("*.jsonl"))
    return {found.key: found for path in files for found in read_file(path)}


def read_model(lessons: Path, model: str) -> dict[str, Recording]:
    """All of one model's recordings."""
    files = sorted(model_folder(lessons, model).resolve().glob("*.jsonl"))
    apart = {found.key: found for path in files for found in read_file(path)}
    unnamed = read_folder(lessons)
    return {key: found for key, found in unnamed.items() if found.model == model} | apart


def model_folder(lessons: Path, model: str) -> Path:
    """A model that lessons ask for by name is kept apart, as it answers the same requests."""
    return lessons / FOLDER / quote(model, safe="")


def recordings_for(lessons: Path, model: str | None = None) -> dict[str, Recording]:
    """A lesson folder's own recordings come first, so it outlives the release that made it."""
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
    """Those of lessons that name no model."""
    return read_folder(shipped_lessons()) | read_folder(lessons)


def recordings_of(lessons: Path, name: str) -> dict[str, Recording]:
    """All of one model's."""
    return read_model(shipped_lessons(), name) | read_model(lessons, name)
