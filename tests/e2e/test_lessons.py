"""nbval compares each lesson's outputs. These run it in the other ways that learners will."""

import json
import re
import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from sample_answers import all_samples, text_of_sample
from samples import completion, entry

from toollab import ToolError
from toollab.cli import main
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course import require_sandbox
from toollab.course.authoring.execute import REHEARSE, execute, execute_in_turn
from toollab.course.authoring.variations import as_explored, filled_in
from toollab.course.checking import exercises
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import CHECK, read_lesson
from toollab.errors import CommandError
from toollab.models.responses_server import as_chat

NOTEBOOKS = lessons_in(shipped_lessons())
NAMES = [path.name for path in NOTEBOOKS if path.name[0].isdigit()]


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "solved"
    assert main(["solutions", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def solved_in_chinese(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "solved"
    assert main(["solutions", str(folder), "--language", "zh"]) == 0
    return folder


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def verdict(cell):
    return cell.outputs[-1].data["text/plain"]


def headlines(notebook):
    """The first line of each verdict. A note may follow it."""
    return {verdict(cell).splitlines()[0] for cell in tagged(notebook, "exercise")}


def printed(notebook):
    return json.dumps([cell.get("outputs") for cell in notebook.cells], ensure_ascii=False)


def test_the_course_is_whole():
    notebooks = [read_lesson(shipped_lessons() / name) for name in NAMES]
    checked = [CHECK.search(cell.source)[1] for x in notebooks for cell in tagged(x, "exercise")]
    assert checked == list(exercises())
    assert min(len(tagged(x, "exercise")) for x in notebooks) == 3
    assert all(tagged(x, "failure") for x in notebooks)
    assert [name[:2] for name in NAMES] == [f"{number:02}" for number in range(25)]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_what_is_committed(path):
    notebook, text = read_lesson(path), path.read_text(encoding="utf-8")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code), "nbval compares only cells that were run"
    assert max(len(cell.source.splitlines()) for cell in code) <= 25
    assert "vnd.jupyter.widget" not in text
    assert str(Path.home()) not in text
    assert all(verdict(cell).startswith("Not attempted") for cell in tagged(notebook, "exercise"))
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for target in re.findall(r"\]\((?!http)([^)]+)\)", prose):
        assert (path.parent / target).exists()


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [*NAMES, "playground.ipynb"])
def test_solutions_tries_and_offered_questions_are_recorded(solved_in_chinese, name):
    """The code is the same in each language, and a translated word in a request would miss."""
    notebook = read_lesson(solved_in_chinese / name)
    execute(as_explored(notebook), solved_in_chinese / name, {}, REHEARSE)
    assert headlines(notebook) <= {"✓ 正确。", "✓ 代码可以正常工作。请把你的措辞和参考答案比一比。"}
    assert re.findall("was recorded.{,300}|请做对上面的练习", printed(notebook)) == []
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {x.ename for x in outputs if x.output_type == "error"} <= {"RoundLimitError"}


@pytest.mark.parametrize("name", NAMES)
def test_each_lesson_names_changes_to_try_and_records_them(name):
    cells = read_lesson(shipped_lessons() / name).cells
    assert any("**Try:**" in cell.source for cell in cells)
    assert any(cell.metadata.get("tries") for cell in cells)


@pytest.mark.exhaustive
def test_lesson_15_explains_itself_offline_once_a_tool_is_added(unset):
    main(["start", "--no-launch", "."])
    path = unset / "15_ship_it.ipynb"
    with (shutil.copytree("data/assistant", unset / "my_assistant") / "tools.py").open("a") as file:
        file.write("TOOLS.append(tool(lambda: 1, name='count', description='Use when asked.'))")
    cells = execute(read_lesson(path), path, {}).cells
    (report,) = [cell.outputs[0].text for cell in cells if "def run_tests" in cell.source]
    (reply,) = [verdict(cell) for cell in cells if "importlib.reload" in cell.source]
    assert len(re.findall("SKIPPED test_the_model_asks.*so it needs a live model", report)) == 4
    assert "FAILED" not in report
    assert "503" in reply
    assert "Get a live model, and ask again" in reply


def contrary(body):
    """A mute model never calls. A clumsy one calls the last tool twice with nonsense first."""
    body = as_chat(body)
    if body.get("tools") and body["messages"][-1]["role"] == "user" and body["model"] == "clumsy":
        return completion(
            *[entry(x, body["tools"][-1]["function"]["name"], '{"x": 1}') for x in "ab"]
        )
    return completion(content="I would rather not.")


def with_model(model, path):
    notebook = read_lesson(path)
    if model == "mute":  # the same run shows that other right answers break no later cell either
        first = {exercise: samples.right[0] for exercise, samples in all_samples().items()}
        others = {
            name: text_of_sample(first.get(name, {}), one.solution)
            for name, one in exercises().items()
        }
        notebook = filled_in(notebook, others)
    notebook.cells.insert(0, new_code_cell(f"%env TOOLLAB_MODEL={model}"))
    return notebook


ALL_CHANGED = (  # as if each request were the learner's own, so that `prefer` goes live too
    "\nfrom toollab.connecting.connect import RecordedFirst"
    "\nRecordedFirst.recording_of = lambda self, request: None"
)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_a_live_reply_that_differs_breaks_no_later_cell(solved, server, name):
    server.policy = contrary
    live = {"TOOLLAB_PROVIDER": "custom", "TOOLLAB_BASE_URL": server.url}
    runs = {model: with_model(model, solved / name) for model in ("mute", "clumsy")}
    lessons = [(notebook, solved / name) for notebook in runs.values()]
    execute_in_turn(lessons, live, REHEARSE + ALL_CHANGED)
    for model, notebook in runs.items():
        assert model in [request["model"] for request in server.requests]
        assert {line[0] for line in headlines(notebook)} == {"✓"}, model


def test_a_notebook_in_a_shared_kernel_has_no_names_from_the_last_and_is_named_if_it_stops(unset):
    sources = {"a": "name = 1", "b": "name", "c": "'not reached'"}
    lessons = [(new_notebook(cells=[new_code_cell(y)]), unset / x) for x, y in sources.items()]
    with pytest.raises(CommandError, match="(?s)^b stopped.*NameError"):
        execute_in_turn(lessons, {})


@pytest.mark.parametrize("handling", ["pass", "write()"])
def test_an_interrupt_in_lesson_19s_sandbox_stops_the_code_even_if_it_is_caught(handling):
    pytest.importorskip("pydantic_monty", reason="it has no build for Windows on Arm")
    notebook = {"WEATHER": {}, "ToolError": ToolError, "require_sandbox": require_sandbox}
    written = []
    for cell in read_lesson(shipped_lessons() / "19_code_as_a_tool.ipynb").cells:
        if re.search("def (stoppable|run_in_sandbox)", cell.source):
            exec(cell.source, notebook)

    def wait():
        raise KeyboardInterrupt

    program = f"try:\n    wait()\nexcept BaseException:\n    {handling}\nwrite()"
    with pytest.raises(KeyboardInterrupt):
        notebook["run_in_sandbox"](program, {"wait": wait, "write": lambda: written.append(1)})
    assert written == []


def test_without_its_sandbox_lesson_19_says_why():
    path = shipped_lessons() / "19_code_as_a_tool.ipynb"
    uninstalled = "import sys; sys.modules['pydantic_monty'] = None"
    with pytest.raises(CommandError, match="ExplainedError: .* no build for Windows on Arm"):
        execute(read_lesson(path), path, {}, uninstalled)


@pytest.mark.parametrize("name", NAMES)
def test_each_lesson_has_a_drawing(name):
    assert "](images/" in (shipped_lessons() / name).read_text(encoding="utf-8")


def test_each_drawing_is_ascii_which_is_all_that_jupyterlite_can_show():
    drawings = (shipped_lessons() / "images").glob("*.svg")
    assert [path.name for path in drawings if not path.read_bytes().isascii()] == []
