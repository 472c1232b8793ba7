"""`toollab site`: the course as a website, built by Sphinx with MyST-NB and Furo."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from nbformat.v4 import new_markdown_cell

from toollab.cli.places import files_to_add, require_empty, require_teaching_extra
from toollab.course.contents import contents_of
from toollab.course.execute import REHEARSE, REPLAY, execute, read_lesson, write_lesson
from toollab.course.folder import LessonFolder, lessons_in
from toollab.errors import CommandError
from toollab.models.recordings import shipped_lessons

ASSETS = Path(__file__).with_name("site_assets")


def site(folder: Path, lessons: Path | None = None) -> None:
    """Build the lessons and the docs as a website that works from a folder."""
    require_teaching_extra("myst_nb", "furo")
    checkout = shipped_lessons().parent
    if not (checkout / "docs").is_dir():
        raise CommandError("The website includes the docs, so build it from a checkout.")
    if not (folder / "_static" / "replay.js").exists():  # an earlier build can be replaced
        require_empty(folder)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        no_example = shutil.ignore_patterns("example-lessons")
        shutil.copytree(checkout / "docs", source / "docs", ignore=no_example)
        shutil.copytree(ASSETS, source / "_static")
        (source / "_static" / "conf.txt").rename(source / "conf.py")
        _run_lessons(source / "notebooks", files_to_add(lessons))
        readme = (checkout / "README.md").read_text(encoding="utf-8")
        contents = _contents("Lessons", "notebooks/*") + _contents("Manual", "docs/*")
        (source / "index.md").write_text(readme + contents, encoding="utf-8")
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
        if subprocess.call([*sphinx, "-d", str(Path(scratch, "cache")), str(source), str(folder)]):
            raise CommandError("Sphinx stopped. Its reasons are above.")
    print(f"Open {folder / 'index.html'} in a browser.")


def _run_lessons(folder: Path, own: dict[Path, Path]) -> None:
    """Saved outputs show a stepper before its first step, and a rehearsal shows all of it."""
    copies = LessonFolder(folder)
    copies.adopt(own)
    copies.fill()
    (folder / "start_here.ipynb").unlink()
    for path in lessons_in(folder):
        print(f"Running {path.name}")
        notebook = execute(read_lesson(path), path, REPLAY, REHEARSE)
        notebook.metadata.language_info.pygments_lexer = "python"
        if Path(path.name) in own:
            _give_a_title(notebook, path)
        write_lesson(path, notebook)


def _give_a_title(notebook: Any, path: Path) -> None:
    """Sphinx lists no page that has none."""
    if contents_of(path).title == path.stem:
        notebook.cells.insert(0, new_markdown_cell(f"# {path.stem}"))


def _contents(caption: str, pattern: str) -> str:
    return f"\n```{{toctree}}\n:hidden:\n:glob:\n:caption: {caption}\n\n{pattern}\n```\n"
