"""The learner's cells reach lesson 23's file as they were written, and that file is checked."""

import hashlib
import linecache
from itertools import count
from pathlib import Path

import pytest
from agent_runs import run

from toollab.course import check
from toollab.course.checking import exercises
from toollab.course.exercises.agent_guards import FOLDER, PARTS, finished, right_cells
from toollab.course.grading import guard
from toollab.course.own_agent import save_agent
from toollab.errors import ExplainedError

NAMES = dict(zip(PARTS, (x.name for x in exercises().values() if x.lesson == "23"), strict=True))
GIVEN = (
    "import json\nfrom pathlib import Path\nPAGE = 40\nNEEDS_APPROVAL = {'edit_file', 'run_tests'}"
)
FILE = Path("my_agent/agent.py")
EDIT = finished("replace_once")


class Notebook:
    """Runs cells as a kernel does, which keeps each one's text in linecache."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.numbers = monkeypatch, count()
        self.names = {"__name__": "__main__", "check": check}
        self.run(GIVEN)

    def run(self, cell):
        """Returns the value of its last line, if that is a check."""
        name = f"<cell {next(self.numbers)}>"
        self.monkeypatch.setitem(linecache.cache, name, (0, None, cell.splitlines(True), name))
        exec(compile(cell.replace("\ncheck(", "\n_ = check("), name, "exec"), self.names)
        return self.names.pop("_", None)

    def answer(self, part, cell):
        return self.run(f'{cell}\n\ncheck("{NAMES[part]}", {part})')

    def solve(self, **cells):
        for part in PARTS:
            if part in cells:
                assert (verdict := self.answer(part, cells[part])).state == "right", repr(verdict)
            else:  # the judges' own tests show that these are right
                right_cells[part] = finished(part)


@pytest.fixture
def notebook(unset, monkeypatch):
    yield Notebook(monkeypatch)
    right_cells.clear()


OWN = {
    "inside": '''from __future__ import annotations
import os.path, functools
from dataclasses import dataclass

class Outside(ValueError):
    """我的 exception."""

@dataclass
class Place:
    path: Path

def logged(function):  # it does not use functools.wraps
    return lambda *given: function(*given).path

@logged
def inside(root,path):   # my own layout
    place = Path(os.path.realpath(root / path))
    if Path(path).anchor or not place.is_relative_to(root): raise Outside("No.")
    return Place(place)''',
    "page_of": "import functools\nPAGE = 40\n@functools.cache\n" + finished("page_of").strip(),
    "replace_once": r"""import re
