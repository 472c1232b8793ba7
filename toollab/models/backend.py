"""A server's stand-in inside the process, for scripted and recorded replies, with its rules."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import httpx2

from toollab.library_internals import replace_headers
from toollab.models.responses_server import (
    InvalidRequestError,
    as_chat,
    as_response,
    events,
    is_for_responses,
)
from toollab.text import TOOL_NAME, Json, clip, parse

if TYPE_CHECKING:
    from openai import OpenAI

    from toollab.models.model import Model
    from toollab.models.recordings import Recording

NO_KEY = "no-key-needed"  # given none, the SDK would send OPENAI_API_KEY to any URL
PIECE = 8  # characters in each streamed chunk

_by_address: "WeakValueDictionary[str, Backend]" = WeakValueDictionary()

MAX_TOOLS = 128
THE_ORDER = (
    "An assistant message with tool_calls must be followed by one tool message for each call id."
)


def sdk_client(provider: str, key: str, headers: dict[str, str], **options: Any) -> "OpenAI":
    """The real SDK's client, for a server or for a backend."""
    from openai import OpenAI  # slow to import, and not needed to define a tool

    # No retries: they multiply the wait, and a failed step can simply be taken again.
    client = OpenAI(api_key=key or NO_KEY, max_retries=0, **options)
    if provider != "openai":  # the SDK filled these from variables that are for OpenAI alone
        client.organization = client.project = client.admin_api_key = None
        # Azure's older URLs take the key only in a header of their own.
        replace_headers(client, headers | ({"api-key": key} if provider == "azure" else {}))
    return client


def backend_at(address: object) -> "Backend | None":
    """The one whose client has this base URL, so that no copy of that client passes for live."""
    return _by_address.get(str(address))


class Backend(httpx2.BaseTransport, ABC):
    """Answers in a server's place, beneath the real SDK, and refuses what a server would."""

    source: str

    @abstractmethod
    def reply_to(self, request: Json) -> Json:
        """The reply to a valid request. A completion will do for either API."""

    def recording_of(self, request: Json) -> "Recording | None":
        """What a real model replied to this request, if that is what it will be given."""
        return None

    def fallback(self) -> "Model | None":
        """The live model that is asked in this one's place, for what is not recorded."""
        return None

    def fallback_for(self, request: Json) -> "Model | None":
        """That model, if this request is one for it."""
        return None if self.recording_of(request) else self.fallback()

    def live(self) -> "Model | None":
        """The live model that writes the new replies, if any are written."""
        return self.fallback()

    def questions_after(self, request: Json) -> list[str]:
        """What a user is known to get an answer to, after this request's messages."""
        return []

    def client(self) -> "OpenAI":
        """One whose requests come here, and never leave this process."""
        address = f"http://{self.source}.invalid/{id(self)}/"
        _by_address[address] = self
        http = httpx2.Client(transport=self, trust_env=False)
        return sdk_client(self.source, "", {}, base_url=address, http_client=http, timeout=None)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        """Answer as a server would, whole or as a stream."""
        if not request.url.path.endswith(("/chat/completions", "/responses")):
            return _error(404, f"A {self.source} model serves only Chat Completions and Responses.")
        body = json.loads(request.read())
        wants_response = request.url.path.endswith("/responses")
        if fault := _response_fault(body) if wants_response else next(faults(body), None):
            return _error(400, fault)
        reply = as_response(self.reply_to(body)) if wants_response else self.reply_to(body)
        if not body.get("stream"):
            return _sent(json.dumps(reply), "application/json")
        pieces = events(reply) if wants_response else _chunks(reply)
        lines = "".join(f"data: {json.dumps(piece)}\n\n" for piece in pieces)
        return _sent(lines + "data: [DONE]\n\n", "text/event-stream")


def _response_fault(request: Json) -> str | None:
    """The rules are those of Chat Completions, under other names."""
    if not is_for_responses(request):
        return "The Responses API takes input, and no messages."
    try:
        fault = next(faults(as_chat(request)), None)
    except InvalidRequestError as error:
        return str(error)
    if fault and THE_ORDER in fault:
        return "Each function_call in input must be followed by one output with its call_id."
    return fault


def _sent(text: str, kind: str) -> httpx2.Response:
    return httpx2.Response(200, content=text, headers={"content-type": kind})


def _error(status: int, message: str) -> httpx2.Response:
    error = {"message": message, "type": "invalid_request_error"}
    return httpx2.Response(status, json={"error": error})


