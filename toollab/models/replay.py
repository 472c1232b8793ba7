"""Replaying what a real model replied, and asking a live one for the rest."""

import time
from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

from toollab.errors import ModelError, NoReplyError
from toollab.files import lock_for
from toollab.models.backend import Backend
from toollab.models.misses import explain_miss, next_questions
from toollab.models.model import Model
from toollab.models.providers import WithItsReply, provider_named
from toollab.models.recordings import NOT_MEANING, Recording, append_to, key_of, read_file, writing
from toollab.models.reply import Reply
from toollab.models.responses_server import as_chat, is_for_responses
from toollab.models.tokens import logprobs_of
from toollab.text import Json


def recording(path: str | Path, live: Model | None = None) -> Model:
    """Return a Model that replays one file of your own, so that your tests need no model.

        recording("replies.jsonl", live=connect("ollama"))  # once, to record
        recording("replies.jsonl")                          # ever after

    Args:
        path: The file. It holds every message that was sent, and no key.
        live: A live model, which is asked for what the file lacks. Its replies are added.
    """
    path = Path(path).resolve()
    if live is None and not path.is_file():
        raise ModelError(f"There is no file {path}. To record it, give a live model as live=.")
    writer = live.live if isinstance(live, Model) else None
    if live is not None and writer is None:
        raise ModelError(
            f"Only a live model can be recorded, and this is {live!r}. "
            'Give one such as connect("ollama"), or leave live= out.'
        )
    if writer:
        return Recorder(path, writer).model(writer.name)
    way_on = "To record it, run this once with a live model: recording(path, live=connect(...))."
    return Replay(_recordings_in(path), way_on).model()


class Replay(Backend):
    """A backend that gives recorded replies. `way_on` is what it advises if it has none."""

    source = "recorded"

    def __init__(self, recordings: dict[str, Recording], way_on: str = "") -> None:
        self.recordings, self._way_on, self._relay = recordings, way_on, Relay()

    def model(self, name: str = "") -> Model:
        """Return a Model on this backend. By default it is named for the commonest writer."""
        names = Counter(recording.model for recording in self.recordings.values())
        name = name or max(names, key=names.__getitem__, default="nobody")
        return Model(self.client(), name, backend=self)

    def recording_of(self, request: Json) -> Recording | None:
        """Return the recording of exactly this request. A near match does not count."""
        return self.recordings.get(key_of(request))

    def reply_to(self, request: Json) -> Json:
        """Return the recorded reply or the fallback's, or raise a NoReplyError with a way on."""
        if live := self.fallback_for(request):
            # A conversation asks that model itself. The raw client has no step to carry the label.
            print(f"[not recorded, so this reply is live: {live.name}]")
            return self._relay.completion(live, as_chat(request))
        if found := self.recording_of(request):
            return found.reply
        raise NoReplyError(explain_miss(request, self.recordings.values()), self._way_on)

    def questions_after(self, request: Json) -> list[str]:
        """Return the recorded questions that can follow this request's messages."""
        return next_questions(request, self.recordings.values())


