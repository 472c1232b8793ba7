from math import isclose
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def once_and_always(results):
        return ...

    return once_and_always


@no_type_check
def solution():
    def once_and_always(results):
        tries = [passed for task in results.values() for passed in task]
        always = [all(task) for task in results.values()]
        return sum(tries) / len(tries), sum(always) / len(always)

    return once_and_always


@exercise(
    "True counts as 1, so sum(a_list) / len(a_list) is the fraction that is True.",
    "all(a_list) says whether a task passed every try.",
    stub=stub,
    solution=solution,
)
def once_and_always(answer: Any) -> None:
    yes, no = True, False
    cases = [
        (
            {"kettle": [yes, yes], "lamp": [yes, no], "teapot": [no, yes], "ring": [no, no]},
            0.5,
            0.25,
        ),
        (
            {"kettle": [yes, no, yes], "lamp": [yes, yes, yes], "teapot": [yes, yes, yes]},
            8 / 9,
            2 / 3,
        ),
        ({"kettle": [no]}, 0.0, 0.0),
    ]
    for results, once, always in cases:
        trial = try_call(answer, results)
        first, second = trial.expect_two_numbers()
        trial.expect(isclose(first, once), "the first fraction is the passes, of all the tries.")
        because = "the second fraction is the tasks that never failed, of all the tasks."
        trial.expect(isclose(second, always), because)
