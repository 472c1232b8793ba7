"""The call loop, which lesson 02 prints. Every conversation runs on it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from toollab.concurrency import interruptibly, stop_if_cancelled, wait_for
from toollab.errors import RoundLimitError
from toollab.loop import calls
from toollab.loop.answers import Answers
from toollab.loop.history import Entry, History, Needs, correction_entry, reply_entry
from toollab.loop.retries import Stragglers, blind_retry_error
from toollab.loop.script import ScriptSoFar
from toollab.loop.server_checks import check_tool_choice, note_cut_prompt, note_ignored_choice
from toollab.models import Model, Template, ToolCall, Watcher
from toollab.models.tokens import without_logprobs
from toollab.text import Json
from toollab.tools import Tool, ToolResult

if TYPE_CHECKING:
    from toollab.loop.chat import Chat


@dataclass(eq=False)
class Loop:
    """The loop asks the model, runs the calls in its reply, and asks again until it has an answer.

    A fork has a Loop of its own, which shares `answers`, `stragglers` and `script` with this one.

    Attributes:
        chat: The model, the limits and the `approve` function.
        tools: The tools on offer, by name.
        history: The messages so far.
        needs: The approvals and the answer type that must outlast `offer`, saving and opening.
        answers: The checker of typed answers.
        stragglers: The calls that are still running after a timeout or a cancel.
        script: The scripted replies that have been given.
    """

    chat: "Chat"
    tools: dict[str, Tool]
    history: History
    needs: Needs
    answers: Answers
    stragglers: Stragglers
    script: ScriptSoFar

    def run(self, pause: bool = False, watch: Watcher | None = None) -> None:
        """Step until there is an answer. With `pause`, stop before a call that needs approval."""
        while not self.done:
            if pause and self.waits_for_approval:
                return
            self.step(watch=watch)

    def step(
        self,
        approved: bool | None = None,
        watch: Watcher | None = None,
        options: Json | None = None,
    ) -> None:
        """Append one message: the result of the next call, or else the model's reply."""
        self.check_step(approved, options)
        if self.pending:
            self.history.append(self.run_tool(self.pending[0], approved))
        elif self.correction:  # a typed answer does not fit, as in lesson 16
            self.history.append(correction_entry(self.correction))
        else:
            self.history.append(self.ask_model(watch, options))

    @property
    def done(self) -> bool:
        """Whether the history ends in an answer, which fits its type if it has one."""
        return self.history.answer() is not None and not self.answers.check(self.history).error

    @property
    def pending(self) -> list[ToolCall]:
        """The calls of the last reply that have no result yet."""
        return self.history.pending

    @property
    def correction(self) -> str:
        """The message that tells the model why its answer does not fit its type, or else ""."""
        return self.answers.correction(self.history)

    # The model's turn

    def ask_model(self, watch: Watcher | None, options: Json | None) -> Entry:
        """Send the messages so far, and return the reply. A request that fails changes nothing."""
        history = self.history
        model, template = self.next_exchange(options)
        if is_scripted := model.source == "scripted":
            model = self.script.model_for(history, model)
        reply = interruptibly(partial(model.ask, history.body(template), history.call_ids, watch))
        if is_scripted:
            self.script.keep(history, reply)
        else:
            note_cut_prompt(reply, history)
        if options:
            note_ignored_choice(reply, options)
        if "logprobs_refused" in reply.flags:  # the step must show the request that was answered
            template = replace(template, options=without_logprobs(template.options))
        return reply_entry(reply, self.tools, history.sent(template))

    def next_exchange(self, options: Json | None = None) -> tuple[Model, Template]:
        """Return the model to ask, and all of the request but its messages.

        It is the chat's model, unless that has no recording and there is a live one behind it.
        """
        model, template = self.chat.model, self.template(self.chat.model, options)
        if live := model.backend and model.backend.fallback_for(self.history.body(template)):
            return live, self.template(live, options)
        return model, template

    def template(self, model: Model, options: Json | None = None) -> Template:
        """Return all of a request to this model but its messages. A step's `options` win."""
        for_the_answer = self.answers.request_options(model, bool(self.tools), self.history)
        merged = for_the_answer | (self.chat.request_options or {}) | (options or {})
        return model.template([x.entry for x in self.tools.values()], merged, self.chat.stream)

    # The program's turn

    def run_tool(self, call: ToolCall, approved: bool | None) -> Entry:
        """Run a call if it may run, and return its result or the reason why it did not."""
        started = self.history.started
        if call.id not in started and (error := self.call_error(call, approved)):
            return self.result_entry(call, error)
        try:
            if call.id in started:  # it started early, beside the read before it
                wait_for(started[call.id])
            else:  # the result goes into `started`, where an interrupt cannot lose it
                calls.run_next_call(self.history, self.tools, self.chat.model, self.stragglers)
        except KeyboardInterrupt:
            if call.id in started:  # it gets a result now, so that it never runs twice
                self.history.append(self.result_entry(call, calls.result_so_far(started[call.id])))
            raise
        return self.result_entry(call, calls.result_so_far(started[call.id]))

    def call_error(self, call: ToolCall, approved: bool | None) -> ToolResult | None:
        """Return the error that the model gets in place of a result, or None if it may run."""
        error = (
            calls.invalid_call_error(call, self.tools)
            or (calls.DECLINED if approved is False else None)
            or self.stragglers.wait()
            or blind_retry_error(call, self.tools[call.name], self.history)
        )
        if error or approved or not self.tools[call.name].needs_approval:
            return error
        # A person is asked last, so that nobody approves a call which then cannot run.
        return None if calls.is_approved(call, self.chat.approve) else calls.DECLINED

    def needs_approval(self, call: ToolCall, is_next: bool = True) -> bool:
        """Return whether a pending call waits for a decision. One that cannot run needs none."""
        tool = self.tools.get(call.name)
        if not (tool and tool.needs_approval):  # it may have been opened without the right tool
            return call.name in self.needs.approval and self.history.was_offered(call.name)
        if not is_next:  # the calls before it may yet make it valid
            return True
        return not (
            call.id in self.history.started
            or calls.invalid_call_error(call, self.tools)
            or blind_retry_error(call, tool, self.history)
        )

    @property
    def waits_for_approval(self) -> bool:
        """Whether the next step is to decide a call."""
        return any(map(self.needs_approval, self.pending[:1])) and not self.why_unusable

    def result_entry(self, call: ToolCall, result: ToolResult, source: str = "program") -> Entry:
        """Return the message that gives the model a call's result."""
        tool, limit = self.tools.get(call.name), self.chat.max_result_chars
        is_direct = tool is not None and tool.return_direct and result.has_a_value
        others = {key: read for key, read in self.history.started.items() if key != call.id}
        return Entry(*calls.message_and_step(call, result, source, limit), is_direct, others)

    # Whether a step can be taken

    @property
    def why_unusable(self) -> str:
        """The reason why a log or a file that was opened cannot be stepped, or else ""."""
        is_typed = self.answers.answer_type is not None
        return self.history.fault or self.needs.unmet(self.tools, is_typed, self.history)

    def check_step(self, approved: bool | None, options: Json | None) -> None:
        """Raise an error if the next step cannot be taken, or cannot take these arguments."""
        stop_if_cancelled()
        if reason := self.why_unusable:
            raise ValueError(reason)
        self.answers.raise_if_hopeless(self.history)
        if approved is not None and not self.pending:
            raise ValueError(
                "No call is waiting, so there is nothing to decide. Go on with run(pause=True), "
                "and decide the call that is then pending[0]."
            )
        calls.check_decision(approved)
        if options and (self.pending or self.correction):
            raise ValueError(
                "The next step is the program's and sends no request, so it takes no options. "
                "Step until it is the model's turn, and give them then."
            )
        if options:
            check_tool_choice(options, self.tools)
        if self.pending:
            return
        if self.done:
            raise ValueError("The conversation has its answer. Go on with say(), or fork() it.")
        if not self.history.has_a_question():
            raise ValueError("There is no question yet. Add one with say().")
        if self.history.rounds >= self.chat.max_rounds:
            raise RoundLimitError(self._why_no_answer())

    def _why_no_answer(self) -> str:
        rounds, answer_type = self.history.rounds, self.answers.answer_type
        if answer_type and self.correction:
            return (
                f"After {rounds} rounds, the answer still does not fit {answer_type.name}. "
                f"{self.answers.check(self.history).error} "
                "Read this error's .conversation, or raise max_rounds."
            )
        flags = self.history.last_reply_entry().step.flags
        if (self.chat.request_options or {}).get("tool_choice") not in (None, "auto", "none"):
            cure = (
                "The chat's tool_choice forces a call in every round. "
                'To force only one, use step(options={"tool_choice": ...}).'
            )
        elif "filtered" in flags:
            cure = "A content filter stopped its last reply, so change the question."
        elif "cut_off" in flags:
            cure = "Its last reply was cut off at the token limit, so raise max_tokens."
        else:
            cure = "Read the results in this error's .conversation to see why, or raise max_rounds."
        return f"The model was still calling tools after {rounds} rounds. {cure}"