class Recorder(Replay):
    """A backend that asks a live model for any reply that it lacks, and keeps each in a file."""

    def __init__(self, path: Path, live: Model | None) -> None:
        super().__init__({})
        self._path, self._live = path, live
        self._filed: set[str] = set()  # the keys of those that the file holds
        self._size = -1  # of the file, when it was last read or written here
        self.catch_up()

    def live(self) -> Model | None:
        """Return the live model that is being recorded."""
        return self._live

    def reply_to(self, request: Json) -> Json:
        """Return the recorded reply, and record it first if need be."""
        if (key := key_of(request)) not in self.recordings:
            self.recordings[key] = self.record(request)  # so that a full disk does not lose it
        if key not in self._filed:
            with writing(self._path), lock_for(self._path):
                self._read_if_changed()  # of two replies to one request, the first stays
                if key not in self._filed:
                    append_to(self._path, self.recordings[key])
                    self._filed.add(key)
                    self._size = _size_of(self._path)
        return super().reply_to(request)

    def record(self, request: Json) -> Recording:
        """Return a new recording of the live model's reply to this request."""
        assert self._live
        return self.ask(self._live, self._live.provider, request)

    def ask(self, live: Model, server: str, request: Json) -> Recording:
        """Return a recording of this model's reply, with the name of its `server`."""
        request = {key: value for key, value in request.items() if key not in NOT_MEANING}
        if wants_response := is_for_responses(request):  # so that the reply is the server's own
            live = replace(live, api="responses")
        defaults = live.template([], {}, stream=False).options
        added = {key: value for key, value in defaults.items() if key not in request}
        started = time.perf_counter()
        if wants_response:
            reply = live.ask({"model": live.name} | added | request, ()).raw or {}
        else:
            reply = self._relay.completion(live, request)
        seconds = round(time.perf_counter() - started, 2)
        return Recording(live.name, server, str(date.today()), seconds, added, request, reply)

    def catch_up(self) -> None:
        """Read what other tests or models have added to the file."""
        with lock_for(self._path):
            self._read_if_changed()

    def _read_if_changed(self) -> None:
        if (size := _size_of(self._path)) != self._size:
            filed = _recordings_in(self._path)
            self.recordings |= filed
            self._filed, self._size = set(filed), size


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _recordings_in(path: Path) -> dict[str, Recording]:
    found = read_file(path)
    if path.exists() and not found and (path.is_dir() or path.read_bytes().strip()):
        raise ModelError(f"{path} is not a file of recordings, and was left alone. Name another.")
    return {one.key: one for one in found}


class Relay:
    """A Relay takes Chat Completions requests to a live model, whichever API that speaks."""

    def __init__(self) -> None:
        # The Responses API wants its reasoning back, and a chat message has no place for it.
        self._response_of_call: dict[str, Json | None] = {}

    def completion(self, live: Model, request: Json) -> Json:
        """Return the live model's reply, in the shape of Chat Completions."""
        unsent = {*NOT_MEANING, "messages", "tools"}
        provider, has_tools = provider_named(live.provider), bool(request.get("tools"))
        if not provider.takes_temperature:
            unsent.add("temperature")
        if provider.key_variable:  # several hosted servers refuse one
            unsent.add("seed")
        options = {key: value for key, value in request.items() if key not in unsent}
        if (wanted := options.get("response_format") or {}).get("type") == "json_schema":
            is_taken = provider.takes_answer_schema(has_tools, is_retry=True)
            options["response_format"] = provider.answer_format(wanted) if is_taken else None
        template = live.template(request.get("tools") or [], options, stream=False)
        history = [self._with_its_response(message) for message in request["messages"]]
        reply = live.ask(template.body(history), self._response_of_call)
        if live.api == "chat":
            return reply.raw or {}
        self._response_of_call |= {call.id: reply.raw for call in reply.calls}
        return _as_completion(reply)

    def _with_its_response(self, message: Json) -> WithItsReply:
        if not message.get("tool_calls"):
            return message, None
        # Ollama's `index` is in the recordings, and is no part of a request.
        calls = [{k: v for k, v in call.items() if k != "index"} for call in message["tool_calls"]]
        sendable = {"content": None} | message | {"tool_calls": calls}
        return sendable, self._response_of_call.get(calls[0]["id"])


def _as_completion(reply: Reply) -> Json:
    finish_reason = reply.finish_reason or ("tool_calls" if reply.calls else "stop")
    choice = {"index": 0, "message": reply.message, "finish_reason": finish_reason}
    if entries := logprobs_of(reply.raw):
        choice["logprobs"] = {"content": entries}
    return {
        "id": (reply.raw or {}).get("id", "relayed"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": reply.model,
        "choices": [choice],
        "usage": reply.usage,
    }
