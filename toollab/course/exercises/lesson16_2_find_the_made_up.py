from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call
from toollab.text import Json


@no_type_check
def stub():
    def made_up(fields, email):
        return ...

    return made_up


@no_type_check
def solution():
    def made_up(fields, email):
        texts = {key: value for key, value in fields.items() if isinstance(value, str)}
        return [key for key, value in texts.items() if value.lower() not in email.lower()]

    return made_up


@exercise(
    "isinstance(value, str) says whether a value is text.",
    "Compare value.lower() with email.lower(), using `not in`.",
    stub=stub,
    solution=solution,
)
def find_the_made_up(made_up: Any) -> None:
    email = "Please send two kettles to my flat in Chengdu."
    keys = "it should return the keys of the values that the email lacks."
    cases: list[tuple[Json, list[str], str]] = [
        ({"name": "John Doe", "item": "kettles"}, ["name"], keys),
        ({"item": "kettle", "name": "Mei", "city": "Beijing"}, ["city", "name"], keys),
        ({"name": "Mei", "signed": "Mei"}, ["name", "signed"], "two keys may have one value."),
        ({"item": "Kettles", "city": "chengdu"}, [], "upper or lower case should not matter."),
        ({"name": None, "quantity": 2}, [], "a value that is not text should be skipped."),
    ]
    for fields, wanted, because in cases:
        trial = try_call(made_up, dict(fields), email).as_list()
        is_list = isinstance(trial.got, list)
        trial.expect(is_list and sorted(map(str, trial.got)) == wanted, because)
