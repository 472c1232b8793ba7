from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call
from toollab.models.tokens import Token

OPENING = [("<tool_call>", 0.1), ('{"', 1.0), ("id", 0.9), ('":', 0.05)]


@no_type_check
def stub():
    def lowest_chance(tokens, value):
        return ...

    return lowest_chance


@no_type_check
def solution():
    def lowest_chance(tokens, value):
        chances = [token.chance for token in tokens for _ in token.text]  # one for each character
        start = "".join(token.text for token in tokens).index(value)
        return min(chances[start : start + len(value)])

    return lowest_chance


@exercise(
    "Join the tokens' texts, and find where the value starts in that string.",
    "Make a list with one chance for each character of the string. Then slice it.",
    stub=stub,
    solution=solution,
)
def spot_a_guess(answer: Any) -> None:
    for pieces, value, wanted in [
        ([(' "', 0.15), ("K", 0.25), ("417", 0.5), ('"}', 0.2)], "K417", 0.25),
        ([(' "', 0.15), ("U", 0.75), ("56", 0.75), ("1", 0.5), ('"}', 0.2)], "U561", 0.5),
        ([(' "A', 0.375), ("id", 0.8), ('7"}', 0.6)], "Aid7", 0.375),
        ([(' "', 1.0), ("T2", 0.875), ('08"}', 0.625)], "T208", 0.625),
    ]:
        tokens = tuple(Token(*piece) for piece in [*OPENING, *pieces])
        trial = try_call(answer, tokens, value, tried=f"{value!r}, in {[*OPENING, *pieces]}")
        because = "it should return the lowest chance among only the tokens that wrote the value."
        trial.expect_equal(wanted, because)
