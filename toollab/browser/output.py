"""Runs in the browser: keeping a cell that prints without end from freezing the page."""

import math
import time
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter

MOST_CHARACTERS, MOST_DISPLAYS = 100_000, 500
WRITES_SENT_AT_ONCE = 200  # nothing can send a batch while code runs, so the first do not wait
SECONDS_BETWEEN_BATCHES = 0.2
CUT = "\n[This cell has shown too much for a browser. The rest of its output is left out.]\n"


class CellOutput:
    """One cell's output, on its way to the page. `send` takes a stream's name and some text."""

    def __init__(self, send: Callable[[str, str], None]) -> None:
        self._send = send
        self._waiting: list[tuple[str, str]] = []
        self._writes = self._characters = self._displays = 0
        self._sent_at, self._is_cut = -math.inf, False

    def write(self, stream: str, text: str) -> None:
        """Take printed text."""
        if self._is_cut:
            return
        self._waiting.append((stream, text[: MOST_CHARACTERS - self._characters]))
        self._writes, self._characters = self._writes + 1, self._characters + len(text)
        is_due = time.monotonic() - self._sent_at > SECONDS_BETWEEN_BATCHES
        if self._characters > MOST_CHARACTERS:
            self._cut()
        elif is_due or self._writes <= WRITES_SENT_AT_ONCE:
            self.flush()

    def counted(self, display: Callable[..., None]) -> Callable[..., None]:
        """`display`, in its turn with the text, until there have been too many."""

        def in_turn(*arguments: object) -> None:
            self._displays += 1
            if self._displays <= MOST_DISPLAYS:
                self.flush()
                display(*arguments)
            elif not self._is_cut:
                self._cut()

        return in_turn

    def flush(self) -> None:
        """Send the text that waits."""
        waiting, self._waiting = self._waiting, []
        for stream, pieces in groupby(waiting, itemgetter(0)):
            self._send(stream, "".join(text for _, text in pieces))
        self._sent_at = time.monotonic()

    def _cut(self) -> None:
        self._is_cut = True
        self._waiting.append(("stderr", CUT))
        self.flush()
