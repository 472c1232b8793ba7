from typing import Any

from toollab import call
from toollab.course.checking import Untouched, Wrong, exercise, expect
from toollab.course.clock import get_current_time
from toollab.course.exercises.trials import as_tool, expect_refusal, expect_result, played
from toollab.course.weather import get_weather


@exercise(
    "Three things can fail, in this order: finding the function, parsing, and the call itself.",
    "json.loads raises ValueError. For the call, catch Exception, and use type(error).__name__.",
    solution="""
    import json


    def safe_result(functions, name, arguments):
        if name not in functions:
            return f"Error: there is no tool {name!r}. The tools are: {', '.join(functions)}."
        try:
            values = json.loads(arguments)
        except ValueError:
            return f"Error: the arguments are not valid JSON: {arguments}"
        try:
            return json.dumps(functions[name](**values))
        except Exception as error:
            return f"Error: {name} failed with {type(error).__name__}."
    """,
)
def harden_the_loop(safe_result: Any) -> None:
    def leak() -> None:
        raise RuntimeError("password=hunter2")

    functions = {"double": lambda n: 2 * n, "leak": leak}
    got = safe_result(functions, "double", '{"n": 21}')
    expect(got == "42", "a sound call should give its result, as text.", got)
    for name, arguments, fault in [
        ("double", '{"n": 2', "broken JSON"),
        ("triple", "{}", "an unknown tool"),
        ("double", "{}", "a missing argument"),
        ("double", "[1]", "JSON that is not an object"),
        ("leak", "{}", "a function that raises"),
    ]:
        try:
            got = safe_result(functions, name, arguments)
        except Exception as error:
            raise Wrong(f"{fault} still crashes it.", repr(error)) from None
        expect(str(got).startswith("Error:"), f'{fault} should give "Error: …".', got)
        expect("hunter2" not in got, "the exception's own message reached the model.", got)
        expect(name in functions or "double" in got, "it should list the real tools.", got)


@exercise(
    "One score is Annotated[int, Field(ge=0, le=10)]. Make a list of those.",
    "Or test the list in the body, and raise a ToolError.",
    solution='''
    Score = Annotated[int, Field(ge=0, le=10)]


    @tool
    def average(scores: Annotated[list[Score], "Scores from 0 to 10", Field(min_length=1)]):
        """Average the scores. Use when the interview is over."""
        return sum(scores) / len(scores)
    ''',
)
def close_the_gaps(answer: Any) -> None:
    average = as_tool(answer)
    crashes = isinstance(average.run({"scores": []}).exception, ZeroDivisionError)
    if crashes and not average.run({"scores": [11]}).is_error:
        raise Untouched
    got = expect_result(average, {"scores": [0, 10]}, "0 and 10 should be allowed.")
    expect(got in ("5", "5.0"), "the average of 0 and 10 is 5.", got)
    expect_refusal(average, {"scores": []}, "an empty list should get a readable error.")
    for score in (-1, 11):
        expect_refusal(
            average, {"scores": [5, score]}, "a score outside 0 to 10 should be refused."
        )


@exercise(
    "Collect the ids of the calls to `name`: every step has .calls, each with .id and .name.",
    "zip(conversation.messages, conversation.steps) pairs a tool_call_id with its result.",
    solution="""
    def diagnose(conversation, name):
        if name not in conversation.tools:
            return "not offered"
        ids = [c.id for step in conversation.steps for c in step.calls if c.name == name]
        if not ids:
            return "not asked for"
        pairs = zip(conversation.messages, conversation.steps, strict=True)
        results = [step.result for message, step in pairs if message.get("tool_call_id") in ids]
        return "failed" if all(result.is_error for result in results) else "ran"
    """,
)
def read_the_log(diagnose: Any) -> None:
    good, bad = (call("get_weather", {"city": city}) for city in ("Beijing", "Paris"))
    clock, both = call("get_current_time"), [get_current_time, get_weather]
    for conversation, verdict, because in [
        (played(tools=[get_current_time]), "not offered", "that tool was not on offer."),
        (played(tools=both), "not asked for", "it was offered, and the model made no call."),
        (played(clock, tools=both), "not asked for", "a call to another tool does not count."),
        (played(good, tools=both), "ran", 'a call that succeeded should give "ran".'),
        (played(bad, tools=both), "failed", 'a call that got an error should give "failed".'),
        (played(bad, good, tools=both), "ran", "the model corrected itself, so the tool ran."),
        (played([clock, bad], tools=both), "failed", "another tool's success does not count."),
    ]:
        got = diagnose(conversation, "get_weather")
        expect(got == verdict, because, got)
