"""What a cell that a browser cannot run says of the output that it shows."""

import shutil

import pytest

from toollab.browser.stand_ins import inputs_of, label_for
from toollab.connecting.course_recordings import shipped_lessons

ABOVE = [
    "from toollab import tool\nCITY = 'Oslo'\nLIMITS = {}\nanswer = 1",
    "@tool(timeout=1)\ndef weather(answer):\n    return answer, CITY, LIMITS",
    "CITY_COUNT = 2",
]
CODE = "from my_assistant.app import app\nserve(app, weather, 'data/weather_server.py')"
AS_WRITTEN = "Below is what the lesson, without any change of yours, gave on a computer."


def label(above=ABOVE, code=CODE):
    return label_for({"source": CODE, "inputs": inputs_of(CODE, ABOVE)}, code, above)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("'Oslo'", "'Rome'", "CITY"),
        ("timeout=1", "timeout=2", "weather"),
        ("CITY_COUNT = 2", "CITY = 'Rome'", "CITY"),
        ("CITY_COUNT = 2", "LIMITS['days'] = 2", "LIMITS"),
        ("CITY = 'Oslo'\n", "", "CITY"),
    ],
)
def test_a_changed_input_is_named(old, new, named):
    assert label([cell.replace(old, new) for cell in ABOVE]).startswith(
        f"You have changed {named}."
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("answer = 1", "answer = 2"),
        ("import tool", "import call, tool"),
        ("'Oslo'", "'Oslo'  # a note"),
        ("CITY_COUNT = 2", "not Python ("),
    ],
)
def test_a_change_to_something_else_is_not(old, new):
    assert label([cell.replace(old, new) for cell in ABOVE]) == AS_WRITTEN


def test_a_change_to_the_cell_itself():
    assert "before your change" in label(code=CODE + "\nprint()")


@pytest.mark.parametrize(
    ("name", "is_used"),
    [
        ("my_assistant/tools.py", True),
        ("data/weather_server.py", True),
        ("data/plain_app.py", False),
    ],
)
def test_a_changed_file(name, is_used, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(shipped_lessons() / "data", "data")
    shutil.copytree("data/assistant", "my_assistant")
    assert label() == AS_WRITTEN
    (tmp_path / name).write_text("# mine")
    assert label().startswith(f"You have changed {name}." if is_used else AS_WRITTEN)


def test_a_lesson_that_an_earlier_site_stored_has_no_inputs():
    assert label_for({"source": CODE}, CODE, []) == AS_WRITTEN
