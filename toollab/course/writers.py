"""Finding the live model that a lesson is to be recorded with, on this computer."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx2

from toollab.connecting.connect import go_live
from toollab.connecting.course_recordings import SMOLLM2, SMOLLM3
from toollab.connecting.settings import is_shared_server, read_settings
from toollab.errors import CommandError
from toollab.local.install import revive, url_for
from toollab.local.ollama import Ollama
from toollab.models import Model
from toollab.models.providers import PROVIDERS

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
