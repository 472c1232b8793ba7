"""A lesson as a curious reader would run it, so that their first changes are recorded too.

A code cell lists them in its metadata:

    "tries": [{"change": "Shenzhen", "to": ["Beijing", "Chengdu"], "cells": 2}]

Each replacement is made in that cell, which is then run with the code cells after it, `cells` in
all. The default is 1. The cells after those must show the same, even if the change is left there.
"""

from typing import Any

from nbformat.v4 import new_code_cell

from toollab.errors import CommandError


def as_explored(notebook: Any) -> Any:
    """Put each cell's tries before it, so that the lesson's own run leaves the last state."""
    # A cell tagged `unrecorded` is there to show what happens without a recording.
    cells = [cell for cell in notebook.cells if "unrecorded" not in cell.metadata.get("tags", ())]
    notebook.cells = []
    for place, cell in enumerate(cells):
        later = [one.source for one in cells[place + 1 :] if one.cell_type == "code"]
        for tried in cell.metadata.get("tries", ()):
            for source in changed_sources(cell.source, tried):
                sources = [source, *later[: tried.get("cells", 1) - 1]]
                notebook.cells += [_may_fail(text) for text in sources]
        notebook.cells.append(cell)
    return notebook


def _may_fail(source: str) -> Any:
    """A reader's change may well end in an error, such as the limit on rounds."""
    return new_code_cell(source, metadata={"tags": ["raises-exception"]})


def changed_sources(source: str, tried: Any) -> list[str]:
    """The cell with each replacement of one try."""
    match tried:
        case {"change": str(old), "to": list(replacements)} if old in source:
            return [source.replace(old, str(new)) for new in replacements]
    raise CommandError(
        f'A try needs "change", with text that its cell holds, and "to", a list. It was: {tried}'
    )
