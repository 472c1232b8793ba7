"""This is the one place that knows of threads and event loops.

There is one call loop, and it is plain blocking code. For an async caller it runs in a thread, and
there a cancel looks like Ctrl-C: each wait raises KeyboardInterrupt. A wait that is given up leaves
its work behind, as Python cannot stop a thread. A browser has no threads, so nothing overlaps.
"""

import asyncio
import inspect
import math
import os
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import anyio

from toollab.library_internals import run_inside_a_task
from toollab.runtime import IN_BROWSER

T = TypeVar("T")
Tracker = Callable[[Future[Any]], None]
NewError = Callable[[], Exception]

SECONDS_TO_NOTICE_CTRL_C = 0.1
SECONDS_TO_RECOVER = 1.0

# Each of these passes to the threads and tasks that the running code starts.
_cancels: ContextVar[tuple["_Cancel", ...]] = ContextVar("cancels", default=())
_trackers: ContextVar[tuple[Tracker, ...]] = ContextVar("trackers", default=())
_moves: ContextVar[tuple["_Move", ...]] = ContextVar("moves", default=())
_callers_event_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)
_depth: ContextVar[int] = ContextVar("depth", default=0)  # of async tools inside async tools
_printed: ContextVar[list[str] | None] = ContextVar("printed", default=None)

_shared_loops: dict[tuple[int, int], "_SharedEventLoop"] = {}  # by process and depth
_choosing_a_loop, _swapping_stdout = threading.Lock(), threading.Lock()


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[T]:
    """Give a variable this value in the block, and in any thread or task that the block starts."""
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


# Threads


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Start work in a thread of its own.

    No pool is used, so work never queues, no thread is left idle, and one that hangs does not keep
    Python from exiting.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return future


def wait_for(future: Future[Any], deadline: float = math.inf) -> bool:
    """Return whether a future ends before the deadline, on the clock of `time.monotonic`."""
    woken = threading.Event()
    future.add_done_callback(lambda _: woken.set())
    with on_cancel(woken.set):
        while not future.done():
            stop_if_cancelled()
            if (seconds_left := deadline - time.monotonic()) <= 0:
                return False
            woken.wait(min(seconds_left, longest_sleep()))
    return True


def longest_sleep() -> float:
    """Return the seconds for which this thread may block at a time.

    Only the main thread gets Ctrl-C, and on Windows it notices that only between two waits.
    """
    is_main = threading.current_thread() is threading.main_thread()
    return SECONDS_TO_NOTICE_CTRL_C if is_main else threading.TIMEOUT_MAX


# Cancelling


@dataclass
class _Cancel:
    is_set: bool = False
    wakers: set[Callable[[], object]] = field(default_factory=set)


@contextmanager
def cancelled_together() -> Iterator[None]:
    """Pass an interrupt or a cancel on to the threads that the block started."""
    cancel = _Cancel()
    try:
        with setting(_cancels, (*_cancels.get(), cancel)):
            yield
    except (KeyboardInterrupt, asyncio.CancelledError):
        cancel.is_set = True
        for wake in list(cancel.wakers):
            wake()
        raise


def stop_if_cancelled() -> None:
    """Raise a KeyboardInterrupt if whoever started this thread has given up on it."""
    if any(cancel.is_set for cancel in _cancels.get()):
        raise KeyboardInterrupt


@contextmanager
def on_cancel(wake: Callable[[], object]) -> Iterator[None]:
    """Have a cancel call `wake` while the block waits, so that the wait need not poll."""
    cancels = _cancels.get()
    for cancel in cancels:
        cancel.wakers.add(wake)
    try:
        yield
    finally:
        for cancel in cancels:
            cancel.wakers.discard(wake)


def interruptibly(work: Callable[[], T]) -> T:
    """Return `work()`. For an async caller it runs in a thread, so that a cancel ends the wait."""
    if _callers_event_loop.get() is None:
        return work()
    wait_for(working := in_thread(work))
    return working.result()


# Tools