def _chunks(reply: Json) -> Iterator[Json]:
    """A whole reply, cut up as a streaming server would send it."""
    head = reply | {"object": "chat.completion.chunk", "usage": None}
    for choice in (reply.get("choices") or [])[:1]:
        for delta in _deltas(dict(choice["message"])):
            yield head | {"choices": [{"index": 0, "delta": delta}]}
        last = {"index": 0, "delta": {}, "finish_reason": choice.get("finish_reason")}
        yield head | {"choices": [last | {"logprobs": choice.get("logprobs")}]}
    yield head | {"choices": [], "usage": reply.get("usage")}


def _deltas(message: Json) -> Iterator[Json]:
    text, calls = message.pop("content", None), message.pop("tool_calls", None)
    yield message
    yield from ({"content": piece} for piece in _pieces(text))
    for index, call in enumerate(calls or []):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield {"tool_calls": [opening]}
        for piece in _pieces(call["function"].get("arguments")):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _pieces(text: object) -> list[object]:
    if isinstance(text, str):
        return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
    return [] if text is None else [text]


def faults(request: Json) -> Iterator[str]:
    """Each reason for which a server would refuse this request."""
    yield from tool_faults(request)
    messages = request.get("messages")
    if not isinstance(messages, list) or not messages:
        yield "messages must be a list with at least one message."
        return
    waiting: list[str] = []
    for number, message in enumerate(messages):
        where, message = f"messages[{number}]", message if isinstance(message, dict) else {}
        if fault := fault_in_order(message, waiting):
            yield f"{where} is out of place. {fault} {THE_ORDER}"
            return
        calls = message.get("tool_calls") if message["role"] == "assistant" else None
        if not is_content(message.get("content")) and not (calls and not message.get("content")):
            yield f"{where}.content must be text."
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        elif calls is not None:
            yield from call_faults(calls, where)
            waiting = [call["id"] for call in calls]
    if waiting:
        yield f"{len(waiting)} tool call(s) have no result. {THE_ORDER}"


def fault_in_order(message: Json, waiting: list[str]) -> str:
    """Why this message cannot come next, while the calls with these ids wait for results."""
    role, listed = message.get("role"), ", ".join(map(clip, waiting)) or "none"
    if role not in ("system", "developer", "user", "assistant", "tool"):
        return f"Its role is {clip(str(role), 40)!r}, and must be system, user, assistant or tool."
    if role != "tool":
        return f"It comes before the result of {listed}." if waiting else ""
    if (call_id := message.get("tool_call_id")) not in waiting:
        return (
            f"No call is waiting with its tool_call_id, {clip(str(call_id))!r}. Waiting: {listed}."
        )
    return ""


def is_content(content: Any) -> bool:
    """Whether it is text, or a list of parts."""
    if isinstance(content, list):
        return bool(content) and all(isinstance(part, dict) and "type" in part for part in content)
    return isinstance(content, str)


def call_faults(calls: Any, where: str) -> Iterator[str]:
    """Each reason for which a server would refuse a message's `tool_calls`."""
    if not isinstance(calls, list) or not calls:
        yield f"The tool_calls of {where} must hold at least one call, or be left out."
        return
    seen = set()
    for call in calls:
        match call:
            case {"id": str(call_id), "function": {"name": str(name), "arguments": str(text)}}:
                if not call_id or call_id in seen:
                    yield f"{where} has an empty or repeated call id."
                seen.add(call_id)
                yield from _name_faults(name)
                try:
                    parse(text)
                except ValueError as error:
                    yield f"The arguments of a call in {where} {error}."
            case _:
                yield f"Each call in {where} needs an id, a name, and arguments as JSON text."


def tool_faults(request: Json) -> Iterator[str]:
    """Each reason for which a server would refuse this request's tools."""
    tools = request.get("tools") or []
    if not isinstance(tools, list) or len(tools) > MAX_TOOLS:
        yield f"tools must be a list of at most {MAX_TOOLS}."
    for option in ("parallel_tool_calls", "tool_choice"):
        if option in request and not tools:
            yield f"{option} is allowed only when tools are given."
    for entry in tools:
        match entry:
            case {"type": "function", "function": {"name": str(name)} as function}:
                yield from _name_faults(name)
                schema = function.get("parameters", {"type": "object"})
                if not isinstance(schema, dict) or schema.get("type") != "object":
                    yield f'The parameters of {name} must be a schema of type "object".'
            case _:
                yield 'Each tool must look like {"type": "function", "function": {"name": ...}}.'


def _name_faults(name: str) -> Iterator[str]:
    if not TOOL_NAME.fullmatch(name):
        yield f"The tool name {name!r} does not match {TOOL_NAME.pattern}."
