"""The event loop on which async tools run.

They share one that never closes, because an async client's connections belong to one loop. It
has a thread of its own, because a kernel's thread already runs a loop.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

SECONDS_TO_RECOVER = 1.0

# An async tool that holds a conversation blocks its loop meanwhile, so its tools get another.
_depth: ContextVar[int] = ContextVar("depth", default=0)
_loops: dict[tuple[int, int], "_Loop"] = {}  # by process and depth
_choosing = threading.Lock()


class _Loop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.is_free = threading.Event()
        self.is_free.set()
        threading.Thread(target=self.loop.run_forever, name="async tools", daemon=True).start()

    def cancel(self, work: Future[None]) -> None:
        work.cancel()
        self.is_free.clear()  # a tool that blocks, and never awaits, cannot be cancelled
        self.loop.call_soon_threadsafe(self.is_free.set)


@contextmanager
def on_the_event_loop(awaitable: Awaitable[T]) -> Iterator[Future[T]]:
    """Start awaiting, and give the outcome. Leaving the block before it ends cancels it."""
    outcome: Future[T] = Future()
    depth = _depth.get()

    async def await_it() -> None:
        _depth.set(depth + 1)
        try:
            outcome.set_result(await awaitable)
        except BaseException as error:  # a SystemExit would otherwise stop the shared loop
            outcome.set_exception(error)

    shared = _free_loop(depth)
    work = asyncio.run_coroutine_threadsafe(await_it(), shared.loop)
    try:
        yield outcome
    finally:
        if not outcome.done():
            shared.cancel(work)


def _free_loop(depth: int) -> _Loop:
    """The shared loop, unless a tool that was given up on still blocks it."""
    key = (os.getpid(), depth)
    with _choosing:
        if key not in _loops or not _loops[key].is_free.wait(SECONDS_TO_RECOVER):
            _loops[key] = _Loop()
        return _loops[key]
