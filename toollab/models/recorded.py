"""Replaying what a real model replied, alone or with a live model behind it."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from toollab.errors import ModelError, NoReplyError
from toollab.jsontext import Json
from toollab.models.client import offline_client
from toollab.models.misses import explain_miss, next_questions
from toollab.models.model import Model
from toollab.models.names import SHORT_NAMES, SMOLLM2
from toollab.models.offline import Endpoint
from toollab.models.recordings import Recording, key_of, read_folder, read_model, shipped_lessons
from toollab.models.relay import Relay
from toollab.runtime import IN_BROWSER

GO_ON = "run this in a new cell:\n  from toollab.widgets import go_on; go_on()"


def recorded(lessons: Path, model: str | None = None) -> Model:
    """A Model that only replays."""
    return model_over(Replay(recordings_for(lessons, model)), "" if model else SMOLLM2)


def recordings_for(lessons: Path, model: str | None = None) -> dict[str, Recording]:
    """A lesson folder's own recordings come first, so it outlives the release that made it."""
    if model is None:
        found: dict[str, Recording] = {}
        for name in SHORT_NAMES.values():  # what a lesson asked of one by name fills the gaps
            found = recordings_of(lessons, name) | found
        return found | unnamed_recordings(lessons)
    name = SHORT_NAMES.get(model, model)
    if found := recordings_of(lessons, name):
        return found
    raise ModelError(
        f"There are no recordings of {model!r}. The course has {' and '.join(SHORT_NAMES)}. "
        'For a live model, name a provider too: connect("ollama", model=...).'
    )


def unnamed_recordings(lessons: Path) -> dict[str, Recording]:
    """Those of lessons that name no model."""
    return read_folder(shipped_lessons()) | read_folder(lessons)


def recordings_of(lessons: Path, name: str) -> dict[str, Recording]:
    """All of one model's."""
    return read_model(shipped_lessons(), name) | read_model(lessons, name)


def model_over(replay: "Replay", name: str = "") -> Model:
    """A Model on this endpoint. With no name, it has that of most of its recordings' writer."""
    names = Counter(recording.model for recording in replay.recordings.values())
    name = name or max(names, key=names.__getitem__, default="nobody")
    return Model(offline_client(replay, "recorded"), name)


class Replay(Endpoint):
    """An endpoint that gives only recorded replies."""

    source = "recorded"
    way_on = (
        'connect("recorded") never goes live; plain connect() can. '
        f"To take the model's seat, {GO_ON}"
    )

    def __init__(self, recordings: dict[str, Recording]) -> None:
        self.recordings = recordings

    def reply_to(self, request: Json) -> Json:
        """The reply to this very request, or a NoReplyError that says how to go on."""
        if found := self.recordings.get(key_of(request)):
            return found.reply
        raise NoReplyError(explain_miss(request, self.recordings.values()), self.way_on)

    def original(self, request: Json) -> tuple[str, float] | None:
        """The model that wrote the recorded reply, and the seconds that it took."""
        found = self.recordings.get(key_of(request))
        return (found.model, found.seconds) if found else None

    def questions_after(self, request: Json) -> list[str]:
        """The recorded questions that can follow these messages."""
        return next_questions(request, self.recordings.values())


class RecordedFirst(Replay):
    """Looks at the lesson folder's settings at each miss, so a new choice needs no restart."""

    way_on = f"To take the model's seat, or to get a live model, {GO_ON}"
    if not IN_BROWSER:
        way_on += (
            "\nIn a terminal, `toollab model` gets one too. "
            "Add --recorded-first to keep the recordings."
        )

    def __init__(self, lessons: Path, live_model: Callable[[], Model | None]) -> None:
        super().__init__(recordings_for(lessons))
        self.lessons, self._live_model, self._relay = lessons, live_model, Relay()

    def live_model(self) -> Model | None:
        """The one that the settings name at this moment, if any."""
        return self._live_model()

    def reply_to(self, request: Json) -> Json:
        """The reply to this very request, or a NoReplyError that says how to go on."""
        if self.original(request) is None and (live := self.live_model()):
            # Only the raw client comes this way, and it has no step to carry the label.
            print(f"[not recorded, so this reply is live: {live.name}]")
            return self._relay.completion(live, request)
        return super().reply_to(request)
