"""The messages so far, the Step behind each, and the rules for which may come next."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass, field, replace

from toollab.models import Template, ToolCall
from toollab.models.providers import WithItsReply
from toollab.models.reply import Flag, Reply, repaired, usage_details
from toollab.models.request_rules import fault_in_order
from toollab.models.tokens import Token, tokens_of
from toollab.text import Json, plain_copy
from toollab.tools import Tool, ToolResult


@dataclass(frozen=True)
class Step:
    """A Step is what lies behind one message. `conversation.steps[i]` goes with `.messages[i]`.

    Attributes:
        source: Who wrote it: "live", "recorded", "scripted", "program", "you" or "imported".
        model: The name of the model that wrote it, if one did.
        request: The exact body that was sent to get it, or None if no model was asked.
        reply: The server's raw JSON, before any repair.
        calls: The tool calls that the message asks for.
        repairs: What toollab changed so that the conversation could go on.
        notes: What you should know of it, such as that it was cut off.
        flags: The same for a program: any of "cut_off", "filtered", "refusal", "prompt_cut" and
            "logprobs_refused".
        usage: `prompt_tokens`, `completion_tokens` and `total_tokens`, if the server gave them.
        seconds: How long the model or the tool took.
        result: For a tool's message, the ToolResult, with what the model is not told.
        sent: What `request` is built from.
    """

    source: str
    model: str = ""
    reply: Json | None = field(default=None, repr=False)
    calls: tuple[ToolCall, ...] = ()
    repairs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    usage: dict[str, int] | None = None
    seconds: float = field(default=0.0, repr=False)
    result: ToolResult | None = None
    sent: "SentRequest | None" = field(default=None, repr=False, compare=False)
    flags: tuple[Flag, ...] = field(default=(), repr=False)

    @property
    def request(self) -> Json | None:
        """The body that was sent to get this message, if a model wrote it."""
        if self.sent is None:
            return None
        return deepcopy(self.sent.template.body(self.sent.messages[: self.sent.count]))

    @property
    def tokens(self) -> tuple[Token, ...]:
        """The reply's tokens, if the request asked for `logprobs` and the server gave them."""
        return tokens_of(self.reply)

    @property
    def logprobs_refused(self) -> bool:
        """Whether the server refused `logprobs`, so that this reply was asked for without them."""
        return "logprobs_refused" in self.flags


@dataclass(frozen=True)
class SentRequest:
    """A request that was sent. Its messages are the first `count` of a list that steps share."""

    template: Template
    messages: list[WithItsReply]
    count: int


@dataclass(frozen=True, eq=False)
class Entry:
    """One place in the history: a message, its Step, and what only the loop needs to know."""

    message: Json
    step: Step
    is_direct: bool = False  # a result that is the answer too
    # The pending calls that had already started when this was appended, by id.
    started: Mapping[str, Future[ToolResult]] = field(default_factory=dict)
    offered: frozenset[str] = frozenset()  # the tools that it calls, if they were then on offer
    fault: str = ""  # why a server would refuse this imported message

    @property
    def role(self) -> str:
        """The message's role, which is system, user, assistant or tool."""
        return str(self.message["role"])

    @property
    def template(self) -> Template | None:
        """The request that got this message, without its messages, if a model wrote it."""
        return self.step.sent.template if self.step.sent else None

    @property
    def is_correction(self) -> bool:
        """Whether the program wrote it, in the user's role, to say why an answer does not fit."""
        return self.role == "user" and self.step.source == "program"


