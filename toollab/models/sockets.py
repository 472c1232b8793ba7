"""Connections that keep one deadline for a whole exchange, and close when it is cancelled.

The SDK's timeout starts again at every byte, so a server that trickles would never end.
"""

import math
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import httpcore2

from toollab.concurrency import longest_sleep, on_cancel, stop_if_cancelled

BYTES_IN_A_WRITE = 16_384

deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


def _time_left(timeout: float | None, too_late: Callable[[str], Exception]) -> float:
    stop_if_cancelled()
    left = deadline.get() - time.monotonic()
    if left <= 0:
        raise too_late("the exchange did not end in time")
    return left if timeout is None else min(left, timeout)


class Network(httpcore2.SyncBackend):
    """Opens connections that keep the deadline."""

    def connect_tcp(self, host: str, *arguments: Any, **options: Any) -> httpcore2.NetworkStream:
        """Open a connection to a server."""
        if host == "localhost":  # Windows tries ::1 first, and takes 2 s to find no one there
            with suppress(httpcore2.ConnectError):
                return _Stream(super().connect_tcp("127.0.0.1", *arguments, **options))
        return _Stream(super().connect_tcp(host, *arguments, **options))


class _Stream(httpcore2.NetworkStream):
    """A connection that never waits past the deadline of the request that is using it."""

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            with on_cancel(self._hang_up):
                return self._wait_for_bytes(max_bytes, timeout)
        finally:
            stop_if_cancelled()  # a connection that may have been hung up must not be used again

    def _wait_for_bytes(self, max_bytes: int, timeout: float | None) -> bytes:
        seconds, sleep = _time_left(timeout, httpcore2.ReadTimeout), longest_sleep()
        while seconds > sleep:
            with suppress(httpcore2.ReadTimeout):
                return self._stream.read(max_bytes, sleep)
            seconds = _time_left(seconds - sleep, httpcore2.ReadTimeout)
        return self._stream.read(max_bytes, seconds)

    def _hang_up(self) -> None:
        """End a read that is waiting in another thread, and tell the server to stop its work."""
        with suppress(OSError):
            self.get_extra_info("socket").shutdown(socket.SHUT_RDWR)

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), BYTES_IN_A_WRITE):
            piece = buffer[start : start + BYTES_IN_A_WRITE]
            self._stream.write(piece, _time_left(timeout, httpcore2.WriteTimeout))

    def start_tls(
        self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        seconds = _time_left(timeout, httpcore2.ConnectTimeout)
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, seconds))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
