"""`recording()`: one file of the user's own, for their tests."""

from contextlib import nullcontext
from datetime import date
from pathlib import Path
from time import perf_counter

from toollab.errors import ModelError
from toollab.files import lock_for
from toollab.jsontext import Json
from toollab.models.model import Model
from toollab.models.recorded import Replay, model_over
from toollab.models.recordings import NOT_MEANING, Recording, append_to, key_of, read_file, writing
from toollab.models.relay import Relay


def recording(path: str | Path, live: Model | None = None) -> Model:
    """A Model that replays one file of your own, so that your tests need no model.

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
    return model_over(OwnRecording(path, writer), writer.name if writer else "")


class OwnRecording(Replay):
    """Replays a file, and adds to it if there is a live model."""

    way_on = "To record it, run this once with a live model: recording(path, live=connect(...))."

    def __init__(self, path: Path, live: Model | None) -> None:
        with lock_for(path) if live else nullcontext():  # another test may be adding a line
            super().__init__(_recordings_in(path))
            self._size = _size_of(path)  # when it was last read or written here
        self._unwritten: dict[str, Recording] = {}  # paid for, so a full disk must not lose them
        self._path, self._live, self._relay = path, live, Relay()

    def live_model(self) -> Model | None:
        """The one that is being recorded, if any."""
        return self._live

    def reply_to(self, request: Json) -> Json:
        """The recorded reply, which is made now if it can be."""
        if self._live and (key := key_of(request)) not in self.recordings:
            new = self._unwritten[key] = self._unwritten.get(key) or self._ask(self._live, request)
            self._keep(new)
            self._unwritten.pop(key, None)
        return super().reply_to(request)

    def _ask(self, live: Model, request: Json) -> Recording:
        request = {key: value for key, value in request.items() if key not in NOT_MEANING}
        defaults = live.template([], {}, stream=False).options
        added = {key: value for key, value in defaults.items() if key not in request}
        started = perf_counter()
        reply = self._relay.completion(live, request)
        seconds = round(perf_counter() - started, 2)
        today = str(date.today())
        return Recording(live.name, live.provider, today, seconds, added, request, reply)

    def _keep(self, new: Recording) -> None:
        """Another test may have added to the file meanwhile. The first reply to a request stays."""
        with writing(self._path), lock_for(self._path):
            if _size_of(self._path) != self._size:
                self.recordings = _recordings_in(self._path)
            if new.key not in self.recordings:
                append_to(self._path, new)
                self.recordings[new.key] = new
            self._size = _size_of(self._path)


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _recordings_in(path: Path) -> dict[str, Recording]:
    found = read_file(path)
    if path.exists() and not found and (path.is_dir() or path.read_bytes().strip()):
        raise ModelError(f"{path} is not a file of recordings, and was left alone. Name another.")
    return {one.key: one for one in found}
