"""The loop of lesson 02, and under it all that one move adds: checks, decisions and pauses."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from toollab.concurrency import interruptibly, stop_if_cancelled, wait_for
from toollab.errors import ModelError, NoAnswerError, RoundLimitError
from toollab.loop.answers import Answers
from toollab.loop.calls import (
    DECLINED,
    Stragglers,
    cut_to_limit,
    decision_of,
    fault_of,
    is_allowed,
    notes_on,
    result_so_far,
    run_next,
    warning_for,
)
from toollab.loop.history import Entry, History, Step, correction_entry, entry_of
from toollab.loop.notes import check_choice, cut_prompt_notes, ignored_choice_notes
from toollab.models import ToolCall, Watcher, scripted
from toollab.models.model import Model
from toollab.models.reply import CUT_OFF_NOTE, FILTERED_NOTE, Reply
from toollab.models.tokens import without_logprobs
from toollab.text import Json
from toollab.tools import ToolResult

if TYPE_CHECKING:
    from toollab.loop.conversation import Conversation


class Loop(ABC):
    """The whole algorithm. Every conversation runs on these two methods."""

    def run(self) -> None:
        """Step until there is an answer."""
        while not self.done:
            self.step()

    def step(self) -> None:
        """Append one message: the result of the next call, or else the model's reply."""
        if self.pending:
            call = self.pending[0]
            self.append(self.run_tool(call))
        else:
            self.append(self.ask_model())

    @property
    @abstractmethod
    def done(self) -> bool:
        """Whether to stop."""

    @property
    @abstractmethod
    def pending(self) -> list[ToolCall]:
        """The calls that have no result yet."""

    @abstractmethod
    def ask_model(self) -> Entry:
        """Send the messages so far, and return the reply."""

    @abstractmethod
    def run_tool(self, call: ToolCall) -> Entry:
        """Return the call's result, or the reason why it did not run."""

    @abstractmethod
    def append(self, entry: Entry) -> None:
        """Add a message."""


class ScriptSoFar:
    """The scripted replies that any fork has had, so that each goes on from its own place."""

    def __init__(self) -> None:
        self._replies: list[Json] = []
        self._place_after: dict[Entry, int] = {}

    def model_for(self, history: History, model: Model) -> Model:
        """A script gives each reply once, so one that another fork has had is given from here."""
        if again := self._replies[self._place(history) :]:
            return scripted(again[0])
        return model

    def note(self, history: History, reply: Reply) -> None:
        """Keep a reply to this history, if it is new."""
        if reply.raw and self._place(history) == len(self._replies):
            self._replies.append(reply.raw)

    def _place(self, history: History) -> int:
        """A reply that is written by hand stands in for the scripted one, if that was given."""
        place = 0
        for entry in history.entries:
            if entry.role == "assistant":
                place = self._place_after.setdefault(entry, min(place + 1, len(self._replies)))
        return place


@dataclass
class Shared:
    """What a conversation and its forks have in common."""

    stragglers: Stragglers
    answers: Answers | None  # if they have a type
    script: ScriptSoFar = field(default_factory=ScriptSoFar)


