"""Lessons with their exercises filled in."""

import re
from collections.abc import Mapping
from typing import Any

from toollab.course.checking import exercises

CHECK = re.compile(r'^check\("([\w-]+)"', re.MULTILINE)


def filled_in(notebook: Any, answers: Mapping[str, str] | None = None) -> Any:
    """Put each exercise's solution, or the given answer, above its check."""
    answers = answers or {name: exercise.solution for name, exercise in exercises().items()}
    for cell in notebook.cells:
        if "exercise" in cell.metadata.get("tags", ()) and (found := CHECK.search(cell.source)):
            cell.source = f"{answers[found[1]]}\n\n\n{cell.source[found.start() :]}"
    return notebook
