import json
from typing import Any, no_type_check

from toollab import call
from toollab.course.checking import exercise
from toollab.course.exercises.trials import sdk_choice, try_call


@no_type_check
def stub():
    def answer_call(asked):
        return ...

    return answer_call


@no_type_check
def solution(FUNCTIONS):
    def answer_call(asked):
        function = FUNCTIONS[asked.function.name]
        value = function(**json.loads(asked.function.arguments))
        return {"role": "tool", "tool_call_id": asked.id, "content": json.dumps(value)}

    return answer_call


@exercise(
    "The three lines that you need are in the cells above: look up, run, and build the message.",
    "The content must be text, so use json.dumps. The id is asked.id.",
    stub=stub,
    solution=solution,
)
def answer_a_call(answer_call: Any) -> str | None:
    for name, arguments, call_id, parts in [
        ("get_current_time", {"timezone": "Asia/Tokyo"}, "call_k3", ["Asia/Tokyo", "+09:00"]),
        ("get_weather", {"city": "Chengdu"}, "call_x8", ["fog", "24"]),
        ("get_current_time", {}, "call_p5", ["Asia/Shanghai", "+08:00"]),
    ]:
        asked = sdk_choice(call(name, arguments, id=call_id)).message.tool_calls[0]
        trial = try_call(answer_call, asked, tried=f"the call {asked.to_dict()}")
        message = trial.expect_value("it should run the named function, with the arguments.")
        is_result = isinstance(message, dict) and message.get("role") == "tool"
        trial.expect(is_result, 'it should return a dict whose role is "tool".')
        has_id = message.get("tool_call_id") == call_id
        trial.expect(has_id, "tool_call_id should be the call's id.")
        content = message.get("content")
        trial.expect(isinstance(content, str), "the content must be text.")
        is_whole = all(part in content for part in parts)
        trial.expect(is_whole, "the content should be the function's result.")
    if try_call(json.loads, content).error:
        return "Advice: any text can be sent, but json.dumps gives the form that models know best."
    return None
