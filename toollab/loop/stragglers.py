"""Calls that go on after a timeout or a cancel, since Python cannot stop a thread."""

import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from toollab.jsontext import read_arguments
from toollab.loop.history import History
from toollab.models import ToolCall
from toollab.tools import ToolResult
from toollab.tools.running import wait_for

SECONDS_TO_WAIT = 10.0
STILL_RUNNING = (
    "An earlier call to {} is still running, and may yet take effect, so this call was not run. "
    "Tell the user so."
)
ENDED_LATE = (
    "This call was not run. The same call was given up on earlier, but it went on to its end, "
    "and may have taken effect. Send it again only if it should happen twice."
)


@dataclass(frozen=True, eq=False)
class _Straggler:
    call: ToolCall
    is_write: bool
    working: Future[Any]


_running: set[_Straggler] = set()  # in this process, for the copies that are opened meanwhile


class Stragglers:
    """Those of one conversation, its forks, and the copies of it that this process opens."""

    def __init__(self, history: History) -> None:
        self._known = [one for one in list(_running) if _gave_up_on(one.call, history)]

    def add(self, call: ToolCall, is_write: bool, working: Future[Any]) -> None:
        """Remember that this call's work has not ended."""
        self._known.append(straggler := _Straggler(call, is_write, working))
        _running.add(straggler)
        working.add_done_callback(lambda _: _running.discard(straggler))

    def refusal_of(self, call: ToolCall) -> ToolResult | None:
        """Wait for them all to end, and give the error if this call still must not run."""
        deadline = time.monotonic() + SECONDS_TO_WAIT
        for one in self._known:
            if not wait_for(one.working, deadline):
                return ToolResult.error(STILL_RUNNING.format(one.call.name))
        repeated = [one for one in self._known if _would_repeat(call, one)]
        for one in repeated:  # the model is told once
            self._known.remove(one)
        return ToolResult.error(ENDED_LATE) if repeated else None


def _would_repeat(call: ToolCall, earlier: _Straggler) -> bool:
    working = earlier.working
    ran_to_its_end = not working.cancelled() and working.exception() is None
    return earlier.is_write and ran_to_its_end and _is_same(call, earlier.call)


def _is_same(call: ToolCall, other: ToolCall) -> bool:
    try:
        values, others = (read_arguments(one.arguments)[0] for one in (call, other))
    except ValueError:
        return False
    return (call.name, values) == (other.name, others)


def _gave_up_on(call: ToolCall, history: History) -> bool:
    made = (one for entry in history.entries for one in entry.step.calls if one.id == call.id)
    return any(_is_same(call, one) and one not in history.unanswered() for one in made)
