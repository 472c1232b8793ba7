from typing import Annotated, Any, no_type_check

from pydantic import Field

from toollab import tool
from toollab.course.checking import exercise
from toollab.course.exercises.trials import NOT_JUDGED, as_tool, is_refusal, try_tool


@no_type_check
def stub():
    @tool
    def average(scores: Annotated[list[int], "Scores from 0 to 10"]):
        """Average the scores. Use when the interview is over."""
        return sum(scores) / len(scores)

    return average


@no_type_check
def solution():
    Score = Annotated[int, Field(ge=0, le=10)]

    @tool
    def average(scores: Annotated[list[Score], "Scores from 0 to 10", Field(min_length=1)]):
        """Average the scores. Use when the interview is over."""
        return sum(scores) / len(scores)

    return average


def _in_the_body(line: str) -> dict[str, str]:
    test = "if not scores or min(scores) < 0 or max(scores) > 10:"
    return {
        "list[Score]": "list[int]",
        ", Field(min_length=1)": "",
        "    return": f"    {test}\n        {line}\n    return",
    }


SKIPPING = 'return f"Some were skipped: {sum(n for n in scores if 0 <= n <= 10) / 2}"'
RAISING = _in_the_body('raise ToolError("Send scores from 0 to 10.")')


@exercise(
    "One score is Annotated[int, Field(ge=0, le=10)]. Make a list of those.",
    "Or test the list in the body, and raise a ToolError. Import it from toollab first.",
    stub=stub,
    solution=solution,
    right=[
        RAISING | {"@tool": "from toollab import ToolError\n@tool"},
        _in_the_body('return "Error: send one or more scores from 0 to 10."'),
        {"sum(scores) / len(scores)": '{"average": round(sum(scores) / len(scores), 1)}'},
    ],
    wrong=[
        ("from toollab import ToolError", RAISING),
        ("ValueError", _in_the_body('raise ValueError("Send scores from 0 to 10.")')),
        ("empty list", _in_the_body("return 0")),
        ("empty list", {", Field(min_length=1)": ""}),
        ("outside 0 to 10", _in_the_body(SKIPPING)),
        ("should be allowed", {"ge=0": "gt=0"}),
        ("the average", {" / ": " // "}),
    ],
)
def close_the_gaps(answer: Any) -> str | None:
    average = as_tool(answer)
    accepted = []
    for scores, mean in [([0, 10], 5), ([7], 7), ([7, 8], 7.5), ([2, 2, 2, 9, 9, 0], 4)]:
        trial = try_tool(average, {"scores": scores})
        trial.expect_value("any scores from 0 to 10 should be allowed.")
        trial.expect(mean in trial.numbers, "it should still return the average.")
        accepted.append(trial)
    outside = "a score outside 0 to 10 should get an error that the model can read."
    for scores, because in [
        ([], "an empty list should get an error that the model can read."),
        ([5, 7, -1], outside),
        ([1, 11, 7], outside),
        ([11], outside),
    ]:
        trial = try_tool(average, {"scores": scores})
        # To drop or to round off the bad score gives an average of 4 or 6.
        goes_on = trial.error is None and {4, 6} & set(trial.numbers)
        if goes_on or not is_refusal(trial, accepted):
            raise trial.wrong(because)
    has_own_words = average.accepts({"scores": []}) or average.accepts({"scores": [11]})
    return NOT_JUDGED if has_own_words else None
