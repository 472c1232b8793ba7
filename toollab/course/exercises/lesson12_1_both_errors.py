from math import isclose
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def rates(pairs):
        return ...

    return rates


@no_type_check
def solution():
    def rates(pairs):
        needed = [called == expected for expected, called in pairs if expected]
        unneeded = [called is not None for expected, called in pairs if not expected]
        return sum(needed) / len(needed), sum(unneeded) / len(unneeded)

    return rates


@exercise(
    "Split the pairs in two first: those whose `expected` is None, and the rest.",
    "Each fraction has its own denominator. A call to the wrong tool is not a right call.",
    stub=stub,
    solution=solution,
)
def both_errors(rates: Any) -> None:
    time, weather = "get_current_time", "get_weather"
    mixed = [(time, time), (None, None), (time, None), (time, weather), (None, weather)]
    mixed += [(weather, weather), (None, None), (time, time), (None, None)]
    cases: list[tuple[list[Any], float, float]] = [
        (mixed, 3 / 5, 1 / 4),
        ([(None, time), (time, time), (None, weather)], 1, 1),
        ([(None, None), (time, None)], 0, 0),
    ]
    for pairs, right, false in cases:
        trial = try_call(rates, list(pairs))
        got = trial.expect_two_numbers()
        trial.expect(not isclose(got[0], 4 / 5), "a call to the wrong tool was counted as right.")
        because = "the first fraction is the right calls, of the questions that need a tool."
        trial.expect(isclose(got[0], right), because)
        because = "the second fraction is the false calls, of the questions that need none."
        trial.expect(isclose(got[1], false), because)
