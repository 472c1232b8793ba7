from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call
from toollab.text import Json


@no_type_check
def stub():
    def make_watcher(send):
        return ...

    return make_watcher


@no_type_check
def solution():
    def make_watcher(send):
        sent = ""

        def watch(message):
            nonlocal sent
            text = message.get("content") or ""
            if piece := text.removeprefix(sent):
                send(piece)
            sent = text

        return watch

    return make_watcher


@exercise(
    "Remember the text that you last saw, with `nonlocal`. A message may have no content.",
    "text.removeprefix(last) is the new part, and is all of the text when a new reply starts.",
    stub=stub,
    solution=solution,
)
def only_the_new_text(make_watcher: Any) -> None:
    sent: list[str] = []
    made = try_call(make_watcher, sent.append, tried="make_watcher(send)")
    watch = made.expect_value("it should return a function.")
    new = "it should send only the new text."
    again = "new text may repeat the old, and must still be sent whole."
    empty = "a message may have no content yet, and then nothing is new."
    steps: list[tuple[Json, list[str], str]] = [
        ({}, [], empty),
        ({"content": None}, [], empty),
        ({"content": "Let me "}, ["Let me "], new),
        ({"content": "Let me look."}, ["look."], new),
        ({"content": "Let me look."}, [], "when nothing is new, it should send nothing."),
        ({"content": ""}, [], "when nothing is new, it should send nothing."),
        ({"content": "Done"}, ["Done"], "the next reply starts again from empty."),
        ({"content": "Done, Done"}, [", Done"], again),
        ({"content": "Done, Done, Mei."}, [", Mei."], again),
    ]
    seen = []
    for message, wanted, because in steps:
        sent.clear()
        seen.append(message)
        tried = f"watching these in turn, and reading what the last one sent: {seen}"
        try_call(watch, {"role": "assistant"} | message, tried=tried).expect_value(because)
        Trial(tried, sent).expect_equal(wanted, because)
