"""Running a tool's function: threads where they are needed, and a copy of what it prints."""

import asyncio
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from toollab.errors import ToolError

T = TypeVar("T")


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Start work in a daemon thread, so that a tool which hangs cannot keep Python from exiting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return future


def finish(work: Callable[[], Any], timeout: float | None) -> Any:
    """Return what `work` returns, awaiting it if need be."""
    late = ToolError(f"The tool timed out after {timeout} seconds. It may still take effect.")

    def awaited() -> Any:
        value = work()
        if not inspect.isawaitable(value):
            return value

        async def limited() -> Any:
            task = asyncio.ensure_future(value)
            await asyncio.wait([task], timeout=timeout)
            if not task.done():
                raise late  # asyncio.run then cancels the task
            return task.result()

        # A kernel's thread already runs an event loop, so this one gets a thread of its own.
        return in_thread(lambda: asyncio.run(limited())).result()

    if timeout is None:
        return awaited()
    future = in_thread(awaited)
    if wait([future], timeout).not_done:
        raise late
    return future.result()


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
    with _lock:
        sys.stdout = tee = sys.stdout if isinstance(sys.stdout, _Tee) else _Tee(sys.stdout)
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
