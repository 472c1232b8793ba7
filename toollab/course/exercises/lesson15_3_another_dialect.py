from typing import Any, no_type_check

from toollab import tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.demo.interview import list_banks
from toollab.course.exercises.trials import SECRET, is_written, try_call
from toollab.course.weather import get_weather
from toollab.text import Json


@no_type_check
def stub():
    def tool_result(block, tools):
        return ...

    return tool_result


@no_type_check
def solution():
    def tool_result(block, tools):
        if block["name"] in tools:
            result = tools[block["name"]].run(block["input"])
            content, is_error = result.content, result.is_error
        else:
            content, is_error = f"Error: the tools are {', '.join(tools)}.", True
        answer = {"type": "tool_result", "tool_use_id": block["id"]}
        return answer | {"content": content, "is_error": is_error}

    return tool_result


@exercise(
    'Tool.run takes a dict as well as text: tools[block["name"]].run(block["input"]).',
    "Its result has .content and .is_error. What if the name is not in `tools`?",
    stub=stub,
    solution=solution,
)
def another_dialect(tool_result: Any) -> str:
    @tool(description="Crashes.")
    def get_stock(shelf: int) -> None:
        raise [ConnectionError, ValueError, KeyError, TypeError][shelf](f"db://shop:{SECRET}")

    @tool(description="Reads the last line of a log.")
    def read_log() -> str:
        return "Error: the disk was full."

    tools = {each.name: each for each in (get_weather, list_banks, get_stock, read_log)}
    crashed = "a tool that crashes should give an error result."
    sound = "a good call should give its result as text, and is_error False."
    cases: list[tuple[str, Json, bool, str]] = [
        ("get_weather", {"city": "Chengdu"}, False, sound),
        ("list_banks", {}, False, sound),
        ("get_tide", {}, True, "an unknown tool should give an error result."),
        *[("get_stock", {"shelf": shelf}, True, crashed) for shelf in range(4)],
        ("read_log", {}, False, "a good result is no error, whatever words it holds."),
        ("get_weather", {"town": 1}, True, "wrong arguments should give an error result."),
    ]
    for number, (name, given, fails, because) in enumerate(cases):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": given}
        trial = try_call(tool_result, dict(block), dict(tools))
        got = trial.got
        trial.expect(isinstance(got, dict) and is_written(got.get("content")), because)
        trial.expect(got.get("is_error") == fails, because)
        leaks = SECRET in got["content"]
        trial.expect(not leaks, "an exception's message reaches the model. Use the tool's run.")
        if name in tools:
            content = tools[name].run(given).content
            is_passed_on = content in got["content"] and "ToolResult(" not in got["content"]
            trial.expect(is_passed_on, "the content should be the result's content.")
        is_matched = (got.get("type"), got.get("tool_use_id")) == ("tool_result", block["id"])
        trial.expect(
            is_matched, "it needs the type tool_result, and the block's id as tool_use_id."
        )
    return NOT_JUDGED
