"""Replaying what a real model replied, and, under `toollab record`, asking it for the rest."""

import os
from collections import Counter
from datetime import date
from pathlib import Path

from toollab.errors import NoReplyError
from toollab.jsontext import Json
from toollab.models.client import offline_client
from toollab.models.model import Model
from toollab.models.offline import Endpoint
from toollab.models.recordings import (
    NOT_MEANING,
    Recording,
    difference,
    key_of,
    read_folder,
    shipped_lessons,
)

# `toollab record` sets these in a lesson's kernel.
JOURNAL = "TOOLLAB_JOURNAL"  # the file that gets each reply that the lesson uses
SERVER = "TOOLLAB_SERVER"  # the live server's name and version


def recorded(lessons: Path, live: Model | None = None) -> Model:
    """A lesson folder's own recordings come first, so it outlives the release that made it."""
    recordings = read_folder(shipped_lessons()) | read_folder(lessons)
    names = Counter(recording.model for recording in recordings.values())
    name = names.most_common(1)[0][0] if names else live.name if live else "nobody"
    endpoint = Recorder(recordings, live) if live else Replay(recordings)
    return Model(offline_client(endpoint, "recorded"), name)


class Replay(Endpoint):
    source = "recorded"

    def __init__(self, recordings: dict[str, Recording]) -> None:
        self.recordings = recordings

    def reply_to(self, request: Json) -> Json:
        if found := self.recordings.get(key_of(request)):
            return found.reply
        raise NoReplyError(
            "No reply to this request was recorded. "
            f"{difference(request, list(self.recordings.values()))}\n"
            "To ask anything you like, set up a live model: run `toollab model` in a terminal."
        )

    def original(self, request: Json) -> tuple[str, float]:
        found = self.recordings[key_of(request)]
        return found.model, found.seconds


class Recorder(Replay):
    def __init__(self, recordings: dict[str, Recording], live: Model) -> None:
        super().__init__(recordings)
        self.live, self.journal = live, Path(os.environ[JOURNAL])

    def reply_to(self, request: Json) -> Json:
        key = key_of(request)
        if key not in self.recordings:
            self.recordings |= read_folder(self.journal.parents[1])
        if key not in self.recordings:
            self.recordings[key] = _ask(self.live, request)
        with self.journal.open("a", encoding="utf-8") as journal:
            journal.write(self.recordings[key].line())
        return self.recordings[key].reply


def _ask(live: Model, request: Json) -> Recording:
    request = {key: value for key, value in request.items() if key not in NOT_MEANING}
    added = {k: v for k, v in live.template([], {}, False).options.items() if k not in request}
    reply = live.ask({"model": live.name} | added | request, ())
    server = os.environ.get(SERVER, live.provider)
    today, seconds = str(date.today()), round(reply.seconds, 2)
    return Recording(live.name, server, today, seconds, added, request, reply.raw or {})
