"""The right and wrong answers that test each exercise's judge, in one file for each lesson.

A sample is a cell written inside a function, as a solution is. Or it is the solution with some
changes, as {old text: new text}.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from toollab.course.grading.cells import text_of


@dataclass(frozen=True)
class Samples:
    right: list  # answers other than the solution
    wrong: list  # pairs: words that the verdict must hold, and the answer


_registered = {}


def samples(exercise_name, *, right, wrong):
    """Register the sample answers to one exercise."""
    if exercise_name in _registered:
        raise ValueError(f"The samples of {exercise_name!r} are given twice.")
    _registered[exercise_name] = Samples(right, wrong)


def all_samples():
    """Return the samples of every exercise, by its name."""
    for module in sorted(Path(__file__).parent.glob("lesson*.py")):
        import_module(f"sample_answers.{module.stem}")
    return dict(_registered)


def text_of_sample(sample, solution):
    """Return the code of a sample, as it would stand in a notebook."""
    if callable(sample):
        return text_of(sample)
    for old, new in sample.items():
        if old not in solution:
            raise ValueError(f"The solution has no {old!r} to change.")
        solution = solution.replace(old, new)
    return solution
