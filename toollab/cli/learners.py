"""Finding each learner's progress among the files and folders that an instructor names."""

import tempfile
import zipfile
import zlib
from collections import Counter
from pathlib import Path, PurePosixPath

from toollab.cli.places import FIRST_LESSON, holds_the_course
from toollab.course.folder import DEFAULT_FOLDER
from toollab.course.progress import FILE, MAX_BYTES, Record, read

DEEPEST = 3  # such as homes/NAME/course/toollab-lessons
ONE_FILE_EACH = (".json", ".zip")  # a progress file, or the work that a browser downloaded


def learners_at(path: Path) -> list[Path]:
    """A progress file or a lesson folder for each learner. A place that has none is given too."""
    if not path.is_dir() or is_one_learners(path):
        return [path]
    if (path / DEFAULT_FOLDER).is_dir():  # a home, whose other files are no business of ours
        return [path / DEFAULT_FOLDER]
    files = [found for found in _visible(path) if found.suffix.lower() in ONE_FILE_EACH]
    places = [found for found in _visible(path) if found.is_dir()]
    inside = {place: _lesson_folders(place, DEEPEST) for place in places}
    if not files and not any(inside.values()):
        return [path]
    return files + [found for place in places for found in inside[place] or [place]]


def is_one_learners(folder: Path) -> bool:
    """Whether it is a lesson folder, or holds one learner's progress and nobody else's."""
    if folder.name == DEFAULT_FOLDER or holds_the_course(folder):
        return True
    files = [path.name for path in _visible(folder) if path.suffix.lower() in ONE_FILE_EACH]
    return files == [FILE]


def _lesson_folders(place: Path, depth: int) -> list[Path]:
    try:
        if is_one_learners(place):
            return [place]
        deeper = [found for found in _visible(place) if found.is_dir()] if depth > 1 else []
    except PermissionError:  # reported when it is read
        return []
    return [found for folder in deeper for found in _lesson_folders(folder, depth - 1)]


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def by_name(paths: list[Path]) -> dict[str, Path]:
    """Name each learner after the nearest part of the path that is theirs alone."""
    parts = {path: _own_parts(path) for path in dict.fromkeys(path.absolute() for path in paths)}
    uses = Counter(part for own in parts.values() for part in set(own))
    names = {
        path: next((part for part in reversed(own) if uses[part] == 1), str(path))
        for path, own in parts.items()
    }
    return {name: path for path, name in names.items()}


def _own_parts(path: Path) -> list[str]:
    parts = [Path(part) for part in path.parts if part not in (FILE, DEFAULT_FOLDER, "..")]
    return [part.stem if part.suffix.lower() in ONE_FILE_EACH else str(part) for part in parts]


def read_zipped(path: Path) -> dict[str, Record]:
    """The progress in a zipped lesson folder."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _progress_in(archive)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def _progress_in(archive: zipfile.ZipFile) -> dict[str, Record]:
    names = [PurePosixPath(name) for name in archive.namelist()]
    folders = {name.parent for name in names if name.name == FIRST_LESSON}
    if len(folders) != 1:
        raise ValueError(f"it should hold one lesson folder, and holds {len(folders)}.")
    inside = folders.pop() / FILE
    if inside not in names:
        return {}
    with tempfile.TemporaryDirectory() as scratch, archive.open(str(inside)) as packed:
        unpacked = Path(scratch, FILE)
        unpacked.write_bytes(packed.read(MAX_BYTES + 1))
        try:
            return read(unpacked)
        except ValueError as error:
            raise ValueError(str(error).replace(str(unpacked), f"its {FILE}")) from None
