from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.demo.shop import Shop
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def passes(before, after, wanted):
        return ...

    return passes


@no_type_check
def solution():
    def passes(before, after, wanted):
        return after == before | wanted

    return passes


@exercise(
    "Work out what the whole dict should be at the end, and compare it with `after`.",
    "`before | wanted` is a new dict: `before`, with the wanted changes made.",
    stub=stub,
    solution=solution,
)
def judge_the_state(passes: Any) -> None:
    before = Shop().statuses()
    kettle, teapot = {"K417": "cancelled"}, {"T208": "refunded"}
    without_the_ring = {key: status for key, status in before.items() if key != "R350"}
    cases: list[tuple[dict[str, str], dict[str, str], str, bool, str]] = [
        (kettle, before | kettle, "has that change", True, "the wanted change should pass."),
        (kettle, before, "is unchanged", False, "a change that was not made should fail."),
        (
            kettle,
            before | {"K417": "refunded"},
            "has K417 refunded",
            False,
            "the wrong status should fail.",
        ),
        (
            kettle,
            before | kettle | teapot,
            "has T208 refunded too",
            False,
            "a change to another order should fail.",
        ),
        (
            kettle | teapot,
            before | kettle,
            "has only the first",
            False,
            "every wanted change must be made.",
        ),
        (
            kettle | teapot,
            before | kettle | teapot,
            "has both",
            True,
            "two wanted changes should pass.",
        ),
        ({}, before, "is unchanged", True, "with nothing wanted, no change should pass."),
        (
            {},
            before | teapot,
            "has T208 refunded",
            False,
            "with nothing wanted, any change should fail.",
        ),
        ({}, without_the_ring, "has lost R350", False, "an order that has gone is a difference."),
        (
            {},
            before | {"N100": "packing"},
            "has a new order",
            False,
            "a new order is a difference.",
        ),
    ]
    for wanted, after, how, right, because in cases:
        given = [dict(before), dict(after), dict(wanted)]
        trial = try_call(passes, *given, tried=f"wanted = {wanted}, where `after` {how}")
        trial.expect(
            trial.expect_value(because) in (True, False), "it should return True or False."
        )
        trial.expect_equal(right, because)
        trial.showing(given).expect(
            given == [before, after, wanted], "it should leave the dicts as they are."
        )
