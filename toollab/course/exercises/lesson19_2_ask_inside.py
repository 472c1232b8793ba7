from dataclasses import replace
from typing import Any, no_type_check

from toollab import ToolError
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, as_written, try_call
from toollab.text import Json

CRASHED = "it should return the result, or else raise a ToolError."


@no_type_check
def stub():
    def gated(name, function, approve):
        return ...

    return gated


@no_type_check
def solution():
    from inspect import signature

    def gated(name, function, approve):
        def ask_first(*values, **named):
            arguments = signature(function).bind(*values, **named).arguments
            if approve(name, arguments) is not True:
                raise ToolError(f"The user declined {name}.")
            return function(*values, **named)

        return ask_first

    return gated


@exercise(
    "Define a function inside, as def ask_first(*values, **named), and return it.",
    "signature(function).bind(*values, **named).arguments is a dict of them all, by name.",
    "Call approve inside that function, so that it is asked each time.",
    stub=stub,
    solution=solution,
)
def ask_inside(gated: Any) -> str:
    events: list[Any] = []
    # None is a forgotten `return`, and "no" is true to Python.
    words = {5: True, 9999: False, 6: None, 7: True, 8: False, 9: "no", 10: "yes", -1: True}

    def pay(yuan: int) -> str:
        events.append("ran")
        if yuan < 0:
            raise ValueError(f"db://shop:{SECRET}")
        return f"Paid {yuan}."

    def approve(name: str, arguments: Json) -> object:
        events.append((name, arguments))
        return words.get(arguments.get("yuan", 0))

    made = try_call(gated, "pay", pay, approve, tried='gated("pay", pay, approve)')
    function = made.expect_value("it should return a function.")
    for yuan in (5, 5, 9999, 6, 7, 8, 9, 10):  # a yes is for one call, so 5 is asked about twice
        events.clear()
        word = words[yuan]
        values, named = ([yuan], {}) if yuan in (7, 8) else ([], {"yuan": yuan})
        call = f'gated("pay", pay, approve)({as_written(values, named)})'
        tried = f"{call}, where approve returns {word!r}"
        trial = try_call(function, *values, **named, tried=tried)
        if not isinstance(trial.error, ToolError | None):
            raise trial.wrong("arguments may come by position too." if values else CRASHED)
        happened, asked = replace(trial, got=events, error=None), ("pay", {"yuan": yuan})
        because = "approve should be asked once, first, with the name and the arguments."
        happened.expect(events[:1] == [asked] and events.count(asked) == 1, because)
        if word is True:
            trial.expect_equal(f"Paid {yuan}.", "it should return what the function returns.")
            happened.expect(events.count("ran") == 1, "an allowed call should run once.")
        else:
            happened.expect("ran" not in events, "a call must not run unless approve returns True.")
            trial.expect_error(ToolError, "a call that is not allowed should raise a ToolError.")
    crash = try_call(function, yuan=-1, tried="an allowed call, in which the function crashes")
    crash.expect_secret_kept("a crash's own words must not reach the model.")
    return NOT_JUDGED
