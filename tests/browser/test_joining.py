"""How two tabs' versions of a notebook are joined."""

import pytest
from edition import static_files
from samples import ROOT

JOIN = """async ([base, mine, theirs]) => {
  const { dropsWork, joined } = await import("/static/joining.js");
  const both = joined(base, mine, theirs);
  return [both.cells, dropsWork(base, theirs, both), dropsWork(base, mine, both)];
}"""


@pytest.fixture(scope="module")
def join(browser):
    with static_files(ROOT / "toollab/widgets/extension") as server, browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{server.server_port}/package.json")
        yield lambda *versions: page.evaluate(JOIN, versions)


def notebook(cells, trusted=False):
    """A cell is written as its source, whose first letter is its id, then ">" and its output."""

    def cell(source, _, shown):
        outputs = [{"output_type": "stream", "text": shown}] if shown else []
        kind = {"cell_type": "code", "execution_count": None, "metadata": {"trusted": trusted}}
        return kind | {"id": source[0], "source": source, "outputs": outputs}

    return {"metadata": {}, "cells": [cell(*one.partition(">")) for one in cells.split()]}


@pytest.mark.parametrize(
    ("mine", "theirs", "both", "needs_a_copy"),
    [
        ("a1 b c", "a b2 c", "a1 b2 c", False),
        ("a1 b c", "a>out b c", "a1>out b c", False),
        ("a x b c", "a b y c", "a x b y c", False),
        ("a1 b c", "c a b", "c a1 b", False),
        ("a b c1", "a c", "a c1", False),
        ("a b1 c", "a c", "a b1 c", False),
        ("a c", "a b2 c", "a b2 c", False),
        ("a1 b c", "a2 b2 c", "a1 b2 c", True),
        ("a>mine b c", "a>theirs b c", "a>mine b c", True),
    ],
)
def test_only_a_change_to_the_same_thing_needs_a_copy(join, mine, theirs, both, needs_a_copy):
    found = join(*map(notebook, ["a b c", mine, theirs]))
    assert found == [notebook(both)["cells"], needs_a_copy, False]


def test_trust_goes_with_the_output(join):
    cells, *_ = join(notebook("a b", True), notebook("a1 b>mine", True), notebook("a>theirs b"))
    assert [cell["metadata"]["trusted"] for cell in cells] == [False, True]
