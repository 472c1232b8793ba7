"""Runs in the browser: doing the slow part of a lesson's first cells while the learner reads."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

SECONDS_OF_QUIET = 0.3  # the cells of Run All follow each other sooner than this
SECONDS_BETWEEN_STEPS = 0.01  # in which a cell can start
# A cell waits for the step that has begun, so these come in the order in which lessons need them.
STEPS = [
    "import toollab.tools",
    "import toollab.loop",
    "import toollab.course",
    "import openai",
    "from toollab import connect; connect()",  # which reads the recordings
    "import jsonschema",
    "from toollab.widgets import Stepper",
]


class WarmUp:
    """Takes one step at a time, and only while the kernel has nothing else to do."""

    def __init__(self) -> None:
        self._quiet_from = time.monotonic()

    async def run(self, get_files: Callable[[], Awaitable[None]]) -> None:
        """Take every step. One that fails is left for the cell that needs it to report."""
        await get_files()
        for step in STEPS:
            await asyncio.sleep(SECONDS_BETWEEN_STEPS)
            while time.monotonic() < self._quiet_from + SECONDS_OF_QUIET:
                await asyncio.sleep(SECONDS_OF_QUIET / 3)
            with suppress(Exception):
                exec(step, {})

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take no step during this, or just after it."""
        self._quiet_from = float("inf")
        try:
            yield
        finally:
            self._quiet_from = time.monotonic()
