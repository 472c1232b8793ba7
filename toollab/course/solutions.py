"""Lessons with their exercises filled in."""

from collections.abc import Mapping
from typing import Any

from toollab.course.checking import exercises
from toollab.course.contents import CHECK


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
