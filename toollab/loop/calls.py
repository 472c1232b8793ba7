"""Deciding whether a call runs, and running it once. The model only asks."""

from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import takewhile

from toollab.errors import DefinitionError
from toollab.jsontext import clip
from toollab.loop.stragglers import Stragglers
from toollab.models import Model, ToolCall
from toollab.runtime import IN_BROWSER
from toollab.tools import Tool, ToolResult
from toollab.tools.result import STOPPED_MIDWAY
from toollab.tools.running import (
    call_to_the_end,
    cancelled_together,
    in_thread,
    keeping_track,
    wait_for,
)
from toollab.tools.tool import CURES, asked_for_by_a_model

Approver = Callable[[ToolCall], bool | Awaitable[bool]]

DECLINED = ToolResult.error("The user declined this call, so it was not run. Do not try it again.")
INTERRUPTED = ToolResult.error(f"The call was interrupted. It {STOPPED_MIDWAY}")

PLAINLY_YES = ("y", "yes", "true", "1", "ok", "on", "allow", "approve")

_asking_model: ContextVar[Model | None] = ContextVar("asking_model", default=None)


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


def denial_of(
    call: ToolCall, tools: Mapping[str, Tool], approved: bool | None, approve: Approver | None
) -> ToolResult | None:
    """What the model is told if this call needs an approval that it does not get."""
    if approved or not tools[call.name].needs_approval:
        return None
    return None if _allows(approve, replace(call, needs_approval=True)) else DECLINED


def _allows(approve: Approver | None, call: ToolCall) -> bool:
    if not approve:
        return False
    if not callable(approve):
        raise TypeError("approve must be a function. To allow all, write approve=lambda _: True.")
    # It is awaited if need be: a coroutine would count as a yes, whatever it went on to say.
    return decision_of(call_to_the_end(partial(approve, call), timeout=None))


def decision_of(given: object) -> bool:
    """Yes or no. Text that is not plainly a yes is refused, since "false" is true to Python."""
    if isinstance(given, str | bytes) and given and given.strip().lower() not in PLAINLY_YES:
        raise TypeError(f"A decision is True or False, and not the text {clip(repr(given), 40)}.")
    return bool(given)


def to_run_together(pending: list[ToolCall], tools: Mapping[str, Tool]) -> list[ToolCall]:
    """The next call. If it is a read that may overlap, then also those straight after it."""

    def is_free_read(call: ToolCall) -> bool:
        if call.refusal or call.name not in tools:
            return False
        return tools[call.name].may_overlap and not tools[call.name].needs_approval

    if IN_BROWSER:  # which has no threads
        return pending[:1]
    return list(takewhile(is_free_read, pending)) or pending[:1]


class Runner:
    """Remembers each call that has begun, so that none runs twice, even after an interrupt."""

    def __init__(self, begun: Mapping[str, Future[ToolResult]]) -> None:
        self._begun = dict(begun)

    @property
    def begun(self) -> dict[str, Future[ToolResult]]:
        """Each call that has begun, by its id."""
        return dict(self._begun)

    def has_begun(self, call: ToolCall) -> bool:
        """Whether it has run, or is running."""
        return call.id in self._begun

    def run(
        self, calls: list[ToolCall], tools: Mapping[str, Tool], model: Model, stragglers: Stragglers
    ) -> None:
        """Run the first call in this thread, and the others beside it, and wait for them all."""
        first, *beside = [call for call in calls if not self.has_begun(call)]
        token = _asking_model.set(model)
        try:
            with cancelled_together():
                for call in (first, *beside):
                    self._begun[call.id] = _NO_RESULT  # until there is a real result
                for call in beside:
                    self._begun[call.id] = in_thread(partial(_run, call, tools, stragglers))
                self._begun[first.id] = finished(_run(first, tools, stragglers))
                for call in beside:
                    self.wait(call)
        finally:
            _asking_model.reset(token)

    def wait(self, call: ToolCall) -> None:
        """Return once a call that has begun has ended."""
        wait_for(self._begun[call.id])

    def result(self, call: ToolCall) -> ToolResult:
        """The result of a call that has begun, as it stands."""
        return result_so_far(self._begun[call.id])

    def others(self, call: ToolCall) -> dict[str, Future[ToolResult]]:
        """The reads that began beside this call."""
        return {call_id: begun for call_id, begun in self._begun.items() if call_id != call.id}


def _run(call: ToolCall, tools: Mapping[str, Tool], stragglers: Stragglers) -> ToolResult:
    tool = tools[call.name]
    keep = partial(stragglers.add, call)
    with asked_for_by_a_model(tool), nullcontext() if tool.may_overlap else keeping_track(keep):
        return tool.run(call.arguments)


def finished(result: ToolResult) -> Future[ToolResult]:
    """A call that has already ended."""
    future: Future[ToolResult] = Future()
    future.set_result(result)
    return future


_NO_RESULT = finished(INTERRUPTED)


def result_so_far(begun: Future[ToolResult]) -> ToolResult:
    """A call that was stopped, or has not ended, counts as interrupted."""
    return begun.result() if begun.done() and begun.exception() is None else INTERRUPTED


def cut_to_limit(content: str, limit: int) -> str:
    """Cut a long result, and tell the model so."""
    if len(content) <= limit:
        return content
    notice = f"\n[Cut: the whole result has {len(content):,} characters. Ask for less.]"
    return content[: max(0, limit - len(notice))] + notice


def notes_on(result: ToolResult, limit: int) -> tuple[str, ...]:
    """What the programmer should know of a result."""
    notes = [cure for cure in CURES if cure in result.traceback]
    if isinstance(result.exception, DefinitionError):  # the programmer's own mistake
        notes.append(str(result.exception))
    if len(result.content) > limit:
        notes.append(
            f"The result has {len(result.content):,} characters, and was cut to max_result_chars "
            f"({limit:,}) for the model. All of it is in this step's result.content."
        )
    return tuple(notes)
