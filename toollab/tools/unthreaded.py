"""Running a tool in a browser, which has no thread to wait in, and none for an event loop."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from toollab.errors import NeedsComputerError
from toollab.runtime import THREAD, lacking

YEAR = 365 * 24 * 3600.0  # stands for no limit, as nothing can sleep for infinity


def call_without_threads(work: Callable[[], Any], deadline: float, too_late: Exception) -> Any:
    """Work that blocks cannot be left behind here, so it is found to be late once it has ended."""
    value = work()
    if inspect.isawaitable(value):
        value = _await(value, deadline, too_late)
    if time.monotonic() > deadline:
        raise too_late
    return value


def _await(awaitable: Awaitable[Any], deadline: float, too_late: Exception) -> Any:
    async def in_time() -> Any:
        try:
            async with asyncio.timeout(max(0, min(deadline - time.monotonic(), YEAR))) as limit:
                return await awaitable
        except TimeoutError:
            if limit.expired():
                raise too_late from None
            raise

    with _outside_the_kernels_loop(), closing(_TimerLoop()) as loop:
        return loop.run_until_complete(in_time())


@contextmanager
def _outside_the_kernels_loop() -> Iterator[None]:
    """A cell is itself a task, and asyncio allows one running loop and one task in a thread."""
    loop = asyncio._get_running_loop()
    cell = asyncio.current_task() if loop else None
    if loop and cell:
        asyncio._leave_task(loop, cell)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        if loop and cell:
            asyncio._enter_task(loop, cell)


class _TimerLoop(asyncio.BaseEventLoop):
    """Has timers and tasks, and no input or output."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, seconds: float) -> None:
        time.sleep(seconds)

    def run_in_executor(self, *arguments: Any) -> Any:  # type: ignore[override]
        raise NeedsComputerError(lacking(THREAD))

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass
