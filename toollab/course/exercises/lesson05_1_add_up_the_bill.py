from typing import Any, no_type_check

from toollab import Chat, Conversation, call, scripted
from toollab.course.checking import exercise
from toollab.course.exercises.trials import completion, script_of, try_call
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def tokens_sent(conversation):
        return ...

    return tokens_sent


@no_type_check
def solution():
    def tokens_sent(conversation):
        return sum(step.usage["prompt_tokens"] for step in conversation.steps if step.usage)

    return tokens_sent


@exercise(
    "Loop over conversation.steps, and skip those whose usage is None.",
    'usage is a dict: step.usage["prompt_tokens"].',
    stub=stub,
    solution=solution,
)
def add_up_the_bill(tokens_sent: Any) -> None:
    every = "it should add up the prompt_tokens of every reply."
    cases: list[tuple[str, list[int | None], int, str]] = [
        ("recorded", [312, 389], 701, every),
        ("live", [100, 150, 150], 400, every),
        ("live", [100, None, 230], 330, "a reply with no usage should add nothing."),
        ("live", [None], 0, "with no usage at all, the total should be 0."),
    ]
    for source, costs, total, because in cases:
        tried = f"a conversation whose {source} replies have the prompt_tokens {costs}"
        try_call(tokens_sent, _costing(costs, source), tried=tried).expect_equal(total, because)


def _costing(costs: list[int | None], source: str) -> Conversation:
    fog = [call("get_weather", {"city": "Chengdu"}, id=f"call_{n}") for n in range(1, len(costs))]
    replies = [completion([asked], "", "tool_calls") for asked in fog]
    replies.append(completion(None, "Fog.", "stop"))
    for reply, tokens in zip(replies, costs, strict=True):
        if tokens:
            reply["usage"] = {"prompt_tokens": tokens, "completion_tokens": 7}
    model = scripted(*replies)
    script_of(model).source = source  # the lesson prints each source, so an answer may read it
    return Chat(model).ask("Is it foggy in Chengdu?", tools=[get_weather])
