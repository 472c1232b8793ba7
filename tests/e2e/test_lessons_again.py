"""Learners run cells again, leave their changes in place, and add a live model half way."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from samples import completion

from toollab.cli import main
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.authoring.execute import execute_in_turn
from toollab.course.authoring.variations import changed_sources
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import read_lesson

pytestmark = pytest.mark.exhaustive


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "solved"
    assert main(["solutions", str(folder)]) == 0
    return folder


def code_cells(path):
    return [cell for cell in read_lesson(path).cells if cell.cell_type == "code"]


def shown(path, *runs):
    """What each cell of each run shows as text. The runs share a kernel, but none of its names."""
    may_fail = {"tags": ["raises-exception"]}
    notebooks = [
        new_notebook(cells=[new_code_cell(text, metadata=may_fail) for text in sources])
        for sources in runs
    ]
    execute_in_turn([(notebook, path) for notebook in notebooks], {})
    return [list(map(text_of, notebook.cells)) for notebook in notebooks]


def text_of(cell):
    def one(output):
        if output.output_type == "error":
            return f"STOPPED by {output.ename}: {output.evalue}"
        return output.get("text") or output.data["text/plain"]

    # A log's lines come on stderr, in no fixed order with the rest.
    return "".join(one(output) for output in cell.outputs if output.get("name") != "stderr")


def differences(plan, at_first, later):
    """`plan` has (why, place, source) for each cell to run after Run All. None is any output."""
    found = []
    for (why, place, source), output in zip(plan, later, strict=True):
        is_broken = "STOPPED" in output and "RoundLimitError" not in output
        if is_broken if place is None else output != at_first[place]:
            found.append(f"{why}:\n{source[:200]}\nshows\n{output[:600]}")
    return found


def run_again(cells):
    twice = [("twice in a row", place, cell.source) for place, cell in cells for _ in range(2)]
    back = [("after the cells below it", place, cell.source) for place, cell in reversed(cells)]
    return twice + back


def tries_left_in_place(cells):
    """A try's other values set the same names, and test_lessons.py runs each of them."""
    plan = []
    for start, cell in reversed(cells):  # so that the cells above are always as they were
        for tried in cell.metadata.get("tries", ()):
            why, end = f"after trying {tried['to'][0]!r}", start + tried.get("cells", 1)
            plan.append((why, None, next(iter(changed_sources(cell.source, tried)))))
            plan += [(why, x if x >= end else None, y.source) for x, y in cells[start + 1 :]]
    return plan


@pytest.mark.parametrize("name", [x.name for x in lessons_in(shipped_lessons())])
def test_cells_show_the_same_when_run_again_and_a_live_reply_says_that_it_is(solved, server, name):
    cells = list(enumerate(code_cells(solved / name)))
    run_all, plan = [x.source for _, x in cells], run_again(cells) + tries_left_in_place(cells)
    server.policy = lambda body: completion(content="Words from a live model.")
    behind = {"TOOLLAB_PROVIDER": "custom", "TOOLLAB_BASE_URL": server.url, "TOOLLAB_MODEL": "m"}
    behind |= {"TOOLLAB_RECORDED_FIRST": "1"}
    recorded, live = shown(
        solved / name,
        [*run_all, *(source for _, _, source in plan)],
        [f"import os; os.environ.update({behind})", *run_all],
    )
    found = differences(plan, recorded[: len(cells)], recorded[len(cells) :])
    assert not found, "\n\n".join(found)
    assert not [text for text in live if "STOPPED" in text]
    assert not [text for text in live if "from a live model" in text and "live: m" not in text]
    if any("unrecorded" in cell.metadata.get("tags", ()) for _, cell in cells):
        assert server.requests
