"""A Backend stands in for a server inside this process, with scripted, recorded or live replies."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import httpx2

from toollab.library_internals import replace_headers
from toollab.models.request_rules import faults
from toollab.models.responses_server import (
    InvalidRequestError,
    as_chat,
    as_response,
    events,
    is_for_responses,
)
from toollab.text import Json

if TYPE_CHECKING:
    from openai import OpenAI

    from toollab.models.model import Model
    from toollab.models.recordings import Recording

NO_KEY = "no-key-needed"  # given none, the SDK would send OPENAI_API_KEY to any URL
PIECE = 8  # characters in each streamed chunk

_by_address: "WeakValueDictionary[str, Backend]" = WeakValueDictionary()


def sdk_client(provider: str, key: str, headers: dict[str, str], **options: Any) -> "OpenAI":
    """Return the real SDK's client, for a server or for a backend."""
    from openai import OpenAI  # slow to import, and not needed to define a tool

    # No retries: they multiply the wait, and a failed step can simply be taken again.
    client = OpenAI(api_key=key or NO_KEY, max_retries=0, **options)
    if provider != "openai":  # the SDK filled these from variables that are for OpenAI alone
        client.organization = client.project = client.admin_api_key = None
        # Azure's older URLs take the key only in a header of their own.
        replace_headers(client, headers | ({"api-key": key} if provider == "azure" else {}))
    return client


def backend_at(address: object) -> "Backend | None":
    """Return the backend that has this base URL, so that no copy of its client passes for live."""
    return _by_address.get(str(address))


class Backend(httpx2.BaseTransport, ABC):
    """An HTTP transport that answers in a server's place, and refuses what a server would."""

    source: str

    @abstractmethod
    def reply_to(self, request: Json) -> Json:
        """Return the reply to a valid request. A completion will do for either API."""

    def chunks_for(self, request: Json) -> Iterator[Json]:
        """Return the reply to a valid Chat Completions request, as the chunks of a stream."""
        return _chunks(self.reply_to(request))

    def recording_of(self, request: Json) -> "Recording | None":
        """Return the recording that will answer this request, if there is one."""
        return None

    def fallback(self) -> "Model | None":
        """Return the live model that is asked for what is not recorded, if there is one."""
        return None

    def fallback_for(self, request: Json) -> "Model | None":
        """Return the fallback model if this request is not recorded, and otherwise None."""
        return None if self.recording_of(request) else self.fallback()

    def live(self) -> "Model | None":
        """Return the live model that writes the new replies, if any are written."""
        return self.fallback()

    def questions_after(self, request: Json) -> list[str]:
        """Return the questions that can follow this request's messages, and have an answer."""
        return []

    def client(self) -> "OpenAI":
        """Return an SDK client whose requests come here, and never leave this process."""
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
        if not body.get("stream"):
            reply = as_response(self.reply_to(body)) if wants_response else self.reply_to(body)
            return _sent(json.dumps(reply), "application/json")
        pieces = (
            events(as_response(self.reply_to(body))) if wants_response else self.chunks_for(body)
        )
        lines = chain(map(json.dumps, pieces), ["[DONE]"])
        return _sent((f"data: {line}\n\n".encode() for line in lines), "text/event-stream")


def _response_fault(request: Json) -> str | None:
    """Return the first fault of a Responses request, by the rules of Chat Completions."""
    if not is_for_responses(request):
        return "The Responses API takes input, and no messages."
    try:
        return next(faults(as_chat(request), is_for_responses=True), None)
    except InvalidRequestError as error:
        return str(error)


def _sent(content: str | Iterator[bytes], kind: str) -> httpx2.Response:
    return httpx2.Response(200, content=content, headers={"content-type": kind})


def _error(status: int, message: str) -> httpx2.Response:
    error = {"message": message, "type": "invalid_request_error"}
    return httpx2.Response(status, json={"error": error})


def _chunks(reply: Json) -> Iterator[Json]:
    """Yield a whole reply in the pieces that a streaming server would send."""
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
