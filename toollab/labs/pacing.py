"""Sending many requests to a server that may ask us to slow down."""

import time
from collections.abc import Callable

from toollab.errors import BusyError

TRIES = 4
SECONDS_IF_UNSAID = 1.0
LONGEST_WAIT = 300.0  # a longer one is a day's quota, and no run should sit through that


class Pacer:
    """Waits as long as the server asks, before that request or any other."""

    def __init__(self) -> None:
        self._not_before = 0.0

    @property
    def seconds_to_wait(self) -> float:
        """What is left of the wait that the server last asked for."""
        return max(0.0, self._not_before - time.monotonic())

    @property
    def must_stop(self) -> bool:
        """Whether that wait is too long to sit through."""
        return self.seconds_to_wait > LONGEST_WAIT

    def send(self, request: Callable[[], object]) -> None:
        """Make a request. It is tried again only if the server says when."""
        for tries_left in reversed(range(TRIES)):
            if seconds := self.seconds_to_wait:
                time.sleep(seconds)
            self._not_before = 0.0
            try:
                request()
                return
            except BusyError as error:
                seconds = SECONDS_IF_UNSAID if error.seconds is None else error.seconds
                self._not_before = time.monotonic() + seconds
                if error.seconds is None or self.must_stop or not tries_left:
                    raise
