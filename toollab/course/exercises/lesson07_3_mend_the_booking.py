from typing import Annotated, Any, no_type_check

from pydantic import Field

from toollab import tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, as_tool, is_refusal, try_call, try_tool


@no_type_check
def stub():
    def booking_tool(calendar):
        @tool
        def book_interview(hour: Annotated[int, "Hour of the day, from 9 to 17"]):
            """Book an interview. Use when the user asks for one."""
            calendar.reserve(hour)
            return f"Booked for {hour}:00."

        return book_interview

    return booking_tool


@no_type_check
def solution():
    from toollab import ToolError

    def booking_tool(calendar):
        @tool
        def book_interview(
            hour: Annotated[int, "Hour of the day, from 9 to 17", Field(ge=9, le=17)],
        ):
            """Book an interview. Use when the user asks for one."""
            if hour in calendar.taken:
                free = [other for other in range(9, 18) if other not in calendar.taken]
                raise ToolError(f"{hour}:00 is taken. Tell the user the free hours: {free}.")
            calendar.reserve(hour)
            return f"Booked for {hour}:00."

        return book_interview

    return booking_tool


HOURS = range(9, 18)


class Calendar:
    """The lesson's calendar, which can also be made to fail at a free hour."""

    def __init__(self, taken: list[int], crash: type[Exception] | None = None) -> None:
        self.taken, self._crash = taken, crash

    def reserve(self, hour: int) -> None:
        if self._crash or hour in self.taken:
            raise (self._crash or ValueError)(f"cannot write to db://admin:{SECRET}@calendar")
        self.taken.append(hour)


@exercise(
    "The tool was called. What was the model told, and what could it do with that?",
    "The ValueError's words hold a password. Look in calendar.taken first, and write your own.",
    "Raise a ToolError that names the free hours. And what happens to an hour such as 3?",
    stub=stub,
    solution=solution,
)
def mend_the_booking(booking_tool: Any) -> str:
    accepted = []
    for hour in (9, 14, 17):
        trial, added = _book(booking_tool, hour, [10, 11])
        trial.expect(added == [hour], "a free hour from 9 to 17 should be booked.")
        accepted.append(trial)

    def refused(hour: float, taken: list[int], because: str) -> Trial:
        trial, added = _book(booking_tool, hour, taken)
        if added or not is_refusal(trial, accepted):
            raise trial.wrong(because)
        return Trial(trial.tried, trial.text)

    because, told = "a taken hour should book nothing, and get an error in words.", set()
    for free in (9, 12, 17):
        said = refused(10, [hour for hour in HOURS if hour != free], because)
        is_named = free in map(abs, said.numbers) and said.text not in told
        said.expect(is_named, "for a taken hour, the error should name an hour that is free.")
        told.add(said.text)
    refused(10, list(HOURS), because)
    for other in (8, 18, 3, -3, 12.5):
        refused(other, [10], "an hour outside 9 to 17 should book nothing, and get an error.")
    taken = refused(14, [10, 11, 14], because)
    for crash in (ValueError, KeyError, ConnectionError):
        trial, _ = _book(booking_tool, 14, [10, 11], crash)
        if trial.got == accepted[1].got:
            raise trial.wrong("the calendar failed, and the model is told that it is booked.")
        if _letters(trial.got) == _letters(taken.text):
            raise trial.wrong("the calendar failed, and the model is told that the hour is taken.")
    return NOT_JUDGED


def _letters(told: str) -> str:
    return "".join(filter(str.isalpha, told.removeprefix("Error:")))


def _book(
    booking_tool: Any, hour: float, taken: list[int], crash: type[Exception] | None = None
) -> tuple[Trial, list[int]]:
    """Play one call on a new calendar. Returns its trial, and the hours that it booked."""
    calendar = Calendar(list(taken), crash)
    setting = f"on a calendar where {taken} are taken{', and reserve fails' if crash else ''}"
    made = try_call(booking_tool, calendar, tried=f"booking_tool {setting}")
    trial = try_tool(
        as_tool(made.expect_value("it should return a tool.")), {"hour": hour}, setting
    )
    if SECRET in trial.got:
        raise trial.wrong("the calendar's own message reached the model.")
    return trial, calendar.taken[len(taken) :]
