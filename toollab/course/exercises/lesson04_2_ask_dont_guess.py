from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call
from toollab.text import Json, dumps


@no_type_check
def stub():
    def trusted_city(question, arguments):
        return ...

    return trusted_city


@no_type_check
def solution():
    def trusted_city(question, arguments):
        city = arguments.get("city")
        return city if city and city.lower() in question.lower() else None

    return trusted_city


@exercise(
    '`arguments` is a dict, and arguments.get("city") may be None or "".',
    "Compare city.lower() with question.lower(), using `in`.",
    stub=stub,
    solution=solution,
)
def ask_dont_guess(trusted_city: Any) -> str | None:
    # The course has shown arguments both as a dict and as JSON text, so either reading is fair.
    as_dict = try_call(trusted_city, "Rain in Beijing?", {"city": "Beijing"})
    as_text = try_call(trusted_city, "Rain in Beijing?", '{"city": "Beijing"}')
    wants_text = as_dict.error is not None and as_text.error is None

    def ask(question: str, arguments: Json) -> Trial:
        return try_call(trusted_city, question, dumps(arguments) if wants_text else arguments)

    named = "a city that the user named should come back as the model sent it."
    for question, city, wanted, because in [
        ("Rain in Beijing?", "Beijing", "Beijing", named),
        ("Umbrella today?", "London", None, "an invented city should give None."),
        ("Rain in Beijing?", "Chengdu", None, "an invented city should give None."),
        ("rain in chengdu?", "Chengdu", "Chengdu", "letter case should not matter."),
        ("Rain in CHENGDU?", "chengdu", "chengdu", "letter case should not matter."),
        ("深圳下雨吗？", "深圳", "深圳", "Chinese has no spaces between its words."),
        ("Is New York cold?", "New York", "New York", "a city's name may have two words."),
    ]:
        ask(question, {"city": city}).expect_equal(wanted, because)
    ask("Umbrella today?", {}).expect_equal(None, "no city should give None.")
    for nothing in (None, ""):
        trial = ask("Umbrella today?", {"city": nothing})
        if trial.error is not None or trial.got is not None:
            return f"Advice: a model may also send a null or blank city. Try {trial.tried}."
    return None
