"""Going on from any point of a measured try, on the state that it had at that point.

A fork copies messages, and not what the tools did. So before a fork runs its first call, it makes
fresh state, and repeats on it the writes that are in its messages.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from toollab import Conversation, Tool, ToolCall
from toollab.loop import Loop
from toollab.loop.history import Entry
from toollab.loop.retries import Stragglers

Tools = dict[str, Tool]


@dataclass(eq=False)
class RewindingLoop(Loop):
    """A loop whose calls never touch the state that was measured, or that of another fork.

    Attributes:
        measured: The tools that work on the measured state, by name.
        fresh_tools: Returns the same tools on fresh state.
    """

    measured: Tools
    fresh_tools: Callable[[], Tools]
    _own: Tools | None = field(default=None, init=False)  # each fork starts with none

    def run_tool(self, call: ToolCall, approved: bool | None) -> Entry:
        """Run a call on this fork's own state."""
        if self._own is None:
            self._own = self._rewound()
        tools = {  # any that came with a later `offer` stay as they are
            name: self._own[name] if tool is self.measured.get(name) else tool
            for name, tool in self.tools.items()
        }
        return Loop(**_parts_of(self, tools=tools)).run_tool(call, approved)

    def _rewound(self) -> Tools:
        """Return fresh tools on which each earlier write has run again, with the same result."""
        fresh, stragglers = self.fresh_tools(), Stragglers(self.history.first(0))
        for number, entry in enumerate(self.history.entries, 1):
            result = entry.step.result
            if not result or entry.step.source != "program":
                continue
            before = self.history.first(number - 1)
            call = before.pending[0]
            if call.name not in fresh or fresh[call.name].read_only:
                continue
            if result.error_kind == "unknown_outcome":
                raise ValueError(_cannot_run(number, "may or may not have taken effect"))
            if result.python_call:
                again = Loop(**_parts_of(self, tools=fresh, history=before, stragglers=stragglers))
                if again.run_tool(call, approved=True).message != entry.message:
                    raise ValueError(_cannot_run(number, "gave another result on fresh state"))
        return fresh


def _cannot_run(number: int, why: str) -> str:
    return (
        f"No tool can run from here, because this point's state cannot be made again. The call "
        f"behind message {number} {why}. Go on from before it, or write this result yourself."
    )


def _parts_of(loop: Loop, **others: object) -> dict[str, Any]:
    return {one.name: getattr(loop, one.name) for one in fields(Loop)} | others


def rewinding(measured: Conversation, fresh_tools: Callable[[], Tools]) -> Conversation:
    """Return a copy of a finished try's conversation that runs on a RewindingLoop."""
    parts = _parts_of(measured.loop, measured=measured.tools, fresh_tools=fresh_tools)
    return Conversation(RewindingLoop(**parts)).fork()
