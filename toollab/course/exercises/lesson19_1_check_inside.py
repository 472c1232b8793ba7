from typing import Annotated, Any, no_type_check

from pydantic import Field

from toollab import ToolError, tool
from toollab.course.checking import exercise
from toollab.course.exercises.trials import SECRET, as_written, try_call


@no_type_check
def stub():
    def checked(a_tool):
        return ...

    return checked


@no_type_check
def solution():
    from inspect import signature

    def checked(a_tool):
        def function(*values, **named):
            arguments = signature(a_tool.function).bind(*values, **named).arguments
            result = a_tool.run(arguments)
            if result.is_error:
                raise ToolError(result.content)
            return result.content

        return function

    return checked


@exercise(
    "Define a function inside, as def function(*values, **named), and return it.",
    "signature(a_tool.function).bind(*values, **named).arguments is a dict of them all, by name.",
    "a_tool.run(arguments) takes a dict. Its result has .is_error and .content.",
    stub=stub,
    solution=solution,
)
def check_inside(checked: Any) -> None:
    paid = []

    @tool(needs_approval=True, description="Pay a refund.")
    def refund(yuan: Annotated[int, Field(le=100)], to: str = "mei") -> str:
        if to == "nobody":
            raise ValueError(f"db://shop:{SECRET}")
        paid.append(yuan)
        return f"Paid {yuan} to {to}."

    function = try_call(checked, refund).expect_value("it should return a function.")

    def pay(*values: Any, **named: Any) -> Any:
        paid.clear()
        tried = f"checked(refund)({as_written(values, named)}), where yuan may be at most 100"
        return try_call(function, *values, **named, tried=tried)

    because = "a valid call should return the result's content."
    pay(yuan=5).expect_equal("Paid 5 to mei.", because)
    trial = pay(yuan=7, to="omar")
    trial.expect_equal("Paid 7 to omar.", because)
    trial.showing(paid).expect(paid == [7], "the tool should run once for each call.")
    because = "arguments may come by position too."
    pay(8, "omar").expect_equal("Paid 8 to omar.", because)
    pay(9, to="omar").expect_equal("Paid 9 to omar.", because)
    for arguments in ({"yuan": 9999}, {"yuan": 5, "to": "nobody"}):
        trial = pay(**arguments)
        if paid:
            raise trial.wrong("the tool must not run on arguments that do not fit.")
        said = trial.expect_error(ToolError, "an error result should raise a ToolError.")
        said.expect(
            refund.run(arguments).content in said.text, "the error should have that content."
        )
        said.expect_secret_kept("a crash's own words must not reach the model.")
    pay(9999).expect_error(ToolError, "an argument that comes by position must be checked too.")

    @tool(description="Read one line of the log.")
    def read_log(line: int) -> str:
        return log[line]

    log = ["No Error since Monday.", "Error: the printer is out of paper."]
    for number, text in enumerate(log):
        tried = f"checked(read_log)({number}), where the tool works, and returns {text!r}"
        trial = try_call(lambda line: checked(read_log)(line), number, tried=tried)
        trial.expect_equal(text, "a good result may hold any words, so its text cannot decide.")
