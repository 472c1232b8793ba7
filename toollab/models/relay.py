"""Passing a raw client's Chat Completions request on to a live model, whichever API that speaks."""

import time

from toollab.jsontext import Json
from toollab.models.model import Model
from toollab.models.providers import provider_named
from toollab.models.recordings import NOT_MEANING
from toollab.models.reply import Reply


class Relay:
    """Takes a raw client's requests to a live model, for the length of one connection."""

    def __init__(self) -> None:
        # The Responses API wants its reasoning back, and a chat message has no place for it.
        self._response_of_call: dict[str, Json | None] = {}

    def completion(self, live: Model, request: Json) -> Json:
        """The live model's reply, in the shape of Chat Completions."""
        unsent = {*NOT_MEANING, "messages", "tools"}
        provider, has_tools = provider_named(live.provider), bool(request.get("tools"))
        if not provider.takes_temperature:
            unsent.add("temperature")
        if provider.key_variable:  # several hosted servers refuse one
            unsent.add("seed")
        options = {key: value for key, value in request.items() if key not in unsent}
        if (wanted := options.get("response_format") or {}).get("type") == "json_schema":
            is_taken = provider.takes_answer_schema(has_tools, is_retry=True)
            options["response_format"] = provider.answer_format(wanted) if is_taken else None
        template = live.template(request.get("tools") or [], options, stream=False)
        history = [self._with_its_response(message) for message in request["messages"]]
        reply = live.ask(template.body(history), self._response_of_call)
        if live.api == "chat":
            return reply.raw or {}
        self._response_of_call |= {call.id: reply.raw for call in reply.calls}
        return _as_completion(reply)

    def _with_its_response(self, message: Json) -> tuple[Json, Json | None]:
        if not message.get("tool_calls"):
            return message, None
        # Ollama's `index` is in the recordings, and is no part of a request.
        calls = [{k: v for k, v in call.items() if k != "index"} for call in message["tool_calls"]]
        sendable = {"content": None} | message | {"tool_calls": calls}
        return sendable, self._response_of_call.get(calls[0]["id"])


def _as_completion(reply: Reply) -> Json:
    finish_reason = reply.finish_reason or ("tool_calls" if reply.calls else "stop")
    return {
        "id": (reply.raw or {}).get("id", "relayed"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": reply.model,
        "choices": [{"index": 0, "message": reply.message, "finish_reason": finish_reason}],
        "usage": reply.usage,
    }
