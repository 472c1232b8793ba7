"""The event loop on which async tools run.

They share one that never closes, because an async client's connections belong to one loop. It
has a thread of its own, because a kernel's thread already runs a loop. Under `run_async` they use
the caller's loop, to which the app's own connections belong.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Generic, TypeVar

T = TypeVar("T")

SECONDS_TO_RECOVER = 1.0

callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)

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


class Awaiting(Generic[T]):
    """Work for the shared loop, whose `outcome` another thread can wait for."""

    def __init__(self, awaitable: Awaitable[T]) -> None:
        self.outcome: Future[T] = Future()
        self._awaitable, self._depth = awaitable, _depth.get()
        self._shared: _Loop | None = None
        if (loop := callers_loop.get()) is None:
            self._shared = _free_loop(self._depth)
            loop = self._shared.loop
        self._loop = loop
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Hand it to the loop."""
        self._loop.call_soon_threadsafe(self._make_task)

    def cancel(self) -> None:
        """Cancel it if it has not ended. That is safe even if `start` was interrupted."""
        if not self.outcome.done():
            if self._shared:
                self._shared.is_free.clear()  # a tool that blocks, and never awaits, keeps it so
            self._loop.call_soon_threadsafe(self._cancel_task)

    def _make_task(self) -> None:
        self._task = self._loop.create_task(self._await_it())
        self._task.add_done_callback(self._end_if_it_never_began)

    def _end_if_it_never_began(self, _: object) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(asyncio.CancelledError())

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()
        if self._shared:
            self._shared.is_free.set()

    async def _await_it(self) -> None:
        _depth.set(self._depth + 1)
        callers_loop.set(None)
        try:
            self.outcome.set_result(await self._awaitable)
        except BaseException as error:  # a SystemExit would otherwise stop the shared loop
            self.outcome.set_exception(error)


def _free_loop(depth: int) -> _Loop:
    """The shared loop, unless a tool that was given up on still blocks it."""
    key = (os.getpid(), depth)
    with _choosing:
        if key not in _loops or not _loops[key].is_free.wait(SECONDS_TO_RECOVER):
            _loops[key] = _Loop()
        return _loops[key]
