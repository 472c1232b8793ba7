"""The one call loop, for an async caller: it runs in a thread, and calls back to their loop."""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from toollab.loop.turns import Turns
from toollab.runtime import IN_BROWSER
from toollab.tools.event_loop import callers_loop
from toollab.tools.running import call_to_the_end, cancelled_together, stop_if_cancelled
from toollab.tools.workers import in_worker

T = TypeVar("T")


async def without_blocking(move: Callable[[], T], turns: Turns) -> T:
    """Make a move. Cancelling the caller's task does to it what an interrupt would."""
    if IN_BROWSER:  # which has no threads
        return move()
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def move_for_this_loop() -> T:
        callers_loop.set(loop)
        return move()

    def wake_the_caller(_: Future[T]) -> None:
        with suppress(RuntimeError):  # their loop has closed
            loop.call_soon_threadsafe(ended.set)

    with cancelled_together() as cancelled:
        moving = in_worker(move_for_this_loop)
    moving.add_done_callback(wake_the_caller)
    cancellation = None
    while not ended.is_set():
        try:
            await ended.wait()
        except asyncio.CancelledError as error:
            cancelled.set()
            if turns.leave_behind(cancelled):
                raise
            # Wait on: the caller may save next, and a call that has begun must have its result.
            cancellation = error
    if cancellation:
        raise cancellation
    return moving.result()


def on_callers_loop(watch: Callable[[T], Any] | None) -> Callable[[T], None] | None:
    """A watcher that may touch the caller's queues and sockets, and may be async."""
    if watch is None:
        return None

    async def show(message: T) -> None:
        if inspect.isawaitable(shown := watch(message)):
            await shown

    def from_the_thread(message: T) -> None:
        stop_if_cancelled()  # which closes the stream
        call_to_the_end(partial(show, message), timeout=None)

    return from_the_thread