ANY = re.compile(r"(?s).")
def refuse(): raise ValueError("Not once.")
replace_once = lambda t, a, b: t.replace(a, b) if ANY.match(a) and t.count(a) == 1 else refuse()""",
    "answer_call": "BAD = (json.JSONDecodeError, TypeError, Exception)\n"
    + finished("answer_call").replace("except Exception", "except BAD").strip(),
    "run_agent": finished("run_agent").replace(
        "append(message)", "append(message.model_dump(exclude_none=True))"
    ),
}


def test_the_file_holds_the_very_text_and_runs_by_itself(notebook, unset):
    notebook.solve(**OWN)
    save_agent("my_agent")
    text = FILE.read_text(encoding="utf-8")
    for cell in OWN.values():
        assert cell.removeprefix("from __future__ import annotations\n") in text
    assert "\ncheck(" not in text
    assert "is not a path inside" not in text
    assert (FILE.parent / "shop/prices.py").exists()
    ran = run(unset / "my_agent", "guards.py", "agent.py")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def using(name):
    return EDIT.replace("    if not old", f"    {name}\n    if not old")


@pytest.mark.parametrize(
    ("earlier", "cell", "because", "detail"),
    [
        ("WHY = 'No.'", using("WHY"), "another cell", "WHY"),
        ("import string", using("string"), "another cell", "string"),
        ("def say(): pass", using("say()"), "another cell", "say"),
        ("PAGE = 10", using("PAGE"), "another cell", "PAGE"),
        ("len = max", using("len"), "another cell", "len"),
        ("def same(f): return f", f"@same\n{EDIT}", "another cell", "same"),
        ("seen = 0", f"seen += 1\n{EDIT}", "fails in agent.py", "seen"),
        ("", f"def files_in(): pass\n{EDIT}", "another name", "files_in"),
        ("", f"NEEDS_APPROVAL = set()\n{EDIT}", "another name", "NEEDS_APPROVAL"),
        ("", f"input = 'abc'\n{EDIT}", "another name", "input"),
        ("", f"from os import path as re\n{EDIT}", "another name", "re"),
        ("", using("global SYSTEM; SYSTEM = ''"), "another name", "SYSTEM"),
        ("", using("if old is None: misspelt"), "not defined", "misspelt"),
        ("", f"from toollab import ToolError\n{EDIT}", "run by itself", "toollab"),
        ("", f"from string import *\n{EDIT}", "run by itself", "import *"),
        ("Path('a').touch()", f"Path('a').read_text()\n{EDIT}", "fails in agent.py", "'a'"),
        ("", f"{EDIT}if __name__ == '__main__': pass", "whenever your agent starts", "__name__"),
        ("get_ipython = list", f"get_ipython()\n{EDIT}", "only Jupyter", "%"),
    ],
)
def test_a_cell_that_would_not_work_in_the_file_is_wrong(notebook, earlier, cell, because, detail):
    notebook.solve()
    notebook.run(earlier)
    verdict = notebook.answer("replace_once", cell)
    assert verdict.state == "wrong"
    assert because in verdict.because
    assert detail in verdict.detail
    with pytest.raises(ExplainedError, match="Nothing was saved.*replace_once"):
        save_agent("my_agent")
    assert not FILE.parent.exists()


def test_the_text_is_judged_and_not_the_live_function(notebook):
    patched = f"if 'check' in globals():\n    exec({EDIT!r})"
    verdict = notebook.answer("replace_once", f"def replace_once(t, a, b): return t\n{patched}")
    assert "one_match" in verdict.because


def test_an_answer_with_another_name_is_told_the_name(notebook):
    verdict = notebook.run(EDIT.replace("replace_once", "edit") + 'check("edit-one-match", edit)')
    assert "calls it replace_once" in verdict.because


def test_an_answer_can_be_checked_from_a_later_cell(notebook):
    notebook.run(f"# mine\n{EDIT}")
    assert notebook.answer("replace_once", "pass").state == "right"
    assert right_cells["replace_once"] == f"# mine\n{EDIT}"


def test_a_cell_that_prints_is_told_that_the_agent_will(notebook):
    verdict = notebook.answer("replace_once", f"{EDIT}print(replace_once('a', 'a', 'b'))")
    assert (verdict.state, "prints something" in verdict.detail) == ("right", True)


def test_an_endless_loop_in_the_file_is_stopped(notebook, monkeypatch):
    monkeypatch.setattr(guard, "MAX_SECONDS", 0)
    verdict = notebook.answer("replace_once", using("while old:\n        new = old"))
    assert "loop that does not end" in verdict.because


def test_two_cells_may_share_a_name_only_if_they_agree_on_it(notebook):
    notebook.solve(inside=f"WHY = 'No.'\n{finished('inside')}")
    assert notebook.answer("replace_once", f'WHY = "No."\n{EDIT}').state == "right"
    verdict = notebook.answer("replace_once", f"WHY = 'Never.'\n{EDIT}")
    assert "the cell of inside" in verdict.because
    assert "WHY" in verdict.detail


def test_a_comprehensions_variable_and_an_annotation_clash_with_nothing(notebook):
    notebook.solve(inside=f"A: list = [work for work in 'a']\n{finished('inside')}")
    verdict = notebook.answer("replace_once", f"B: set = {{work for work in 'b'}}\n{EDIT}")
    assert verdict.state == "right", repr(verdict)


def test_cells_that_fail_only_together_replace_nothing(notebook):
    notebook.solve()
    save_agent("my_agent")
    working = FILE.read_bytes()
    notebook.solve(replace_once=f"if 'check' not in globals(): NEEDS_APPROVAL.clear()\n{EDIT}")
    with pytest.raises(ExplainedError, match="in one file they fail: approval_before_a_write"):
        save_agent("my_agent")
    assert FILE.read_bytes() == working


def test_saving_again_changes_nothing_and_a_restart_loses_nothing(notebook):
    notebook.solve()
    save_agent("my_agent")
    FILE.with_stem("guards").write_text("# with a test of mine")
    before = {path: path.read_bytes() for path in FILE.parent.glob("*.*")}
    save_agent("my_agent")
    right_cells.clear()
    with pytest.raises(ExplainedError, match="Nothing was saved"):
        save_agent("my_agent")
    assert {path: path.read_bytes() for path in FILE.parent.glob("*.*")} == before


def as_an_earlier_release_built_it():
    FILE.parent.mkdir()
    FILE.write_bytes(b"# working")
    FILE.with_stem("guards").write_bytes(b"# the earlier suite")
    FILE.with_name("as_built.txt").write_text(hashlib.sha256(b"# working").hexdigest())


def test_an_unedited_file_is_kept_beside_the_new_one(notebook):
    as_an_earlier_release_built_it()
    notebook.solve()
    save_agent("my_agent")
    assert FILE.with_stem("agent_earlier_1").read_bytes() == b"# working"
    assert FILE.with_stem("guards_earlier_1").read_bytes() == b"# the earlier suite"
    assert FILE.with_stem("guards").read_bytes() == (FOLDER / "guards.py").read_bytes()
    assert EDIT in FILE.read_text(encoding="utf-8")


@pytest.mark.parametrize("has_stamp", [True, False])
def test_an_edited_file_stays(notebook, capsys, has_stamp):
    as_an_earlier_release_built_it()
    FILE.write_bytes(b"# edited")
    if not has_stamp:
        FILE.with_name("as_built.txt").unlink()
    notebook.solve()
    save_agent("my_agent")
    assert FILE.read_bytes() == b"# edited"
    assert "You have edited my_agent/agent.py" in capsys.readouterr().out
