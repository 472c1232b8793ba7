"""`toollab bundle`: a folder that installs the course with no network."""

import shutil
import subprocess
import sys
from importlib.metadata import distribution
from itertools import product
from pathlib import Path

from toollab.cli import install
from toollab.cli.folders import docs_folder, files_to_add, require_empty, require_teaching_extra
from toollab.cli.platforms import PLATFORMS
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import course_files
from toollab.course.translation.catalogue import catalogue
from toollab.errors import CommandError
from toollab.files import copy_files, files_under, replace_file

EXTENSION = "share/jupyter/labextensions/toollab"
BESIDE = ("lessons", "manual")  # in a checkout, these are beside the package


def bundle(
    folder: Path,
    platforms: list[str] | None,
    pythons: list[str] | None,
    lessons: Path | None = None,
    language: str | None = None,
) -> None:
    """Write a folder for a USB stick: wheels (by default for this machine), and the lessons."""
    require_teaching_extra("uv", "wheel")
    if not (folder / "requirements").is_dir():  # an earlier bundle can be added to
        require_empty(folder)
    platforms, pythons = platforms or [install.this_platform()], pythons or [install.this_python()]
    if platforms[0] not in PLATFORMS:
        raise CommandError(f"Choose --platform from {', '.join(PLATFORMS)}.")
    own, chosen = files_to_add(lessons), language and catalogue(language)
    for part in ("wheels", "requirements"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for old in (folder / "wheels").glob("toollab-*.whl"):
        old.unlink()
    _write_own_wheel(folder / "wheels")
    copy_files({name: shipped_lessons() / name for name in course_files()}, folder / "lessons")
    copy_files(own, folder / install.OWN_LESSONS)
    if chosen:
        replace_file(folder / install.LANGUAGE, chosen.code)
    shutil.copyfile(install.__file__, folder / "install.py")
    for platform, python in product(platforms, pythons):
        print(f"Fetching wheels for {platform}, Python {python}…")
        _fetch(folder, platform, python)
    megabytes = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
    print(f"{folder} is ready ({megabytes:.0f} MB). In it, run: python install.py TARGET")


def _fetch(folder: Path, platform: str, python: str) -> None:
    """uv resolves, because pip judges markers by this machine, and would leave out pywin32."""
    triple, tags = PLATFORMS[platform]
    needs = [need for need in distribution("toollab").requires or [] if "extra ==" not in need]
    target = ["--python-version", python, "--only-binary", ":all:", "--quiet"]
    plain = ["--no-header", "--no-annotate", "--python", sys.executable]
    pins = _run(
        ["uv", "pip", "compile", "-", "--python-platform", triple, *target, *plain],
        "\n".join(needs),
    )
    download = ["pip", "download", "--no-deps", "--dest", str(folder / "wheels"), *target]
    _run([*download, *(f"--platform={tag}" for tag in tags), *pins.split()])
    # Written last: its presence tells install.py that this target is complete.
    (folder / "requirements" / f"{platform}-{python}.txt").write_text(pins, encoding="utf-8")


def _run(arguments: list[str], given: str = "") -> str:
    command = [sys.executable, "-X", "utf8", "-m", *arguments]
    done = subprocess.run(
        command, input=given, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise CommandError(
            f"{arguments[0]} failed. Bundling needs the network, and a wheel of each package.\n"
            f"{done.stderr[-1500:]}"
        )
    return done.stdout


def _write_own_wheel(wheels: Path) -> None:
    """Pack the running toollab, which may have come from a wheel and have no source to build."""
    from wheel.wheelfile import WheelFile

    installed, package = distribution("toollab"), Path(__file__).parents[1]
    name = f"toollab-{installed.version}"
    with WheelFile(wheels / f"{name}-py3-none-any.whl", "w") as wheel:
        for path in sorted(package.rglob("*.*")):
            inside = path.relative_to(package)
            if path.is_file() and path.suffix != ".pyc" and inside.parts[0] not in BESIDE:
                wheel.write(path, f"toollab/{inside.as_posix()}")
        for inside, path in files_under(docs_folder()).items():
            wheel.write(path, f"toollab/manual/{inside.as_posix()}")
        for inside in course_files():
            wheel.write(shipped_lessons() / inside, f"toollab/lessons/{inside.as_posix()}")
        for path in sorted((package / "widgets/extension").rglob("*.*")):
            inside = path.relative_to(package / "widgets/extension")
            wheel.write(path, f"{name}.data/data/{EXTENSION}/{inside.as_posix()}")
        for part in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
            wheel.writestr(f"{name}.dist-info/{part}", installed.read_text(part) or "")
