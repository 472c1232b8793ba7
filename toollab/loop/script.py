"""Letting each fork of a scripted conversation go on from its own place in the script."""

from toollab.jsontext import Json
from toollab.loop.history import Entry, History
from toollab.models import Model, Reply, scripted


class ScriptSoFar:
    """The scripted replies that a conversation and its forks have had. They share one."""

    def __init__(self) -> None:
        self._replies: list[Json] = []
        self._place_after: dict[Entry, int] = {}

    def model_for(self, history: History, model: Model) -> Model:
        """A script gives each reply once, so one that another fork has had is given from here."""
        if model.source == "scripted" and (again := self._replies[self._place(history) :]):
            return scripted(again[0])
        return model

    def note(self, history: History, reply: Reply) -> None:
        """Keep a reply to this history, if it is new from a script."""
        if reply.source == "scripted" and reply.raw and self._place(history) == len(self._replies):
            self._replies.append(reply.raw)

    def _place(self, history: History) -> int:
        """A reply that is written by hand stands in for the scripted one, if that was given."""
        place = 0
        for entry in history.entries:
            if entry.role == "assistant":
                place = self._place_after.setdefault(entry, min(place + 1, len(self._replies)))
        return place
