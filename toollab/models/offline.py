"""A Chat Completions endpoint inside the process, under the real SDK."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import httpx2

from toollab.jsontext import Json
from toollab.models.rules import faults

if TYPE_CHECKING:
    from toollab.models.model import Model

PIECE = 8  # characters in each streamed chunk


class Endpoint(httpx2.BaseTransport, ABC):
    """A transport that answers in a server's place, and refuses what a server would."""

    source: str
    lessons: Path | None = None  # the folder whose settings can put a live model behind this

    @abstractmethod
    def reply_to(self, request: Json) -> Json:
        """The completion for a valid request."""

    def original(self, request: Json) -> tuple[str, float] | None:
        """The real model that answered this request, and the seconds that it took."""
        return None

    def live_model(self) -> "Model | None":
        """The model that answers what this endpoint cannot."""
        return None

    def questions_after(self, request: Json) -> list[str]:
        """What a user is known to get an answer to, after this request's messages."""
        return []

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        """Answer as a server would, whole or as a stream."""
        if not request.url.path.endswith("/chat/completions"):
            return _error(404, f"A {self.source} model serves only Chat Completions.")
        body = json.loads(request.read())
        if fault := next(faults(body), None):
            return _error(400, fault)
        reply = self.reply_to(body)
        if not body.get("stream"):
            return httpx2.Response(
                200, content=json.dumps(reply), headers=_kind("application/json")
            )
        events = [f"data: {json.dumps(chunk)}\n\n" for chunk in _chunks(reply)]
        text = "".join(events) + "data: [DONE]\n\n"
        return httpx2.Response(200, content=text, headers=_kind("text/event-stream"))


def _kind(content_type: str) -> dict[str, str]:
    return {"content-type": content_type}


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
        yield head | {"choices": [last]}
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
