from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def first_five(items):
        return ...

    return first_five


@no_type_check
def solution():
    def first_five(items):
        return {"items": items[:5], "total": len(items)}

    return first_five


@exercise(
    "items[:5] is safe on a shorter list too.",
    "The total counts the whole list, before it is cut.",
    stub=stub,
    solution=solution,
)
def trim_honestly(first_five: Any) -> None:
    for total in (12, 6, 5, 2, 0):
        orders = [{"id": f"C{90 - number}"} for number in range(total)]
        trial = try_call(first_five, list(orders), tried=f"a list of {total} orders: {orders}")
        trial.expect(isinstance(trial.got, dict), "it should return a dict.")
        is_first = trial.got.get("items") in (orders[:5], tuple(orders[:5]))
        trial.expect(is_first, "items should be the first five, or all if there are fewer.")
        trial.expect(trial.got.get("total") == total, "total should count the whole list.")
