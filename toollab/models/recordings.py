"""Recordings on disk, and how a request is matched to one by its meaning."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from toollab.errors import ModelError
from toollab.jsontext import Json, dumps

FORMAT = 1
FOLDER = "recordings"
NOT_MEANING = ("model", "stream", "stream_options")


@dataclass(frozen=True)
class Recording:
    model: str
    server: str
    date: str
    seconds: float
    added_options: Json  # what the recorder sent beyond the lesson's request
    request: Json
    reply: Json

    @cached_property
    def key(self) -> str:
        return json.dumps(self.meaning, sort_keys=True)

    @cached_property
    def meaning(self) -> Json:
        return meaning(self.request)

    def line(self) -> str:
        return dumps({"format": FORMAT} | asdict(self)) + "\n"


def shipped_lessons() -> Path:
    """The course: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"


def read_folder(lessons: Path) -> dict[str, Recording]:
    """The recordings that answer when no model is named."""
    files = sorted((lessons / FOLDER).resolve().glob("*.jsonl"))
    return {found.key: found for path in files for found in read_file(path)}


def read_model(lessons: Path, model: str) -> dict[str, Recording]:
    """All of one model's recordings."""
    files = sorted(model_folder(lessons, model).resolve().glob("*.jsonl"))
    apart = {found.key: found for path in files for found in read_file(path)}
    return {key: x for key, x in read_folder(lessons).items() if x.model == model} | apart


def model_folder(lessons: Path, model: str) -> Path:
    """A model that lessons ask for by name is kept apart, as it answers the same requests."""
    return lessons / FOLDER / quote(model, safe="")


def read_file(path: Path) -> list[Recording]:
    return _parse(path, path.read_bytes()) if path.exists() else []


@cache
def _parse(path: Path, content: bytes) -> list[Recording]:
    recordings = []
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if fields.pop("format") > FORMAT:
                raise ModelError(f"{path} was recorded by a newer toollab. Upgrade toollab.")
            recordings.append(Recording(**fields))
            _ = recordings[-1].key
        except (ValueError, TypeError, KeyError, AttributeError):
            raise ModelError(
                f"Line {number} of {path} is not a recording. Delete the file: the course's own "
                "recordings are then used, and `toollab record` makes any others again."
            ) from None
    return recordings


def key_of(request: Json) -> str:
    return json.dumps(meaning(request), sort_keys=True)


def meaning(request: Json) -> Json:
    """The request without what cannot matter: call ids, empty fields and JSON's layout."""
    numbers: dict[str, int] = {}
    messages, calls_seen = [], 0
    for message in request["messages"]:
        content = message.get("content") or ""
        meant = {"role": message["role"], "content": content}
        for call in message.get("tool_calls") or []:
            numbers[call["id"]] = calls_seen = calls_seen + 1
            function = call["function"]
            meant.setdefault("calls", []).append([function["name"], _data(function["arguments"])])
        if message["role"] == "tool":
            meant |= {"content": _data(content), "answers": numbers[message["tool_call_id"]]}
        messages.append(meant)
    rest = {key: value for key, value in request.items() if key not in NOT_MEANING}
    return rest | {"messages": messages, "tools": _unordered(request.get("tools") or [])}


def _data(text: Any) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(text)
    return text


def _unordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: sorted(x, key=str) if key == "required" and isinstance(x, list) else _unordered(x)
            for key, x in value.items()
            if (key, x) not in (("required", []), ("strict", False))
            and not (key == "title" and isinstance(x, str))  # a library's label, not a parameter
        }
    return [_unordered(item) for item in value] if isinstance(value, list) else value
