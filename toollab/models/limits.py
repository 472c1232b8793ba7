"""One limit on the time, and one on the size, of a whole exchange with a server.

The SDK's timeout starts again at every byte, so a server that trickles would never end.
"""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import httpcore2
import httpx2

from toollab.models.reply_size import limit_the_body

BYTES_IN_A_WRITE = 16_384

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


def limited_client(seconds: float, use_proxies: bool) -> httpx2.Client:
    """An HTTP client on which each request must be over in this many seconds."""

    def start_the_clock(request: httpx2.Request) -> None:
        _deadline.set(time.monotonic() + seconds)

    hooks: Any = {"request": [start_the_clock], "response": [_limit_the_body]}
    client = httpx2.Client(trust_env=use_proxies, event_hooks=hooks)
    # httpx has no argument for the backend, and it makes a transport of its own for each proxy.
    transports: list[Any] = [client._transport, *client._mounts.values()]
    for transport in filter(None, transports):
        transport._pool._network_backend = _Backend()
    return client


def _limit_the_body(response: httpx2.Response) -> None:
    deadline = _deadline.get()
    # Whoever reads a stream may make another request meanwhile, which sets its own deadline.
    limit_the_body(response, before_each_read=lambda: _deadline.set(deadline))


def _time_left(timeout: float | None, too_late: Callable[[str], Exception]) -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise too_late("the exchange did not end in time")
    return left if timeout is None else min(left, timeout)


class _Backend(httpcore2.SyncBackend):
    def connect_tcp(self, *arguments: Any, **options: Any) -> httpcore2.NetworkStream:
        return _Stream(super().connect_tcp(*arguments, **options))


class _Stream(httpcore2.NetworkStream):
    """A connection that never waits past the deadline of the request that is using it."""

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left(timeout, httpcore2.ReadTimeout))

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
