"""`toollab model`: choose where replies come from."""

from getpass import getpass
from pathlib import Path
from typing import Any

from toollab.choosing import Choice, set_up, shared_choice
from toollab.cli.folders import existing_lessons, holds_lessons_or_settings
from toollab.connecting.settings import (
    is_shared_server,
    overriding_variable,
    provider_name,
    read_settings,
    write_settings,
)
from toollab.errors import CommandError
from toollab.ollama.install import revive, usual_url
from toollab.ollama.program import stop_ours
from toollab.ollama.server import Ollama, Progress

RESTART = "In an open lesson, restart the kernel and run it again."
BEHIND = (
    "The recordings answer first, and this model answers the rest, in open lessons too. "
    "The course clock stays stopped. If a lesson was fully live, restart its kernel."
)


def model(
    name: str | None,
    provider: str | None,
    url: str | None,
    weights: Path | None,
    folder: Path | None,
    recorded_first: bool = False,
    stop: bool = False,
    key: bool = False,
) -> None:
    """Set up a live model and prove it with a tool call, or go back to recorded replies."""
    if stop:
        if name or provider or url or weights or recorded_first or key:
            raise CommandError("--stop goes alone. It stops Ollama, and changes no setting.")
        _stop()
        return
    if weights and name != "smollm2":
        raise CommandError("--weights goes with `toollab model smollm2`.")
    if not (name or provider or url) and (shared := shared_choice()):
        name, provider, url = shared.model, shared.provider, shared.url
    provider = provider_name(provider or ("custom" if url and name != "smollm2" else "ollama"))
    goes_back = "recorded" in (name, provider)
    if goes_back and recorded_first:
        raise CommandError("--recorded-first needs a live model to put behind the recordings.")
    folder = existing_lessons(folder, holds_lessons_or_settings)
    if goes_back:
        read_settings(folder)  # a file that cannot be read is explained, and left as it is
        write_settings(folder, "recorded")
    else:
        typed = getpass("The server's key (it is not shown): ") if key else None
        choice = Choice(provider, name or "", url or "", typed, weights, recorded_first)
        with Printer() as printer:
            proof = set_up(choice, folder, printer)
        print(proof)
    print(f"Saved in {folder / '.env'}. {BEHIND if recorded_first else RESTART}")
    if folder.resolve() != Path.cwd():
        print("A program's connect() reads that file only if it is run from that folder.")
    if variable := overriding_variable():
        print(f"But {variable} is set in your environment, and wins over that file. Unset it.")


def _stop() -> None:
    if stop_ours():
        print("Stopped Ollama. `toollab start` starts it again, if it is still your choice.")
    elif Ollama(usual_url()).version():
        raise CommandError("The running Ollama is not toollab's. Stop it the way that it started.")
    else:
        print("No Ollama that toollab started is running.")


def revive_local_server(folder: Path) -> None:
    """Start the folder's Ollama again, if that is its model and it has stopped."""
    settings = read_settings(folder)
    if settings.provider == "ollama" and not is_shared_server():
        revive(Ollama(settings.base_url or usual_url()), lambda progress: print(progress.doing))


class Printer:
    """Prints each stage once, with a bar under a download."""

    def __init__(self) -> None:
        self.doing = ""
        self.bar: Any = None

    def __call__(self, progress: Progress) -> None:
        """Show this progress."""
        from tqdm import tqdm

        if self.bar is not None and self.bar.total != progress.bytes_in_all:
            self._close_bar()
        if progress.doing != self.doing:
            self.doing = progress.doing
            print(self.doing)
        if progress.bytes_in_all and self.bar is None:
            size, done = progress.bytes_in_all, progress.bytes_done
            self.bar = tqdm(total=size, initial=done, unit="B", unit_scale=True, leave=False)
        if self.bar is not None:
            self.bar.update(progress.bytes_done - self.bar.n)

    def _close_bar(self) -> None:
        if self.bar is not None:
            self.bar.close()
        self.bar = None

    def __enter__(self) -> "Printer":
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()
