"""The browser's copies of the lessons, made from the notebooks at each build."""

import json
import shutil
from pathlib import Path
from typing import Any

from toollab.browser.stand_ins import KEY, WAITS, inputs_of
from toollab.connecting.course_recordings import FOLDER as RECORDINGS
from toollab.course.authoring.execute import REHEARSE, REPLAY, execute
from toollab.course.authoring.variations import filled_in
from toollab.course.copies import fingerprint
from toollab.course.folder import LessonFolder
from toollab.course.lesson_files import CHECK, read_lesson, write_lesson
from toollab.course.own_lessons import STATE, import_judges
from toollab.files import files_under
from toollab.language import ENGLISH, Words
from toollab.runtime import PROCESS, SOCKET, THREAD

NEEDS = {"needs-thread": THREAD, "needs-socket": SOCKET, "needs-process": PROCESS}  # by cell tag
COMPUTER_ONLY = "computer-only"
IN_A_BROWSER = "in_a_browser"  # in a text cell's metadata: words, and those to put in their place
KERNEL = {"display_name": "Python (Pyodide)", "language": "python", "name": "python"}


def write_contents(contents: Path, copies: LessonFolder, executed: dict[str, Path]) -> None:
    """What the file browser shows. `executed` has the same lessons, run here in each language."""
    for name, path in files_under(copies.path).items():
        if name.parts[0] in (STATE, RECORDINGS):
            continue
        (contents / name).parent.mkdir(parents=True, exist_ok=True)
        if name.suffix == ".ipynb":
            ran = {code: folder / name for code, folder in executed.items()}
            write_lesson(contents / name, _for_a_browser(path, ran))
        else:
            shutil.copyfile(path, contents / name)


def _for_a_browser(path: Path, executed: dict[str, Path]) -> Any:
    notebook = read_lesson(path)
    for place, cell in enumerate(notebook.cells):
        if needs := _needs(cell):
            checked = CHECK.search(cell.source)
            above = [one.source for one in notebook.cells[:place] if one.cell_type == "code"]
            cell.metadata[KEY] = {
                "needs": " and ".join(needs),
                "exercise": checked[1] if checked else "",
                "source": cell.source,
                "inputs": inputs_of(cell.source, above),
                "outputs": (outputs := _outputs(executed[ENGLISH], place)),
                "outputs_in": {  # only HTML has labels to translate
                    code: _outputs(other, place)
                    for code, other in executed.items()
                    if code != ENGLISH and any("text/html" in x.get("data", {}) for x in outputs)
                },
            }
    for cell, shown in zip(notebook.cells, reworded(notebook.cells, Words()), strict=True):
        if shown != cell.source:  # a download puts the original words back
            cell.metadata[KEY], cell.source = {"source": cell.source, "shown": shown}, shown
    notebook.cells = [cell for cell in notebook.cells if COMPUTER_ONLY not in _tags(cell)]
    notebook.metadata.kernelspec = KERNEL
    notebook.metadata[KEY] = {"file": path.name, "fingerprint": fingerprint(path)}
    return notebook


def _outputs(executed: Path, place: int) -> list[Any]:
    """A cell that waits for a right answer would only say so, however right the reader's is."""
    notebook = read_lesson(executed)
    if WAITS in notebook.cells[place].source:
        import_judges(executed.parent)
        notebook = execute(filled_in(notebook), executed, REPLAY, REHEARSE)
    return list(notebook.cells[place].get("outputs", []))


def reworded(cells: list[Any], tr: Words) -> list[str]:
    """Each cell's text, with the prose made true of a browser."""
    texts, is_under_one = [cell.source for cell in cells], False
    for place, cell in enumerate(cells):
        if cell.cell_type == "code":
            is_under_one = bool(_needs(cell))
            continue
        for old, new in cell.metadata.get(IN_A_BROWSER, {}).items():
            texts[place] = texts[place].replace(tr(old), tr(new))
        if is_under_one:
            texts[place] = texts[place].replace(tr("**Try:**"), tr("**Try, on a computer:**"))
    standing_in = sum(bool(_needs(cell)) for cell in cells)
    if standing_in and cells[0].cell_type != "code":
        texts[0] += "\n\n> " + tr(
            "**In a browser,** {n} of this lesson's cells cannot run. Each says so, and shows what "
            "it gave on a computer. To change one, press **Download my work**, and run the lesson "
            "there.",
            n=standing_in,
        )
    return texts


def _needs(cell: Any) -> list[str]:
    return [NEEDS[tag] for tag in _tags(cell) if tag in NEEDS]


def _tags(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", ()))


def beside_lessons(copies: LessonFolder, own: dict[Path, Path]) -> dict[Path, Path]:
    """What each kernel needs of an instructor's own lessons, and the file browser does not show."""
    return {
        name: path
        for name, path in files_under(copies.path).items()
        if name.parts[0] == STATE or (name.parts[0] == RECORDINGS and name in own)
    }


def write_originals(folder: Path, copies: LessonFolder) -> None:
    """For the page's buttons: a whole lesson folder, and each lesson's current fingerprint."""
    shutil.make_archive(str(folder / "lessons"), "zip", copies.path)
    current = {path.name: fingerprint(path) for path in sorted(copies.path.glob("*.ipynb"))}
    (folder / "lessons.json").write_text(json.dumps(current), encoding="utf-8")
