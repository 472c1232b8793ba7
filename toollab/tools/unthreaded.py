"""Running a tool in a browser, which has no thread to wait in, and none for an event loop."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from typing import Any

from toollab.errors import NeedsComputerError
from toollab.runtime import THREAD, lacking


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
            async with asyncio.timeout(max(0, min(deadline - time.monotonic(), _YEAR))) as limit:
                return await awaitable
        except TimeoutError:
            if limit.expired():
                raise too_late from None
            raise

    kernels_loop, loop = asyncio._get_running_loop(), _TimerLoop()
    asyncio._set_running_loop(None)
    try:
        return loop.run_until_complete(in_time())
    finally:
        loop.close()
        asyncio._set_running_loop(kernels_loop)


_YEAR = 365 * 24 * 3600.0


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
