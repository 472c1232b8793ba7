"""Exercises, and the verdict on a learner's answer."""

import inspect
import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from textwrap import dedent
from types import CodeType
from typing import Any

from toollab import Tool
from toollab.course import progress
from toollab.jsontext import clip
from toollab.widgets.html import box, folded, page, tag

RIGHT, WRONG, NOT_ATTEMPTED = "right", "wrong", "not attempted"
Judge = Callable[[Any], None]


class Wrong(Exception):
    """`because` is the same for everyone who makes this mistake, so a class can be counted."""

    def __init__(self, because: str, detail: str = "") -> None:
        self.because, self.detail = because, detail


class Untouched(Exception):
    """The answer is still the code that the lesson gave."""


@dataclass(frozen=True)
class Exercise:
    name: str
    lesson: str  # its number, such as "03"
    judge: Judge
    hints: Sequence[str]
    solution: str  # takes the place of all that is above the cell's check(...)


_registered: dict[str, Exercise] = {}
_latest: dict[str, str] = {}  # the last verdict on each exercise in this kernel


def exercises() -> dict[str, Exercise]:
    """Every exercise, in the order of the course."""
    for module in sorted(Path(__file__).with_name("exercises").glob("lesson*.py")):
        import_module(f"toollab.course.exercises.{module.stem}")
    return dict(sorted(_registered.items(), key=lambda item: item[1].lesson))


def exercise(*hints: str, solution: str) -> Callable[[Judge], Judge]:
    """Register a judge. The exercise takes its name, and its lesson from the module's."""

    def register(judge: Judge) -> Judge:
        name, lesson = judge.__name__.replace("_", "-"), judge.__module__[-2:]
        _registered[name] = Exercise(name, lesson, judge, hints, dedent(solution).strip())
        return judge

    return register


def expect(holds: object, because: str, got: object = ...) -> None:
    if not holds:
        raise Wrong(because, "" if got is ... else f"Got: {clip(repr(got), 300)}")


@dataclass(frozen=True)
class Verdict:
    exercise: Exercise
    state: str
    because: str = ""
    detail: str = ""

    def _words(self) -> tuple[str, str]:
        if self.state == WRONG:
            return "✗ Wrong,", f"because {self.because}"
        if self.state == RIGHT:
            return "✓ Right.", ""
        return "Not attempted.", "Finish the code above, then run this cell again."

    def __repr__(self) -> str:
        return f"{' '.join(self._words())}\n{self.detail}".strip()

    def _repr_html_(self) -> str:
        hints = [folded(f"Hint {n}", tag("p", x)) for n, x in enumerate(self.exercise.hints, 1)]
        solution = folded("One solution", tag("pre", self.exercise.solution))
        help_ = [solution] if self.state == RIGHT else [*hints, solution]
        css = {RIGHT: "tl-good", WRONG: "tl-bad"}.get(self.state, "")
        return page(box(*self._words(), self.detail and tag("pre", self.detail), *help_, css=css))


def check(name: str, answer: object) -> Verdict:
    """Judge an answer by what it does, and keep the verdict in the lesson folder."""
    verdict = judge(name, answer)
    _latest[name] = verdict.state
    if verdict.state != NOT_ATTEMPTED and progress.is_on():
        try:
            progress.keep(Path(), name, verdict.state, verdict.because)
        except (OSError, ValueError) as error:  # the verdict matters more than the record of it
            verdict = replace(verdict, detail=f"{verdict.detail}\nNot saved: {error}".strip())
    return verdict


def solved(name: str) -> bool:
    """For a cell that runs the learner's answer, and so must wait for a right one."""
    if _latest.get(name) != RIGHT:
        print("This cell runs your answer. Come back when the exercise above is right.")
    return _latest.get(name) == RIGHT


def judge(name: str, answer: object) -> Verdict:
    known = exercises()
    if name not in known:
        raise ValueError(f"There is no exercise {name!r}. Keep the name that the lesson gave.")
    try:
        with redirect_stdout(io.StringIO()):
            known[name].judge(answer)
    except Untouched:
        return Verdict(known[name], NOT_ATTEMPTED)
    except Wrong as wrong:
        verdict = Verdict(known[name], WRONG, wrong.because, wrong.detail)
    except Exception as error:
        because = f"trying it raised {type(error).__name__}."
        verdict = Verdict(known[name], WRONG, because, clip(str(error), 500))
    else:
        return Verdict(known[name], RIGHT)
    return Verdict(known[name], NOT_ATTEMPTED) if _has_blank(answer) else verdict


def _has_blank(answer: Any) -> bool:
    """Whether a `...` from the stub is still there."""
    if isinstance(answer, Tool):
        return _has_blank(answer.function)
    if isinstance(answer, CodeType):
        return _has_blank(answer.co_consts)
    if inspect.isfunction(answer) or inspect.ismethod(answer):
        return _has_blank(answer.__code__)
    if isinstance(answer, type):
        return any(
            _has_blank(x) for x in vars(answer).values() if callable(x) and type(x) is not type
        )
    if isinstance(answer, dict | list | tuple | set):
        return any(map(_has_blank, answer.values() if isinstance(answer, dict) else answer))
    return answer is ...
