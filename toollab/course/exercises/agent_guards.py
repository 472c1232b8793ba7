"""Lesson 23's judge is the suite that the learner can read, run on an agent with their part."""

import inspect
import runpy
from functools import cache
from typing import Any

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.checking import Wrong
from toollab.course.exercises.trials import Trial
from toollab.course.grading.crashes import in_a_line

FOLDER = shipped_lessons() / "data/agent"


@cache
def _suite() -> dict[str, Any]:
    return runpy.run_path(str(FOLDER / "guards.py"))


def finished(part: str) -> str:
    """That function, as the lesson's finished agent has it."""
    lines = (FOLDER / "agent.py").read_text(encoding="utf-8").splitlines(keepends=True)
    start = next(place for place, line in enumerate(lines) if line.startswith(f"def {part}("))
    return "".join(inspect.getblock(lines[start:]))


def try_part(
    part: str, answer: Any, gives: type = str, refusal: type[Exception] = ValueError
) -> str:
    """Each of the part's guards by name, unless one of them fails."""
    Trial(f"using it as {part}", answer).expect(callable(answer), "it should be a function.")
    suite, raised, returned = _suite(), [], []

    def watched(*arguments: Any) -> Any:
        try:
            returned.append(answer(*arguments))
            return returned[-1]
        except Exception as error:  # the agent would turn it into a result, and lose its type
            raised.append(error)
            raise

    agent = suite["load"](FOLDER / "agent.py")
    setattr(agent, part, watched)
    report, failures = [], []
    for guard in (guard for its_part, guard in suite["GUARDS"] if its_part == part):
        raised.clear()
        verdict, story = suite["try_guard"](guard, agent)
        for error in raised:
            trial = Trial(f"the guard {guard.__name__}", error=error)
            if verdict == "PASS":  # or a crash would pass for a refusal
                trial.expect_error(refusal, f"it should refuse with a {refusal.__name__}.")
        for value in (x for x in returned if verdict == "PASS" and not isinstance(x, gives)):
            because = f"it should return a {gives.__name__}, and raise an exception to refuse."
            raise Trial(f"the guard {guard.__name__}", value).wrong(because)
        report.append(f"{verdict} {guard.__name__}" + (f" ({story})" if verdict == "SKIP" else ""))
        if verdict == "FAIL":
            crashes = [error for error in raised if not isinstance(error, refusal)]
            errors = [f"Raised: {in_a_line(x)}" for x in crashes[-1:] if "\nRaised: " not in story]
            failures.append((guard, [story, *errors]))
    if failures:
        guard, details = failures[0]
        because = f"the guard {guard.__name__} fails. {guard.__doc__}"
        raise Wrong(because, "\n".join([*details, "", *report]))
    return "\n".join(report)
