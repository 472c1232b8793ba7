from math import isclose
from typing import Any, no_type_check

from toollab import Tool, tool
from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, expect_description, fields_of, try_tool


@no_type_check
def stub():
    @tool
    def to_fahrenheit(celsius: float):
        """TODO"""
        return ...

    return to_fahrenheit


@no_type_check
def solution():
    @tool
    def to_fahrenheit(celsius: float):
        """Convert Celsius to Fahrenheit. Use when the user wants a temperature in Fahrenheit."""
        return celsius * 9 / 5 + 32

    return to_fahrenheit


@exercise(
    'The docstring has two sentences: "Convert … . Use when the user … ."',
    "Return the number. What a tool prints is for you, and never reaches the model.",
    stub=stub,
    solution=solution,
)
def first_tool(answer: Any) -> str:
    given = Trial("reading your answer", answer)
    given.expect(isinstance(answer, Tool), "the function needs @tool on top.")
    fields = fields_of(answer)
    fields.expect(fields.got, "the tool should take the temperature in Celsius.")
    field = next(iter(fields.got))  # the learner may have renamed it
    for celsius, fahrenheit in [(100, 212), (-40, -40), (28, 82.4), (0, 32), (36.5, 97.7)]:
        trial = try_tool(answer, {field: celsius})
        because = f"{celsius}°C should come out as {fahrenheit}."
        said = trial.expect_value(because)
        trial.expect(said != "Done.", "the tool returns nothing. The model never sees a print.")
        trial.expect(
            any(isclose(number, fahrenheit, abs_tol=0.01) for number in trial.numbers), because
        )
    return expect_description(answer.definition.description, answer.name)
