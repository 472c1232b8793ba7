from typing import Any

from toollab import Chat, Conversation, call, scripted, tool
from toollab.course.checking import exercise, expect
from toollab.course.exercises.trials import played
from toollab.course.weather import get_weather
from toollab.errors import NoReplyError

FOG = call("get_weather", {"city": "Chengdu"})


@exercise(
    "Loop over conversation.steps, and skip those whose usage is None.",
    'usage is a dict: step.usage["prompt_tokens"].',
    solution="""
    def tokens_sent(conversation):
        return sum(step.usage["prompt_tokens"] for step in conversation.steps if step.usage)
    """,
)
def add_up_the_bill(tokens_sent: Any) -> None:
    def costing(tokens: int, message: Any) -> Any:
        usage = {"prompt_tokens": tokens, "completion_tokens": 7}
        return {"choices": [{"message": message}], "usage": usage}

    replies = costing(100, {"tool_calls": [FOG]}), costing(150, {"content": "Fog."})
    got = tokens_sent(played(*replies, tools=[get_weather]))
    expect(got == 250, "requests of 100 and 150 prompt tokens should make 250.", got)
    got = tokens_sent(played(tools=[]))
    expect(got == 0, "with no usage reported, the total should be 0.", got)


@exercise(
    "Keep the question and the call: conversation.fork(2).",
    "The fork's call is pending again. Add a tool message with its id: fork.pending[0].id.",
    solution="""
    def what_if(conversation, content):
        fork = conversation.fork(2)
        fork.add({"role": "tool", "tool_call_id": fork.pending[0].id, "content": content})
        return fork
    """,
)
def what_if(answer: Any) -> None:
    runs: list[str] = []

    @tool(name="get_weather", description="Counts its runs.")
    def counted(city: str) -> None:
        runs.append(city)

    original = played(FOG, tools=[counted])
    before = original.messages
    try:
        fork = answer(original, "hail")
    except NoReplyError:
        expect(False, "it asks the model again. Stop at the result, and return the fork.")
    expect(isinstance(fork, Conversation), "it should return the fork.", fork)
    expect(original.messages == before, "the original conversation was changed.")
    expect(len(runs) == 1, "the tool ran again. Use add, not step.")
    wanted = [*before[:2], before[2] | {"content": "hail"}]
    unchanged = fork.messages[2:3] == before[2:3]
    expect(not unchanged, "it has the old result. `messages` is a copy, so use fork and add.", fork)
    expect(fork.messages == wanted, "it should hold the question, the call and your result.", fork)


@exercise(
    'The arguments are a dict: {"city": "Guangzhou"}. Then conversation.step() runs the tool.',
    'The result is JSON text, in conversation.messages[-1]["content"].',
    'An answer is {"role": "assistant", "content": "…"}.',
    solution="""
    import json


    def play_the_model(conversation):
        asked = call("get_weather", {"city": "Guangzhou"}, id="mine")
        conversation.add({"role": "assistant", "tool_calls": [asked]})
        conversation.step()
        sky = json.loads(conversation.messages[-1]["content"])["sky"]
        conversation.add({"role": "assistant", "content": f"Guangzhou's sky today: {sky}."})
    """,
)
def play_the_model(answer: Any) -> None:
    conversation = Chat(scripted()).start("Is it raining in Guangzhou?", tools=[get_weather])
    answer(conversation)
    ran = [x.result.content for x in conversation.steps if x.result and x.result.python_call]
    expect(ran, "the tool never ran. After you add the call, take a step.")
    expect("Guangzhou" in ran[-1] and "sky" in ran[-1], "the call should ask for Guangzhou.", ran)
    expect(conversation.done, "there is no answer yet. Add an assistant message with content.")
    said = str(conversation.answer)
    expect("thunderstorm" in said.lower(), "the answer should quote the sky in the result.", said)
