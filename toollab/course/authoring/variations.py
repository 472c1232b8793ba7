"""A lesson as a reader would run it: with its exercises solved, and with changes tried."""

from collections.abc import Mapping
from typing import Any

from nbformat.v4 import new_code_cell

from toollab.course.checking import exercises
from toollab.course.lesson_files import CHECK
from toollab.errors import CommandError


def filled_in(notebook: Any, answers: Mapping[str, str] | None = None) -> Any:
    """Put each exercise's solution, or the given answer, above its check.

    An exercise whose judge has not been imported stays as it is.
    """
    answers = answers or {name: exercise.solution for name, exercise in exercises().items()}
    for cell in notebook.cells:
        found = CHECK.search(cell.source) if cell.cell_type == "code" else None
        if found and found[1] in answers:
            cell.source = f"{answers[found[1]]}\n\n\n{cell.source[found.start() :]}"
    return notebook


def as_explored(notebook: Any) -> Any:
    """Put each cell's tries before it, so that the lesson's own run leaves the last state.

    A code cell lists them in its metadata:

        "tries": [{"change": "Shenzhen", "to": ["Beijing", "Chengdu"], "cells": 2}]
    """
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
