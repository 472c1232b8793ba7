"""The suite's model. No model is behind it: it follows a script, through the real SDK.

A script is a generator. It yields the calls of each reply, and is sent their results as text.
When it ends, the model gives its answer.
"""

import json
import re
from typing import NamedTuple

import httpx2
import openai

ANSWER = "This is the scripted model's answer."
MAX_REQUESTS = 25  # in one call of `ask` or `decide`


class Call(NamedTuple):
    name: str
    arguments: str  # JSON text, unless the model is careless

    @property
    def values(self):
        return json.loads(self.arguments)

    def but(self, changes):
        return Call(self.name, json.dumps(self.values | changes))


class Stop(BaseException):
    """Ends a run, with a reason. It is no Exception, so `except Exception` does not hide it."""


class ScriptedModel:
    def __init__(self, tell):
        self.tell = tell  # adds a line to the story that a failure shows
        self.requests, self.schemas = [], {}  # the schemas are those of the tools on offer
        self.answer, self.finish_reason = ANSWER, "tool_calls"
        self.calls = []  # each with the schema of its tool, if that was on offer
        self._heard = []

    def client(self, script):
        self._script, self._ids, self._first = script, None, len(self.requests)
        http = httpx2.Client(transport=httpx2.MockTransport(self._respond))
        url = "http://model.invalid/v1"
        return openai.OpenAI(base_url=url, api_key="none", http_client=http, max_retries=0)

    def _respond(self, request):
        if not request.url.path.endswith("/chat/completions"):
            raise Stop("the suite's model speaks only Chat Completions.", "", "22")
        body = json.loads(request.content)
        self.requests.append(body)
        for message in body["messages"]:
            is_news = isinstance(message, dict) and message not in self._heard
            if is_news and message.get("role") == "tool":
                self._heard.append(message)
                self.tell(f"  the model is told: {message.get('content')!r}")
        if fault := next(faults_in(body), None):
            raise Stop("a server would refuse its request with a 400.", fault, "07")
        if len(self.requests) - self._first > MAX_REQUESTS:
            raise Stop(f"it asked the model more than {MAX_REQUESTS} times.", "", "02")
        return response_with(*self._next_reply(body), is_streamed=body.get("stream"))

    def _next_reply(self, body):
        may_call = body.get("tools") and body.get("tool_choice") != "none"
        if may_call and (calls := self._next_calls(body)):
            self._ids = [f"call_{len(self.requests)}_{n}" for n in range(len(calls))]
            self.calls += [(call, self.schemas.get(call.name)) for call in calls]
            entries = [
                {"id": call_id, "type": "function", "function": call._asdict()}
                for call_id, call in zip(self._ids, calls, strict=True)
            ]
            self.tell("  the model calls: " + " and ".join(" ".join(call) for call in calls))
            return {"role": "assistant", "content": None, "tool_calls": entries}, self.finish_reason
        self.tell(
            f"  the model answers{'' if may_call else ', as it has no tools'}: {self.answer!r}"
        )
        return {"role": "assistant", "content": self.answer}, "stop"

    def _next_calls(self, body):
        functions = [entry["function"] for entry in body["tools"]]
        self.schemas = {one["name"]: one.get("parameters", {}) for one in functions}
        results = {one.get("tool_call_id"): one.get("content") for one in body["messages"]}
        try:
            return self._script.send(self._ids and [text_of(results.get(x)) for x in self._ids])
        except StopIteration:
            return None


def only(call):
    yield [call]


def in_turn(*scripts):
    for script in scripts:
        yield from script


def together(*scripts):
    """Each of these scripts returns a call, and the last reply holds all of those."""
    calls = []
    for script in scripts:
        calls.append((yield from script))
    yield calls


def text_of(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def response_with(message, finish_reason, is_streamed):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    reply = {"id": "scripted", "created": 0, "model": "scripted", "usage": usage}
    choice = {"index": 0, "finish_reason": finish_reason}
    if not is_streamed:
        reply |= {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return httpx2.Response(200, json=reply)
    for index, entry in enumerate(message.get("tool_calls", [])):
        entry["index"] = index
    reply |= {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
    return httpx2.Response(200, text=events, headers={"Content-Type": "text/event-stream"})


def faults_in(body):
    """Yield each reason for which a real server would refuse this request."""
    for entry in body.get("tools") or []:
        match entry:
            case {"type": "function", "function": {"name": str(name)} as function}:
                if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
                    yield f"The tool name {name!r} may hold only letters, digits, _ and -."
                schema = function.get("parameters", {"type": "object"})
                if not isinstance(schema, dict) or schema.get("type") != "object":
                    yield f'The parameters of {name} must be a schema of type "object".'
            case _:
                yield 'Each tool must look like {"type": "function", "function": {"name": ...}}.'
    for option in ("tool_choice", "parallel_tool_calls"):
        if body.get(option) is not None and not body.get("tools"):
            yield f"{option} is allowed only in a request that has tools."
    waiting = []  # the ids of the calls that have no result yet
    for number, message in enumerate(body["messages"], 1):
        for fault in faults_in_message(message, waiting):
            yield f"Message {number} {fault}"
    if waiting:
        yield f"The call {waiting[0]} has no result. Each call needs one tool message."


def faults_in_message(message, waiting):
    role = message.get("role") if isinstance(message, dict) else None
    if role not in ("system", "developer", "user", "assistant", "tool"):
        yield "needs a role: system, user, assistant or tool."
    content, calls = message.get("content"), message.get("tool_calls")
    is_parts = isinstance(content, list) and all(
        isinstance(part, dict) and part.get("type") == "text" for part in content
    )
    if not (isinstance(content, str) or (content and is_parts) or (calls and content is None)):
        yield f"has a {type(content).__name__} as its content, which must be text."
    if role == "tool":
        if message.get("tool_call_id") not in waiting:
            yield "is a result, and no call above it is waiting with its tool_call_id."
        waiting.remove(message["tool_call_id"])
    elif waiting:
        yield f"comes before the result of {waiting[0]}. Each call needs one tool message."
    if calls == []:
        yield "has an empty list of tool_calls. Leave it out."
    for call in calls or []:
        try:
            json.loads(call["function"]["arguments"])
            waiting.append(call["id"])
        except (ValueError, LookupError, TypeError):
            yield 'has a call with no id, or whose arguments are not JSON text. Send back "{}".'
