"""What lies behind one message."""

from copy import deepcopy
from dataclasses import dataclass, field

from toollab.jsontext import Json
from toollab.models import Template, ToolCall
from toollab.tools import ToolResult

History = list[tuple[Json, "Step"]]


@dataclass(frozen=True)
class Step:
    source: str  # "live", "recorded", "scripted", "program" or "you"
    model: str = ""
    reply: Json | None = field(default=None, repr=False)  # as the server sent it
    calls: tuple[ToolCall, ...] = ()
    repairs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    usage: dict[str, int] | None = None
    seconds: float = field(default=0.0, repr=False)
    result: ToolResult | None = None
    direct: bool = field(default=False, repr=False)  # the result is the answer
    ahead: dict[str, ToolResult] = field(default_factory=dict, repr=False)  # run early, by call id
    template: Template | None = field(default=None, repr=False)
    # Steps share one history and remember their place in it, so memory grows with the messages.
    history: History = field(default_factory=list, repr=False, compare=False)
    position: int = field(default=0, repr=False)

    @property
    def request(self) -> Json | None:
        """The body that was sent to get this message, if a model wrote it."""
        if self.template is None:
            return None
        return deepcopy(body_of(self.template, self.history[: self.position]))


def body_of(template: Template, history: History) -> Json:
    return template.body([(message, step.reply) for message, step in history])
