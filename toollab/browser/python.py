"""The browser's Python: Pyodide, and one archive of all that the lessons import.

One archive, unpacked by JavaScript and holding bytecode, starts several times sooner than fifty
wheels that Python must unpack and compile on every visit.
"""

import gzip
import hashlib
import io
import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from toollab.browser.downloads import PYTHON, Downloads, program, run
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.folder import without_outputs
from toollab.course.lesson_files import course_files, read_lesson, write_lesson
from toollab.files import files_under

SCRIPTS = Path(__file__).with_name("runtime")
SITE_PACKAGES = f"lib/python{PYTHON}/site-packages"
LESSON_FOLDER = "home/pyodide/toollab-lessons"
NOT_FOR_PYTHON = {"RECORD", "labextension", "nbextension", "sboms"}
LEFT_OUT = shutil.ignore_patterns("__pycache__", "lessons", "manual", "cli", "extension", "*.po")


def write_python(folder: Path, downloads: Downloads, beside_lessons: Mapping[Path, Path]) -> str:
    """Fill the folder, and return a version that changes whenever its contents do."""
    pyodide = downloads.node_modules / "pyodide"
    folder.mkdir(parents=True)
    shutil.copyfile(pyodide / "pyodide.mjs", folder / "pyodide.mjs")
    _write_compressed(folder / "glue.bin", (pyodide / "pyodide.asm.mjs").read_bytes())
    _write_compressed(folder / "interpreter.bin", (pyodide / "pyodide.asm.wasm").read_bytes())
    shutil.copyfile(downloads.node_modules / "fflate/esm/browser.js", folder / "fflate.mjs")
    shutil.copyfile(SCRIPTS / "python.mjs", folder / "python.mjs")
    # With its own list of packages, Pyodide would try to fetch each that a cell imports.
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock), encoding="utf-8")

    _add_the_kernel_and_toollab(downloads)
    library = downloads.folder / "standard-library"
    _compile(downloads, library)
    shutil.unpack_archive(pyodide / "python_stdlib.zip", library)
    _write_compressed(folder / "library.bin", _archive(files_under(library)))
    packages = {
        SITE_PACKAGES / name: path
        for name, path in files_under(downloads.packages).items()
        if name.parts[0] not in ("bin", "etc", "share") and NOT_FOR_PYTHON.isdisjoint(name.parts)
    }
    lesson_folder = {LESSON_FOLDER / name: path for name, path in beside_lessons.items()}
    _write_compressed(folder / "packages.bin", _archive(packages | lesson_folder))
    everything = b"".join(path.read_bytes() for path in sorted(folder.iterdir()))
    return hashlib.sha256(everything).hexdigest()[:12]


def _add_the_kernel_and_toollab(downloads: Downloads) -> None:
    for wheel in sorted((downloads.kernel_extension / "static/pypi").glob("*.whl")):
        shutil.unpack_archive(wheel, downloads.packages, "zip")
    package = downloads.packages / "toollab"
    shutil.copytree(Path(__file__).parents[1], package, ignore=LEFT_OUT)
    for name in course_files():
        original, copy = shipped_lessons() / name, package / "lessons" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if name.suffix == ".ipynb":
            write_lesson(copy, without_outputs(read_lesson(original)))
        else:
            shutil.copyfile(original, copy)


def _compile(downloads: Downloads, library: Path) -> None:
    """Bytecode must come from the Python that will run it, so Pyodide runs here, under Node."""
    library.mkdir()
    script = shutil.copy(SCRIPTS / "compile.mjs", downloads.folder)
    command = [program("node"), script, downloads.packages, f"/{SITE_PACKAGES}", library]
    run("Pyodide under Node", command)


def _archive(files: Mapping[Path, Path]) -> bytes:
    """Not compressed: thousands of small files shrink far more as one stream than one by one."""
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        for name, path in files.items():
            archive.writestr(zipfile.ZipInfo(name.as_posix()), path.read_bytes())
    return stored.getvalue()


def _write_compressed(path: Path, content: bytes) -> None:
    """A plain file server compresses nothing. Some unpack what is named .gz, and none a .bin."""
    path.write_bytes(gzip.compress(content, mtime=0))
