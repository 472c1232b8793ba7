"""Answers that we write ourselves: a stub, a solution, and right and wrong ones to test with."""

import inspect
import re
from collections.abc import Callable
from textwrap import dedent
from typing import Any

# A notebook cell, written as a function so that it is linted. Its parameters are names that the
# lesson has defined, and its last line returns what the cell hands to check(...).
Cell = Callable[..., Any]
# A whole cell, or the solution with some changes: {old text: new text}.
Sample = Cell | dict[str, str]


def text_of(cell: Cell) -> str:
    """The function's body, without its last line, as it would stand in a notebook."""
    _, body = inspect.getsource(cell).split("):\n", 1)
    text = dedent(body).rpartition("\nreturn ")[0].strip()
    # Inside a function, one blank line stands around a definition. In a cell, there are two.
    text = re.sub(r"\n\n(?=def |class |@)", "\n\n\n", text)
    return re.sub(r"^( .*\n\n)(?=\S)", r"\1\n", text, flags=re.MULTILINE)


def text_of_sample(sample: Sample, solution: str) -> str:
    """The code of a sample answer, which may be written as changes to the solution."""
    if callable(sample):
        return text_of(sample)
    for old, new in sample.items():
        if old not in solution:
            raise ValueError(f"The solution has no {old!r} to change.")
        solution = solution.replace(old, new)
    return solution
