from typing import Annotated, Any, no_type_check

from toollab import ToolError, tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, as_tool, try_call, try_tool
from toollab.text import Json


@no_type_check
def stub():
    def parcel_tool(courier):
        @tool
        def track_parcel(order_id: Annotated[str, "Order number, such as A100"]):
            """Get a parcel's status and delivery fee. Use when the user asks about a delivery."""
            return courier(order_id)

        return track_parcel

    return parcel_tool


@no_type_check
def solution():
    def parcel_tool(courier):
        @tool
        def track_parcel(order_id: Annotated[str, "Order number, such as A100"]):
            """Get a parcel's status and delivery fee. Use when the user asks about a delivery."""
            try:
                parcel = courier(order_id)
            except ConnectionError as error:
                raise ToolError("The courier cannot be reached. Try again later.") from error
            if parcel is None:
                raise ToolError(f"There is no order {order_id}. Ask the user to check the number.")
            status = {1: "packing", 2: "shipped", 3: "delivered"}[parcel["st"]]
            return {"status": status, "fee": f"{parcel['fee'] / 100:.2f} yuan"}

        return track_parcel

    return parcel_tool


STATUSES = ["packing", "shipped", "delivered"]
URL = f"https://courier.example/track?key={SECRET}"


@exercise(
    "Read only the results. What could you tell from them, if you did not know the courier?",
    'A tool that returns None tells the model "Done.". Raise a ToolError in its place.',
    "Catch ConnectionError around the call to the courier alone, and write your own message.",
    stub=stub,
    solution=solution,
)
def explain_the_parcel(parcel_tool: Any) -> str:
    earlier: set[tuple[int, str]] = set()
    for status, fee in [(2, 1250), (1, 1250), (3, 1250), (1, 805), (3, 99900), (3, 0)]:
        trial = _track(parcel_tool, {"st": status, "fee": fee})
        trial.expect_value("a known order should get a result, and no error.")
        words = trial.text.lower()
        is_named = STATUSES[status - 1] in words and (fee, words) not in earlier
        earlier.add((fee, words))
        trial.expect(is_named, "the model should read the parcel's own status, as a word.")
        trial.expect(fee / 100 in trial.numbers, "the model should read the exact fee in yuan.")
        has_unit = any(unit in words for unit in ("yuan", "cny", "rmb", "元", "¥", "￥"))
        trial.expect(has_unit, "the model cannot tell the unit of the fee.")
    unknown = _track(parcel_tool, None).expect_error(
        ToolError, "an unknown order needs a ToolError."
    )
    down = _track(parcel_tool, ConnectionError(URL))
    for trial in (down, _track(parcel_tool, ValueError(URL))):
        trial.expect_secret_kept("an exception's own words reached the model.")
    said = down.expect_error(ToolError, "a courier that is down needs a ToolError.")
    said.expect(said.text != unknown.text, "a courier that is down looks like an unknown order.")
    return NOT_JUDGED


def _track(parcel_tool: Any, outcome: Json | Exception | None) -> Trial:
    """One call to the learner's tool, whose courier returns or raises this."""

    def courier(order_id: str) -> Json | None:
        if isinstance(outcome, Exception):
            raise outcome
        return dict(outcome) if outcome and order_id == "C300" else None

    made = try_call(parcel_tool, courier).expect_value("it should return the tool.")
    return try_tool(as_tool(made), {"order_id": "C300"}, f"when the courier gives {outcome!r}")
