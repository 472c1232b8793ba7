from sample_answers import samples
from toollab import tool
from toollab.course.demo.interview import BANKS, InterviewQuestion


def with_quote(httpx2):
    from urllib.parse import quote

    def ask_assistant(url, message):
        try:
            reply = httpx2.get(url + "/chat?message=" + quote(message), trust_env=False)
            return reply.raise_for_status().json()["answer"]
        except httpx2.HTTPError:
            return "Please try again later."

    return ask_assistant


samples(
    "call-the-service",
    right=[with_quote],
    wrong=[
        ("lost in the URL", {'/chat", params={"message": message}': '/chat?message={message}"'}),
        ("KeyError", {"== 200": ""}),
        ("status 422", {"== 200": "< 500"}),
        ("status 500", {"reply.status_code == 200": '"answer" in reply.json()'}),
    ],
)


def with_a_converter():
    from typing import Annotated, Literal

    def as_text(questions) -> str:
        return " ".join(question.text for question in questions)

    @tool(result_converter=as_text)
    def get_questions(count: Annotated[Literal[1, 2, 3, 4, 5], "数量"]) -> list[InterviewQuestion]:
        """Preguntas de SQL para practicar."""
        return BANKS["sql"][-count:]

    @tool(needs_approval=True)
    def delete_scores():
        """Wipe the scores when told to."""

    return [get_questions, delete_scores]


DOCSTRING = "Get SQL interview questions. Use when the user wants to practise SQL."

samples(
    "pass-the-review",
    right=[with_a_converter, {"1 to 5": "one to five"}],
    wrong=[
        ("outside 1 to 5", {"1 to 5": "1 to 100", "le=5": "le=100"}),
        ("outside 1 to 5", {"1 to 5": "0 to 5", "ge=1": "ge=0"}),
        ("still leaks", {"[question.text for": "[question for"}),
        ("unbounded-number", {", Field(ge=1, le=5)": ""}),
        ("needs approval", {"needs_approval": "read_only"}),
        ("still the old one", {DOCSTRING: "Gets questions."}),
    ],
)


samples(
    "another-dialect",
    right=[
        {"def tool": "import json\ndef tool", '(block["input"])': '(json.dumps(block["input"]))'},
        {"Error: the tools are": "没有这个工具："},
    ],
    wrong=[
        ("unknown tool", {'block["name"] in tools': "True"}),
        ("tool_use_id", {'"tool_use_id"': '"tool_call_id"'}),
        ("reaches the model", {"= result.content,": "= str(result.exception or result.content),"}),
        ("an error result", {"result.is_error": "False"}),
        ("as text", {"= result.content,": "= result,"}),
        ("result's content", {"= result.content,": "= str(result),"}),
    ],
)
