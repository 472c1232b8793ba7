"""Calls that go on after a timeout or a cancel, since Python cannot stop a thread."""

import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from toollab.jsontext import read_arguments
from toollab.loop.history import Entry, History
from toollab.models import ToolCall
from toollab.tools import Tool, ToolResult
from toollab.tools.result import UNSURE
from toollab.tools.running import wait_for

SECONDS_TO_WAIT = 10.0
STILL_RUNNING = (
    "An earlier call to {} is still running, and may yet take effect, so this call was not run. "
    "Tell the user so."
)
REPEATED = (
    "This call was not run. The same call was given up on earlier, and may have taken effect. "
    "Check that it did not, if you can, before you send it again."
)


@dataclass(frozen=True, eq=False)
class _Straggler:
    call: ToolCall
    working: Future[Any]


_running: set[_Straggler] = set()  # in this process, for the copies that are opened meanwhile


class Stragglers:
    """Those of one conversation, its forks, and the copies of it that this process opens."""

    def __init__(self, history: History) -> None:
        self._known = [one for one in list(_running) if _gave_up_on(one.call, history)]

    def add(self, call: ToolCall, working: Future[Any]) -> None:
        """Remember that this call's work has not ended."""
        self._known.append(straggler := _Straggler(call, working))
        _running.add(straggler)
        working.add_done_callback(lambda _: _running.discard(straggler))

    def refusal(self) -> ToolResult | None:
        """Wait for them all to end, and give the next call's error if one does not."""
        deadline = time.monotonic() + SECONDS_TO_WAIT
        for one in self._known:
            if not wait_for(one.working, deadline):
                return ToolResult.error(STILL_RUNNING.format(one.call.name))
        return None


def is_a_blind_retry(call: ToolCall, tool: Tool, history: History) -> bool:
    """Whether it repeats a write that may have taken effect, and has not yet been warned."""
    if tool.read_only or not any(_is_unsure(entry) for entry in history.entries):
        return False
    same: list[str] = []  # the ids of the earlier calls that are the same as this one
    is_blind, wanted = False, _meaning(call, tool)
    for entry in history.entries:
        if entry.role == "tool" and entry.message["tool_call_id"] in same:
            if _is_unsure(entry) or REPEATED in entry.message["content"]:
                is_blind = _is_unsure(entry)
        elif call not in entry.step.calls:  # two in one reply were both meant
            same += [one.id for one in entry.step.calls if _meaning(one, tool) == wanted]
    return is_blind


def _is_unsure(entry: Entry) -> bool:
    text: str = entry.message["content"] if entry.role == "tool" else ""
    return text.startswith("Error: ") and text.endswith(UNSURE)


def _meaning(call: ToolCall, tool: Tool) -> object:
    """It is the same whether or not a default is spelt out."""
    fields = tool.definition.input_schema.get("properties", {})
    defaults = {key: one.get("default") for key, one in fields.items() if isinstance(one, dict)}
    with suppress(ValueError):
        return call.name, defaults | read_arguments(call.arguments)[0]
    return call


def _gave_up_on(call: ToolCall, history: History) -> bool:
    is_ours = any(call in entry.step.calls for entry in history.entries)
    return is_ours and call not in history.unanswered()
