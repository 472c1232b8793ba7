from typing import Any

from toollab import tool
from toollab.course.checking import Untouched, exercise, expect
from toollab.course.exercises.trials import expect_result
from toollab.course.interview import BANKS
from toollab.course.serving import serve
from toollab.course.weather import get_weather
from toollab.labs import review


@exercise(
    "Follow `get` above. params= escapes the message, and pasting it into the URL does not.",
    'Test reply.status_code before you read reply.json()["answer"].',
    solution="""
    def ask_assistant(url, message):
        reply = httpx2.get(f"{url}/chat", params={"message": message}, timeout=600, trust_env=False)
        return reply.json()["answer"] if reply.status_code == 200 else "Please try again later."
    """,
)
def call_the_service(ask_assistant: Any) -> None:
    from fastapi import FastAPI, HTTPException

    echo = FastAPI()

    @echo.get("/chat")
    def chat(message: str) -> dict[str, str]:
        if message == "fail":
            raise HTTPException(503)
        return {"answer": f"You said {message}"}

    with serve(echo) as url:
        for message, answer, because in [
            ("hello", "You said hello", "it should return the answer's text."),
            ("C# & 中文", "You said C# & 中文", "part of the message was lost in the URL."),
            ("fail", "Please try again later.", "a 503 should give the polite sentence."),
        ]:
            got = ask_assistant(url, message)
            expect(got == answer, because, got)


@exercise(
    "Take the findings one at a time. Each names the lesson that explains it.",
    "Ollama drops minimum and maximum, so put the limits in the parameter's description too.",
    "Changing the return type is not enough. Return only the questions' text, or a view.",
    solution='''
    from typing import Annotated

    from pydantic import Field


    @tool
    def get_questions(count: Annotated[int, "How many, 1 to 5", Field(ge=1, le=5)]) -> list[str]:
        """Get SQL interview questions. Use when the user wants to practise SQL."""
        return [question.text for question in BANKS["sql"][:count]]


    @tool(needs_approval=True)
    def delete_scores():
        """Delete the candidate's scores. Use when they want to start again."""
    ''',
)
def pass_the_review(tools: Any) -> None:
    findings = review(tools)
    if len(findings) == 5 and tools[0].definition.description == "Gets questions.":
        raise Untouched
    for finding in findings:
        expect(False, f"the review still finds {finding.rule}.", finding)
    expect(tools[1].needs_approval, "deleting is a write, and needs approval.")
    for count in (1, 5):
        said = expect_result(tools[0], {"count": count}, "a count from 1 to 5 should work.")
        drawn = sum(question.text in said for question in BANKS["sql"])
        expect(drawn == count, "it should return that many of the sql questions.", said)
        expect("HAVING" not in said, "the answer key still leaks, which a review cannot see.", said)


@exercise(
    'Tool.run takes a dict as well as text: tools[block["name"]].run(block["input"]).',
    "Its result has .content and .is_error. What if the name is not in `tools`?",
    solution="""
    def tool_result(block, tools):
        if block["name"] in tools:
            result = tools[block["name"]].run(block["input"])
            content, is_error = result.content, result.is_error
        else:
            content, is_error = f"Error: the tools are {', '.join(tools)}.", True
        answer = {"type": "tool_result", "tool_use_id": block["id"]}
        return answer | {"content": content, "is_error": is_error}
    """,
)
def another_dialect(tool_result: Any) -> None:
    @tool(description="Crashes.")
    def get_stock() -> None:
        raise ConnectionError("db://shop:hunter2")

    for name, given, fails, because in [
        ("get_weather", {"city": "Chengdu"}, False, "a sound call should give its result as text."),
        ("get_weather", {"town": 1}, True, "wrong arguments should give an error result."),
        ("get_tide", {}, True, "an unknown tool should give an error result."),
        ("get_stock", {}, True, "a tool that crashes should give an error result."),
    ]:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": name, "input": given}
        try:
            got = tool_result(block, {"get_weather": get_weather, "get_stock": get_stock})
        except (KeyError, TypeError, ConnectionError) as error:
            got = error
        expect(isinstance(got, dict) and isinstance(got.get("content"), str), because, got)
        expect(
            bool(got.get("is_error")) == fails and (fails or "fog" in got["content"]), because, got
        )
        leaked = "hunter2" in got["content"]
        expect(not leaked, "an exception's message reaches the model. Use the tool's run.", got)
        matched = (got.get("type"), got.get("tool_use_id")) == ("tool_result", block["id"])
        expect(matched, "it needs the type tool_result, and the block's id as tool_use_id.", got)
