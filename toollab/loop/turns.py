"""One thread at a time moves a conversation."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from toollab.tools.running import cancellations, stop_if_cancelled

T = TypeVar("T")


class Turns:
    """A lock that a cancelled move gives up at once, if it is only waiting for the model.

    A request cannot be stopped from another thread. So that thread is left with the old lock,
    and drops the reply when it comes.
    """

    def __init__(self) -> None:
        self._lock, self._handover = threading.RLock(), threading.Lock()
        self._waiting: tuple[threading.Event, ...] = ()  # what cancels the move that is waiting

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Wait until no other thread is moving the conversation."""
        while True:
            with (lock := self._lock):
                if lock is self._lock:
                    yield
                    return

    def wait_for_reply(self, ask: Callable[[], T]) -> T:
        """Make a request, during which this move may be left behind."""
        if not (mine := cancellations()):
            return ask()
        with self._handover:
            stop_if_cancelled()
            self._waiting = mine
        try:
            return ask()
        finally:
            with self._handover:
                if self._waiting is mine:
                    self._waiting = ()
            stop_if_cancelled()

    def leave_behind(self, cancelled: threading.Event) -> bool:
        """Free the conversation if this cancelled move is waiting for a reply, and say so."""
        with self._handover:
            if cancelled not in self._waiting[-1:]:
                return False
            self._lock, self._waiting = threading.RLock(), ()
            return True
