from functools import partial
from typing import Any, no_type_check

from toollab import ToolError, tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, as_tool, try_call, try_tool
from toollab.course.grading.crashes import in_a_line
from toollab.text import Json

FORGIVING = """for yuan in [37, 37]:
    try: refund(yuan)
    except Exception: pass
oops"""
limited: Any = None  # the lesson's. As the stub's parameter, it would change the tool's closure


@no_type_check
def stub():
    def make_run_python(run, pay):
        @tool
        def run_python(code: str):
            """Run Python code. Use for every task."""
            return run(code, {"refund": limited(pay, most=3)})

        return run_python

    return make_run_python


@no_type_check
def solution(limited):
    def make_run_python(run, pay):
        counted, done = limited(pay, most=3), []

        def refund(yuan):
            result = counted(yuan)
            done.append(result)
            return result

        @tool
        def run_python(code: str):
            """Run Python code. Use for every task."""
            try:
                return run(code, {"refund": refund})
            except ToolError as error:
                raise ToolError(f"{error}\nAlready done, so do not repeat: {done}") from error

        return run_python

    return make_run_python


@exercise(
    "Read the first result as the model does. What had happened by then that it does not say?",
    "How many times is limited(...) called in that conversation? Each call starts a new count.",
    "Wrap pay in a function that keeps each result. Catch run's ToolError, and add those to it.",
    stub=stub,
    solution=solution,
)
def retry_a_program(make_run_python: Any) -> str:
    def play(*programs: str, crashing: int = 0) -> tuple[Trial, Trial]:
        """One conversation. Gives the last program's result, and what was paid."""
        calls, paid = [], []
        crashes: list[Exception] = []

        def pay(yuan: int) -> str:
            calls.append(yuan)
            if len(calls) == crashing:
                raise ValueError(f"db://shop:{SECRET}")
            paid.append(yuan)
            return f"Paid {yuan} yuan."

        made = try_call(
            make_run_python, partial(_run, crashes), pay, tried="make_run_python(run, pay)"
        )
        run_python = as_tool(made.expect_value("it should return a tool."))
        tried = f"the programs {list(programs)}, in a new conversation"
        tried += f", where call {crashing} of pay crashes" if crashing else ""
        for program in programs:
            result = try_tool(run_python, {"code": program})
            if not isinstance(result.error, ToolError | None):
                raise result.wrong("it should give the program's output, or else its error.")
        if crashes and not crashing:
            tried += f", in which your refund raised {in_a_line(crashes[0])}"
        return Trial(tried, result.got), Trial(tried, paid)

    told, paid = play("refund(20)\nprint('got', refund(yuan=20))")
    paid.expect_equal([20, 20], "it should pay each refund, even two of the same amount.")
    told.expect("got Paid 20 yuan." in told.text, "the model should read what the program printed.")
    for programs in (["for n in range(9): refund(5)"], ["refund(5)\nrefund(5)\noops"] * 3):
        because = "each conversation should get three calls of pay, however many programs it has."
        play(*programs)[1].expect_equal([5, 5, 5], because)
    play(FORGIVING, FORGIVING, crashing=1)[1].expect_equal(
        [37, 37], "a call that fails counts too."
    )
    for program, amounts, error in [
        ("refund(20 + 3)\nrefund(40 + 1)\noops\nrefund(9)", [23, 41], "'oops' is not defined"),
        ("refund(60 + 2)\nrefund(1 / 0)", [62], "division by zero"),
    ]:
        told, _ = play(program)
        told.expect(error in told.text, "the model should still read the program's error.")
        is_told = set(amounts) <= set(told.numbers) or sum(amounts) in told.numbers
        told.expect(is_told, "the model cannot tell what a program paid before it failed.")
    once, twice = play(FORGIVING, crashing=2)[0], play(FORGIVING)[0]
    once.expect(once.text != twice.text, "the model reads the same for one payment as for two.")
    once.expect_secret_kept("the words of a crash in pay must not reach the model.")
    return NOT_JUDGED


def _run(crashes: list[Exception], code: str, functions: Json) -> str:
    """Stands in for the lesson's sandbox, which a browser lacks. It runs only our own programs."""
    printed: list[str] = []

    def handed_in(*values: Any, **named: Any) -> Any:
        try:
            return functions["refund"](*values, **named)
        except ToolError:
            raise
        except Exception as error:  # as the lesson's `stoppable` does
            crashes.append(error)
            raise ToolError(f"The call failed with {type(error).__name__}.") from error

    try:
        exec(code, {"refund": handed_in, "print": lambda *words: printed.extend(map(str, words))})
    except (ToolError, NameError, ZeroDivisionError) as error:
        raise ToolError(f"The code failed. {type(error).__name__}: {error}") from error
    return " ".join(printed) or "The code ran."
