"""Under `toollab record`: replay what is recorded, ask a live model for the rest, and keep it."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import toollab
from toollab.course.writers import Writer, find_writer
from toollab.errors import CommandError, ModelError
from toollab.jsontext import Json
from toollab.models import Model, connect
from toollab.models.names import SHORT_NAMES
from toollab.models.recorded import Replay, model_over, recordings_of, unnamed_recordings
from toollab.models.recordings import (
    NOT_MEANING,
    Recording,
    append_to,
    key_of,
    model_folder,
    read_file,
)


def record_in_this_kernel(journal: str, usual: str, trouble: str) -> None:
    """Make the `connect` that the lesson is about to import one that records."""
    toollab.connect = Studio(Path(journal).parents[1], Path(journal), usual, Path(trouble)).connect


@dataclass
class Studio:
    """What recording one lesson takes. Each reply that the lesson uses goes into the journal."""

    lessons: Path
    journal: Path
    usual: str  # the model that answers plain connect()
    trouble: Path  # for why a reply could not be recorded, since a lesson may catch the error
    _writers: dict[str, Writer] = field(default_factory=dict)

    def connect(self, provider: str | None = None, **options: Any) -> Model:
        """As `toollab.connect`, but what would replay also records."""
        if provider not in (None, "recorded") or options.get("base_url"):
            return connect(provider, **options)
        if options.get("model") is None:
            kept = recordings_of(self.lessons, self.usual) | unnamed_recordings(self.lessons)
            return model_over(Recorder(kept, self.journal, self, self.usual), self.usual)
        name = SHORT_NAMES.get(options["model"], options["model"])
        journal = model_folder(self.lessons, name) / self.journal.name
        return model_over(Recorder(recordings_of(self.lessons, name), journal, self, name), name)

    def ask(self, name: str, request: Json) -> Recording:
        """This model's real reply. After one failure no more is asked, as the run is lost."""
        if not self.trouble.exists():
            try:
                return self._ask(name, request)
            except (CommandError, ModelError) as error:
                self.trouble.write_text(str(error), encoding="utf-8")
        raise ModelError(self.trouble.read_text(encoding="utf-8"))

    def _ask(self, name: str, request: Json) -> Recording:
        if name not in self._writers:
            self._writers[name] = find_writer(name, self.lessons)
        live, server = self._writers[name]
        request = {key: value for key, value in request.items() if key not in NOT_MEANING}
        defaults = live.template([], {}, stream=False).options
        added = {key: value for key, value in defaults.items() if key not in request}
        reply = live.ask({"model": name} | added | request, used_ids=())
        today, seconds = str(date.today()), round(reply.seconds, 2)
        return Recording(name, server, today, seconds, added, request, reply.raw or {})


class Recorder(Replay):
    """An endpoint that notes each reply that it gives."""

    def __init__(
        self, recordings: dict[str, Recording], journal: Path, studio: Studio, model: str
    ) -> None:
        super().__init__(recordings)
        self._journal, self._studio, self._model = journal, studio, model

    def reply_to(self, request: Json) -> Json:
        """The recorded reply, which is made now if need be."""
        key = key_of(request)
        if key not in self.recordings:  # the lesson may have asked through another connect()
            self.recordings |= {found.key: found for found in read_file(self._journal)}
        if key not in self.recordings:
            self.recordings[key] = self._studio.ask(self._model, request)
        append_to(self._journal, self.recordings[key])
        return super().reply_to(request)

    def questions_after(self, request: Json) -> list[str]:
        """None, as a lesson records what it names, and not what other lessons happen to ask."""
        return []
