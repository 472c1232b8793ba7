"""Inside a lesson's kernel, under `toollab record`: finding its live models, and asking them."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import httpx2

import toollab
from toollab.connecting import connect
from toollab.connecting.connect import go_live
from toollab.connecting.course_recordings import (
    SHORT_NAMES,
    SMOLLM2,
    SMOLLM3,
    model_folder,
    recordings_of,
    unnamed_recordings,
)
from toollab.connecting.settings import is_shared_server, read_settings
from toollab.errors import CommandError, ModelError
from toollab.models import Model
from toollab.models.providers import PROVIDERS
from toollab.models.recordings import Recording
from toollab.models.replay import Recorder
from toollab.ollama.install import revive, url_for
from toollab.ollama.server import Ollama
from toollab.text import Json

SECONDS_FOR_A_REPLY = 3600  # two cores take many minutes to read a hundred tools
ON_LLAMA_SERVER = "smollm2-on-llama-server"
HOW_TO_GET = {
    SMOLLM2: "toollab model smollm2",
    **dict.fromkeys(
        [SMOLLM3, f"{SMOLLM3}-think", f"{SMOLLM3}-small"], "python scripts/build_smollm3.py"
    ),
    ON_LLAMA_SERVER: "scripts/serve_with_llama.sh",
}


class Writer(NamedTuple):
    """A live model, with its server's name and version."""

    model: Model
    server: str


def chosen_model(lessons: Path) -> Model | None:
    """The live model that the folder's settings name, if any."""
    settings = read_settings(lessons)
    if settings.provider == "recorded":
        return None
    return go_live(settings.provider, settings, api="chat", timeout=SECONDS_FOR_A_REPLY)


def find_writer(name: str, lessons: Path) -> Writer:
    """The folder's live model if it has this name, or else one that a local server holds."""
    live = chosen_model(lessons)
    if not (live and live.name == name):
        provider, url = _server_with(name)
        settings = read_settings(lessons)
        live = go_live(provider, settings, name, url, api="chat", timeout=SECONDS_FOR_A_REPLY)
    if live.provider != "ollama":
        return Writer(live, live.provider)
    server = Ollama(str(live.client.base_url))
    if not is_shared_server():
        revive(server, lambda progress: None)
    return Writer(live, f"Ollama {server.version()}")


def _server_with(name: str) -> tuple[str, str]:
    if name == ON_LLAMA_SERVER:
        url = PROVIDERS["llama-server"].base_url
        with suppress(httpx2.HTTPError):
            if name in httpx2.get(f"{url}/models", trust_env=False).text:
                return "llama-server", url
    with suppress(CommandError):  # Ollama is not installed
        revive(ollama := Ollama(url := url_for(name)), lambda progress: None)
        if ollama.has(name):
            return "ollama", url
    command = HOW_TO_GET.get(name, f"toollab model {name}")
    raise CommandError(f"It needs {name}, which no server here has. To get it: {command}")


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
        if options.get("prefer"):
            if provider or options.get("model") or options.get("api_key"):
                return connect(provider, **options)  # which refuses that
            options["model"] = options["prefer"]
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
