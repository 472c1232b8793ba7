from typing import Any, no_type_check

from toollab import ToolError, tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.demo.shop import Shop
from toollab.course.exercises.trials import SECRET, Trial, as_tool, try_call, try_tool

FAULT = (
    f"CREATE TRIGGER fault BEFORE UPDATE ON orders BEGIN SELECT RAISE(ABORT, 'pw={SECRET}'); END"
)


@no_type_check
def stub():
    def cancel_tool(db, customer):
        @tool
        def cancel_order(order_id: str):
            """Cancel an order. Use when the customer no longer wants it."""
            db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])

        return cancel_order

    return cancel_tool


@no_type_check
def solution():
    def cancel_tool(db, customer):
        @tool
        def cancel_order(order_id: str):
            """Cancel an order. Use when the customer no longer wants it."""
            change = "UPDATE orders SET status = 'cancelled' WHERE id = ? AND customer = ?"
            if not db.execute(f"{change} AND status = 'packing'", [order_id, customer]).rowcount:
                wrong = f"{order_id!r} is not the number of an order in packing."
                raise ToolError(f"Nothing was cancelled. {wrong}")
            return f"Order {order_id} is cancelled."

        return cancel_order

    return cancel_tool


@exercise(
    "The model believed message 4. What does an UPDATE do when no row has that id?",
    "db.execute(...).rowcount is the number of rows that changed. Put every condition in WHERE.",
    stub=stub,
    solution=solution,
)
def tell_the_truth(cancel_tool: Any) -> str:
    def cancel(number: str, setting: str, customer: str = "mei", sql: str = "") -> Trial:
        """The trial of one call in a new shop, which must change what it reports, and no more."""
        shop = Shop(customer)
        shop.db.execute(sql)
        before = shop.statuses()
        made = try_call(cancel_tool, shop.db, customer, tried=f"cancel_tool(db, {customer!r})")
        offered = as_tool(made.expect_value("it should return the tool."))
        trial = try_tool(offered, {"order_id": number}, f"for {customer}, when {setting}")
        changes = dict(shop.statuses().items() - before.items())
        if setting == "it can be cancelled":
            because = (
                "the customer's own order, if it is packing, should be cancelled, and no other."
            )
            trial.showing(changes).expect_equal({number: "cancelled"}, because)
        else:
            because = "only the customer's own order may change, and only while it is packing."
            Trial(trial.tried, changes).expect_equal({}, because)
        return trial

    def refused(trial: Trial) -> Trial:
        return trial.expect_error(ToolError, "when nothing changed, it should raise a ToolError.")

    for number in ("kettle", "x' OR 'a' = 'a"):
        refused(cancel(number, "no order has that number"))
    for number, customer in [("K417", "mei"), ("L933", "mei"), ("R350", "omar")]:
        trial = cancel(number, "it can be cancelled", customer)
        trial.expect(number in trial.text, "the result should say which order was cancelled.")
    refused(cancel("T208", "it was delivered"))
    for status in ("cancelled", "refunded"):
        refused(cancel("K417", f"it is {status}", sql=f"UPDATE orders SET status = '{status}'"))
    theirs = refused(cancel("K822", "it is omar's"))
    absent = refused(cancel("K822", "it is not there", sql="DELETE FROM orders WHERE id = 'K822'"))
    theirs.showing([theirs.text, absent.text]).expect(
        theirs.text == absent.text, "another's order should get the same error as an unknown one."
    )
    crash = cancel("K417", "the database fails", sql=FAULT)
    told = Trial(crash.tried, crash.got)
    told.expect(crash.error, "a failure of the database should reach the model as an error.")
    crash.expect_secret_kept("a crash's own words should not reach the model.")
    return NOT_JUDGED