def call_and_wait(
    work: Callable[[], Any], timeout: float | None = None, too_late: NewError = TimeoutError
) -> Any:
    """Return what `work` returns, awaited if need be. Raise `too_late()` if it takes too long."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    if IN_BROWSER:
        return call_without_threads(work, deadline, too_late)
    may_be_given_up = timeout is not None or _callers_event_loop.get() is not None
    if may_be_given_up and not inspect.iscoroutinefunction(work):
        value = result_by(deadline, in_thread(work), too_late)
    else:
        value = work()
    if not inspect.isawaitable(value):
        return value
    with _on_an_event_loop(value) as awaiting:
        return result_by(deadline, awaiting, too_late)


def call_without_threads(work: Callable[[], Any], deadline: float, too_late: NewError) -> Any:
    """Do as `call_and_wait` does, in a browser. Blocking work ends, so a late result is used."""

    async def in_time(awaitable: Awaitable[Any]) -> Any:
        with anyio.move_on_after(deadline - time.monotonic()):
            return await awaitable
        raise too_late()

    if inspect.isawaitable(value := work()):
        return run_inside_a_task(in_time(value))
    return value


def result_by(deadline: float, working: Future[T], too_late: NewError) -> T:
    """Return the result of some work. If the wait is given up, report the work as a straggler."""
    try:
        if not wait_for(working, deadline):
            raise too_late()
    except BaseException:
        for track in _trackers.get():
            track(working)
        raise
    return working.result()


def tracking_stragglers(track: Tracker) -> AbstractContextManager[object]:
    """Give `track` each straggler of the block, which is work that goes on after its wait ends."""
    return setting(_trackers, (*_trackers.get(), track))


def is_tracked() -> bool:
    """Return whether anyone needs to know when a straggler that starts here has ended."""
    return bool(_trackers.get())


class _Tee:
    """A stand-in for sys.stdout, which gives each running tool a copy of its own text."""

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
    """Add to `pieces` all that the block prints, and all that its threads and tasks print."""
    with _swapping_stdout:
        tee = sys.stdout if isinstance(sys.stdout, _Tee) else _Tee(sys.stdout)
        sys.stdout = tee
        tee.users += 1
    try:
        with setting(_printed, pieces):
            yield
    finally:
        with _swapping_stdout:
            tee.users -= 1
            if not tee.users and sys.stdout is tee:
                sys.stdout = tee.stream


# Event loops


async def without_blocking(move: Callable[[], T]) -> T:
    """Do blocking work for an async caller, on whose loop its async tools then run."""
    if IN_BROWSER:
        return move()
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def wake_the_caller(_: object) -> None:
        with suppress(RuntimeError):  # their loop has closed
            loop.call_soon_threadsafe(ended.set)

    try:
        with cancelled_together(), setting(_callers_event_loop, loop):
            moving = in_thread(move)
            moving.add_done_callback(wake_the_caller)
            await ended.wait()
    except asyncio.CancelledError:
        # The caller may save next, so a call that has begun must first be given its result.
        with anyio.CancelScope(shield=True):  # Starlette would cancel each wait anew
            while not ended.is_set():
                with suppress(asyncio.CancelledError):
                    await ended.wait()
        raise
    return moving.result()


def on_callers_event_loop(watch: Callable[[T], Any] | None) -> Callable[[T], None] | None:
    """Wrap a watcher so that it runs on an async caller's event loop, and may itself be async."""

    async def show(message: T) -> None:
        if watch and inspect.isawaitable(shown := watch(message)):
            await shown

    def from_the_thread(message: T) -> None:
        stop_if_cancelled()  # raising here closes the stream
        call_and_wait(partial(show, message))

    return from_the_thread if watch else None


@contextmanager
def _on_an_event_loop(awaitable: Awaitable[T]) -> Iterator[Future[T]]:
    """Await it on an event loop, and cancel it if the block ends first.

    Unlike the futures of asyncio and anyio, this one ends only once the task has cleaned up.
    """
    outcome: Future[T] = Future()
    tasks: list[asyncio.Task[None]] = []
    shared = None
    if (loop := _callers_event_loop.get()) is None:
        shared = _free_event_loop()
        loop = shared.loop

    async def await_it() -> None:
        _depth.set(_depth.get() + 1)
        _callers_event_loop.set(None)
        try:
            outcome.set_result(await awaitable)
        except BaseException as error:  # a SystemExit would otherwise stop the loop
            outcome.set_exception(error)

    def cancel() -> None:
        for task in tasks:
            loop.call_soon(task.cancel)  # after its first step, or it would never set the outcome
        if shared:
            shared.is_free.set()

    try:
        loop.call_soon_threadsafe(lambda: tasks.append(loop.create_task(await_it())))
        yield outcome
    finally:
        if not outcome.done():
            if shared:
                shared.is_free.clear()  # until the cancel runs, which a blocking tool prevents
            loop.call_soon_threadsafe(cancel)


class _SharedEventLoop:
    """An event loop for async tools. It never closes, as a client's connections belong to it."""

    def __init__(self) -> None:
        self.loop, self.is_free = asyncio.new_event_loop(), threading.Event()
        self.is_free.set()
        in_thread(self.loop.run_forever)  # a kernel's own thread already runs a loop


def _free_event_loop() -> _SharedEventLoop:
    """Return a shared event loop that is not blocked.

    An async tool that runs a conversation blocks its own loop, so the inner tools get another.
    """
    key = (os.getpid(), _depth.get())
    with _choosing_a_loop:
        if key not in _shared_loops or not _shared_loops[key].is_free.wait(SECONDS_TO_RECOVER):
            _shared_loops[key] = _SharedEventLoop()
        return _shared_loops[key]


# One move at a time


@dataclass(eq=False)
class _Move:
    loop: asyncio.AbstractEventLoop | None = field(default_factory=_callers_event_loop.get)
    ended: Future[None] = field(default_factory=Future)


class MoveLock:
    """A lock that lets one move at a time change a conversation. A wait for it can be cancelled."""

    def __init__(self) -> None:
        self._held: dict[str, _Move] = {}  # a dict, since its setdefault is atomic

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wait for the move that is under way, unless that wait could never end."""
        mine = _Move()
        try:
            while (other := self._held.setdefault("by", mine)) is not mine:
                if other in _moves.get() or (other.loop and other.loop is _running_event_loop()):
                    raise ValueError(
                        "This conversation is in the middle of a move, which cannot end while "
                        "you wait here. Let run() or run_async() finish first, or use a fork()."
                    )
                wait_for(other.ended)
            with setting(_moves, (*_moves.get(), mine)):
                yield
        finally:
            if self._held.get("by") is mine:
                del self._held["by"]
            mine.ended.set_result(None)


def _running_event_loop() -> asyncio.AbstractEventLoop | None:
    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    return None
