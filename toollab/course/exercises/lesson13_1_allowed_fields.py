from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call
from toollab.tools.serializing import to_text


@no_type_check
def stub():
    def customer_view(record):
        return ...

    return customer_view


@no_type_check
def solution():
    def customer_view(record):
        return {"name": record["name"], "city": record["city"]}

    return customer_view


@exercise(
    "The record is a dict. Build a new one.",
    "Name the two fields to keep, not the ones to drop.",
    stub=stub,
    solution=solution,
)
def allowed_fields(customer_view: Any) -> None:
    for name, city in [("Mei", "Chengdu"), ("Omar", "Beijing")]:
        record = {"name": name, "city": city, "phone": "555-0100", "password_hash": "9f8e"}
        view = _told(customer_view, record)
        view.expect(name in view.got and city in view.got, "the view needs the name and the city.")
        # Whatever the view shows of a private field changes when that field does.
        other = _told(customer_view, record | {"phone": "777-4242", "password_hash": "c3d1"})
        is_private = other.got != view.got or "phone" in view.got or "password" in view.got
        other.expect(not is_private, "a private field is in the view.")
        later = _told(customer_view, {"passport": "E1234"} | record | {"bank_name": "Lotus"})
        leaks = "E1234" in later.got or "Lotus" in later.got
        later.expect(not leaks, "a field that was added later leaks. List what to keep.")


def _told(customer_view: Any, record: dict[str, str]) -> Trial:
    """The view, as the model would read it."""
    given = dict(record)
    trial = try_call(customer_view, given)
    view = trial.expect_value("it should return a view of the record.")
    trial.showing({"record": given}).expect(given == record, "the record itself was changed.")
    told = try_call(to_text, view, tried=trial.tried)
    told.expect_value("the view should be data, such as a dict.")
    return told
