"""Keeping recordings in files, and matching a request to a recording by its meaning."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from toollab.errors import ModelError
from toollab.models.responses_server import as_chat, is_for_responses
from toollab.text import Json, dumps

FORMAT = 1
OUR_START = re.compile(rb'"added_options"|^\s*\{"format": \d+(\}|, "model")')
NOT_MEANING = ("model", "stream", "stream_options")
SAY_NOTHING: list[tuple[str, object]] = [("required", []), ("strict", False), ("items", {})]


@dataclass
class Recording:
    """One request, and what a real model replied to it."""

    model: str
    server: str
    date: str
    seconds: float
    added_options: Json  # what the recorder sent beyond the lesson's request
    request: Json
    reply: Json
    key: str = field(init=False, repr=False)  # equal for requests that mean the same

    def __post_init__(self) -> None:
        self.key = key_of(self.request)

    @cached_property
    def meaning(self) -> Json:
        """The request, without the parts that cannot change the reply."""
        return meaning(self.request)

    def line(self) -> str:
        """Return the recording as a line of its file."""
        fields = {name: value for name, value in asdict(self).items() if name != "key"}
        return dumps({"format": FORMAT} | fields) + "\n"


_last_read: dict[Path, tuple[bytes, list[Recording]]] = {}


def read_file(path: Path) -> list[Recording]:
    """Return the recordings in a file. A file that some other program wrote has none."""
    if not path.is_file():
        return []
    with path.open("rb") as file:
        start = file.read(1000)
        if not OUR_START.search(start):
            return []
        content = start + file.read()
    if path.name.endswith(".unfinished.jsonl"):  # its last line may be half written
        content = content[: content.rfind(b"\n") + 1]
    # A file grows a line at a time, so only the lines after those that were last read are parsed.
    before, parsed = _last_read.get(path, (b"", []))
    if not content.startswith(before):
        before, parsed = b"", []
    found = parsed + _parse(path, content[len(before) :], before.count(b"\n") + 1)
    if content.endswith(b"\n"):
        _last_read[path] = content, found
    return list(found)


def append_to(path: Path, recording: Recording) -> None:
    """Add a whole line, or else leave the file as it was."""
    with writing(path), path.open("ab+", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        unwritten = (b"" if file.read(1) in (b"", b"\n") else b"\n") + recording.line().encode()
        try:
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failed write as a ModelError. The SDK would take it for an error of the network."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise ModelError(
            f"The reply could not be written to {path} ({error.strerror or error}).\n"
            "Make room, or make the file writable, and try the step again."
        ) from None


def _parse(path: Path, content: bytes, first_number: int) -> list[Recording]:
    recordings = []
    for number, line in enumerate(content.splitlines(), first_number):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if fields.pop("format") > FORMAT:
                raise ModelError(f"{path} was recorded by a newer toollab. Upgrade toollab.")
            recordings.append(Recording(**fields))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise ModelError(
                f"Line {number} of {path} is damaged. Move the file out of that folder: the "
                "course's own recordings are then used, and any others can be recorded again. "
                "If that line is only half written, take it out and keep the rest."
            ) from None
    return recordings


def key_of(request: Json) -> str:
    """Return text that is equal for two requests that mean the same."""
    return json.dumps(meaning(request), sort_keys=True)


def meaning(request: Json) -> Json:
    """Return a request without what cannot matter: call ids, empty fields and JSON's layout."""
    if is_for_responses(request):  # its reply has another shape, so it matches no other API's
        request = as_chat(request) | {"api": "responses"}
    numbers: dict[str, int] = {}
    messages, calls_seen = [], 0
    for message in request["messages"]:
        content = message.get("content") or ""
        meant = {"role": message["role"], "content": content}
        for call in message.get("tool_calls") or []:
            calls_seen += 1
            numbers[call["id"]] = calls_seen
            function = call["function"]
            meant.setdefault("calls", []).append([function["name"], _data(function["arguments"])])
        if message["role"] == "tool":
            meant |= {"content": _data(content), "answers": numbers[message["tool_call_id"]]}
        messages.append(meant)
    rest = {key: value for key, value in request.items() if key not in NOT_MEANING}
    tools = _tools_meant(json.dumps(request.get("tools") or []))
    return rest | {"messages": messages, "tools": tools}


def _data(text: Any) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(text)
    return text


@lru_cache(maxsize=256)  # hundreds of recordings share their tools
def _tools_meant(text: str) -> Any:
    return _without_filler(json.loads(text))


def _without_filler(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_filler(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        is_label = key == "title" and isinstance(item, str)  # a library's, and not a parameter
        # An open dict gets empty `properties` only because OpenAI wants the keyword.
        is_padding = (key, item) == ("properties", {}) and value.get("additionalProperties")
        if is_label or is_padding or (key, item) in SAY_NOTHING:
            continue
        is_unordered = key == "required" and isinstance(item, list)
        kept[key] = sorted(item, key=str) if is_unordered else _without_filler(item)
    return kept
