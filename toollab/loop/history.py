"""The messages so far, each with what lies behind it."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial

from toollab.jsontext import Json
from toollab.loop.step import Step, with_request
from toollab.models import Template, ToolCall
from toollab.models.usage import usage_details
from toollab.tools import ToolResult

Turn = tuple[Json, Json | None]  # a message, and the raw reply that must be sent back with it


@dataclass(frozen=True, eq=False)
class Entry:
    """A message, its Step, and what only the loop needs to know of it."""

    message: Json
    step: Step
    template: Template | None = None  # the rest of the request, if a model wrote the message
    is_direct: bool = False  # a result that is the answer too
    early_reads: Mapping[str, Future[ToolResult]] = field(default_factory=dict)  # by call id
    offered: frozenset[str] = frozenset()  # the tools that it calls, if they were then on offer
    fault: str = ""  # why a server would refuse this imported message

    @property
    def role(self) -> str:
        """One of system, user, assistant and tool."""
        return str(self.message["role"])

    @property
    def is_correction(self) -> bool:
        """Whether it is the program, in the user's role, saying why an answer does not fit."""
        return self.role == "user" and self.step.source == "program"


class History:
    """It only grows, so a step can find its request in the part that came before it."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.rounds = 0  # the model's replies since the last question
        self.call_ids: set[str] = set()  # those in use, so that a new call gets another
        self.fault = ""  # why it cannot be sent, and the way on
        self._turns: list[Turn] = []

    def append(self, entry: Entry) -> None:
        """Add a message whose place has been checked."""
        raw = None
        if entry.template:
            build = partial(_body_of_first, len(self._turns), self._turns, entry.template)
            if entry.template.api == "responses":  # copied, as `step.reply` is open to changes
                raw = deepcopy(entry.step.reply)
            entry = replace(entry, step=with_request(entry.step, build))
        self._turns.append((entry.message, raw))
        self.entries.append(entry)
        self._count(entry, len(self.entries))

    def _count(self, entry: Entry, number: int) -> None:
        if entry.fault and not self.fault:
            way_on = "Correct it in the log, and open that again."
            if any(earlier.role == "user" for earlier in self.entries[: number - 1]):
                way_on = f"Go on from before it, with fork({number - 1})."
            cause = f"This log cannot be sent, because of message {number}."
            self.fault = f"{cause} {entry.fault} {way_on}"
        if entry.role == "user" and not entry.is_correction:
            self.rounds = 0
        elif entry.role == "assistant":
            self.rounds += entry.step.source != "imported"  # its own program had its own limit
            self.call_ids.update(call.id for call in entry.step.calls)

    def first(self, count: int | None) -> "History":
        """A history of its own, with the first `count` messages, or all of them."""
        other = History()
        other.entries, other._turns = self.entries[:count], self._turns[:count]
        for number, entry in enumerate(other.entries, 1):
            other._count(entry, number)
        return other

    def body(self, template: Template) -> Json:
        """The request that sends all of these messages."""
        return template.body(self._turns)

    def answer(self) -> str | None:
        """The model's last words, or `return_direct` results, if that is how it ends."""
        if not self.entries:
            return None
        last = self.entries[-1]
        if last.role == "assistant":
            return None if last.step.calls else str(last.message["content"])
        if not last.is_direct or self.unanswered():
            return None
        results = self.since("assistant")
        if all(entry.is_direct for entry in results):
            return "\n".join(entry.step.result.content for entry in results if entry.step.result)
        return None

    def has_a_question(self) -> bool:
        """Whether a model has anything to reply to."""
        return any(entry.role == "user" for entry in self.entries)

    def usage(self) -> dict[str, int]:
        """The tokens of every reply that gave its own."""
        totals = Counter(prompt_tokens=0, completion_tokens=0, total_tokens=0)
        for step in (entry.step for entry in self.entries):
            if step.usage:
                totals.update(step.usage | usage_details(step.reply or {}))
        return dict(totals)

    def since(self, role: str) -> list[Entry]:
        """What follows the last message with this role."""
        start = len(self.entries)
        while start > 0 and self.entries[start - 1].role != role:
            start -= 1
        return self.entries[start:]

    def was_offered(self, name: str) -> bool:
        """Whether the last reply called this tool while it was on offer."""
        return name in self.entries[-1 - len(self.since("assistant"))].offered

    def unanswered(self) -> list[ToolCall]:
        """The calls of the last reply that have no result yet."""
        answered = set()
        for entry in reversed(self.entries):
            if entry.role != "tool":
                return [call for call in entry.step.calls if call.id not in answered]
            answered.add(entry.message["tool_call_id"])
        return []


def offered_among(calls: Iterable[ToolCall], tools: Container[str]) -> frozenset[str]:
    """For an Entry with these calls."""
    return frozenset(call.name for call in calls if call.name in tools)


def _body_of_first(count: int, turns: list[Turn], template: Template) -> Json:
    return template.body(turns[:count])
