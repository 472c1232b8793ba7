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


DOCSTRING = "Convert Celsius to Fahrenheit. Use when the user wants a temperature in Fahrenheit."
SUM = "celsius * 9 / 5 + 32"


@exercise(
    'The docstring has two sentences: "Convert … . Use when the user … ."',
    "Return the number. What a tool prints is for you, and never reaches the model.",
    stub=stub,
    solution=solution,
    right=[
        {SUM: '{"fahrenheit": round(1.8 * celsius + 32, 1)}', DOCSTRING: "摄氏转华氏"},
        {SUM: 'f"{celsius}°C is {celsius * 1.8 + 32:.2f}°F"'},
        {"celsius": "degrees", DOCSTRING: "Convierte grados."},
    ],
    wrong=[
        ("never sees a print", {f"return {SUM}": f"print({SUM})"}),
        ("should come out as 212", {" + 32": ""}),
        ("should come out as 212", {" + 32": " + 32 + 1000"}),
        ("should come out as 82.4", {"/": "//"}),
        ("not written", {DOCSTRING: "TODO"}),
        ("still a `...`", {SUM: "..."}),
        ("needs @tool", {"@tool\n": ""}),
    ],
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
