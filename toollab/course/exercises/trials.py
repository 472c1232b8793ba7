"""Ways to try an answer, which several lessons' judges share."""

import warnings
from typing import Any

from toollab import Chat, Conversation, Model, Tool, ToolError, scripted, tool
from toollab.course.checking import expect
from toollab.jsontext import Json, dumps
from toollab.labs.review import WHEN
from toollab.models.scripted import Script


def as_tool(answer: Any) -> Tool:
    expect(callable(answer), "the answer should be a function or a tool.", answer)
    with warnings.catch_warnings(action="ignore"):
        return answer if isinstance(answer, Tool) else tool(answer)


def expect_what_and_when(description: object) -> None:
    says_something = isinstance(description, str) and len(description.strip()) >= 15
    expect(says_something, "the description should say what the tool does.", description)
    expect(
        WHEN.search(str(description)),
        'the description should also say when to use the tool: "Use when …".',
        description,
    )


def expect_result(tried: Tool, arguments: Json, because: str) -> str:
    result = tried.run(dumps(arguments))
    expect(not result.is_error, because, result.exception or result.content)
    return result.content


def expect_refusal(tried: Tool, arguments: Json, because: str) -> str:
    """The call gets an error that was written for the model, not a result and not a crash."""
    result = tried.run(dumps(arguments))
    expect(result.is_error and isinstance(result.exception, ToolError), because, result.content)
    return result.content


def tool_error_of(function: Any, *arguments: object, because: str) -> str:
    try:
        outcome = function(*arguments)
    except ToolError as error:
        return str(error)
    except Exception as error:
        outcome = error
    expect(False, because, outcome)
    return ""


def played(*replies: Any, tools: list[Any], **options: Any) -> Conversation:
    """A finished conversation with a scripted model that ends by saying "Done."."""
    return Chat(scripted(*replies, "Done."), **options).ask("Go on.", tools=tools)


def sdk_choice(reply: Any) -> Any:
    """A scripted reply as the SDK's own object."""
    question: Any = [{"role": "user", "content": "Go on."}]
    return scripted(reply).client.chat.completions.create(model="", messages=question).choices[0]


def requests_to(model: Model) -> list[Json]:
    script = model._endpoint
    assert isinstance(script, Script)
    return script.requests
