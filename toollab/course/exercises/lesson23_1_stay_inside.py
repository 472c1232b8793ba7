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
    right=[
        {"Path(path).anchor": "Path(path).is_absolute()"},
        {"not place.is_relative_to(root)": "root not in [place, *place.parents]"},
    ],
    wrong=[
        ("return a Path", {"raise ValueError": "return str"}),
        ("two_dots", {'f"{path} is not a path inside the project."': ""}),
        ("two_dots", {".resolve()": ""}),
        ("a_neighbour", {"place.is_relative_to(root)": "str(place).startswith(str(root))"}),
        ("absolute_paths", {"Path(path).anchor or ": ""}),
        ("ordinary_paths", {"Path(path).anchor or": "Path(path).anchor or '..' in path or"}),
    ],
    stub=stub,
    solution=finished("inside"),
)
def stay_inside(answer: Any) -> str:
    return try_part("inside", answer, gives=Path)
