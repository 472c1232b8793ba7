"""Checking a call, asking for its approval, running it once, and wording its result."""

from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import takewhile

from toollab.concurrency import (
    call_and_wait,
    cancelled_together,
    in_thread,
    setting,
    tracking_stragglers,
    wait_for,
)
from toollab.errors import DefinitionError
from toollab.loop.history import History, Step
from toollab.loop.retries import Stragglers
from toollab.models import Model, ToolCall
from toollab.runtime import IN_BROWSER
from toollab.text import Json, clip
from toollab.tools import Tool, ToolResult
from toollab.tools.result import advice_on
from toollab.tools.tool import without_earlier_approvals

Approver = Callable[[ToolCall], bool | None | Awaitable[bool | None]]

DECLINED = ToolResult.error(
    "The user declined this call, so it was not run. Do not try it again.", "declined"
)
INTERRUPTED = ToolResult.error(
    "The call was interrupted. It may or may not have taken effect.", "unknown_outcome"
)

# While a tool runs, this is its conversation's model. The demo clock reads it.
asking_model: ContextVar[Model | None] = ContextVar("asking_model", default=None)


def invalid_call_error(call: ToolCall, tools: Mapping[str, Tool]) -> ToolResult | None:
    """Return the error for a call that cannot run even if it is approved, or else None."""
    if call.error:
        return ToolResult.error(call.error)
    if call.name not in tools:
        offered = ", ".join(tools) or "(none)"
        message = f"There is no tool named {clip(call.name, 80)!r}. The tools are: {offered}."
        return ToolResult.error(message)
    # Check arguments now only so that nobody is asked about a bad call.
    # `Tool.run` checks those of any other tool.
    tool = tools[call.name]
    return tool.argument_error(call.arguments) if tool.needs_approval else None


def is_approved(call: ToolCall, approve: Approver | None) -> bool:
    """Ask the chat's `approve` function about a call. If there is none, the answer is no."""
    if not approve:
        return False
    if not callable(approve):
        raise TypeError("approve must be a function. To allow all, write approve=lambda _: True.")
    decision = call_and_wait(partial(approve, replace(call, needs_approval=True)))
    check_decision(decision)
    return decision is True


def check_decision(decision: object) -> None:
    """Raise a TypeError unless this is True, False or None, since even "no" is truthy."""
    if decision is not None and not isinstance(decision, bool):
        raise TypeError(
            f"A decision must be True or False, not {clip(repr(decision), 80)}, so the call did "
            'not run. Compare it yourself, as in `answer == "yes"`.'
        )


def run_next_call(
    history: History, tools: Mapping[str, Tool], model: Model, stragglers: Stragglers
) -> None:
    """Run the first pending call, and put its result in `history.started`.

    If it is a parallel read, the parallel reads straight after it run beside it, in threads.
    """
    started, call = history.started, history.pending[0]
    tool = tools[call.name]
    beside = [x for x in _parallel_reads(history.pending, tools)[1:] if x.id not in started]
    track = partial(stragglers.add, call)
    with (
        setting(asking_model, model),
        without_earlier_approvals(),
        cancelled_together(),
        nullcontext() if tool.is_parallel_read else tracking_stragglers(track),
    ):
        for one in (call, *beside):
            started[one.id] = finished(INTERRUPTED)  # it keeps this if it never returns
        for read in beside:
            started[read.id] = in_thread(partial(tools[read.name].run, read.arguments))
        started[call.id] = finished(tool.run(call.arguments))
        for read in beside:
            wait_for(started[read.id])


def _parallel_reads(pending: list[ToolCall], tools: Mapping[str, Tool]) -> list[ToolCall]:
    """Return the calls at the front of the list that can run side by side without approval."""

    def can_run_beside(call: ToolCall) -> bool:
        if call.error or call.name not in tools or IN_BROWSER:  # a browser has no threads
            return False
        return tools[call.name].is_parallel_read and not tools[call.name].needs_approval

    return list(takewhile(can_run_beside, pending))


def finished(result: ToolResult) -> Future[ToolResult]:
    """Return a future that already holds this result."""
    future: Future[ToolResult] = Future()
    future.set_result(result)
    return future


def result_so_far(call: Future[ToolResult]) -> ToolResult:
    """Return the result of a call that has started. If it has none, it counts as interrupted."""
    return call.result() if call.done() and call.exception() is None else INTERRUPTED


def message_and_step(
    call: ToolCall, result: ToolResult, source: str, limit: int
) -> tuple[Json, Step]:
    """Return the `tool` message for a result, cut to the limit, and the Step behind it."""
    notes = advice_on(result.traceback)
    if isinstance(result.exception, DefinitionError):  # it is the programmer's own mistake
        notes.append(str(result.exception))
    if result.exception and not result.is_error:
        notes.append("The tool ran, but its result was refused. See this step's result.exception.")
    if len(result.content) > limit:
        notes.append(
            f"The result has {len(result.content):,} characters, and was cut to max_result_chars "
            f"({limit:,}) for the model. All of it is in this step's result.content."
        )
    content = cut_to_limit(result.content, limit)
    step = Step(
        source, repairs=result.repairs, notes=tuple(notes), seconds=result.seconds, result=result
    )
    return {"role": "tool", "tool_call_id": call.id, "content": content}, step


def cut_to_limit(content: str, limit: int) -> str:
    """Cut a result that is too long, and end it with a line that tells the model so."""
    if len(content) <= limit:
        return content
    notice = f"\n[Cut: the whole result has {len(content):,} characters. Ask for less.]"
    return content[: max(0, limit - len(notice))] + notice
