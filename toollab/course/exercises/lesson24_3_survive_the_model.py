from typing import Any

from toollab.course.exercises.oncall_suite import stage, try_stage


@stage(
    3,
    "Lesson 22's result_of is nearly what you need. Every call gets one result, even a call "
    "that cannot run.",
    "If json.loads fails, the broken text is still in the message that you send back. Set "
    'call.function.arguments to "{}" first.',
    "Look at message.tool_calls, and not at finish_reason. When the rounds run out, or the "
    "reply is empty, return an answer that says so.",
)
def survive_the_model(answer: Any) -> str:
    return try_stage(3, answer)
