from typing import Any, no_type_check

from toollab import Chat, Conversation, call, scripted, tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.demo.clock import get_current_time
from toollab.course.exercises.trials import SECRET, Trial, completion, requests_to, try_call
from toollab.course.weather import get_weather
from toollab.text import Json


@no_type_check
def stub():
    def insist(chat, question, name):
        return ...

    return insist


@no_type_check
def solution():
    def insist(chat, question, name):
        def was_called():
            return any(asked.name == name for step in conversation.steps for asked in step.calls)

        conversation = chat.ask(question)
        if not was_called():
            conversation.say(f"You must use {name} to answer.").run()
        if not was_called():
            raise RuntimeError(f"The model would not call {name}.")
        return conversation

    return insist


QUESTION = "Is it foggy in Chengdu now?"
CRASHES = {kind.__name__: kind for kind in (ValueError, KeyError, TypeError)}


@exercise(
    "Test any(c.name == name for step in conversation.steps for c in step.calls).",
    'conversation.say(f"You must use {name}.").run() asks again, in the same conversation.',
    stub=stub,
    solution=solution,
)
def insist(answer: Any) -> str:
    def ask(name: str, does: str, *replies: Any) -> tuple[Trial, list[Json]]:
        model = scripted(*replies)
        chat = Chat(model, default_tools=[get_current_time, get_weather, look_up])
        tried = f"the question {QUESTION!r} and the name {name!r}, with a model that {does}"
        trial, requests = try_call(answer, chat, QUESTION, name, tried=tried), requests_to(model)
        for message in (message for request in requests for message in request["messages"]):
            sent = Trial(tried, message)
            sent.expect_secret_kept("a crash's own message reached the model.")
            is_text = message["role"] != "tool" or isinstance(message["content"], str)
            sent.expect(is_text, "a result should be sent as text.")
        return trial, requests

    fog, clock = call("get_weather", {"city": "Chengdu"}), call("get_current_time")
    willing: list[tuple[str, list[Any]]] = [
        ("calls it at once", [fog]),
        ("calls the clock and this tool together", [[clock, fog]]),
        ("calls the clock, and then this tool", [clock, fog]),
        ("calls it, and gets an error", [call("get_weather", {"city": "Paris"})]),
        ('calls it with finish_reason "stop"', [completion([fog | {"id": "a"}], None, "stop")]),
        *(
            (f"calls a tool that raises {kind}, and then this tool", [_crash(kind), fog])
            for kind in CRASHES
        ),
    ]
    for does, replies in willing:
        trial, requests = ask("get_weather", does, *replies, "The end.")
        trial.expect(
            _is_finished(trial), "after a call, it should return the finished conversation."
        )
        asked = trial.showing(requests[0]["messages"])
        asked.expect(QUESTION in asked.text, "it should ask the question that it is given.")

    slow: list[tuple[str, str, list[Any], Json]] = [
        ("get_weather", "first makes no call", ["I could use get_weather."], fog),
        ("get_weather", "first calls only the clock", [clock, "Noon."], fog),
        ("get_weather", "first calls a tool that crashes", [_crash("ValueError"), "Sorry."], fog),
        ("get_weather", "claims calls, and has none", [completion([], "Hm.", "tool_calls")], fog),
        ("get_current_time", "first makes no call", ["No idea."], clock),
    ]
    for name, does, first, at_last in slow:
        trial, requests = ask(name, does, *first, at_last, "The end.")
        trial.expect(_is_finished(trial), "with no call to that very tool, it should ask again.")
        again = trial.showing(requests[len(first)]["messages"])
        again.expect(name in again.got[-1]["content"], "the follow-up should name the tool.")
        is_same = any(message["role"] == "assistant" for message in again.got)
        again.expect(is_same, "the follow-up should go on in the same conversation. Use say.")

    stubborn: list[tuple[str, list[Any]]] = [
        ("never calls", ["No.", "Still no."]),
        ("calls only the clock, after the follow-up", ["No.", clock, "Noon."]),
    ]
    for does, replies in stubborn:
        trial, requests = ask("get_weather", does, *replies, "Never.", "Never.")
        said = trial.expect_error(
            RuntimeError, "with still no call, it should raise a RuntimeError."
        )
        sent = said.showing(f"{len(requests)} requests")
        sent.expect(len(requests) == len(replies), "it should follow up exactly once.")
    return NOT_JUDGED


@tool
def look_up(kind: str) -> None:
    """Look something up. Use when nothing else helps."""
    raise CRASHES[kind](f"password={SECRET}")


def _crash(kind: str) -> Json:
    return call("look_up", {"kind": kind})


def _is_finished(trial: Trial) -> bool:
    return isinstance(trial.got, Conversation) and trial.got.answer == "The end."
