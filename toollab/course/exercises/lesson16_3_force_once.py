from typing import Any, no_type_check

from toollab import Chat, Conversation, call, scripted
from toollab.course.checking import exercise
from toollab.course.demo.clock import get_current_time
from toollab.course.exercises.trials import requests_to, try_call
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def force_once(chat, question, name):
        return ...

    return force_once


@no_type_check
def solution():
    def force_once(chat, question, name):
        choice = {"type": "function", "function": {"name": name}}
        return chat.start(question).step(options={"tool_choice": choice}).run()

    return force_once


@exercise(
    "chat.start(question) sends nothing. The first step is the first request.",
    'step(options={"tool_choice": ...}) returns the conversation, so .run() can follow it.',
    stub=stub,
    solution=solution,
)
def force_once(answer: Any) -> None:
    cases = [("get_weather", "Fog?", {"city": "Chengdu"}), ("get_current_time", "Late?", {})]
    for name, question, arguments in cases:
        model = scripted(call(name, arguments), call("get_current_time"), "The end.")
        chat = Chat(model, default_tools=[get_current_time, get_weather])
        tried = f"the question {question!r} and the name {name!r}"
        trial = try_call(answer, chat, question, name, tried=tried)
        is_finished = isinstance(trial.got, Conversation) and trial.got.answer == "The end."
        trial.expect(is_finished, "it should return the finished conversation.")
        requests = requests_to(model)
        sent = trial.showing(requests[0]["messages"])
        sent.expect(question in sent.text, "it should ask the question that it is given.")
        choices = trial.showing([request.get("tool_choice") for request in requests])
        forced = {"type": "function", "function": {"name": name}}
        choices.expect(choices.got[0] == forced, "the first request should force the named tool.")
        is_free = all(choice in (None, "auto") for choice in choices.got[1:])
        choices.expect(is_free, "only the first request should have a forced tool_choice.")
