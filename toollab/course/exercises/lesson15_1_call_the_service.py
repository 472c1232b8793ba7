from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.demo.staging import serve
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def ask_assistant(url, message):
        return ...

    return ask_assistant


@no_type_check
def solution(httpx2):
    def ask_assistant(url, message):
        reply = httpx2.get(f"{url}/chat", params={"message": message}, timeout=600, trust_env=False)
        return reply.json()["answer"] if reply.status_code == 200 else "Please try again later."

    return ask_assistant


@exercise(
    "Follow `get` above. params= escapes the message, and pasting it into the URL does not.",
    'Test reply.status_code before you read reply.json()["answer"].',
    stub=stub,
    solution=solution,
)
def call_the_service(ask_assistant: Any) -> None:
    with serve(_echo_service()) as url:
        for message, because in [
            ("hello", "it should return the answer's text."),
            ("C# & C++ 中文", "part of the message was lost in the URL."),
        ]:
            tried = f"the message {message!r}, with a service that repeats it"
            trial = try_call(ask_assistant, url, message, tried=tried)
            trial.expect_equal(f"You said {message}", because)
        for status in (503, 422, 500):
            tried = f"a service that replies with status {status}"
            trial = try_call(ask_assistant, url, f"fail {status}", tried=tried)
            because = 'any status but 200 should give "Please try again later.".'
            trial.expect_equal("Please try again later.", because)


def _echo_service() -> Any:
    """Replies in the shapes that the lesson's app does."""
    from fastapi import FastAPI, HTTPException, Response  # slow to import

    service = FastAPI()

    @service.get("/chat")
    def chat(message: str) -> Any:
        if message == "fail 500":  # a crash is reported in plain text, not in JSON
            return Response("Internal Server Error", 500)
        if message in ("fail 503", "fail 422"):
            raise HTTPException(int(message.removeprefix("fail ")))
        return {"answer": f"You said {message}", "called": [], "source": "scripted"}

    return service
