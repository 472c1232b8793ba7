from typing import Any, no_type_check

from toollab import ToolError
from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call


@no_type_check
def stub():
    def limited(function, most):
        return ...

    return limited


@no_type_check
def solution():
    def limited(function, most):
        calls = 0

        def counted(*values, **named):
            nonlocal calls
            if calls >= most:
                raise ToolError("That is too many calls.")
            calls += 1
            return function(*values, **named)

        return counted

    return limited


@exercise(
    "Keep the count in `limited`, and write `nonlocal calls` in the function inside it.",
    "Add to the count before you call the function, so that a failure counts too.",
    stub=stub,
    solution=solution,
)
def limit_inside(limited: Any) -> None:
    ran = []

    def pay(yuan: int) -> str:
        ran.append(yuan)
        if yuan < 0:
            raise ArithmeticError("not an amount")
        return f"Paid {yuan}."

    def made(most: int) -> Any:
        trial = try_call(limited, pay, most, tried=f"limited(pay, {most})")
        return trial.expect_value("it should return a function.")

    def expect_refusal(function: Any, tried: str, because: str) -> None:
        ran.clear()
        try_call(function, yuan=1, tried=tried).expect_error(ToolError, because)
        Trial(tried, ran).expect(not ran, "a call past the limit must not run.")

    for most in (1, 3):
        function = made(most)
        for number in range(1, most + 1):
            trial = try_call(function, yuan=number, tried=f"call {number}, with most={most}")
            trial.expect_equal(f"Paid {number}.", "a call within the limit should give its result.")
        for number in (most + 1, most + 2):
            because = "a call past the limit should raise a ToolError."
            expect_refusal(function, f"call {number}, with most={most}", because)

    function = made(1)
    trial = try_call(function, 4, tried="a call with the argument 4, by position")
    trial.expect_equal("Paid 4.", "arguments may come by position too.")

    function = made(1)
    try_call(function, yuan=-1)
    tried = "a second call with most=1, after the first one failed"
    expect_refusal(function, tried, "a call that fails counts too.")

    one, other = made(1), made(1)
    try_call(one, yuan=1)
    trial = try_call(other, yuan=2, tried="two functions with most=1, each called once")
    trial.expect_equal("Paid 2.", "each function should have a count of its own.")
