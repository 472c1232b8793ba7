"""Under `toollab record`: replay what is recorded, ask the live model for the rest, and keep it."""

import os
from datetime import date
from pathlib import Path

from toollab.jsontext import Json
from toollab.models.local import SHORT_NAMES
from toollab.models.model import Model
from toollab.models.recorded import Replay, model_over, recordings_for
from toollab.models.recordings import (
    NOT_MEANING,
    Recording,
    key_of,
    model_folder,
    read_file,
    read_model,
    shipped_lessons,
)

# `toollab record` sets these in a lesson's kernel.
JOURNAL = "TOOLLAB_JOURNAL"  # the file that gets each reply that the lesson uses
SERVER = "TOOLLAB_SERVER"  # the live server's name and version


def recorder(live: Model, model: str | None) -> Model:
    journal = Path(os.environ[JOURNAL])
    lessons = journal.parents[1]
    if model is None:
        return model_over(Recorder(recordings_for(lessons), live, journal), live.name)
    name = SHORT_NAMES.get(model, model)
    kept = read_model(shipped_lessons(), name) | read_model(lessons, name)
    own_journal = model_folder(lessons, name) / journal.name
    return model_over(Recorder(kept, live if live.name == name else None, own_journal), name)


class Recorder(Replay):
    way_on = "Only the model that the lesson names can record this. Choose it, and record again."

    def __init__(self, recordings: dict[str, Recording], live: Model | None, journal: Path) -> None:
        super().__init__(recordings)
        self.live, self.journal = live, journal

    def reply_to(self, request: Json) -> Json:
        key = key_of(request)
        if key not in self.recordings:  # the lesson may have asked through another connect()
            self.recordings |= {found.key: found for found in read_file(self.journal)}
        if key not in self.recordings and self.live:
            self.recordings[key] = _ask(self.live, request)
        reply = super().reply_to(request)
        self.journal.parent.mkdir(exist_ok=True)
        with self.journal.open("a", encoding="utf-8") as journal:
            journal.write(self.recordings[key].line())
        return reply

    def questions_after(self, request: Json) -> list[str]:
        return []  # a lesson records what it names, and not what other lessons happen to ask


def _ask(live: Model, request: Json) -> Recording:
    request = {key: value for key, value in request.items() if key not in NOT_MEANING}
    added = {k: v for k, v in live.template([], {}, False).options.items() if k not in request}
    reply = live.ask({"model": live.name} | added | request, ())
    server = os.environ.get(SERVER, live.provider)
    today, seconds = str(date.today()), round(reply.seconds, 2)
    return Recording(live.name, server, today, seconds, added, request, reply.raw or {})
