"""Under `toollab record`: replay what is recorded, ask the live model for the rest, and keep it."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import toollab
from toollab.jsontext import Json
from toollab.models import Model, connect
from toollab.models.connect import go_live
from toollab.models.names import SHORT_NAMES
from toollab.models.recorded import Replay, model_over, recordings_for
from toollab.models.recordings import (
    NOT_MEANING,
    Recording,
    append_to,
    key_of,
    model_folder,
    read_file,
    read_model,
    shipped_lessons,
)
from toollab.models.settings import read_settings


def record_in_this_kernel(journal: str, server: str) -> None:
    """Make the `connect` that the lesson is about to import one that records."""
    lessons = Path(journal).parents[1]
    settings = read_settings(lessons)
    live = go_live(settings.provider, settings, api="chat")
    toollab.connect = Studio(lessons, Path(journal), live, server).connect


@dataclass
class Studio:
    """What recording one lesson takes. Each reply that the lesson uses goes into the journal."""

    lessons: Path
    journal: Path
    live: Model
    server: str  # its name and version

    def connect(self, provider: str | None = None, **options: Any) -> Model:
        """As `toollab.connect`, but what would replay also records."""
        if provider not in (None, "recorded") or options.get("base_url"):
            return connect(provider, **options)
        if options.get("model") is None:
            recorder = Recorder(recordings_for(self.lessons), self.journal, self, may_ask=True)
            return model_over(recorder, self.live.name)
        name = SHORT_NAMES.get(options["model"], options["model"])
        kept = read_model(shipped_lessons(), name) | read_model(self.lessons, name)
        journal = model_folder(self.lessons, name) / self.journal.name
        return model_over(Recorder(kept, journal, self, may_ask=self.live.name == name), name)

    def ask(self, request: Json) -> Recording:
        """The live model's real reply."""
        request = {key: value for key, value in request.items() if key not in NOT_MEANING}
        defaults = self.live.template([], {}, stream=False).options
        added = {key: value for key, value in defaults.items() if key not in request}
        reply = self.live.ask({"model": self.live.name} | added | request, used_ids=())
        today, seconds = str(date.today()), round(reply.seconds, 2)
        return Recording(
            self.live.name, self.server, today, seconds, added, request, reply.raw or {}
        )


class Recorder(Replay):
    """An endpoint that notes each reply that it gives."""

    way_on = "Only the model that the lesson names can record this. Choose it, and record again."

    def __init__(
        self, recordings: dict[str, Recording], journal: Path, studio: Studio, may_ask: bool
    ) -> None:
        super().__init__(recordings)
        self._journal, self._studio, self._may_ask = journal, studio, may_ask

    def reply_to(self, request: Json) -> Json:
        """The recorded reply, which is made now if need be."""
        key = key_of(request)
        if key not in self.recordings:  # the lesson may have asked through another connect()
            self.recordings |= {found.key: found for found in read_file(self._journal)}
        if key not in self.recordings and self._may_ask:
            self.recordings[key] = self._studio.ask(request)
        reply = super().reply_to(request)
        append_to(self._journal, self.recordings[key])
        return reply

    def questions_after(self, request: Json) -> list[str]:
        """None, as a lesson records what it names, and not what other lessons happen to ask."""
        return []
