"""The loop of lesson 02, taken one message at a time. Start reading at `run` and `step`."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from toollab.errors import ModelError, RoundLimitError
from toollab.jsontext import Json
from toollab.loop import saving
from toollab.loop.calls import fit, run_next
from toollab.loop.context import cut_prompt_notes
from toollab.loop.order import check_order, checked_copy, since, unanswered
from toollab.loop.step import History, Step, body_of
from toollab.models import Model, Reply, Template, ToolCall, Watcher, mend
from toollab.tools import Tool, ToolResult

if TYPE_CHECKING:
    from toollab.loop.chat import Chat


class Conversation:
    def __init__(self, chat: "Chat", tools: dict[str, Tool], template: Template) -> None:
        self.chat, self.tools, self._template = chat, tools, template
        self._history: History = []

    def run(self) -> Self:
        """Step to the answer."""
        while not self.done:
            self.step()
        return self

    def step(self, approved: bool | None = None, *, watch: Watcher | None = None) -> Self:
        """Append one message: the result of the next call, or else the model's reply."""
        if self.pending:
            self._run_tool(approved)
        elif self.done:
            raise ValueError("The conversation has its answer. Go on with say(), or fork() it.")
        else:
            self._ask_model(watch)
        return self

    def _ask_model(self, watch: Watcher | None) -> None:
        if not any(message["role"] == "user" for message, _ in self._history):
            raise ValueError("There is no question yet. Add one with say().")
        rounds = sum(message["role"] == "assistant" for message, _ in since("user", self._history))
        if rounds >= self.chat.max_rounds:
            raise RoundLimitError(
                f"The model was still calling tools after {rounds} rounds. Read the results in "
                "this error's .conversation to see why, or raise max_rounds.",
                self,
            )
        try:
            model, template, body = self._next_exchange()
            reply = model.ask(body, self._call_ids(), watch)
        except ModelError as error:
            error.conversation = self
            raise
        reply.notes += cut_prompt_notes(reply, self._history)
        self._append_reply(reply, Step(reply.source, reply.model, template=template))

    def _next_exchange(self) -> tuple[Model, Template, Json]:
        """Who is asked, and with what. A live model behind recordings has its own request."""
        body = body_of(self._template, self._history)
        model = self.chat.model.answering(body)
        if model is self.chat.model:
            return model, self._template, body
        template = model.template(
            self._template.tools, self.chat.request_options or {}, self._template.stream
        )
        return model, template, body_of(template, self._history)

    def _run_tool(self, approved: bool | None) -> None:
        call = self.pending[0]
        results = dict(self._history[-1][1].ahead)
        try:
            if call.id not in results:  # a read may have run early, beside the one before it
                run_next(self.pending, self.tools, results, approved, self.chat.approve)
        finally:
            # A call that began gets its result even after an interrupt, so it never runs twice.
            if call.id in results:
                self._append_result(call, results.pop(call.id), "program", results)

    # Changing course

    def say(self, text: str) -> Self:
        """Add a follow-up from the user."""
        return self.add({"role": "user", "content": text})

    def add(self, message: Json) -> Self:
        """Append a message of your own, as the user, the model or a tool."""
        message = checked_copy(message)
        check_order(message, self._history)
        if message["role"] == "assistant":
            self._append_reply(mend(message, self._call_ids()), Step("you"))
        elif message["role"] == "tool":
            call = next(call for call in self.pending if call.id == message["tool_call_id"])
            ahead = {k: v for k, v in self._history[-1][1].ahead.items() if k != call.id}
            self._append_result(call, ToolResult(message["content"]), "you", ahead)
        else:
            self._append(message, Step("you"))
        return self

    def fork(self, n: int | None = None) -> "Conversation":
        """An independent copy of the first n messages, or of all of them."""
        if n is not None and not 0 <= n <= len(self._history):
            raise ValueError(f"fork(n) takes n from 0 to {len(self._history)}, not {n}.")
        other = Conversation(self.chat, self.tools, self._template)
        other._history = self._history[:n]
        return other

    def save(self, path: str | Path) -> None:
        saving.save(Path(path), self._history)

    # Reading

    @property
    def messages(self) -> list[Json]:
        return [deepcopy(message) for message, _ in self._history]

    @property
    def steps(self) -> list[Step]:
        return [step for _, step in self._history]

    @property
    def pending(self) -> list[ToolCall]:
        """The calls that have no result yet."""
        gated = {name for name, tool in self.tools.items() if tool.needs_approval}
        return [replace(x, needs_approval=x.name in gated) for x in unanswered(self._history)]

    @property
    def answer(self) -> str | None:
        if not self._history or unanswered(self._history):
            return None
        message, _ = self._history[-1]
        if message["role"] == "assistant":
            return str(message["content"])
        results = [step for _, step in since("assistant", self._history)]
        if all(step.direct for step in results):
            return "\n".join(step.result.content for step in results if step.result)
        return None

    @property
    def done(self) -> bool:
        return self.answer is not None

    def next_request(self) -> Json:
        """The body that would be sent next, less the results of any pending calls."""
        if not self.pending and not self.done:  # only then is it known whether it is recorded
            with suppress(ModelError):  # a broken setting is reported by the step
                return deepcopy(self._next_exchange()[2])
        return deepcopy(body_of(self._template, self._history))

    def next_model(self) -> Model:
        """The model that would be asked next: the chat's, or the live one behind its recordings."""
        return self._next_exchange()[0]

    def recorded_questions(self) -> list[str]:
        """What `say` could add here, and get a recorded answer to."""
        return self.chat.model.questions_after(body_of(self._template, self._history))

    def __repr__(self) -> str:
        from toollab.widgets.transcript import transcript_text

        return transcript_text(self)

    def _repr_html_(self) -> str:
        from toollab.widgets.transcript import transcript_page

        return transcript_page(self)

    # Keeping the history

    def _call_ids(self) -> set[str]:
        return {call.id for _, step in self._history for call in step.calls}

    def _append_reply(self, reply: Reply, step: Step) -> None:
        step = replace(step, calls=reply.calls, repairs=reply.repairs, notes=reply.notes)
        step = replace(step, reply=reply.raw, usage=reply.usage, seconds=reply.seconds)
        self._append(reply.message, step)

    def _append_result(
        self, call: ToolCall, result: ToolResult, source: str, ahead: dict[str, ToolResult]
    ) -> None:
        tool = self.tools.get(call.name)
        direct = bool(tool and tool.return_direct and not result.is_error)
        content = fit(result.content, self.chat.max_result_chars)
        step = Step(source, result=result, direct=direct, ahead=ahead)
        step = replace(step, repairs=result.repairs, seconds=result.seconds)
        self._append({"role": "tool", "tool_call_id": call.id, "content": content}, step)

    def _append(self, message: Json, step: Step) -> None:
        placed = replace(step, history=self._history, position=len(self._history))
        self._history.append((message, placed))
