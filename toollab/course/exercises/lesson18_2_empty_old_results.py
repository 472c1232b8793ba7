from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.logs import SYSTEM, answer, asks, outline, result, try_on_log, user
from toollab.text import Json


@no_type_check
def stub():
    def without_old_results(messages, keep):
        return ...

    return without_old_results


@no_type_check
def solution():
    def without_old_results(messages, keep):
        copies = [dict(message) for message in messages]
        newest_first = [message for message in reversed(copies) if message["role"] == "tool"]
        for message in newest_first[keep:]:
            message["content"] = "[removed]"
        return copies

    return without_old_results


@exercise(
    "Copy each message with dict(message), and change only the copies.",
    "Take care with a_list[:-keep], which is empty when keep is 0. Count from the end instead.",
    stub=stub,
    solution=solution,
)
def empty_old_results(without_old_results: Any) -> None:
    def log(a: str, b: str, c: str) -> list[Json]:
        first = [user("Q1"), asks("a"), result("a", a), answer("A1")]
        return [SYSTEM, *first, user("Q2"), asks("b", "c"), result("b", b), result("c", c)]

    whole, gone = log("one", "two", "three"), "[removed]"
    last = "only the last `keep` results should keep their content, and nothing else should change."
    cases = [
        (1, log(gone, gone, "three"), last),
        (2, log(gone, "two", "three"), last),
        (0, log(gone, gone, gone), "when keep is 0, every result should be emptied."),
        (4, whole, "with fewer results than `keep`, none should be emptied."),
    ]
    for keep, wanted, because in cases:
        trial, given = try_on_log(without_old_results, whole, keep)
        trial.showing(outline(trial.got)).expect(trial.got == wanted, because)
        because = "it should leave the given messages as they are."
        trial.showing(outline(given)).expect(given == whole, because)
