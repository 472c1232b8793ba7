"""Guarding against a double write, after a call has timed out or been interrupted.

Such a call may have taken effect, and may even still be running, since Python cannot stop a
thread. So the next call waits for it, and the model is warned once before it may repeat it.
"""

import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from toollab.concurrency import wait_for
from toollab.loop.history import History
from toollab.models import ToolCall
from toollab.outline import Outline
from toollab.text import read_arguments
from toollab.tools import Tool, ToolResult

SECONDS_TO_WAIT = 10.0
STILL_RUNNING = (
    "An earlier call to {} is still running, and may yet take effect, so this call was not run. "
    "Tell the user so."
)
REPEATED = ToolResult.error(
    "This call was not run. The same call was given up on earlier, and may have taken effect. "
    "Check that it did not, if you can, before you send it again.",
    "repeated",
)

# Every straggler in this process, so that a conversation that is opened can find its own.
_running: dict[Future[Any], ToolCall] = {}


class Stragglers:
    """The calls of one conversation, and of its forks, that go on after they were given up on."""

    def __init__(self, history: History) -> None:
        running = _running.copy().items()
        self._calls = [(work, call) for work, call in running if history.has_result_of(call)]

    def add(self, call: ToolCall, work: Future[Any]) -> None:
        """Remember that this call's work has not ended."""
        self._calls.append((work, call))
        _running[work] = call
        work.add_done_callback(lambda _: _running.pop(work, None))

    def wait(self) -> ToolResult | None:
        """Wait for them all to end. If one does not, return the error for the next call."""
        deadline = time.monotonic() + SECONDS_TO_WAIT
        for work, call in self._calls:  # a straggler may add another to this list meanwhile
            if not wait_for(work, deadline):
                return ToolResult.error(STILL_RUNNING.format(call.name))
        return None


def blind_retry_error(call: ToolCall, tool: Tool, history: History) -> ToolResult | None:
    """Return the error for a call that repeats a write whose outcome is unknown, or else None.

    The model gets this error once. If it then sends the call again, the call runs.
    """
    if tool.read_only or not history.has_an_unknown_outcome:
        return None
    meaning, same_ids, is_blind = _meaning(call, tool), set[str](), False
    for entry in history.entries:
        step = entry.step
        if step.result and entry.message["tool_call_id"] in same_ids:
            if step.result.error_kind in ("unknown_outcome", "repeated"):
                is_blind = step.result.error_kind == "unknown_outcome"
        elif call not in step.calls:  # two equal calls in one reply were both meant
            same_ids |= {one.id for one in step.calls if _meaning(one, tool) == meaning}
    return REPEATED if is_blind else None


def _meaning(call: ToolCall, tool: Tool) -> object:
    """Return a value that is equal for equal calls, whether or not they spell out a default."""
    schema = tool.definition.input_schema
    with suppress(ValueError):
        return call.name, Outline(schema).with_defaults(read_arguments(call.arguments)[0], schema)
    return call
