"""Learners run cells again, leave their changes in place, and add a live model half way."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from samples import completion

from toollab.cli import main
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.authoring.execute import execute
from toollab.course.authoring.variations import changed_sources
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import read_lesson

pytestmark = pytest.mark.exhaustive
each_lesson = pytest.mark.parametrize("name", [x.name for x in lessons_in(shipped_lessons())])


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "solved"
    assert main(["solutions", str(folder)]) == 0
    return folder


def code_cells(path):
    return [cell for cell in read_lesson(path).cells if cell.cell_type == "code"]


def shown(path, sources, settings=None):
    """What each of these cells shows as text, in one kernel."""
    cells = [new_code_cell(text, metadata={"tags": ["raises-exception"]}) for text in sources]
    execute(new_notebook(cells=cells), path, settings or {})

    def text_of(output):
        if output.output_type == "error":
            return f"STOPPED by {output.ename}: {output.evalue}"
        return output.get("text") or output.data["text/plain"]

    # A log's lines come on stderr, in no fixed order with the rest.
    kept = ([x for x in cell.outputs if x.get("name") != "stderr"] for cell in cells)
    return ["".join(map(text_of, outputs)) for outputs in kept]


def differences(path, plan):
    """`plan` has (why, place, source) for each cell to run after Run All. None is any output."""
    sources = [cell.source for cell in code_cells(path)]
    outputs = shown(path, [*sources, *(source for _, _, source in plan)])
    found = []
    for (why, place, source), output in zip(plan, outputs[len(sources) :], strict=True):
        is_broken = "STOPPED" in output and "RoundLimitError" not in output
        if is_broken if place is None else output != outputs[place]:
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


@each_lesson
def test_a_cell_shows_the_same_when_run_again_or_after_a_try_that_does_not_name_it(solved, name):
    cells = list(enumerate(code_cells(solved / name)))
    plan = run_again(cells) + tries_left_in_place(cells)
    assert not (found := differences(solved / name, plan)), "\n\n".join(found)


@each_lesson
def test_with_a_live_model_behind_the_recordings_each_live_reply_says_so(solved, server, name):
    server.policy = lambda body: completion(content="Words from a live model.")
    behind = {"TOOLLAB_BASE_URL": server.url, "TOOLLAB_MODEL": "m", "TOOLLAB_RECORDED_FIRST": "1"}
    outputs = shown(solved / name, [cell.source for cell in code_cells(solved / name)], behind)
    assert not [text for text in outputs if "STOPPED" in text]
    assert not [text for text in outputs if "from a live model" in text and "live: m" not in text]
