"""The local model. Ollama does the inference; we start it, and fetch or build a model for it."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from toollab.errors import CommandError
from toollab.models.client import is_loopback

SMOLLM2 = "toollab-smollm2"
SMOLLM2_REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMOLLM2_FILES = [
    "config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]
# Ollama picks a pre-tokenizer by recognising its pattern, and does not know SmolLM2's. Its default
# cuts spaces off punctuation, which garbles JSON. This pattern, Qwen2's, is one that it knows, and
# it splits text much as SmolLM2 was trained to.
KNOWN_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|"
    r" ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
HOW_TO_INSTALL = (
    "Ollama is not installed. Get it from https://ollama.com/download, or with conda:\n"
    '  conda install -c conda-forge "ollama=*=cpu*"\n'
    "Until then, the lessons run on recorded replies (`toollab model recorded`)."
)


class Ollama:
    def __init__(self, base_url: str) -> None:
        self.url = base_url.rstrip("/").removesuffix("/v1")
        host = urlsplit(self.url).netloc.replace("localhost", "127.0.0.1")
        self._env = os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}

    def version(self) -> str | None:
        """None if it is not running."""
        with suppress(httpx2.HTTPError, ValueError, KeyError, TypeError):
            return str(self._get("version").json()["version"])
        return None

    def has(self, model: str) -> bool:
        names = {entry["name"] for entry in self._get("tags").json()["models"]}
        return bool(names & {model, f"{model}:latest"})

    def ensure_running(self, log: Path) -> None:
        if self.version():
            return
        if not is_loopback(self.url) or urlsplit(self.url).hostname in ("0.0.0.0", "::"):
            raise CommandError(f"No Ollama answers at {self.url}. Start it on that machine.")
        command = [_program(), "serve"]
        print(f"Starting Ollama at {self.url}. It stays up after this command; its log is {log}.")
        log.parent.mkdir(exist_ok=True)
        with log.open("ab") as output:
            server = subprocess.Popen(
                command,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + 60
        while not self.version():
            if server.poll() is not None or time.monotonic() > deadline:
                server.terminate()
                raise CommandError(f"Ollama did not start. Its reason is at the end of {log}.")
            time.sleep(0.2)

    def pull(self, model: str) -> None:
        cure = (
            "Check the name and your network. Where Ollama's registry is out of reach, "
            "`toollab model smollm2` builds a model from Hugging Face or from a folder."
        )
        self._run(["pull", "--", model], f"Ollama could not pull {model}. {cure}")

    def build_smollm2(self, weights: Path | None) -> None:
        program = _program()  # checked before 3.4 GB is fetched
        weights = weights or _download_smollm2()
        if missing := [name for name in SMOLLM2_FILES if not (weights / name).is_file()]:
            raise CommandError(f"{weights} lacks {', '.join(missing)} of {SMOLLM2_REPOSITORY}.")
        print(f"Converting it with {program}. This takes a few minutes.")
        with tempfile.TemporaryDirectory() as folder:  # a copy, as Ollama will not follow links
            for name in SMOLLM2_FILES:
                shutil.copyfile(weights / name, Path(folder, name))
            _set_known_split(Path(folder, "tokenizer.json"))
            recipe = shutil.copy(Path(__file__).with_name("smollm2.Modelfile"), folder)
            arguments = ["create", SMOLLM2, "--quantize", "q4_K_M", "--file", recipe]
            self._run(arguments, "Ollama could not convert SmolLM2. It needs about 12 GB of disk.")

    def _get(self, path: str) -> httpx2.Response:
        return httpx2.get(f"{self.url}/api/{path}", trust_env=not is_loopback(self.url), timeout=5)

    def _run(self, arguments: list[str], failure: str) -> None:
        if subprocess.run([_program(), *arguments], env=self._env).returncode:
            raise CommandError(failure)


def _program() -> str:
    if found := shutil.which("ollama"):
        return found
    raise CommandError(HOW_TO_INSTALL)


def _download_smollm2() -> Path:
    from huggingface_hub import snapshot_download

    print(f"Downloading {SMOLLM2_REPOSITORY} (3.4 GB).")
    try:
        return Path(snapshot_download(SMOLLM2_REPOSITORY, allow_patterns=SMOLLM2_FILES))
    except Exception as error:
        raise CommandError(
            f"The download failed ({type(error).__name__}). Set HF_ENDPOINT to a mirror, or get "
            "the files another way and pass --weights FOLDER."
        ) from error


def _set_known_split(path: Path) -> None:
    tokenizer = json.loads(path.read_bytes())
    split = {"type": "Split", "pattern": {"Regex": KNOWN_SPLIT}}
    tokenizer["pre_tokenizer"]["pretokenizers"].insert(0, split)
    path.write_text(json.dumps(tokenizer), encoding="utf-8")
