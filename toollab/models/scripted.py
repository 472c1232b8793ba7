"""Scripted replies are ones that you write yourself, to break things on purpose and for tests."""

from copy import deepcopy
from itertools import count
from typing import Any

from toollab.errors import NoReplyError
from toollab.models.backend import Backend
from toollab.models.model import Model
from toollab.text import Json, dumps


def call(name: str, arguments: Json | str = "{}", *, id: str | None = None) -> Json:
    """Return one tool call, for `scripted` or for a message of your own.

    Args:
        name: The tool's name.
        arguments: A dict, or JSON text. Text is sent as it is, so it can be broken on purpose.
        id: The call's id. `scripted` numbers a call that has none.
    """
    text = arguments if isinstance(arguments, str) else dumps(arguments)
    entry = {"type": "function", "function": {"name": name, "arguments": text}}
    return entry if id is None else {"id": id} | entry


def scripted(*replies: str | Json | list[Json]) -> Model:
    """Return a Model that gives these replies in turn. No real model is behind it.

        scripted(call("get_weather", {"city": "Chengdu"}), "It is foggy.")

    A reply is text, a `call(...)`, a list of calls, an assistant message, or a whole completion.
    Each fork of a conversation goes on from its own place among them.
    """
    script = Script(replies)
    return Model(script.client(), "scripted", backend=script)


class Script(Backend):
    """A backend that gives its replies in turn, and keeps the `requests`."""

    source = "scripted"

    def __init__(self, replies: tuple[str | Json | list[Json], ...]) -> None:
        self.requests: list[Json] = []
        self._ids = count(1)
        self._length = len(replies)
        self._replies = iter([self._completion(deepcopy(reply)) for reply in replies])

    def reply_to(self, request: Json) -> Json:
        """Return the next reply, whatever was asked."""
        self.requests.append(request)
        if (reply := next(self._replies, None)) is None:
            raise NoReplyError(
                f"The script has run out: it held {self._length}, and another reply was asked for. "
                "Add one to scripted(...), or make a new script."
            )
        return reply

    def _completion(self, reply: Any) -> Json:
        message: Json
        match reply:
            case {"choices": _} | {"error": _}:
                return dict(reply)
            case str():
                message = {"content": reply}
            case {"function": _}:
                return self._completion([reply])
            case list():
                calls = [{"id": f"call_{next(self._ids)}"} | entry for entry in reply]
                message = {"content": None, "tool_calls": calls}
            case dict():
                message = reply
            case _:
                raise TypeError(f"A scripted reply is text, a call or a message, not {reply!r}.")
        choice = {
            "index": 0,
            "message": {"role": "assistant"} | message,
            "finish_reason": "tool_calls" if message.get("tool_calls") else "stop",
        }
        head = {"id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted"}
        return head | {"choices": [choice]}