@dataclass
class Move(Loop):
    """One call of a conversation's `run` or `step`, with its arguments."""

    conversation: "Conversation"
    history: History
    shared: Shared
    pause: bool = False
    approved: bool | None = None
    watch: Watcher | None = None
    options: Json | None = None

    @property
    def done(self) -> bool:
        """There is an answer, or it pauses before a call that needs approval."""
        conversation = self.conversation
        is_paused = self.pause and any(call.needs_approval for call in conversation.pending[:1])
        return conversation.done or (is_paused and not conversation.obstacle)

    @property
    def pending(self) -> list[ToolCall]:
        """The calls of the last reply that have no result yet."""
        return self.history.unanswered()

    def step(self) -> None:
        """The plain step, unless it is out of turn, or a typed answer must be corrected."""
        stop_if_cancelled()
        self._raise_any_obstacle()
        self._check_the_arguments()
        if not self.pending:
            self._check_the_model_may_reply()
        if correction := self.conversation.correction:
            self.append(correction_entry(correction))
        else:
            super().step()

    def append(self, entry: Entry) -> None:
        """Add a message to the history."""
        self.history.append(entry)

    def ask_model(self) -> Entry:
        """A request that fails, or is cancelled, changes nothing."""
        history = self.history
        try:
            model, template = self.conversation.next_exchange(self.options)
            if is_scripted := model.source == "scripted":
                model = self.shared.script.model_for(history, model)
            ask = partial(model.ask, history.body(template), history.call_ids, self.watch)
            reply = interruptibly(ask)
        except ModelError as error:
            error.conversation = self.conversation
            raise
        if is_scripted:
            self.shared.script.note(history, reply)
        else:
            reply.notes += cut_prompt_notes(reply, history)
        if reply.logprobs_refused:  # the step must show the request that was answered
            template = replace(template, options=without_logprobs(template.options))
        if self.options:
            reply.notes += ignored_choice_notes(self.options, reply)
        return entry_of(reply, self.conversation.tools, history.sent(template))

    def run_tool(self, call: ToolCall) -> Entry:
        """A call that has begun gets a result even if it is interrupted, so it never runs twice."""
        conversation, begun = self.conversation, self.history.begun
        approved = None if self.approved is None else decision_of(self.approved)
        try:
            if call.id in begun:  # a read that began beside the one before it
                wait_for(begun[call.id])
            elif refusal := self._refusal_of(call, approved):
                return self.result_entry(call, refusal)
            else:
                model = conversation.chat.model
                run_next(self.history, conversation.tools, model, self.shared.stragglers)
        except KeyboardInterrupt:
            if call.id in begun:
                self.append(self.result_entry(call, result_so_far(begun[call.id])))
            raise
        return self.result_entry(call, result_so_far(begun[call.id]))

    def result_entry(self, call: ToolCall, result: ToolResult, source: str = "program") -> Entry:
        """A result as a message, which is cut if it is long."""
        limit, tool = (
            self.conversation.chat.max_result_chars,
            self.conversation.tools.get(call.name),
        )
        content, notes = cut_to_limit(result.content, limit), notes_on(result, limit)
        return Entry(
            {"role": "tool", "tool_call_id": call.id, "content": content},
            Step(
                source, repairs=result.repairs, notes=notes, seconds=result.seconds, result=result
            ),
            is_direct=tool is not None and tool.return_direct and result.has_a_value,
            early_reads={key: read for key, read in self.history.begun.items() if key != call.id},
        )

    def _refusal_of(self, call: ToolCall, approved: bool | None) -> ToolResult | None:
        tools = self.conversation.tools
        refusal = (
            fault_of(call, tools)
            or (DECLINED if approved is False else None)
            or self.shared.stragglers.refusal()
            or warning_for(call, tools[call.name], self.history)
        )
        if refusal or approved or not tools[call.name].needs_approval:
            return refusal
        # A person is asked last, so that no yes is wasted.
        return None if is_allowed(call, self.conversation.chat.approve) else DECLINED

    def _raise_any_obstacle(self) -> None:
        if not (obstacle := self.conversation.obstacle):
            return
        answers = self.shared.answers
        if not answers or obstacle != answers.dead_end(self.history):
            raise ValueError(obstacle)
        if bug := answers.reading(self.history).accident:
            answers.forget(self.history)
            raise bug
        error = NoAnswerError(obstacle)
        error.conversation = self.conversation
        raise error

    def _check_the_arguments(self) -> None:
        if self.approved is not None and not self.pending:
            raise ValueError(
                "No call is waiting, so there is nothing to decide. Go on with run(pause=True), "
                "and decide the call that is then pending[0]."
            )
        if self.options and (self.pending or self.conversation.correction):
            raise ValueError(
                "The next step is the program's and sends no request, so it takes no options. "
                "Step until it is the model's turn, and give them then."
            )
        if self.options:
            check_choice(self.options, self.conversation.tools)

    def _check_the_model_may_reply(self) -> None:
        if self.conversation.done:
            raise ValueError("The conversation has its answer. Go on with say(), or fork() it.")
        if not self.history.has_a_question():
            raise ValueError("There is no question yet. Add one with say().")
        if self.history.rounds >= self.conversation.chat.max_rounds:
            raise RoundLimitError(self._why_no_answer(), self.conversation)

    def _why_no_answer(self) -> str:
        answers, rounds = self.shared.answers, self.history.rounds
        if answers and answers.kind and self.conversation.correction:
            return (
                f"After {rounds} rounds, the answer still does not fit {answers.kind.name}. "
                f"{answers.reading(self.history).misfit} "
                "Read this error's .conversation, or raise max_rounds."
            )
        cure = "Read the results in this error's .conversation to see why, or raise max_rounds."
        replies = [entry for entry in self.history.entries if entry.role == "assistant"]
        if CUT_OFF_NOTE in replies[-1].step.notes:
            cure = "Its last reply was cut off at the token limit, so raise max_tokens."
        if FILTERED_NOTE in replies[-1].step.notes:
            cure = "A content filter stopped its last reply, so change the question."
        choice = (self.conversation.chat.request_options or {}).get("tool_choice")
        if choice not in (None, "auto", "none"):
            cure = (
                "The chat's tool_choice forces a call in every round. "
                'To force only one, use step(options={"tool_choice": ...}).'
            )
        return f"The model was still calling tools after {rounds} rounds. {cure}"
