from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call
from toollab.text import dumps

RAIN = {"name": "get_weather", "arguments": {"city": "Shenzhen"}}
TIME = {"name": "get_current_time", "arguments": {"timezone": None}}


@no_type_check
def stub():
    def calls_in(text):
        return ...

    return calls_in


@no_type_check
def solution(json, re):
    def calls_in(text):
        calls = []
        for block in re.findall(r"<tool_call>(.*?)</tool_call>", text, re.DOTALL):
            try:
                calls.append(json.loads(block))
            except ValueError:
                continue
        return calls

    return calls_in


@exercise(
    'This finds each block: re.findall(r"<tool_call>(.*?)</tool_call>", text, re.DOTALL)',
    "json.loads raises a ValueError for a block that is not JSON.",
    stub=stub,
    solution=solution,
)
def be_the_parser(answer: Any) -> None:
    rain = f"<tool_call>\n{dumps(RAIN)}\n</tool_call>"
    time = f"<tool_call>{dumps(TIME)}</tool_call>"
    broken = '<tool_call>\n{"name": "get_weather", "arguments": {"city": }\n</tool_call>'
    for text, wanted, because in [
        (rain, [RAIN], "it should return a list, with the JSON between the tags as a dict."),
        (f"Let me see. {time}\n{rain}\n{rain}", [TIME, RAIN, RAIN], "it should find every call."),
        (f"I would send {dumps(RAIN)}", [], "JSON with no tags around it is no call."),
        (f"{broken}\n{time}", [TIME], "it should leave out only the block that is not JSON."),
        (rain.removesuffix("</tool_call>"), [], "a block that is never closed is no call."),
    ]:
        try_call(answer, text).as_list().expect_equal(wanted, because)
