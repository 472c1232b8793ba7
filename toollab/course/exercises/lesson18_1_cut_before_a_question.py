from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.logs import SYSTEM, answer, asks, outline, result, try_on_log, user


@no_type_check
def stub():
    def last_questions(messages, n):
        return ...

    return last_questions


@no_type_check
def solution():
    def last_questions(messages, n):
        system = [message for message in messages[:1] if message["role"] == "system"]
        starts = [place for place, message in enumerate(messages) if message["role"] == "user"]
        return system + messages[starts[-n:][0] :]

    return last_questions


@exercise(
    "With enumerate, list the places of the user messages.",
    "starts[-n:] holds the last n of them, or all if there are fewer. Cut at its first.",
    stub=stub,
    solution=solution,
)
def cut_before_a_question(last_questions: Any) -> None:
    first = [user("Q1"), asks("a"), result("a"), answer("A1")]
    second = [user("Q2"), answer("A2")]
    third = [user("Q3"), asks("b", "c"), result("b"), result("c"), answer("A3")]
    talk = first + second + third
    cut = "it should keep the system message, and all from the nth last question on."
    cases = [
        ([SYSTEM, *talk], 1, [SYSTEM, *third], cut),
        ([SYSTEM, *talk], 2, [SYSTEM, *second, *third], cut),
        ([SYSTEM, *talk], 3, [SYSTEM, *talk], cut),
        (
            [SYSTEM, *talk],
            5,
            [SYSTEM, *talk],
            "with fewer questions than n, it should keep them all.",
        ),
        (
            [SYSTEM, *first, *second, user("Q1"), answer("A3")],
            1,
            [SYSTEM, user("Q1"), answer("A3")],
            "the same question may be asked twice.",
        ),
        (talk, 1, third, "a log may have no system message."),
        (talk, 3, talk, "a log may have no system message."),
    ]
    for log, n, wanted, because in cases:
        trial, given = try_on_log(last_questions, log, n)
        trial.showing(outline(trial.got)).expect(trial.got == wanted, because)
        trial.showing(outline(given)).expect(given == log, "it should leave the old list as it is.")
