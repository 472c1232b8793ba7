"""Building the recorded model, from its weights on Hugging Face."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock, Timeout

from toollab.connecting.course_recordings import SMOLLM2
from toollab.errors import CommandError
from toollab.language import tr
from toollab.ollama.download import download, size_and_tag
from toollab.ollama.program import cache, log_file
from toollab.ollama.server import Ollama, Progress, Report

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
FILES = [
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


def check_weights(folder: Path) -> None:
    """Refuse a folder that lacks one of the model's files."""
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise CommandError(f"{folder} lacks {', '.join(missing)} of {REPOSITORY}.")


def build(server: Ollama, program: str, weights: Path | None, report: Report) -> None:
    """Make the model in this server, from these files or from a download."""
    downloads = cache() / "smollm2"
    downloads.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(cache() / "smollm2.lock", timeout=0):
            files = [
                weights / name if weights else _fetch(name, downloads, report) for name in FILES
            ]
            report(Progress(tr("Converting {model}. This takes a few minutes.", model=REPOSITORY)))
            _convert(server, program, files)
            shutil.rmtree(downloads)
    except Timeout:
        raise CommandError("Another notebook or terminal is building it. Wait for that.") from None


def _fetch(name: str, downloads: Path, report: Report) -> Path:
    target, hub = downloads / name, os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    if not target.exists():
        try:
            url = f"{hub.rstrip('/')}/{REPOSITORY}/resolve/main/{name}"
            doing = tr("Downloading {file} of {model}.", file=name, model=REPOSITORY)
            download(url, *size_and_tag(url), target, doing, report)
        except Exception as error:
            raise CommandError(
                f"The download failed: {error}\nTry again, and it goes on from where it stopped. "
                "Or set HF_ENDPOINT to a mirror, or get the files another way and run "
                "`toollab model smollm2 --weights FOLDER`."
            ) from error
    return target


def _convert(server: Ollama, program: str, files: list[Path]) -> None:
    # On copies, as Ollama will not follow links; and in the cache, as /tmp may be small.
    with tempfile.TemporaryDirectory(dir=cache()) as folder, log_file().open("ab") as log:
        for path in files:
            shutil.copyfile(path, Path(folder, path.name))
        _set_known_split(Path(folder, "tokenizer.json"))
        recipe = shutil.copy(Path(__file__).with_name("smollm2.Modelfile"), folder)
        command = [program, "create", SMOLLM2, "--quantize", "q4_K_M", "--file", recipe]
        if subprocess.run(command, env=server.environment(), stdout=log, stderr=log).returncode:
            raise CommandError(
                "Ollama could not convert SmolLM2. It needs about 12 GB of disk. "
                f"Its reason is at the end of {log_file()}."
            )


def _set_known_split(path: Path) -> None:
    tokenizer = json.loads(path.read_bytes())
    split = {"type": "Split", "pattern": {"Regex": KNOWN_SPLIT}}
    tokenizer["pre_tokenizer"]["pretokenizers"].insert(0, split)
    path.write_text(json.dumps(tokenizer), encoding="utf-8")
