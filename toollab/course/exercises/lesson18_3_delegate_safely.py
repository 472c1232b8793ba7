from typing import Any, NoReturn, no_type_check

from toollab import Chat, ToolError, call, scripted
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, requests_to, try_call
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def delegate(chat, question, limit):
        return ...

    return delegate


@no_type_check
def solution():
    from toollab import RoundLimitError, ToolError

    def delegate(chat, question, limit):
        try:
            return chat.ask(question).answer[:limit]
        except RoundLimitError as error:
            raise ToolError("The sub-agent found no answer. Ask something simpler.") from error

    return delegate


@exercise(
    "chat.ask(question).answer is text, so a slice cuts it.",
    "Catch RoundLimitError, and raise a ToolError in its place.",
    stub=stub,
    solution=solution,
)
def delegate_safely(delegate: Any) -> str:
    fog = call("get_weather", {"city": "Chengdu"})

    def ask(limit: int, does: str, *replies: Any) -> Trial:
        chat = Chat(scripted(*replies), default_tools=[get_weather], max_rounds=2)
        tried = f"the question 'Fog?' and a limit of {limit}, with a sub-agent that {does}"
        trial = try_call(delegate, chat, "Fog?", limit, tried=tried)
        for request in requests_to(chat.model)[:1]:
            sent = Trial(tried, request["messages"])
            sent.expect("Fog?" in sent.text, "it should ask the question that it is given.")
        return trial

    short, long = "It is foggy.", "There is fog in Chengdu all day. " * 9
    ask(50, f"answers {short!r}", fog, short).expect_equal(short, "it should return the answer.")
    for limit in (40, 100):
        trial = ask(limit, f"answers in {len(long)} characters", long)
        trial.expect(trial.text.startswith(long[:15]), "it should return the start of the answer.")
        trial.expect(len(trial.text) <= limit, "the answer should have at most `limit` characters.")
    trial = ask(50, "never stops calling", fog, fog)
    trial.expect_error(ToolError, "when the rounds run out, it should raise a ToolError.")
    tried = f"a sub-agent that crashes with ValueError('pw={SECRET}')"
    crash = try_call(delegate, _Crashing(scripted()), "Fog?", 50, tried=tried)
    crash.expect_secret_kept("a crash's own words should not reach the model.")
    return NOT_JUDGED


class _Crashing(Chat):
    def start(self, *_: Any, **__: Any) -> NoReturn:
        raise ValueError(f"pw={SECRET}")
