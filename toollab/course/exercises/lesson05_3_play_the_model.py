from typing import Any, no_type_check

from toollab import Chat, call, scripted
from toollab.course.checking import exercise
from toollab.course.demo.clock import get_current_time
from toollab.course.exercises.trials import requests_to, try_call
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def play_the_model(conversation):
        conversation.add({"role": "assistant", "tool_calls": [call("get_weather", ..., id="mine")]})

    return play_the_model


@no_type_check
def solution():
    import json

    def play_the_model(conversation):
        asked = call("get_weather", {"city": "Guangzhou"}, id="mine")
        conversation.add({"role": "assistant", "tool_calls": [asked]})
        conversation.step()
        sky = json.loads(conversation.messages[-1]["content"])["sky"]
        conversation.add({"role": "assistant", "content": f"Guangzhou's sky today: {sky}."})

    return play_the_model


@exercise(
    'The arguments are a dict: {"city": "Guangzhou"}. Then conversation.step() runs the tool.',
    'The result is JSON text, in conversation.messages[-1]["content"].',
    'An answer is {"role": "assistant", "content": "…"}.',
    stub=stub,
    solution=solution,
)
def play_the_model(answer: Any) -> None:
    model, question = scripted(), "Is it raining in Guangzhou?"
    conversation = Chat(model).start(question, tools=[get_current_time, get_weather])
    trial = try_call(answer, conversation, tried=f"a conversation that holds only {question!r}")
    if requests_to(model):
        raise trial.wrong("it asks the model, and there is none. Take just one step.")
    trial = trial.showing(conversation)
    trial.expect_value("it should add a call, take a step, and add an answer.")
    results = [step.result for step in conversation.steps if step.result]
    ran = [result for result in results if result.python_call or result.exception]
    trial.expect(ran, "the tool never ran. After you add the call, take a step.")
    is_found = any(not result.is_error and "Guangzhou" in result.content for result in ran)
    trial.expect(is_found, 'the call should ask for Guangzhou, as its "city".')
    trial.expect(conversation.done, "there is no answer yet. Add an assistant message.")
    said = trial.showing(conversation.answer)
    said.expect("thunderstorm" in said.text.lower(), "the answer should quote the sky it was told.")
