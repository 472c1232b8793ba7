from math import isclose
from numbers import Real
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def at_temperature(chances, temperature):
        return ...

    return at_temperature


@no_type_check
def solution():
    def at_temperature(chances, temperature):
        weights = {text: chance ** (1 / temperature) for text, chance in chances.items()}
        return {text: weight / sum(weights.values()) for text, weight in weights.items()}

    return at_temperature


@exercise(
    "First make a dict of weights: chance ** (1 / temperature) for each text.",
    "Then divide each weight by the sum of them all.",
    stub=stub,
    solution=solution,
)
def turn_the_temperature(answer: Any) -> None:
    for chances, temperature, wanted in [
        ({"I": 0.75, "No": 0.25}, 1, [0.75, 0.25]),
        ({"<tool_call>": 0.75, "I": 0.25}, 0.5, [0.9, 0.1]),
        ({"K": 0.64, "A": 0.16, "1": 0.16, "Q": 0.04}, 2, [4 / 9, 2 / 9, 2 / 9, 1 / 9]),
    ]:
        trial = try_call(answer, dict(chances), temperature)
        got = trial.got if isinstance(trial.got, dict) else {}
        is_numbers = all(isinstance(value, Real) for value in got.values())
        because = "it should return a dict with a chance for each of the same texts."
        trial.expect(got.keys() == chances.keys() and is_numbers, because)
        trial.expect(isclose(sum(got.values()), 1, abs_tol=0.02), "the chances should add up to 1.")
        pairs = zip(chances, wanted, strict=True)
        because = "each chance should be raised to the power 1 / temperature."
        trial.expect(all(isclose(got[text], x, abs_tol=0.01) for text, x in pairs), because)
