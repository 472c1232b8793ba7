"""A lesson as a reader would run it: with its exercises solved, and with changes tried."""

import ast
from collections.abc import Mapping
from contextlib import suppress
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
        if cell.cell_type == "code":
            cell.source = _with_answers(cell.source, dict(answers))
    return notebook


def _with_answers(source: str, answers: dict[str, str]) -> str:
    """Each takes the place of what is above its check, back to any check before that."""
    done = ""
    while found := CHECK.search(source):
        above, check = source[: found.start()], _first_statement(source[found.start() :])
        if found[1] in answers:
            gap = "\n\n" if done else ""
            above = f"{gap}{answers.pop(found[1])}\n\n\n"
        done, source = done + above + check, source[found.start() + len(check) :]
    return done + source


def _first_statement(source: str) -> str:
    statement = ""
    for line in source.splitlines(keepends=True):
        statement += line
        with suppress(SyntaxError):
            ast.parse(statement)
            break
    return statement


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
