from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call
from toollab.models.tokens import Token


@no_type_check
def stub():
    def chance_of_a_call(tokens):
        return ...

    return chance_of_a_call


@no_type_check
def solution():
    def chance_of_a_call(tokens):
        return tokens[0].alternatives.get("<tool_call>", 0)

    return chance_of_a_call


@exercise(
    "The first token is tokens[0], and its alternatives are a dict from text to chance.",
    "A dict's get method takes the value to return when the key is not there.",
    stub=stub,
    solution=solution,
)
def chance_of_a_call(answer: Any) -> None:
    later = Token("\n", 0.9, {"\n": 0.9, "<tool_call>": 0.05})
    for others, wanted, because in [
        (
            {"<tool_call>": 0.8, "</tool_call>": 0.1},
            0.8,
            "it should return the chance of <tool_call>.",
        ),
        (
            {"I": 0.5, "No": 0.2, "<tool_call>": 0.125},
            0.125,
            "it counts even if it was not chosen.",
        ),
        ({"Hello": 0.7, "Hi": 0.2}, 0, "it should return 0 when <tool_call> is not listed."),
    ]:
        first = Token(*next(iter(others.items())), others)
        tried = f"a reply whose first token is {first}"
        try_call(answer, (first, later), tried=tried).expect_equal(wanted, because)
