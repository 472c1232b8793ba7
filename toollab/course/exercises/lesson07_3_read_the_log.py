from typing import Any, no_type_check

from toollab import call
from toollab.course.checking import exercise
from toollab.course.demo.clock import get_current_time
from toollab.course.exercises.trials import played, try_call
from toollab.course.grading.crashes import reason_for
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def diagnose(conversation, name):
        return ...

    return diagnose


@no_type_check
def solution():
    def diagnose(conversation, name):
        if name not in conversation.tools:
            return "not offered"
        ids = [c.id for step in conversation.steps for c in step.calls if c.name == name]
        if not ids:
            return "not asked for"
        pairs = zip(conversation.messages, conversation.steps, strict=True)
        results = [step.result for message, step in pairs if message.get("tool_call_id") in ids]
        return "failed" if all(result.is_error for result in results) else "ran"

    return diagnose


@exercise(
    "Collect the ids of the calls to `name`: every step has .calls, each with .id and .name.",
    "zip(conversation.messages, conversation.steps) pairs a tool_call_id with its result.",
    stub=stub,
    solution=solution,
)
def read_the_log(diagnose: Any) -> None:
    good, bad = (call("get_weather", {"city": city}) for city in ("Beijing", "Paris"))
    clock, bad_clock = call("get_current_time"), call("get_current_time", {"timezone": "Mars"})
    both = [get_current_time, get_weather]

    def expect_word(replies: list[Any], tools: list[Any], name: str, word: str, why: str) -> None:
        conversation = played(*replies, tools=tools)
        tried = f"the name {name!r}, with {list(conversation.tools)} on offer, on:\n{conversation}"
        trial = try_call(diagnose, conversation, name, tried=tried)
        if trial.error:  # a slip, which says nothing about this case
            raise trial.wrong(reason_for(trial.error))
        trial.expect_equal(word, why)

    for replies in ([], [good]):
        because = 'a tool that was not on offer should give "not offered".'
        expect_word(replies, [get_current_time], "get_weather", "not offered", because)
    cases: list[tuple[list[Any], str, str]] = [
        ([], "not asked for", "it was offered, and the model made no call."),
        ([clock], "not asked for", "a call to another tool does not count."),
        ([good], "ran", 'a call that succeeded should give "ran".'),
        ([bad], "failed", 'a call that got an error should give "failed".'),
        ([bad, bad], "failed", 'two errors should give "failed" too.'),
        ([bad, good], "ran", 'one success is enough for "ran".'),
        ([good, bad], "ran", 'one success is enough for "ran".'),
        ([clock, bad], "failed", "another tool's success does not count."),
        ([[bad_clock, good]], "ran", "any call in a reply may be the one."),
        ([[clock, bad]], "failed", "another tool's success does not count."),
        ([[bad, clock]], "failed", "another tool's success does not count."),
    ]
    for replies, word, because in cases:
        expect_word(replies, both, "get_weather", word, because)
    expect_word(
        [clock], both, "get_current_time", "ran", "it should use the name that it is given."
    )
