"""Deciding whether a call runs, and running it once. The model only asks."""

import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any

from toollab.concurrency import (
    call_to_the_end,
    cancelled_together,
    in_thread,
    keeping_track,
    setting,
    wait_for,
)
from toollab.errors import DefinitionError
from toollab.loop.history import Entry, History
from toollab.models import Model, ToolCall
from toollab.outline import Outline
from toollab.runtime import IN_BROWSER
from toollab.text import clip, read_arguments
from toollab.tools import Tool, ToolResult
from toollab.tools.result import STOPPED_MIDWAY, UNSURE
from toollab.tools.tool import CURES, without_earlier_approvals

Approver = Callable[[ToolCall], bool | None | Awaitable[bool | None]]

DECLINED = ToolResult.error("The user declined this call, so it was not run. Do not try it again.")
INTERRUPTED = ToolResult.error(f"The call was interrupted. It {STOPPED_MIDWAY}")

_asking_model: ContextVar[Model | None] = ContextVar("asking_model", default=None)

SECONDS_TO_WAIT = 10.0
STILL_RUNNING = (
    "An earlier call to {} is still running, and may yet take effect, so this call was not run. "
    "Tell the user so."
)
REPEATED = (
    "This call was not run. The same call was given up on earlier, and may have taken effect. "
    "Check that it did not, if you can, before you send it again."
)


def asking_model() -> Model | None:
    """Inside a tool that a conversation is running, that conversation's model."""
    return _asking_model.get()


def fault_of(call: ToolCall, tools: Mapping[str, Tool]) -> ToolResult | None:
    """What the model is told if this call cannot run, whatever anyone decides."""
    if call.refusal:
        return ToolResult.error(call.refusal)
    if call.name not in tools:
        offered = ", ".join(tools) or "(none)"
        message = f"There is no tool named {clip(call.name, 80)!r}. The tools are: {offered}."
        return ToolResult.error(message)
    # Any tool checks its arguments as it runs. For this kind, a person would be asked first.
    tool = tools[call.name]
    return tool.refusal(call.arguments) if tool.needs_approval else None


def is_allowed(call: ToolCall, approve: Approver | None) -> bool:
    """Ask the chat's `approve`. With none, the answer is no."""
    if not approve:
        return False
    if not callable(approve):
        raise TypeError("approve must be a function. To allow all, write approve=lambda _: True.")
    return decision_of(call_to_the_end(partial(approve, replace(call, needs_approval=True))))


def decision_of(given: object) -> bool:
    """Only True allows a call. Python finds "no" and Decision.DENY true as well, so they raise."""
    if given is not None and not isinstance(given, bool):
        raise TypeError(
            f"A decision must be True or False, not {clip(repr(given), 80)}, so the call did not "
            'run. Compare it yourself, as in `answer == "yes"`.'
        )
    return given is True


def _to_run_together(pending: list[ToolCall], tools: Mapping[str, Tool]) -> list[ToolCall]:
    """The next call. If it is a read that may overlap, then also those straight after it."""

    def is_free_read(call: ToolCall) -> bool:
        if call.refusal or call.name not in tools:
            return False
        return tools[call.name].may_overlap and not tools[call.name].needs_approval

    if IN_BROWSER:  # which has no threads
        return pending[:1]
    return list(takewhile(is_free_read, pending)) or pending[:1]


def run_next(
    history: History, tools: Mapping[str, Tool], model: Model, stragglers: "Stragglers"
) -> None:
    """Run the next call in this thread, and any reads beside it. Each is noted as begun."""
    begun = history.begun
    first, *beside = [x for x in _to_run_together(history.unanswered(), tools) if x.id not in begun]
    with setting(_asking_model, model), cancelled_together():
        for call in (first, *beside):
            begun[call.id] = finished(INTERRUPTED)  # until there is a real result
        for call in beside:
            begun[call.id] = in_thread(partial(_run, call, tools, stragglers))
        begun[first.id] = finished(_run(first, tools, stragglers))
        for call in beside:
            wait_for(begun[call.id])


def _run(call: ToolCall, tools: Mapping[str, Tool], stragglers: "Stragglers") -> ToolResult:
    tool = tools[call.name]
    keep = partial(stragglers.add, call)
    with without_earlier_approvals(), nullcontext() if tool.may_overlap else keeping_track(keep):
        return tool.run(call.arguments)


def finished(result: ToolResult) -> Future[ToolResult]:
    """A call that has already ended."""
    future: Future[ToolResult] = Future()
    future.set_result(result)
    return future


def result_so_far(begun: Future[ToolResult]) -> ToolResult:
    """A call that was stopped, or has not ended, counts as interrupted."""
    return begun.result() if begun.done() and begun.exception() is None else INTERRUPTED


def notes_on(result: ToolResult, limit: int) -> tuple[str, ...]:
    """What the programmer should know of a result."""
    notes = [cure for cure in CURES if cure in result.traceback]
    if isinstance(result.exception, DefinitionError):  # the programmer's own mistake
        notes.append(str(result.exception))
    if result.exception and not result.is_error:
        notes.append("The tool ran, but its result was refused. See this step's result.exception.")
    if len(result.content) > limit:
        notes.append(
            f"The result has {len(result.content):,} characters, and was cut to max_result_chars "
            f"({limit:,}) for the model. All of it is in this step's result.content."
        )
    return tuple(notes)


def cut_to_limit(content: str, limit: int) -> str:
    """Cut a long result, and tell the model so."""
    if len(content) <= limit:
        return content
    notice = f"\n[Cut: the whole result has {len(content):,} characters. Ask for less.]"
    return content[: max(0, limit - len(notice))] + notice


@dataclass(frozen=True, eq=False)
class _Straggler:
    call: ToolCall
    working: Future[Any]


_running: set[_Straggler] = set()  # in this process, for the copies that are opened meanwhile


class Stragglers:
    """Calls that go on after a timeout or a cancel, since Python cannot stop a thread.

    These are one conversation's, its forks', and those of the copies that this process opens.
    """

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


def warning_for(call: ToolCall, tool: Tool, history: History) -> ToolResult | None:
    """Its error, if it repeats a write that may have taken effect, and has not yet been warned."""
    if tool.read_only or not any(_is_unsure(entry) for entry in history.entries):
        return None
    same: list[str] = []  # the ids of the earlier calls that are the same as this one
    is_blind, wanted = False, _meaning(call, tool)
    for entry in history.entries:
        if entry.role == "tool" and entry.message["tool_call_id"] in same:
            if _is_unsure(entry) or REPEATED in entry.message["content"]:
                is_blind = _is_unsure(entry)
        elif call not in entry.step.calls:  # two in one reply were both meant
            same += [one.id for one in entry.step.calls if _meaning(one, tool) == wanted]
    return ToolResult.error(REPEATED) if is_blind else None


def _is_unsure(entry: Entry) -> bool:
    text: str = entry.message["content"] if entry.role == "tool" else ""
    return text.startswith("Error: ") and text.endswith(UNSURE)


def _meaning(call: ToolCall, tool: Tool) -> object:
    """It is the same whether or not a default is spelt out."""
    schema = tool.definition.input_schema
    with suppress(ValueError):
        return call.name, Outline(schema).with_defaults(read_arguments(call.arguments)[0], schema)
    return call


def _gave_up_on(call: ToolCall, history: History) -> bool:
    is_ours = any(call in entry.step.calls for entry in history.entries)
    return is_ours and call not in history.unanswered()
