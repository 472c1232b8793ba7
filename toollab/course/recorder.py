"""Under `toollab record`: replay what is recorded, ask a live model for the rest, and keep it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import toollab
from toollab.connecting import connect
from toollab.connecting.course_recordings import (
    SHORT_NAMES,
    model_folder,
    recordings_of,
    unnamed_recordings,
)
from toollab.course.writers import Writer, find_writer
from toollab.errors import CommandError, ModelError
from toollab.models import Model
from toollab.models.recordings import Recording
from toollab.models.replay import Recorder
from toollab.text import Json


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
            name, journal = self.usual, self.journal
            kept = recordings_of(self.lessons, name) | unnamed_recordings(self.lessons)
        else:
            name = SHORT_NAMES.get(options["model"], options["model"])
            journal = model_folder(self.lessons, name) / self.journal.name
            kept = recordings_of(self.lessons, name)
        return LessonRecorder(journal, kept, self, name).model(name)

    def writer(self, name: str) -> Writer:
        """The live model of this name, which is looked for once it is needed."""
        if name not in self._writers:
            self._writers[name] = find_writer(name, self.lessons)
        return self._writers[name]


class LessonRecorder(Recorder):
    """Its file is a journal of the replies that a lesson uses, be they new or kept from before."""

    def __init__(self, journal: Path, kept: dict[str, Recording], studio: Studio, model: str):
        super().__init__(journal, live=None)  # the lesson must see a recorded model
        self.recordings, self._studio, self._model = kept | self.recordings, studio, model

    def record(self, request: Json) -> Recording:
        """The model's real reply. After one failure no more is asked, as the run is lost."""
        self.catch_up()  # the lesson may have asked through another connect()
        studio = self._studio
        if not studio.trouble.exists():
            try:
                return self.recording_of(request) or self.ask(*studio.writer(self._model), request)
            except (CommandError, ModelError) as error:
                studio.trouble.write_text(str(error), encoding="utf-8")
        raise ModelError(studio.trouble.read_text(encoding="utf-8"))

    def questions_after(self, request: Json) -> list[str]:
        """None, as a lesson records what it names, and not what other lessons happen to ask."""
        return []
