from typing import Any, no_type_check

from toollab import Chat, Conversation, call, scripted, tool
from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def what_if(conversation, content):
        return ...

    return what_if


@no_type_check
def solution():
    def what_if(conversation, content):
        fork = conversation.fork(2)
        fork.add({"role": "tool", "tool_call_id": fork.pending[0].id, "content": content})
        return fork

    return what_if


@exercise(
    "Keep the question and the call: conversation.fork(2).",
    "The fork's call is pending again. Add a tool message with its id: fork.pending[0].id.",
    stub=stub,
    solution=solution,
)
def what_if(answer: Any) -> None:
    _try(answer, "Chengdu", "call_k3", '{"city": "Chengdu", "sky": "hail", "celsius": 2}')
    _try(answer, "Beijing", "call_x8", "Error: The weather service is down.")


def _try(answer: Any, city: str, call_id: str, content: str) -> None:
    runs = []

    @tool(name="get_weather", description="The weather, with a count of its runs.")
    def counted(city: str) -> Any:
        runs.append(city)
        return get_weather(city)

    model = scripted(call("get_weather", {"city": city}, id=call_id), "It is dry.")
    original = Chat(model).ask(f"Is it raining in {city}?", tools=[counted])
    before = original.messages
    tried = f"a finished conversation about {city}, and the content {content!r}"
    trial = try_call(answer, original, content, tried=tried)
    fork = trial.got
    trial.expect(isinstance(fork, Conversation), "it should return the fork.")
    trial.expect(original.messages == before, "the original conversation was changed.")
    trial.expect(len(runs) == 1, "the tool ran again. Use add, not step.")
    is_old = fork.messages[2:3] == before[2:3]
    trial.expect(not is_old, "it has the old result. `messages` is a copy, so use fork and add.")
    has_asked = any(step.model for step in fork.steps[3:])
    trial.expect(not has_asked, "it asks the model again. Stop at the result.")
    wanted = [*before[:2], before[2] | {"content": content}]
    trial.expect(fork.messages == wanted, "it should hold the question, the call and your result.")
