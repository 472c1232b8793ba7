from datetime import date
from json import JSONDecodeError
from typing import Any, no_type_check

from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, try_call


@no_type_check
def stub():
    def safe_result(functions, name, arguments):
        """`functions` maps names to functions. `arguments` is the text that the model sent."""
        return ...

    return safe_result


@no_type_check
def solution():
    import json

    def safe_result(functions, name, arguments):
        if name not in functions:
            return f"Error: there is no tool {name!r}. The tools are: {', '.join(functions)}."
        try:
            values = json.loads(arguments)
        except ValueError:
            return f"Error: the arguments are not valid JSON: {arguments}"
        try:
            return json.dumps(functions[name](**values), default=str)
        except Exception as error:
            return f"Error: {name} failed with {type(error).__name__}."

    return safe_result


@exercise(
    "Three things can fail, in this order: finding the function, parsing, and the call itself.",
    "json.loads raises ValueError, but so can the function. Give each of them its own try.",
    "For the call, catch Exception, and use type(error).__name__.",
    stub=stub,
    solution=solution,
)
def harden_the_loop(safe_result: Any) -> str:
    known: list[Any] = [subtract, get_sky, get_day, save, crash]
    functions = {function.__name__: function for function in known}

    def run(name: str, arguments: str) -> Trial:
        tried = f"the name {name!r} and the arguments {arguments!r}, with the functions "
        return try_call(
            safe_result, dict(functions), name, arguments, tried=tried + str([*functions])
        )

    for name, arguments, part in [
        ("subtract", '{"b": 8, "a": 50}', "42"),
        ("subtract", '{"a": 5, "b": 5}', "0"),
        ("get_sky", '{"city": "Chengdu", "unit": null}', "fog"),
        ("get_sky", '{"city": "Error"}', "fog"),  # a good result may hold any word
    ]:
        trial = run(name, arguments)
        is_result = isinstance(trial.got, str) and not trial.text.startswith("Error:")
        is_right = part in trial.text and f"-{part}" not in trial.text
        trial.expect(is_result and is_right, "a sound call should give its result, as text.")
    for name in ("get_day", "save"):
        trial = run(name, "{}")
        is_result = isinstance(trial.got, str) and not trial.text.startswith("Error:")
        trial.expect(is_result, "a function that returns a date or None has worked. Give text.")

    for name, arguments, fault in [
        ("get_sky", '{"city": "Shenzh', "broken JSON"),
        ("get_day", "{", "broken JSON"),
        ("get_forecast", "{}", "an unknown tool"),
        ("get_sky", "{}", "a missing argument"),
        ("get_sky", '{"city": "Chengdu", "days": 2}', "an argument too many"),
        ("subtract", '{"a": [1], "b": 2}', "an argument of the wrong type"),
        ("get_sky", '["Chengdu"]', "JSON that is not an object"),
        *(("crash", f'{{"kind": "{kind}"}}', "a function that raises") for kind in ERRORS),
    ]:
        trial = run(name, arguments)
        trial.expect_value(f"{fault} still crashes it.")
        is_error = isinstance(trial.got, str) and trial.got.startswith("Error:")
        trial.expect(is_error, f'{fault} should give "Error: …".')
        trial.expect_secret_kept("the exception's own message reached the model.")
        if name not in functions:
            is_listed = all(real in trial.got for real in functions)
            trial.expect(is_listed, "for an unknown tool, it should list the real tools.")
    return NOT_JUDGED


# The functions that the answer is given to run.

WORDS = f"password={SECRET}"
ERRORS = {
    **{kind.__name__: kind(WORDS) for kind in (ConnectionError, TypeError, ValueError, KeyError)},
    "JSONDecodeError": JSONDecodeError(WORDS, WORDS, 0),  # a tool may parse JSON of its own
}


def subtract(a: int, b: int) -> int:
    return a - b


def get_sky(city: str, unit: str | None = None) -> dict[str, str]:
    return {"city": city, "sky": "fog"}


def get_day() -> date:
    return date(2026, 7, 15)


def save() -> None:
    pass


def crash(kind: str) -> None:
    raise ERRORS[kind].with_traceback(None)
