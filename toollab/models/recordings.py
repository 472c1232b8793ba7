"""Recordings on disk, and how a request is matched to one by its meaning."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from toollab.errors import ModelError
from toollab.jsontext import Json, clip, dumps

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
        return key_of(self.request)

    def line(self) -> str:
        return dumps({"format": FORMAT} | asdict(self)) + "\n"


def shipped_lessons() -> Path:
    """The course: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"


def read_folder(lessons: Path) -> dict[str, Recording]:
    files = sorted((lessons / FOLDER).resolve().glob("*.jsonl"))
    return {found.key: found for path in files for found in read_file(path)}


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


def difference(request: Json, recordings: list[Recording]) -> str:
    """Say, in a sentence, how a request differs from the nearest recorded one."""
    if not recordings:
        return "There are no recordings here."
    mine = _parts(request)
    others = [_parts(recording.request) for recording in recordings]

    def differing(theirs: dict[str, str]) -> list[str]:
        return [name for name in mine | theirs if mine.get(name) != theirs.get(name)]

    def likeness(theirs: dict[str, str]) -> float:
        name = differing(theirs)[0]
        return SequenceMatcher(None, mine.get(name, "")[:300], theirs.get(name, "")[:300]).ratio()

    if not all(map(differing, others)):
        return "It differs from the nearest recording in which call a result answers."
    fewest = min(len(differing(theirs)) for theirs in others)
    nearest = max((x for x in others if len(differing(x)) == fewest), key=likeness)
    name = differing(nearest)[0]
    now, then = mine.get(name, "(none)"), nearest.get(name, "(none)")
    shared = next((i for i, (a, b) in enumerate(zip(now, then, strict=False)) if a != b), len(then))
    start = max(0, min(shared, len(now)) - 60)
    now, then = (("…" if start else "") + clip(text[start:], 140) for text in (now, then))
    return (
        f"It differs from the nearest recording in {name}:\n  yours:    {now}\n  recorded: {then}"
    )


def _parts(request: Json) -> dict[str, str]:
    meant = meaning(request)
    parts = {}
    for number, message in enumerate(meant.pop("messages"), 1):
        shown = message.get("calls") or message["content"]
        parts[f"message {number} ({message['role']})"] = dumps(shown)
    tools = [entry["function"] for entry in meant.pop("tools")]
    parts["the tools on offer"] = ", ".join(entry["name"] for entry in tools) or "(none)"
    for entry in tools:
        parts[f"the definition of {entry['name']}"] = json.dumps(
            entry, sort_keys=True, ensure_ascii=False
        )
    return parts | {"the options": dumps(meant)}
