"""Every lesson, run in the browser edition. `.ci/browser` runs these."""

import re

import pytest
from edition import notebook_in, open_lesson, run_all, set_source, text_of

from toollab.browser.lessons import NEEDS
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.authoring.variations import filled_in
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import read_lesson

pytestmark = pytest.mark.edition
ON_A_COMPUTER = re.compile(r"\nIn a terminal, `toollab model`.*")
TERMINAL = re.compile(r"(?i)\bterminal\b|`toollab [a-z]+|pip install")


def needs_a_computer(cell):
    return bool(NEEDS.keys() & set(cell.metadata.get("tags", ())))


def code_in(notebook):
    return {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}


@pytest.mark.parametrize("path", lessons_in(shipped_lessons()), ids=lambda path: path.stem)
def test_it_gives_the_committed_outputs_and_takes_the_solutions(tab, site, path):
    open_lesson(tab, site, path.name)
    committed, ran = code_in(read_lesson(path)), code_in(run_all(tab))
    assert list(ran) == list(committed)
    for key, cell in committed.items():
        expected, shown = ON_A_COMPUTER.sub("", text_of(cell)), text_of(ran[key])
        if path.stem == "start_here" and "overview" in cell.source:
            assert shown.startswith(expected)  # then come the instructor's own
        elif "nbval-ignore-output" in cell.metadata.get("tags", ()) and not needs_a_computer(cell):
            assert len(shown.splitlines()) == len(expected.splitlines())  # systems differ there
        elif not needs_a_computer(cell):
            assert shown == expected
        elif "exercise" in cell.metadata.tags:
            assert shown.startswith("Not checked. This needs a")
        elif "solved(" in cell.source:
            assert "own solutions, and not yours, gave on a computer.\n" in shown
        else:
            label, _, rest = shown.partition("\n")
            assert re.fullmatch("Not run here. This needs a .* it gave on a computer.", label)
            assert rest.strip() == expected
    everything = "\n".join(cell.source + text_of(cell) for cell in notebook_in(tab).cells)
    assert TERMINAL.findall(everything) == []

    for place, cell in enumerate(filled_in(notebook_in(tab)).cells):
        if "exercise" in cell.metadata.get("tags", ()):
            set_source(tab, place, cell.source)
    for cell in code_in(run_all(tab)).values():
        assert cell.execution_count > len(ran), "an error stopped the lesson"
        assert "Come back when" not in text_of(cell)
        assert "error" not in [output.output_type for output in cell.outputs]
        if "exercise" in cell.metadata.get("tags", ()):
            assert ("Not checked." if needs_a_computer(cell) else "✓ Right.") in text_of(cell)
