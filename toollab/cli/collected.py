"""Finding learners' work among the files and folders that an instructor has collected."""

import re
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from toollab.cli.places import holds_the_course
from toollab.course.folder import DEFAULT_FOLDER
from toollab.course.progress import FILE, Record, read

DEEPEST = 10  # folders and zip files, one inside another
MOST_UNZIPPED_BYTES = 10**9
ONE_FILE_EACH = (".json", ".zip")  # a progress file, or the work that a browser downloaded
OTHER_ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz")
ENDINGS_OF_WORK = (*ONE_FILE_EACH, *OTHER_ARCHIVES, ".json.txt")
SIGNS_OF_A_HOME = (".bashrc", ".profile", ".zshrc")
# As a download and its folder are called until someone renames them, such as toollab-lessons (2).
UNNAMED = re.compile(rf"{DEFAULT_FOLDER}[ _(-]*\d*\)?")


@dataclass(frozen=True)
class Place:
    """Where a learner's work is, or should have been."""

    shown: Path  # as the instructor would find it, through any zip files
    real: Path
    zips: int = 0  # how many it is inside
    records: dict[str, Record] | None = None
    problem: str = ""  # why there are no records
    is_stray: bool = False  # it is sound, and is something else

    def inside(self, name: str) -> "Place":
        """One of this folder's files or folders."""
        return replace(self, shown=self.shown / name, real=self.real / name)

    def failing(self, problem: object) -> "Place":
        """This place, with the reason why it is left out."""
        said = str(problem).replace(str(self.real), str(self.shown))
        return replace(self, problem=said, is_stray=said.endswith(("from toollab.", "files.")))


def search(place: Place, scratch: Path, depth: int = 0) -> list[Place]:
    """Each learner there, and each thing that is left out. Zip files are opened in `scratch`."""
    try:
        if not place.real.exists():
            return [place.failing(f"{place.real} does not exist.")]
        if depth > DEEPEST:
            return [place.failing(f"{place.real} is more than {DEEPEST} folders deep.")]
        if place.real.is_dir():
            return _search_folder(place, scratch, depth)
        if place.real.suffix.lower() in OTHER_ARCHIVES:
            return [place.failing(f"{place.real} is not a zip file. Unpack it first.")]
        if _is_a_zip(place.real):
            return _search_zip(place, scratch, depth)
        return [replace(place, records=read(place.real))]
    except (OSError, ValueError) as error:  # one odd file or private home must not hide the rest
        return [place.failing(error)]


def _is_a_zip(path: Path) -> bool:
    ending = path.suffix.lower()
    return path.is_file() and (ending == ".zip" or (not ending and zipfile.is_zipfile(path)))


def _search_zip(place: Place, scratch: Path, depth: int) -> list[Place]:
    opened = Path(tempfile.mkdtemp(dir=scratch))
    try:
        _unzip(place.real, opened)
    except Exception as error:  # zipfile and its decompressors raise a dozen kinds
        raise ValueError(f"{place.real} cannot be read: {error}") from None
    found = _search_folder(replace(place, real=opened, zips=place.zips + 1), scratch, depth)
    is_named_by_the_zip = len(found) == 1 and not UNNAMED.fullmatch(place.real.stem)
    return [replace(found[0], shown=place.shown)] if is_named_by_the_zip else found


def _unzip(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        wanted = (*ENDINGS_OF_WORK, ".ipynb")
        members = [one for one in archive.infolist() if one.filename.lower().endswith(wanted)]
        if sum(one.file_size for one in members) > MOST_UNZIPPED_BYTES:
            raise ValueError(f"it holds more than {MOST_UNZIPPED_BYTES:,} bytes.")
        for member in members:
            with suppress(UnicodeError):  # macOS and Linux write UTF-8, and do not say so
                member.filename = member.filename.encode("cp437").decode()
            member.filename = member.filename.replace("\\", "/")  # as PowerShell 5 writes it
            archive.extract(member, folder)


def _search_folder(place: Place, scratch: Path, depth: int) -> list[Place]:
    folder = place.real
    has_lessons = (folder / DEFAULT_FOLDER).is_dir()
    is_lessons = holds_the_course(folder) or (folder.name == DEFAULT_FOLDER and not has_lessons)
    if has_lessons and any((folder / name).exists() for name in SIGNS_OF_A_HOME):
        names = [DEFAULT_FOLDER]  # a home's other files are no business of ours
    elif is_lessons and depth:  # of a learner's own files, only these could be someone else's work
        names = [x.name for x in sorted(folder.iterdir()) if _may_hold_work(x) and _is_whole(x)]
    else:
        names = [path.name for path in sorted(folder.iterdir()) if _may_hold_work(path)]
    inside = [one for name in names for one in search(place.inside(name), scratch, depth + 1)]
    if is_lessons:  # a download may have been unzipped right here, among the others
        others = [one for one in inside if not one.is_stray and one.real != folder / FILE]
        others = [one for one in others if one.records or not depth]
        return [_lesson_folder(place), *others]
    work = [one for one in inside if not one.is_stray]
    if not work:
        return [place.failing(f"{folder} holds no lesson folder, and no progress files.")]
    is_one_persons = len(work) == 1 and not own_parts(work[0].shown.relative_to(place.shown))
    return work if is_one_persons else inside


def _may_hold_work(path: Path) -> bool:
    if path.name.startswith((".", "__")) or path.parent.resolve().is_relative_to(path.resolve()):
        return False
    return path.name.lower().endswith(ENDINGS_OF_WORK) or path.is_dir() or _is_a_zip(path)


def _is_whole(path: Path) -> bool:
    """Whether it is a download or a lesson folder, and no mere copy of a progress file."""
    return _is_a_zip(path) or holds_the_course(path) or holds_the_course(path / DEFAULT_FOLDER)


def _lesson_folder(place: Place) -> Place:
    try:
        return replace(place, records=read(place.real / FILE))
    except (OSError, ValueError) as error:
        return replace(place.failing(error), is_stray=False)


def own_parts(path: Path) -> list[str]:
    """The parts of a path that could be someone's name."""
    parts = [Path(x.removesuffix(".txt")) for x in path.parts if x not in (FILE, DEFAULT_FOLDER)]
    return [part.stem if part.suffix.lower() in ONE_FILE_EACH else str(part) for part in parts]
