"""Letting each fork of a scripted conversation go on from its own place in the script."""

from toollab.jsontext import Json
from toollab.loop.history import History
from toollab.models import Model, Reply, scripted


class ScriptSoFar:
    """The scripted replies that a conversation and its forks have had. They share one."""

    def __init__(self) -> None:
        self._by_place: dict[int, Json] = {}

    def model_for(self, history: History, model: Model) -> Model:
        """A script gives each reply once, so one that another fork has had is given from here."""
        again = self._by_place and self._by_place.get(_place(history))
        return scripted(again) if again else model

    def note(self, history: History, reply: Reply) -> None:
        """Keep a reply to this history, if it is scripted."""
        if reply.source == "scripted" and reply.raw:
            self._by_place.setdefault(_place(history), reply.raw)


def _place(history: History) -> int:
    return sum(entry.step.source == "scripted" for entry in history.entries)
