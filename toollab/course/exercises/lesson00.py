from typing import Any

from toollab import Chat, Tool, scripted
from toollab.course.checking import Untouched, exercise, expect
from toollab.course.exercises.trials import expect_what_and_when, requests_to


@exercise(
    "Look at the lanes in the transcript above. In which lane does each thing first appear?",
    "The model can only write text. Which two of the four are just writing?",
    solution="""
    who = {
        "decides which tools are on offer": "program",
        "chooses the arguments": "model",
        "runs the function": "program",
        "words the final answer": "model",
    }
    """,
)
def who_does_what(who: Any) -> None:
    for act, actor, because in [
        ("decides which tools are on offer", "program", "the model sees only what tools= lists."),
        ("chooses the arguments", "model", "the arguments first appear in the model's call."),
        ("runs the function", "program", "the model cannot run anything. It can only ask."),
        ("words the final answer", "model", "the tool gives data, and the model the sentence."),
    ]:
        given = str(who[act]).strip().lower()
        expect(given in ("model", "program"), 'each answer is "model" or "program".', who[act])
        expect(given == actor, because)


@exercise(
    "Compare this call with the first one that got the time.",
    "`tools=` takes a list of the tools themselves, without brackets after their names.",
    solution="""
    def ask_the_time(chat):
        return chat.ask("What time is it in Shanghai?", tools=[get_current_time])
    """,
)
def offer_the_clock(ask_the_time: Any) -> None:
    model = scripted("Noon.")
    ask_the_time(Chat(model))
    expect(requests_to(model), "nothing was asked of the chat that the function was given.")
    offered = [entry["function"]["name"] for entry in requests_to(model)[0].get("tools", [])]
    if not offered:
        raise Untouched
    expect("get_current_time" in offered, "the clock is not among the tools on offer.", offered)


@exercise(
    'The docstring has two sentences: "Convert … . Use when the user … ."',
    "Return the number. What a tool prints is for you, and never reaches the model.",
    solution='''
    @tool
    def to_fahrenheit(celsius: float):
        """Convert Celsius to Fahrenheit. Use when the user wants a temperature in Fahrenheit."""
        return celsius * 9 / 5 + 32
    ''',
)
def first_tool(answer: Any) -> None:
    expect(isinstance(answer, Tool), "the function needs @tool on top.")
    expect(answer(100) is not None, "the tool returns nothing. The model never sees a print.")
    for celsius, fahrenheit in [(100, "212"), (-40, "-40"), (28, "82.4"), (0, "32")]:
        value = answer(celsius)
        shown = f"{value:.1f}" if isinstance(value, float) else str(value)
        expect(fahrenheit in shown, f"{celsius}°C should come out as {fahrenheit}.", value)
    expect_what_and_when(answer.definition.description)
