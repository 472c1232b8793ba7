import json
from typing import Any

import openai

from toollab import ModelError, call, scripted
from toollab.course.checking import Wrong, exercise, expect
from toollab.course.exercises.trials import requests_to, sdk_choice

FOG = call("get_weather", {"city": "Chengdu"})
CLOCK = call("get_current_time", {"timezone": "Asia/Tokyo"})


@exercise(
    "The three lines that you need are in the cells above: look up, run, and build the message.",
    "The content must be JSON text, so use json.dumps. The id is asked.id.",
    solution="""
    def answer_call(asked):
        function = FUNCTIONS[asked.function.name]
        value = function(**json.loads(asked.function.arguments))
        return {"role": "tool", "tool_call_id": asked.id, "content": json.dumps(value)}
    """,
)
def answer_a_call(answer_call: Any) -> None:
    for entry, word in [(CLOCK, "Asia/Tokyo"), (FOG, "fog")]:
        message = answer_call(sdk_choice(entry | {"id": f"id_{word}"}).message.tool_calls[0])
        is_result = isinstance(message, dict) and message.get("role") == "tool"
        expect(is_result, 'it should return a dict whose role is "tool".', message)
        expect(message.get("tool_call_id") == f"id_{word}", "tool_call_id should be the call's id.")
        content = message.get("content")
        expect(isinstance(content, str), "the content must be text.", content)
        expect(word in content, "it should run the named function, with the arguments.", content)
        try:
            json.loads(content)
        except ValueError:
            raise Wrong("the content should be JSON. Use json.dumps, not str.") from None


@exercise(
    "The calls are in choice.message.tool_calls, which may be None or an empty list.",
    'Test for "length" first: a reply that was cut off may hold half a call.',
    solution="""
    def next_move(choice):
        if choice.finish_reason == "length":
            return "cut off"
        return "run tools" if choice.message.tool_calls else "answer"
    """,
)
def next_move(answer: Any) -> None:
    for calls, reason, move, because in [
        ([FOG], "tool_calls", "run tools", 'a reply with a call should give "run tools".'),
        (None, "stop", "answer", 'a reply with no calls should give "answer".'),
        ([FOG], "stop", "run tools", 'calls should run even when finish_reason is "stop".'),
        ([], "stop", "answer", "an empty list of calls is an answer."),
        ([FOG], "length", "cut off", "the calls of a reply that was cut off must not run."),
        (None, "length", "cut off", 'text that was cut off should give "cut off" too.'),
    ]:
        message = {"role": "assistant", "content": "Hm.", "tool_calls": calls}
        got = answer(sdk_choice({"choices": [{"message": message, "finish_reason": reason}]}))
        expect(got == move, because, got)


@exercise(
    "Start with `for _ in range(max_rounds):` and `message = send(model, messages).message`.",
    "Append message.to_dict() once. Then append answer_call(asked) for each of its tool_calls.",
    "The raise goes after the for loop, where you arrive only if nothing was returned.",
    solution="""
    def run_loop(model, question, max_rounds=5):
        messages = [{"role": "user", "content": question}]
        for _ in range(max_rounds):
            message = send(model, messages).message
            if not message.tool_calls:
                return message.content
            messages.append(message.to_dict())
            for asked in message.tool_calls:
                messages.append(answer_call(asked))
        raise RuntimeError(f"No answer after {max_rounds} rounds.")
    """,
)
def write_the_loop(run_loop: Any) -> None:
    stop = {"role": "assistant", "tool_calls": [FOG | {"id": "a"}]}
    trials: list[tuple[list[Any], int, str]] = [
        ([], 0, "with no calls, it should return the message's text."),
        ([FOG], 1, "after a call, it should send the result and return the answer."),
        ([[FOG, CLOCK]], 2, "each call in a reply needs a result."),
        ([FOG, CLOCK], 2, "the model may ask again after a result, and needs all the messages."),
        (
            [{"choices": [{"message": stop, "finish_reason": "stop"}]}],
            1,
            "it trusts finish_reason.",
        ),
    ]
    for replies, results, because in trials:
        model = scripted(*replies, "The end.")
        try:
            got = run_loop(model, "Go on.")
        except openai.BadRequestError as error:
            raise Wrong("the server refused the messages that it sent.", error.message) from None
        expect(got == "The end.", because, got)
        roles = [message["role"] for message in requests_to(model)[-1]["messages"]]
        expect(roles.count("tool") == results and "user" in roles, because, roles)
    stuck = scripted(*[FOG] * 20)
    try:
        got = run_loop(stuck, "Go on.", max_rounds=3)
    except (RuntimeError, ModelError) as error:
        got = error
    expect(len(requests_to(stuck)) == 3, "max_rounds=3 should send exactly three requests.")
    expect(isinstance(got, RuntimeError), "at the limit it should raise a RuntimeError.", got)
