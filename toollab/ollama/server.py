"""An Ollama server, through its own API. It does the inference; we only give it a model."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx2

from toollab.errors import CommandError
from toollab.language import tr
from toollab.models.http import is_loopback
from toollab.text import Json, clip

# Ollama's default is 4,096. One result of Chat's max_result_chars can be over 8,000 tokens.
CONTEXT_TOKENS = 16_384
SECONDS_TO_LOAD = 300


@dataclass(frozen=True)
class Progress:
    """What is being done, and for a download, how far it is."""

    doing: str
    bytes_done: int = 0
    bytes_in_all: int = 0  # 0 where the job is no download


Report = Callable[[Progress], None]


@dataclass
class Ollama:
    """The server at this URL, which may not be running."""

    url: str

    def __post_init__(self) -> None:
        self.url = self.url.rstrip("/").removesuffix("/v1")

    @property
    def can_be_started_here(self) -> bool:
        """Whether the URL is this computer's, and for it alone."""
        return is_loopback(self.url) and urlsplit(self.url).hostname not in ("0.0.0.0", "::")

    @property
    def _address(self) -> str:
        """Ollama listens on IPv4 alone, and Windows would first spend 2 s on ::1."""
        return re.sub(r"(?<=//)localhost(?=[:/]|$)", "127.0.0.1", self.url)

    def environment(self) -> dict[str, str]:
        """What points the `ollama` program at this server."""
        host = urlsplit(self._address).netloc
        return os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}

    def version(self) -> str | None:
        """None if it is not running."""
        with suppress(CommandError, KeyError, TypeError):
            return str(self._ask("version")["version"])
        return None

    def has(self, model: str) -> bool:
        """Whether it holds this model."""
        names = {entry["name"] for entry in self._ask("tags")["models"]}
        return bool(names & {model, f"{model}:latest"})

    def pull(self, model: str, report: Report) -> None:
        """Ollama keeps what has arrived, so a pull that is stopped goes on from there."""
        try:
            self._pull(model, report)
        except (httpx2.HTTPError, ValueError) as error:
            raise CommandError(
                f"Ollama could not pull {model}: {clip(str(error))}\n"
                "Check the name and your network. Where Ollama's registry is out of reach, choose "
                "the recorded model (`toollab model smollm2`), which comes from Hugging Face."
            ) from error

    def _pull(self, model: str, report: Report) -> None:
        with (
            self._client(SECONDS_TO_LOAD) as client,
            client.stream("POST", "pull", json={"model": model}) as response,
        ):
            for event in map(json.loads, filter(None, response.iter_lines())):
                if "error" in event:
                    raise ValueError(event["error"])
                if event.get("status") == "success":
                    return
                done, in_all = event.get("completed", 0), event.get("total", 0)
                report(Progress(tr("Downloading {model}.", model=model), done, in_all))
        raise ValueError("the download broke off")

    def contexts(self, model: str) -> tuple[int, int]:
        """The tokens of context that this server gives the model, and the most that it can use."""
        facts = self._ask("show", {"model": model})["model_info"]
        self._ask("generate", {"model": model, "stream": False})  # with no prompt, only loads it
        names = (model, f"{model}:latest")
        given = [one["context_length"] for one in self._ask("ps")["models"] if one["name"] in names]
        return given[0], facts[f"{facts['general.architecture']}.context_length"]

    def copy_with_context(self, model: str, name: str, tokens: int) -> None:
        """The copy shares the model's weights, so it takes no room on the disk."""
        recipe = {"model": name, "from": model, "parameters": {"num_ctx": tokens}}
        self._ask("create", recipe | {"stream": False})

    def _ask(self, path: str, body: Json | None = None) -> Json:
        try:
            with self._client(SECONDS_TO_LOAD if body else 5) as client:
                response = client.request("POST" if body else "GET", path, json=body)
            answer: Json = response.json()
        except (httpx2.HTTPError, ValueError) as error:
            raise CommandError(f"Ollama at {self.url} did not answer: {error}") from error
        if response.is_error:
            raise CommandError(f"Ollama at {self.url} refused: {clip(response.text)}")
        return answer

    def _client(self, timeout: float) -> httpx2.Client:
        url, use_proxy = f"{self._address}/api/", not is_loopback(self.url)
        return httpx2.Client(base_url=url, trust_env=use_proxy, timeout=timeout)
