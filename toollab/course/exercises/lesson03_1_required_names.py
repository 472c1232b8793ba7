import inspect
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def required_names(function):
        return ...

    return required_names


@no_type_check
def solution():
    def required_names(function):
        parameters = inspect.signature(function).parameters.values()
        return [p.name for p in parameters if p.default is p.empty]

    return required_names


@exercise(
    "Loop over inspect.signature(function).parameters.values(), as above.",
    "Test `parameter.default is parameter.empty`. None and 0 are real defaults.",
    stub=stub,
    solution=solution,
)
def required_names(answer: Any) -> None:
    def forecast(town: str, day: int, unit: str = "C") -> None:
        """Forecast the weather."""

    def clock(zone: str | None = None, offset: int = 0) -> None:
        """Tell the time."""

    def trip(*, days: int = 1, city: str) -> None:
        """Plan a trip."""

    for function, names, because in [
        (forecast, ["town", "day"], "it should list the names with no default, in order."),
        (clock, [], "a default of None or 0 is still a default."),
        (trip, ["city"], "a required parameter may come after an optional one."),
    ]:
        tried = f"def {function.__name__}{inspect.signature(function)}"  # type: ignore[arg-type]
        try_call(answer, function, tried=tried).as_list().expect_equal(names, because)
