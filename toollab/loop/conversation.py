"""The loop of lesson 02, taken one message at a time. Start reading at `run` and `step`."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toollab.display.card import Card
from toollab.display.transcript import transcript_page, transcript_text
from toollab.errors import ModelError, NoAnswerError, RoundLimitError
from toollab.jsontext import Json
from toollab.loop.answers import Answers
from toollab.loop.awaiting import on_callers_loop, without_blocking
from toollab.loop.calls import (
    DECLINED,
    Runner,
    cut_to_limit,
    decision_of,
    denial_of,
    fault_of,
    notes_on,
    to_run_together,
)
from toollab.loop.cards import card_of
from toollab.loop.context import cut_prompt_notes
from toollab.loop.forcing import check_choice, ignored_choice_notes
from toollab.loop.history import Entry, History, offered_among
from toollab.loop.needs import Needs
from toollab.loop.order import check_order, checked_copy
from toollab.loop.requests import EarlierOffer, Requests
from toollab.loop.script import ScriptSoFar
from toollab.loop.step import Step
from toollab.loop.stragglers import REPEATED, Stragglers, is_a_blind_retry
from toollab.loop.turns import Turns
from toollab.models import Model, Reply, Template, ToolCall, Watcher, repaired
from toollab.models.reply import CUT_OFF_NOTE, FILTERED_NOTE, marked
from toollab.tools import Offered, Tool, ToolResult
from toollab.tools.running import stop_if_cancelled

if TYPE_CHECKING:
    from toollab.loop.chat import Chat


class Conversation:
    """A list of messages that grows by the call loop. Get one from `chat.start` or `chat.ask`.

    Move it with `step` (one message), `run` (to the answer), `say` and `add`, change its tools with
    `offer`, or copy it with `fork`. Read it with `messages`, `steps`, `pending`, `done`, `answer`,
    `parsed` and `usage`. As a cell's last line, it shows itself as a transcript.

    Attributes:
        chat: The Chat that it came from, with the model and the limits.
        tools: The tools on offer, by name.
    """

    def __init__(
        self,
        chat: "Chat",
        tools: dict[str, Tool],
        requests: Requests,
        history: History,
        needs: Needs,
    ) -> None:
        self.chat, self.tools = chat, dict(tools)
        self._requests, self._history, self._answer_type = requests, history, requests.answer_type
        self._needs, self._answers = needs, Answers(self._answer_type, needs)
        self._stragglers = Stragglers(history)
        self._runner = Runner(history.entries[-1].early_reads if history.entries else {})
        self._turns = Turns()
        self._earlier_offers: list[EarlierOffer] = []
        self._script = ScriptSoFar()

    def run(self, pause: bool = False, watch: Watcher | None = None) -> Self:
        """Step until there is an answer. Raises RoundLimitError if the model never gives one.

        Args:
            pause: Return before a call that needs approval. It is then `pending[0]`.
            watch: Is given the model's message so far, each time that a streamed reply grows.
        """
        with self._turns.taken():
            while not self.done and not (pause and self._waits_for_approval()):
                self.step(watch=watch)
        return self

    def step(
        self,
        approved: bool | None = None,
        *,
        watch: Watcher | None = None,
        options: Json | None = None,
    ) -> Self:
        """Append one message: the result of the next call, or else the model's reply.

        Args:
            approved: True or False decides the next call. None leaves it to the chat's `approve`.
            watch: Is given the model's message so far, each time that a streamed reply grows.
            options: Request options for this one request, such as a forced `tool_choice`.
        """
        with self._turns.taken():
            self._check_it_may_step(approved, options)
            if pending := self.pending:
                call = pending[0]
                result = self._run_tool(call, None if approved is None else decision_of(approved))
                self._append_result(call, result)
            elif self.correction:  # an answer that does not fit its type: see lesson 16
                self._append_correction()
            else:
                reply = self._ask_model(watch, options)
                self._append(reply)
        return self

    async def run_async(self, pause: bool = False, watch: Watcher | None = None) -> Self:
        """`run`, without blocking your event loop. Async tools and `watch` run on that loop."""
        return await without_blocking(partial(self.run, pause, on_callers_loop(watch)), self._turns)

    async def step_async(
        self,
        approved: bool | None = None,
        *,
        watch: Watcher | None = None,
        options: Json | None = None,
    ) -> Self:
        """`step`, without blocking your event loop. Async tools and `watch` run on that loop."""
        step = partial(self.step, approved, watch=on_callers_loop(watch), options=options)
        return await without_blocking(step, self._turns)

    def _waits_for_approval(self) -> bool:
        return any(call.needs_approval for call in self.pending[:1]) and not self.obstacle

    def _check_it_may_step(self, approved: bool | None, options: Json | None) -> None:
        stop_if_cancelled()
        self._raise_any_obstacle()
        is_pending = bool(self._history.unanswered())
        if approved is not None and not is_pending:
            raise ValueError(
                "No call is waiting, so there is nothing to decide. Go on with run(pause=True), "
                "and decide the call that is then pending[0]."
            )
        if not is_pending:
            self._check_the_model_may_reply()
        if options and (is_pending or self.correction):
            raise ValueError(
                "The next step is the program's and sends no request, so it takes no options. "
                "Step until it is the model's turn, and give them then."
            )
        if options:
            check_choice(options, self.tools)

    def _raise_any_obstacle(self) -> None:
        if unusable := self.fault or self._unmet_need():
            raise ValueError(unusable)
        if dead_end := self._answers.dead_end(self._history):
            if bug := self._answers.reading(self._history).accident:
                self._answers.forget(self._history)
                raise bug
            error = NoAnswerError(dead_end)
            error.conversation = self
            raise error

    def _unmet_need(self) -> str:
        return self._needs.unmet(self.tools, bool(self._answer_type), self._history)

    def _run_tool(self, call: ToolCall, approved: bool | None) -> ToolResult:
        try:
            if self._runner.has_begun(call):  # a read that began beside the one before it
                self._runner.wait(call)
            elif refusal := self._refusal_of(call, approved):
                return refusal
            else:
                calls = to_run_together(self._history.unanswered(), self.tools)
                self._runner.run(calls, self.tools, self.chat.model, self._stragglers)
        except KeyboardInterrupt:
            if self._runner.has_begun(call):  # it may have taken effect, so it must not run again
                self._append_result(call, self._runner.result(call))
            raise
        return self._runner.result(call)

    def _refusal_of(self, call: ToolCall, approved: bool | None) -> ToolResult | None:
        """A person is asked last, so that no yes is wasted."""
        return (
            fault_of(call, self.tools)
            or (DECLINED if approved is False else None)
            or self._stragglers.refusal()
            or self._warning_for(call)
            or denial_of(call, self.tools, approved, self.chat.approve)
        )

    def _warning_for(self, call: ToolCall) -> ToolResult | None:
        is_blind = is_a_blind_retry(call, self.tools[call.name], self._history)
        return ToolResult.error(REPEATED) if is_blind else None

    def _check_the_model_may_reply(self) -> None:
        if self.done:
            raise ValueError("The conversation has its answer. Go on with say(), or fork() it.")
        if not self._history.has_a_question():
            raise ValueError("There is no question yet. Add one with say().")
        if (rounds := self._history.rounds) >= self.chat.max_rounds:
            raise RoundLimitError(self._why_no_answer(rounds), self)

    def _why_no_answer(self, rounds: int) -> str:
        if self._answer_type and self.correction:
            misfit = self._answers.reading(self._history).misfit
            return (
                f"After {rounds} rounds, the answer still does not fit {self._answer_type.name}. "
                f"{misfit} Read this error's .conversation, or raise max_rounds."
            )
        cure = "Read the results in this error's .conversation to see why, or raise max_rounds."
        replies = [entry for entry in self._history.entries if entry.role == "assistant"]
        if CUT_OFF_NOTE in replies[-1].step.notes:
            cure = "Its last reply was cut off at the token limit, so raise max_tokens."
        if FILTERED_NOTE in replies[-1].step.notes:
            cure = "A content filter stopped its last reply, so change the question."
        if self._requests.always_force_a_call:
            cure = (
                "The chat's tool_choice forces a call in every round. "
                'To force only one, use step(options={"tool_choice": ...}).'
            )
        return f"The model was still calling tools after {rounds} rounds. {cure}"

    def _ask_model(self, watch: Watcher | None, options: Json | None) -> Entry:
        try:
            model, template, body = self._requests.next_exchange(self.chat, self._history, options)
            model = self._script.model_for(self._history, model)
            ask = partial(model.ask, body, self._history.call_ids, watch)
            reply = self._turns.wait_for_reply(ask)
        except ModelError as error:
            error.conversation = self
            raise
        self._script.note(self._history, reply)
        reply.notes += cut_prompt_notes(reply, self._history)
        if options:
            reply.notes += ignored_choice_notes(options, reply)
        return self._entry_of(reply, reply.source, template)

    def _entry_of(self, reply: Reply, source: str, template: Template | None = None) -> Entry:
        offered = offered_among(reply.calls, self.tools)
        return Entry(reply.message, _step_of(reply, source), template, offered=offered)

    def _append_result(self, call: ToolCall, result: ToolResult, source: str = "program") -> None:
        content = cut_to_limit(result.content, self.chat.max_result_chars)
        message = {"role": "tool", "tool_call_id": call.id, "content": content}
        notes = notes_on(result, self.chat.max_result_chars)
        step = Step(
            source, repairs=result.repairs, notes=notes, seconds=result.seconds, result=result
        )
        tool = self.tools.get(call.name)
        is_direct = tool is not None and tool.return_direct and not result.is_error
        early_reads = self._runner.others(call)
        self._append(Entry(message, step, is_direct=is_direct, early_reads=early_reads))

    def _append_correction(self) -> None:
        self._append(Entry({"role": "user", "content": self.correction}, Step("program")))

    def _append(self, entry: Entry) -> None:
        self._history.append(entry)
        self._runner = Runner(entry.early_reads)

    # Changing course

    def say(self, text: str) -> Self:
        """Add a follow-up from the user. Nothing is sent until the next step."""
        return self.add({"role": "user", "content": text})

    def add(self, message: Json) -> Self:
        """Append a Chat Completions message of your own, as the user, the model or a tool.

        One that is malformed or out of turn raises ValueError, so every request stays valid.
        """
        message = checked_copy(message)
        if self.fault:
            raise ValueError(self.fault)
        with self._turns.taken():
            check_order(message, self._history)
            if message["role"] == "assistant":
                reply = repaired(message, self._history.call_ids)
                self._append(self._entry_of(reply, "you"))
            elif message["role"] == "tool":
                call = next(
                    x for x in self._history.unanswered() if x.id == message["tool_call_id"]
                )
                self._append_result(call, ToolResult(message["content"]), "you")
            else:
                self._append(Entry(message, Step("you")))
        return self

    def offer(self, tools: Offered) -> Self:
        """From now on, offer these tools and the chat's `default_tools`, and no others.

        Every call must have its result first. A name that has needed approval still must.
        """
        offered = self.chat._offer(tools)
        with self._turns.taken():
            if waiting := self.pending:
                raise ValueError(
                    f"The call to {waiting[0].name} has no result yet. "
                    "Step until no call is pending, and then change the tools."
                )
            gated = self._gated()
            if unguarded := [x for x in offered if x in gated and not offered[x].needs_approval]:
                raise ValueError(
                    f"{unguarded[0]} has needed approval in this conversation. "
                    "Offer the tool that has needs_approval=True."
                )
            earlier = EarlierOffer(len(self._history.entries), self.tools, self._requests)
            self.tools, self._requests = offered, self.chat._requests(offered, self._answer_type)
            self._earlier_offers.append(earlier)
            self._needs = replace(self._needs, approval=gated)
        return self

    def _gated(self) -> frozenset[str]:
        return self._needs.approval | {x for x, tool in self.tools.items() if tool.needs_approval}

    def fork(self, n: int | None = None) -> "Conversation":
        """An independent copy of the first n messages, or of all, with the tools offered then."""
        length = len(self._history.entries)
        if n is not None and not 0 <= n <= length:
            raise ValueError(f"fork(n) takes n from 0 to {length}, not {n}.")
        later = [one for one in self._earlier_offers if n is not None and n < one.ended_at]
        tools = later[0].tools if later else self.tools
        requests = later[0].requests if later else self._requests
        fork = Conversation(self.chat, tools, requests, self._history.first(n), self._needs)
        fork._earlier_offers = [one for one in self._earlier_offers if one not in later]
        fork._answers, fork._stragglers = self._answers, self._stragglers
        fork._script = self._script
        return fork

    def save(self, path: str | Path) -> None:
        """Write it to a JSON file, which `chat.load` opens. The file holds no code and no key."""
        from toollab.loop import saving  # building its schema would slow every start

        saving.save(Path(path), self.to_dict())

    def to_dict(self) -> Json:
        """What `save` would write, as plain data for a database. `chat.from_dict` opens it."""
        from toollab.loop import saving

        kind = self._answer_type.name if self._answer_type else self._needs.answer_type
        needs = Needs(self._gated(), kind, self.answer if kind else None)
        return saving.to_dict(self._runner.begun, self._history.first(None), needs)

    # Reading

    @property
    def messages(self) -> list[Json]:
        """A copy of the messages, as Chat Completions dicts.

        A call that was cut off or is unreadable has the extra key `not_to_run`.
        """
        messages = [deepcopy(entry.message) for entry in self._history.entries]
        for message, step in zip(messages, self.steps, strict=False):
            if step.calls:
                message["tool_calls"] = list(map(marked, message["tool_calls"], step.calls))
        return messages

    @property
    def steps(self) -> list[Step]:
        """What lies behind each message: its source, request, raw reply, result and more."""
        return [entry.step for entry in self._history.entries]

    @property
    def cards(self) -> list[Card]:
        """What a transcript shows of each message."""
        return [card_of(number, entry) for number, entry in enumerate(self._history.entries, 1)]

    @property
    def pending(self) -> list[ToolCall]:
        """The calls that have no result yet. If the next cannot run, it needs no approval."""
        calls = self._history.unanswered()
        return [
            replace(call, needs_approval=True)
            if self._needs_approval(call, call is calls[0])
            else call
            for call in calls
        ]

    def _needs_approval(self, call: ToolCall, is_next: bool) -> bool:
        if not (call.name in self.tools and self.tools[call.name].needs_approval):
            return call.name in self._needs.approval and self._history.was_offered(call.name)
        # A later call is not checked yet, as the calls before it may make it valid.
        if not is_next:
            return True
        is_refused = fault_of(call, self.tools) or self._warning_for(call)
        return not (is_refused or self._runner.has_begun(call))

    @property
    def answer(self) -> str | None:
        """The model's last words, or a `return_direct` result. None until there is one."""
        return None if self._answers.reading(self._history).misfit else self._history.answer()

    @property
    def parsed(self) -> Any:
        """The answer as an object of the `answer_type`. None until there is one that fits."""
        return self._answers.reading(self._history).value

    @property
    def correction(self) -> str:
        """What the next step will tell the model, if its answer does not fit the `answer_type`."""
        return self._answers.correction(self._history)

    @property
    def done(self) -> bool:
        """Whether there is an answer."""
        return self.answer is not None

    @property
    def fault(self) -> str:
        """Why an imported log cannot be sent. It is empty for any that can."""
        return self._history.fault

    @property
    def obstacle(self) -> str:
        """Why the next step would raise: a `fault`, code not given again, or a hopeless answer."""
        return self.fault or self._unmet_need() or self._answers.dead_end(self._history)

    @property
    def usage(self) -> dict[str, int]:
        """The sums of `prompt_tokens`, `completion_tokens` and `total_tokens` over every reply.

        It has `cached_tokens` and `reasoning_tokens` too, if the server gave them.
        """
        return self._history.usage()

    def next_request(self) -> Json:
        """The body that would be sent next, less the results of any pending calls."""
        if self.correction:
            corrected = self.fork()
            corrected._append_correction()
            return corrected.next_request()
        if not (self.pending or self.done or self.fault):  # only then can it be a recorded one
            with suppress(ModelError):  # a broken setting is reported by the step
                _, _, body = self._requests.next_exchange(self.chat, self._history)
                return deepcopy(body)
        return deepcopy(self._requests.body(self.chat, self._history))

    def next_model(self) -> Model:
        """The model that would be asked next: the chat's, or the live one behind its recordings."""
        return (
            self.chat.model
            if self.fault
            else self._requests.next_exchange(self.chat, self._history)[0]
        )

    def recorded_questions(self) -> list[str]:
        """What `say` could add here, and get a recorded answer to."""
        body = self._requests.body(self.chat, self._history)
        return [] if self.fault else self.chat.model.questions_after(body)

    def __repr__(self) -> str:
        return transcript_text(self.cards)

    def _repr_html_(self) -> str:
        return transcript_page(self.cards)


def _step_of(reply: Reply, source: str) -> Step:
    return Step(
        source=source,
        model=reply.model,
        reply=reply.raw,
        calls=reply.calls,
        repairs=reply.repairs,
        notes=reply.notes,
        usage=reply.usage,
        seconds=reply.seconds,
    )
