"""Keeping a copy of what a tool prints, while it is still printed."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_printed: ContextVar[list[str] | None] = ContextVar("printed", default=None)
_lock = threading.Lock()


class _Tee:
    """Stands in for sys.stdout while any tool runs, and keeps each tool's text apart."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.users = stream, 0

    def write(self, text: str) -> Any:
        if (pieces := _printed.get()) is not None:
            pieces.append(text)
        return self.stream.write(text) if self.stream else len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def copying_prints(pieces: list[str]) -> Iterator[None]:
    """Add to `pieces` what this thread, and the work that it starts, prints in the block."""
    with _lock:
        tee = sys.stdout if isinstance(sys.stdout, _Tee) else _Tee(sys.stdout)
        sys.stdout = tee
        tee.users += 1
    token = _printed.set(pieces)
    try:
        yield
    finally:
        _printed.reset(token)
        with _lock:
            tee.users -= 1
            if not tee.users and sys.stdout is tee:
                sys.stdout = tee.stream
