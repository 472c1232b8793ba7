"""What lies behind one message."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

from toollab.jsontext import Json
from toollab.models import ToolCall
from toollab.tools import ToolResult


@dataclass(frozen=True)
class Step:
    """What lies behind one message: `conversation.steps[i]` goes with `.messages[i]`.

    Attributes:
        source: Who wrote it: "live", "recorded", "scripted", "program", "you" or "imported".
        model: The name of the model that wrote it, if one did.
        request: The exact body that was sent to get it, or None if no model was asked.
        reply: The server's reply, as it was sent.
        calls: The tool calls that the message asks for.
        repairs: What toollab changed so that the conversation could go on.
        notes: What you should know of it, such as that it was cut off.
        usage: `prompt_tokens`, `completion_tokens` and `total_tokens`, if the server gave them.
        seconds: How long the model or the tool took.
        result: For a tool's message, the ToolResult, with what the model is not told.
    """

    source: str
    model: str = ""
    reply: Json | None = field(default=None, repr=False)
    calls: tuple[ToolCall, ...] = ()
    repairs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    usage: dict[str, int] | None = None
    seconds: float = field(default=0.0, repr=False)
    result: ToolResult | None = None

    @property
    def request(self) -> Json | None:
        """The body that was sent to get this message, if a model wrote it."""
        # Each request holds the whole history, so it is built when it is read, and not kept.
        build = getattr(self, "_build_request", None)
        return deepcopy(build()) if build else None


def with_request(step: Step, build_request: Callable[[], Json]) -> Step:
    """A copy of a step, whose `request` is what this function returns."""
    asked = object.__new__(Step)  # much quicker than `copy`
    vars(asked).update(vars(step), _build_request=build_request)
    return asked
