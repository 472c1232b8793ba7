from typing import Any, no_type_check

from toollab import ToolError
from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call
from toollab.jsontext import Json


@no_type_check
def stub():
    def gated(name, function, approve):
        return ...

    return gated


@no_type_check
def solution():
    def gated(name, function, approve):
        def ask_first(**arguments):
            if not approve(name, arguments):
                raise ToolError(f"The user declined {name}.")
            return function(**arguments)

        return ask_first

    return gated


@exercise(
    "Define a function inside, as def ask_first(**arguments), and return it.",
    "Call approve inside that function, so that it is asked each time.",
    stub=stub,
    solution=solution,
    right=[{"(name, arguments)": "(name, dict(arguments))"}],
    wrong=[
        ("once, first", {"approve(name, arguments)": "True is True"}),
        ("once, first", {"approve(name,": 'approve("refund",'}),
        ("ToolError", {"raise ToolError": "return str"}),
        ("must not run", {"raise ToolError": "function(**arguments); raise ToolError"}),
    ],
)
def ask_inside(gated: Any) -> None:
    events: list[Any] = []

    def pay(yuan: int) -> str:
        events.append("ran")
        return f"Paid {yuan}."

    def approve(name: str, arguments: Json) -> bool:
        events.append((name, arguments))
        return arguments != {"yuan": 9999}

    made = try_call(gated, "pay", pay, approve, tried='gated("pay", pay, approve)')
    function = made.expect_value("it should return a function.")
    for yuan in (5, 9999, 7):
        events.clear()
        word = "no" if yuan == 9999 else "yes"
        tried = f'gated("pay", pay, approve) with yuan={yuan}, where approve says {word}'
        trial = try_call(function, yuan=yuan, tried=tried)
        happened, asked = Trial(tried, events), ("pay", {"yuan": yuan})
        because = "approve should be asked once, first, with the name and the arguments."
        happened.expect(events[:1] == [asked] and events.count(asked) == 1, because)
        if word == "no":
            happened.expect("ran" not in events, "a call that is declined must not run.")
            trial.expect_error(ToolError, "a call that is declined should raise a ToolError.")
        else:
            trial.expect_equal(f"Paid {yuan}.", "it should return what the function returns.")
            happened.expect(events.count("ran") == 1, "an allowed call should run once.")
