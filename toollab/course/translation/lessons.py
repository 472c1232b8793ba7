"""Changing the language of a lesson folder. Code, outputs and any text that was edited stay."""

import re
from contextlib import closing, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from toollab import language
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.lesson_files import (
    TRANSLATION,
    UnreadableLessonError,
    english_of,
    read_lesson,
    write_lesson,
)
from toollab.course.translation.catalogue import Catalogue, catalogue, languages
from toollab.course.translation.drawings import redrawn
from toollab.files import replace_file

IMAGES = "images"
REDRAWN = re.compile(rf"(?<=\]\({IMAGES}/)[\w-]+/")  # the language's folder, in a link to a drawing


def translate_folder(folder: Path, chosen: Catalogue) -> None:
    """Remember the language, and rewrite only the files that are not yet in it."""
    _write_if_changed(folder / language.FILE, language.as_saved(chosen.code, chosen.for_python))
    drawn = write_drawings(folder, chosen)
    originals = english_by_translation()
    for path in (folder / original.name for original in shipped_lessons().glob("*.ipynb")):
        with suppress(UnreadableLessonError, FileNotFoundError):  # `toollab doctor` names those
            notebook = read_lesson(path)
            if translate(changed := deepcopy(notebook), chosen, drawn, originals):
                keep_trust(notebook, changed)
                write_lesson(path, changed)


def english_by_translation() -> dict[str, str]:
    """The English of each text cell of the course, by its text in any other language."""
    known = (catalogue(code).for_lessons for code in languages())
    return {shown: english for texts in known for english, shown in texts.items()}


def translate(
    notebook: Any, chosen: Catalogue, drawn: list[str], originals: dict[str, str]
) -> bool:
    """Return whether any cell changed. `drawn` names the drawings that the language has.

    A cell is known by its text, in `originals`, since a merge or a tool may drop its metadata. The
    metadata is for a translation that has since left the catalogue.
    """
    has_changed = False
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        english = originals.get(REDRAWN.sub("", cell.source)) or english_of(cell)
        shown = chosen.entries.get(english, english)
        for name in drawn if shown != english else ():
            shown = shown.replace(f"]({IMAGES}/{name})", f"]({IMAGES}/{chosen.code}/{name})")
        if (shown, english) != (cell.source, english_of(cell)):
            cell.source, has_changed = shown, True
            cell.metadata.pop(TRANSLATION, None)
            if shown != english:
                cell.metadata[TRANSLATION] = {"english": english, "shown": shown}
    return has_changed


def keep_trust(before: Any, after: Any) -> None:
    """Sign the changed notebook if Jupyter had signed it, or its outputs would lose their styles.

    That trusts nothing new, since Jupyter cleans a text cell's HTML in any notebook.
    """
    if any(cell.get("outputs") and cell.execution_count for cell in before.cells):
        from nbformat.sign import NotebookNotary  # a kernel never needs it

        notary = NotebookNotary()
        with closing(notary.store):
            if notary.check_signature(before):
                notary.sign(after)


def write_drawings(folder: Path, chosen: Catalogue) -> list[str]:
    """Put the language's drawings under the folder's own, and give their names."""
    drawn = []
    for path in sorted((folder / IMAGES).glob("*.svg")):
        english = path.read_text(encoding="utf-8", errors="replace")
        if drawing := redrawn(english, chosen.entries, chosen.tag):
            _write_if_changed(path.parent / chosen.code / path.name, drawing)
            drawn.append(path.name)
    return drawn


def is_redrawn(name: Path) -> bool:
    """Whether this file of a lesson folder is a translation of one of the course's drawings."""
    is_there = name.parent in (Path(IMAGES, code) for code in languages())
    return is_there and (shipped_lessons() / IMAGES / name.name).exists()


def _write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_bytes() != text.encode():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, text)
