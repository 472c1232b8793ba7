import re
from typing import Any, no_type_check

from toollab import Chat, call, scripted
from toollab.course.checking import exercise
from toollab.course.exercises.trials import requests_to, try_call


@no_type_check
def stub():
    def ask_the_time(chat):
        return chat.ask("What time is it in Shanghai?")

    return ask_the_time


@no_type_check
def solution(get_current_time):
    def ask_the_time(chat):
        return chat.ask("What time is it in Shanghai?", tools=[get_current_time])

    return ask_the_time


@exercise(
    "Compare this call with the first one that got the time.",
    "`tools=` takes a list of the tools themselves, without brackets after their names.",
    stub=stub,
    solution=solution,
)
def offer_the_clock(ask_the_time: Any) -> None:
    model = scripted("Noon.")
    trial = try_call(ask_the_time, Chat(model), tried="a chat with a scripted model")
    trial.expect_value("it should ask the question, with the clock on offer.")
    trial.expect(requests_to(model), "nothing was asked of the chat that the function was given.")
    offered = [entry["function"]["name"] for entry in requests_to(model)[0].get("tools", [])]
    trial.showing(offered).expect(offered, "no tool is on offer in the request.")

    model = scripted([call(name) for name in offered], "Noon.")
    trial = try_call(ask_the_time, Chat(model), tried="a chat whose model calls what is on offer")
    results = [
        sent["content"] for sent in requests_to(model)[-1]["messages"] if sent["role"] == "tool"
    ]
    trial.showing(results).expect(re.search(r"\d:\d\d", str(results)), "it never gets the time.")
    trial.expect(trial.got is not None, "it should still return what the chat gives.")
