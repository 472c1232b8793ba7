"""`toollab site`: the course as a website, to read and to run. Sphinx builds the part to read."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat.v4 import new_markdown_cell

from toollab import widgets
from toollab.browser import serve
from toollab.browser.build import build
from toollab.cli.folders import (
    FIRST_LESSON,
    docs_folder,
    files_to_add,
    readme,
    require_empty,
    require_teaching_extra,
)
from toollab.course.authoring.execute import REHEARSE, REPLAY, execute
from toollab.course.folder import LessonFolder, lessons_in
from toollab.course.lesson_files import TITLE, contents_of, read_lesson, write_lesson
from toollab.course.overview import START_PAGE, by_part
from toollab.display.html import Html, tag
from toollab.errors import CommandError

ASSETS = Path(__file__).with_name("site_assets")
TOKENS_LESSON = "21_inside_the_model.ipynb"
RUN = "run"  # browsers keep a learner's work by this folder's address, so it must never change

PAGE = """\
---
hide-toc: true
---
# toollab

Learn how a language model calls your code, one message at a time, with no key and nothing to install.

```{{raw}} html
{conversation}
{button}
```

## See why it called

A model writes a call one token at a time, and each token has a chance. These are a real model's. Tick a clause to add it to the tool's description, and watch the chance of a call move. [Lesson 21](notebooks/{inside}) explains it.

```{{raw}} html
{tokens}
```

{lessons}
[Install it on your computer, or read the manual](manual.md).
"""  # noqa: E501


def site(folder: Path, lessons: Path | None = None, readable_only: bool = False) -> None:
    """Build a website on which the lessons can be read, and run with nothing installed."""
    require_teaching_extra("myst_nb", "furo")
    if not (folder / "_static" / "replay.js").exists():  # an earlier build can be replaced
        require_empty(folder)
    own = files_to_add(lessons)
    with tempfile.TemporaryDirectory() as scratch:
        source, runnable = Path(scratch, "source"), Path(scratch, RUN)
        _run_lessons(source / "notebooks", own)
        left_out = "You asked for that with --readable-only."
        if not readable_only:
            left_out = _try_to_build(runnable, source / "notebooks", own)
        can_run = not left_out or (folder / RUN).is_dir()
        _write_pages(source, folder, can_run)
        if not left_out:
            shutil.rmtree(folder / RUN, ignore_errors=True)
            # With today's date, by which most servers tell a browser that a file has changed.
            shutil.copytree(
                runnable, folder / RUN, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
            shutil.copyfile(serve.__file__, folder / "serve.py")
    if left_out:
        kept = " The one from an earlier build is still there." if can_run else ""
        print(f"Left out: the course that runs in a browser.{kept} {left_out}")
    print(f"To read it, open {folder / 'index.html'} in a browser.")
    if can_run:
        print(f"To run its lessons too: python {folder / 'serve.py'}")


def _run_lessons(folder: Path, own: dict[Path, Path]) -> None:
    """Saved outputs show a stepper before its first step, and a rehearsal shows all of it."""
    copies = LessonFolder(folder)
    copies.adopt(own)
    copies.fill()
    (folder / START_PAGE).unlink()
    for path in lessons_in(folder):
        print(f"Running {path.name}")
        write_lesson(path, execute(read_lesson(path), path, REPLAY, REHEARSE))


def _try_to_build(folder: Path, executed: Path, own: dict[Path, Path]) -> str:
    """Why it could not be built, or nothing if it was."""
    print("Building the course that runs in a browser…")
    try:
        build(folder, executed, own)
    except CommandError as error:
        return f"It needs pip, npm and the network. {error}"
    return ""


def _write_pages(source: Path, folder: Path, can_run: bool) -> None:
    no_example = shutil.ignore_patterns("example-lessons")
    shutil.copytree(docs_folder(), source / "docs", ignore=no_example)
    shutil.copytree(ASSETS, source / "_static")
    shutil.copy(Path(widgets.__file__).with_name("tokens.js"), source / "_static")
    (source / "_static" / "conf.txt").rename(source / "conf.py")
    for path in lessons_in(source / "notebooks"):
        write_lesson(path, _as_a_page(path, can_run))
    (source / "manual.md").write_text(TITLE.sub("# Install, and the manual", readme(), 1), "utf-8")
    contents = _contents("Lessons", "notebooks/*") + _contents("Manual", "manual\ndocs/*")
    start = f"{RUN}/lab/index.html" if can_run else ""
    (source / "index.md").write_text(front_page(source, start) + contents, encoding="utf-8")
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
    if subprocess.call([*sphinx, "-d", str(source.parent / "cache"), str(source), str(folder)]):
        raise CommandError("Sphinx stopped. Its reasons are above.")


def _as_a_page(path: Path, can_run: bool) -> Any:
    notebook = read_lesson(path)
    notebook.metadata.language_info.pygments_lexer = "python"
    if contents_of(path).title == path.stem:  # Sphinx lists no page that has no title
        notebook.cells.insert(0, new_markdown_cell(f"# {path.stem}"))
    if can_run:
        opening = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
        address = f"../{RUN}/lab/index.html?path={quote(path.name)}"
        link = tag("p", tag("a", "Run this lesson", href=address), css="tl-run")
        opening.source = TITLE.sub(lambda title: f"{title[0]}\n\n{link}\n", opening.source, count=1)
    return notebook


def _contents(caption: str, pattern: str) -> str:
    return f"\n```{{toctree}}\n:hidden:\n:glob:\n:caption: {caption}\n\n{pattern}\n```\n"


def front_page(source: Path, running_course: str) -> str:
    """Markdown. `source` holds the lessons as they ran, and `running_course` is a link, if any."""
    to_read = f"notebooks/{Path(FIRST_LESSON).stem}.html"
    link = tag("a", "Start the course", href=running_course or to_read, **{"data-read": to_read})
    return PAGE.format(
        conversation=_output_with('class="tl-rehearsed"', source / "notebooks" / FIRST_LESSON),
        tokens=_output_with('type="checkbox"', source / "notebooks" / TOKENS_LESSON),
        inside=TOKENS_LESSON,
        button=tag("p", link, css="tl-run"),
        lessons=by_part(source / "notebooks", "notebooks/"),
    )


def _output_with(mark: str, lesson: Path) -> Html:
    """A lesson's own, so that it is a real model's."""
    cells = read_lesson(lesson).cells
    pages = (
        x.get("data", {}).get("text/html", "") for one in cells for x in one.get("outputs", ())
    )
    return tag("div", Html(next(page for page in pages if mark in page)), css="tl-front")
