"""`toollab site`: the course as a website, to read and to run. Sphinx builds the part to read."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat.v4 import new_markdown_cell

from toollab import widgets
from toollab.browser import serve
from toollab.browser.build import build
from toollab.browser.languages import pages_of
from toollab.cli.folders import (
    docs_folder,
    files_to_add,
    readme,
    require_empty,
    require_teaching_extra,
)
from toollab.cli.front_page import front_page
from toollab.course.authoring.execute import REHEARSE, REPLAY, execute, execute_in_turn
from toollab.course.folder import LessonFolder, lessons_in
from toollab.course.lesson_files import TITLE, contents_of, read_lesson, write_lesson
from toollab.course.overview import START_PAGE
from toollab.course.translation.catalogue import Catalogue, catalogue, languages
from toollab.course.translation.pages import TRANSLATED_PAGES, page_in
from toollab.display.html import tag
from toollab.errors import CommandError
from toollab.language import Words

ASSETS = Path(__file__).with_name("site_assets")
OTHER_READMES = re.compile(r"^\[.*\]\(README\.\w+\.md\)$", re.MULTILINE)  # the site has its switch
RUN = "run"  # browsers keep a learner's work by this folder's address, so it must never change
MODEL, MODEL_NOTE = "model.gguf", "model.json"  # the page looks for them beside that folder


def site(
    folder: Path,
    lessons: Path | None = None,
    readable_only: bool = False,
    model: Path | None = None,
) -> None:
    """Build a website on which the lessons can be read, and run with nothing installed."""
    require_teaching_extra("myst_nb", "furo")
    if not (folder / "_static" / "replay.js").exists():  # an earlier build can be replaced
        require_empty(folder)
    own = files_to_add(lessons)
    if model:
        _require_a_model(model, readable_only)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        runnable = Path(scratch, RUN)
        executed: dict[str, Future[Path]] = {code: Future() for code in languages()}
        building = None
        try:
            for code in languages():  # the code is the same, but its labels and verdicts are not
                executed[code].set_result(_run_lessons(Path(scratch, code, "notebooks"), own, code))
                if not (building or readable_only):  # most of it needs no lesson, so it starts now
                    building = pool.submit(_try_to_build, runnable, executed, own)
        finally:
            for running in executed.values():
                running.cancel()  # after an error, the build must not wait for the rest
        left_out = building.result() if building else "You asked for that with --readable-only."
        can_run = not left_out or (folder / RUN).is_dir()
        writing = [
            pool.submit(_write_pages, Path(scratch, code), folder, can_run, catalogue(code))
            for code in languages()
        ]
        for pages in writing:
            pages.result()
        if not left_out:
            shutil.rmtree(folder / RUN, ignore_errors=True)
            # With today's date, by which most servers tell a browser that a file has changed.
            shutil.copytree(
                runnable, folder / RUN, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
            shutil.copyfile(serve.__file__, folder / "serve.py")
    if model and can_run:
        add_model(model, folder)
    elif (folder / MODEL_NOTE).exists():
        print(f"The site keeps its earlier model, until you delete {MODEL} and {MODEL_NOTE}.")
    if left_out:
        kept = " The one from an earlier build is still there." if can_run else ""
        print(f"Left out: the course that runs in a browser.{kept} {left_out}")
    print(f"To read it, open {folder / 'index.html'} in a browser.")
    if can_run:
        print(f"To run its lessons too: python {folder / 'serve.py'}")


def _require_a_model(model: Path, readable_only: bool) -> None:
    if readable_only:
        raise CommandError("With --readable-only no lesson runs, so --model would have no use.")
    if not model.is_file():
        raise CommandError(f"There is no file {model}. --model takes a GGUF file.")
    with model.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise CommandError(f"{model} is not a GGUF file. Download it again.")


def add_model(model: Path, folder: Path) -> None:
    """Put a GGUF file in a site, for the model in the page. Its name will label its replies."""
    with suppress(shutil.SameFileError):  # it is the site's own, which keeps its name
        shutil.copyfile(model, folder / MODEL)
        note = {"name": re.sub(r"(?i)\.gguf$", "", model.name), "bytes": model.stat().st_size}
        (folder / MODEL_NOTE).write_text(json.dumps(note), encoding="utf-8")


def _run_lessons(folder: Path, own: dict[Path, Path], language: str) -> Path:
    """Saved outputs show a stepper before its first step, and a rehearsal shows all of it."""
    copies = LessonFolder(folder, language)
    copies.adopt(own)
    copies.fill()
    (folder / START_PAGE).unlink()
    print(f"Running the lessons ({language})…")
    lessons = [(read_lesson(path), path) for path in lessons_in(folder)]
    # The course's lessons are tested to leave each other nothing. An instructor's are not.
    execute_in_turn([one for one in lessons if Path(one[1].name) not in own], REPLAY, REHEARSE)
    for notebook, path in lessons:
        if Path(path.name) in own:
            execute(notebook, path, REPLAY, REHEARSE)
        write_lesson(path, notebook)
    return folder


def _try_to_build(folder: Path, executed: dict[str, Future[Path]], own: dict[Path, Path]) -> str:
    """Why it could not be built, or nothing if it was."""
    print("Building the course that runs in a browser…")
    try:
        build(folder, executed, own)
    except CommandError as error:
        return f"It needs pip, npm and the network. {error}"
    return ""


def _write_pages(source: Path, site: Path, can_run: bool, chosen: Catalogue) -> None:
    tr, pages = chosen.entries, pages_of(chosen.code)
    lab = (
        "../" * pages.count("/") + f"{RUN}/lab/index.html?language={chosen.code}" if can_run else ""
    )
    _write_manual(source, chosen)
    _write_assets(source, chosen)
    for path in lessons_in(source / "notebooks"):
        write_lesson(path, _as_a_page(path, lab, tr))
    contents = _contents(tr("Lessons"), "notebooks/*") + _contents(tr("Manual"), "manual\ndocs/*")
    (source / "index.md").write_text(front_page(source, lab, chosen) + contents, encoding="utf-8")
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
    sphinx += ["--define", f"language={chosen.locale}", "-d", f"{source}-cache"]
    if subprocess.call([*sphinx, str(source), str(site / pages)]):
        raise CommandError("Sphinx stopped. Its reasons are above.")


def _write_manual(source: Path, chosen: Catalogue) -> None:
    # A translated page is made anew from the catalogue, under its original's name.
    left_out = shutil.ignore_patterns("example-lessons", "*.*.md")
    shutil.copytree(docs_folder(), source / "docs", ignore=left_out)
    for path in (source / "docs" / name for name in TRANSLATED_PAGES):
        path.write_text(page_in(path.read_text(encoding="utf-8"), chosen.entries), "utf-8")
    whole = OTHER_READMES.sub("", TITLE.sub("# Install, and the manual", readme(), 1))
    (source / "manual.md").write_text(whole, encoding="utf-8")


def _write_assets(source: Path, chosen: Catalogue) -> None:
    static = shutil.copytree(ASSETS, source / "_static")
    shutil.copy(Path(widgets.__file__).with_name("tokens.js"), static)
    (static / "words.js").write_text(f"const WORDS = {json.dumps(chosen.for_javascript)};", "ascii")
    (static / "conf.txt").rename(source / "conf.py")
    (static / "templates").rename(source / "_templates")


def _as_a_page(path: Path, lab: str, tr: Words) -> Any:
    notebook = read_lesson(path)
    notebook.metadata.language_info.pygments_lexer = "python"
    if contents_of(path).title == path.stem:  # Sphinx lists no page that has no title
        notebook.cells.insert(0, new_markdown_cell(f"# {path.stem}"))
    for above, cell in pairwise(notebook.cells):
        if above.cell_type == "code" and above.source.startswith("predict("):
            above.metadata.tags = [*above.metadata.get("tags", ()), "remove-input"]
            cell.metadata.tags = [*cell.metadata.get("tags", ()), "hide-output"]  # it is the answer
            show, hide = tr("Show what happens"), tr("Hide what happens")
            cell.metadata.mystnb = {"code_prompt_show": show, "code_prompt_hide": hide}
    if lab:
        opening = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
        address = f"../{lab}&path={quote(path.name)}"
        link = tag("p", tag("a", tr("Run this lesson"), href=address), css="tl-run")
        opening.source = TITLE.sub(lambda title: f"{title[0]}\n\n{link}\n", opening.source, count=1)
    return notebook


def _contents(caption: str, pattern: str) -> str:
    return f"\n```{{toctree}}\n:hidden:\n:glob:\n:caption: {caption}\n\n{pattern}\n```\n"
