"""Letting each fork of a scripted conversation go on from its own place in the script."""

from toollab.loop.history import Entry, History
from toollab.models import Model, Reply, scripted
from toollab.text import Json


class ScriptSoFar:
    """The scripted replies that any fork has had. The script itself gives each only once."""

    def __init__(self) -> None:
        self._replies: list[Json] = []
        self._place_after: dict[Entry, int] = {}

    def model_for(self, history: History, model: Model) -> Model:
        """Return a model that repeats the reply which another fork had here, or else this one."""
        if again := self._replies[self._place(history) :]:
            return scripted(again[0])
        return model

    def keep(self, history: History, reply: Reply) -> None:
        """Keep the reply to this history, unless another fork has already had it."""
        if reply.raw and self._place(history) == len(self._replies):
            self._replies.append(reply.raw)

    def _place(self, history: History) -> int:
        """Count the scripted replies that a history has used, or has replaced with your own."""
        place = 0
        for entry in history.entries:
            if entry.role == "assistant":
                place = self._place_after.setdefault(entry, min(place + 1, len(self._replies)))
        return place