class History:
    """A list of entries. It only grows, so a step can find its request in what came before it."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.rounds = 0  # the model's replies since the last question
        self.call_ids: set[str] = set()  # those in use, so that a new call gets another
        self.fault = ""  # why it cannot be sent, and the way on
        self.pending: list[ToolCall] = []  # the last reply's calls that have no result yet
        # Those of them that have started, by id, so that none runs twice.
        self.started: dict[str, Future[ToolResult]] = {}
        self.has_an_unknown_outcome = False  # if so, a call may be a blind retry
        self._messages: list[WithItsReply] = []

    def append(self, entry: Entry) -> None:
        """Add a message whose place has been checked."""
        # The Responses API needs its raw reply again in each later request.
        is_sent_back = entry.template and entry.template.api == "responses"
        raw = deepcopy(entry.step.reply) if is_sent_back else None  # `step.reply` can be changed
        self._messages.append((entry.message, raw))
        self.entries.append(entry)
        self._update(entry, len(self.entries))

    def add_own(self, message: Json, tools: Container[str]) -> None:
        """Add a message of the user's own, in any role but `tool`."""
        if message["role"] == "assistant":
            reply = replace(repaired(message, self.call_ids), source="you")
            self.append(reply_entry(reply, tools))
        else:
            self.append(Entry(message, Step("you")))

    def check_order(self, message: Json) -> None:
        """Raise a ValueError if a message that the user wrote cannot come next."""
        role, last_role = message["role"], self.entries[-1].role if self.entries else None
        if fault := self.fault_in_order(message):
            cure = "" if role == "tool" else " Calls are pending, so step, or add their results."
            raise ValueError(f"This message is out of turn. {fault}{cure}")
        if role == "system" and last_role:
            raise ValueError("A system message can only come first.")
        if role == "assistant" and not (
            last_role == "tool" or (last_role != "assistant" and self.has_a_question())
        ):
            raise ValueError("An assistant message must follow a question or a tool result.")

    def fault_in_order(self, message: Json) -> str:
        """Return the reason for which a server would refuse this message here, or else ""."""
        return fault_in_order(message, [call.id for call in self.pending])

    def _update(self, entry: Entry, number: int) -> None:
        """Bring the counts and the pending calls up to date with the message of this number."""
        self.started = dict(entry.started)
        if result := entry.step.result:
            self.pending = [x for x in self.pending if x.id != entry.message["tool_call_id"]]
            self.has_an_unknown_outcome |= result.error_kind == "unknown_outcome"
        else:
            self.pending = list(entry.step.calls)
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
        """Return a new history with the first `count` messages, or with all of them."""
        other = History()
        other.entries, other._messages = self.entries[:count], self._messages[:count]
        for number, entry in enumerate(other.entries, 1):
            other._update(entry, number)
        return other

    def body(self, template: Template) -> Json:
        """Return the request that sends all of these messages."""
        return template.body(self._messages)

    def sent(self, template: Template) -> SentRequest:
        """Return a record of that request, from which the reply's Step can build it again."""
        return SentRequest(template, self._messages, len(self._messages))

    def answer(self) -> str | None:
        """Return the model's last words, or the `return_direct` results, if it ends in those."""
        if not self.entries:
            return None
        last = self.entries[-1]
        if last.role == "assistant":
            return None if last.step.calls else str(last.message["content"])
        if not last.is_direct or self.pending:
            return None
        results = self.since("assistant")
        if all(entry.is_direct for entry in results):
            return "\n".join(entry.step.result.content for entry in results if entry.step.result)
        return None

    def has_a_question(self) -> bool:
        """Return whether a model has anything to reply to."""
        return any(entry.role == "user" for entry in self.entries)

    def usage(self) -> dict[str, int]:
        """Add up the tokens of every reply that reported them."""
        totals = Counter(prompt_tokens=0, completion_tokens=0, total_tokens=0)
        for step in (entry.step for entry in self.entries):
            if step.usage:
                totals.update(step.usage | usage_details(step.reply or {}))
        return dict(totals)

    def since(self, role: str) -> list[Entry]:
        """Return the entries after the last message that has this role."""
        start = len(self.entries)
        while start > 0 and self.entries[start - 1].role != role:
            start -= 1
        return self.entries[start:]

    def last_reply_entry(self) -> Entry:
        """Return the model's last message."""
        return self.entries[-1 - len(self.since("assistant"))]

    def was_offered(self, name: str) -> bool:
        """Return whether the last reply called this tool while it was on offer."""
        return name in self.last_reply_entry().offered

    def has_result_of(self, call: ToolCall) -> bool:
        """Return whether this call was made here, and is no longer pending."""
        return call not in self.pending and any(call in x.step.calls for x in self.entries)


def reply_entry(reply: Reply, tools: Container[str], sent: SentRequest | None = None) -> Entry:
    """Return the entry for a reply that came while these tools were on offer."""
    step = Step(
        source=reply.source,
        model=reply.model,
        reply=reply.raw,
        calls=reply.calls,
        repairs=reply.repairs,
        notes=reply.notes,
        usage=reply.usage,
        seconds=reply.seconds,
        sent=sent,
        flags=reply.flags,
    )
    return Entry(reply.message, step, offered=offered_among(reply.calls, tools))


def correction_entry(words: str) -> Entry:
    """Return the entry in which the program says why an answer does not fit its type."""
    return Entry({"role": "user", "content": words}, Step("program"))


def offered_among(calls: Iterable[ToolCall], tools: Container[str]) -> frozenset[str]:
    """Return the names of those of the called tools that are on offer."""
    return frozenset(call.name for call in calls if call.name in tools)


def checked_copy(message: Json) -> Json:
    """Return a copy of a message that can be sent, or raise a ValueError."""
    match message:
        case {"role": "user" | "system", "content": str(text)} if text.strip():
            return plain_copy({"role": message["role"], "content": text})
        case {"role": "user", "content": str()}:
            raise ValueError("A question cannot be blank.")
        case {"role": "system", "content": str()}:
            raise ValueError("A system prompt cannot be blank.")
        case {"role": "assistant", "tool_calls": calls} if calls:
            if all(isinstance(call, dict) and "function" in call for call in calls):
                return plain_copy(message)
        case {"role": "tool", "tool_call_id": str(), "content": str()}:
            return plain_copy(message)
        case {"role": "assistant", "content": str()}:
            return plain_copy(message)
    raise ValueError(
        "A message needs a role (user, assistant or tool) and text as its content. "
        "A tool result needs a tool_call_id, and an assistant may give tool_calls."
    )


@dataclass(frozen=True)
class Needs:
    """The approvals and the answer type that a conversation must keep before it takes a step."""

    approval: frozenset[str] = frozenset()  # the tools that have needed it
    answer_type: str = ""  # its name
    fitting_answer: str | None = None  # the last answer, if it had passed that type's checks

    def unmet(self, tools: Mapping[str, Tool], is_typed: bool, history: History) -> str:
        """Say what has not been given again, and how to give it, or else return ""."""
        if self.answer_type and not is_typed:
            return (
                f"This conversation's answers must fit {self.answer_type}, and saved data holds no "
                f"code. Open it with answer_type={self.answer_type}."
            )
        for name in sorted(self.approval & tools.keys()):
            if not tools[name].needs_approval:
                return (
                    f"{name} needed approval when this conversation was saved, and does not now. "
                    "Open it with the tool that has needs_approval=True."
                )
        for call in history.pending:
            if call.name not in tools and history.was_offered(call.name):
                return (
                    f"A call to {call.name} is waiting, and that tool is no longer on offer. Saved "
                    "data holds no code, so open it with tools=[...], or add() the call's result."
                )
        return ""
