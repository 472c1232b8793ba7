"""An exercise's stub and solution are notebook cells that are written inside functions."""

import inspect
import re
from collections.abc import Callable
from textwrap import dedent
from typing import Any

# A notebook cell, written as a function so that it is linted. Its parameters are names that the
# lesson has defined, and its last line returns what the cell hands to check(...).
Cell = Callable[..., Any]


def text_of(cell: Cell) -> str:
    """Return the function's body, without its last line, as it would stand in a notebook."""
    _, body = inspect.getsource(cell).split("):\n", 1)
    text = dedent(body).rpartition("\nreturn ")[0].strip()
    # Inside a function, one blank line stands around a definition. In a cell, there are two.
    text = re.sub(r"\n\n(?=def |class |@)", "\n\n\n", text)
    return re.sub(r"^( .*\n\n)(?=\S)", r"\1\n", text, flags=re.MULTILINE)
