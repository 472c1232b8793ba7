from pathlib import Path
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.agent_guards import finished, try_part


@no_type_check
def stub():
    def inside(root, path):
        return ...

    return inside


@exercise(
    "(root / path).resolve() follows every link and every two dots.",
    "Compare paths, and not their text: place.is_relative_to(root).",
    "Path(path).anchor is empty unless the path starts at a drive or at the top.",
    stub=stub,
    solution=finished("inside"),
)
def stay_inside(answer: Any) -> str:
    return try_part("inside", answer, gives=Path)
