"""Running a tool's function, with a thread or an event loop only where it needs one."""

import inspect
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from toollab.errors import ToolError
from toollab.runtime import IN_BROWSER
from toollab.tools.event_loop import Awaiting, callers_loop
from toollab.tools.result import STILL_GOING
from toollab.tools.unthreaded import call_without_threads
from toollab.tools.workers import in_worker

T = TypeVar("T")

SECONDS_BETWEEN_LOOKS = 0.05  # on Windows, an interrupt is noticed only between waits

_cancelled: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancelled", default=())
_keepers: ContextVar[tuple[Callable[[Future[Any]], None], ...]] = ContextVar("keepers", default=())


def call_to_the_end(work: Callable[[], Any], timeout: float | None) -> Any:
    """Return what `work` returns, awaited if need be. Raise a ToolError if it takes too long."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    too_late = ToolError(f"The tool timed out after {timeout} seconds. It {STILL_GOING}")
    if IN_BROWSER:
        return call_without_threads(work, deadline, too_late)
    value = (
        interruptibly(work) if timeout is None else outcome_of(in_thread(work), deadline, too_late)
    )
    if not inspect.isawaitable(value):
        return value
    awaiting = Awaiting(value)
    try:
        awaiting.start()
        return outcome_of(awaiting.outcome, deadline, too_late)
    finally:
        awaiting.cancel()


def interruptibly(work: Callable[[], T]) -> T:
    """Do work that blocks. A cancelled task cannot interrupt it, and so must leave it behind."""
    if callers_loop.get() is None or inspect.iscoroutinefunction(work):
        return work()
    return outcome_of(in_worker(work))


def outcome_of(
    working: Future[T], deadline: float = math.inf, too_late: Exception | None = None
) -> T:
    """Wait for it. If the wait is given up, whoever must not overlap with it is told."""
    try:
        if not wait_for(working, deadline):
            raise too_late or TimeoutError
    except BaseException:
        for keep in _keepers.get():
            keep(working)
        raise
    return working.result()


@contextmanager
def keeping_track(keep: Callable[[Future[Any]], None]) -> Iterator[None]:
    """Give `keep` any work that this block starts, at any depth, and then stops waiting for."""
    token = _keepers.set((*_keepers.get(), keep))
    try:
        yield
    finally:
        _keepers.reset(token)


def is_tracked() -> bool:
    """Whether anyone needs to know when work that is given up on here has ended."""
    return bool(_keepers.get())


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


def wait_for(future: Future[Any], deadline: float = math.inf) -> bool:
    """Whether it ends before the deadline, which is on the clock of `time.monotonic`."""
    while not future.done():
        stop_if_cancelled()
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            return False
        with suppress(TimeoutError, CancelledError):
            future.exception(min(seconds_left, SECONDS_BETWEEN_LOOKS))
    return True


def cancellations() -> tuple[threading.Event, ...]:
    """Each event by which this thread can be given up on. The nearest is last."""
    return _cancelled.get()


def stop_if_cancelled() -> None:
    """Raise a KeyboardInterrupt if whoever started this thread has given up."""
    for cancelled in _cancelled.get():
        if cancelled.is_set():
            raise KeyboardInterrupt


@contextmanager
def cancelled_together() -> Iterator[threading.Event]:
    """Pass an interrupt on to the threads that the block started. Only this thread gets it."""
    cancelled = threading.Event()
    token = _cancelled.set((*_cancelled.get(), cancelled))
    try:
        yield cancelled
    except KeyboardInterrupt:
        cancelled.set()
        raise
    finally:
        _cancelled.reset(token)
