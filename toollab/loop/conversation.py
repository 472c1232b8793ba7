"""A Conversation: what you can do with one, and read of it. loop.py makes its moves."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toollab.concurrency import MoveLock, on_callers_loop, without_blocking
from toollab.display.transcript import Card, transcript_page, transcript_text
from toollab.errors import ModelError
from toollab.loop.calls import (
    fault_of,
    warning_for,
)
from toollab.loop.cards import card_of
from toollab.loop.history import (
    History,
    Needs,
    Step,
    checked_copy,
    correction_entry,
)
from toollab.loop.loop import Move, Shared
from toollab.models import Model, Template, ToolCall, Watcher
from toollab.models.reply import marked
from toollab.text import Json
from toollab.tools import Offered, Tool, ToolResult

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
        self, chat: "Chat", tools: dict[str, Tool], history: History, needs: Needs, shared: Shared
    ) -> None:
        self.chat, self.tools = chat, dict(tools)
        self._history, self._needs, self._shared, self._lock = history, needs, shared, MoveLock()
        # The tools that it had before each `offer`, after the number of messages then.
        self._earlier_tools: list[tuple[int, dict[str, Tool]]] = []

    def run(self, pause: bool = False, watch: Watcher | None = None) -> Self:
        """Step until there is an answer. Raises RoundLimitError if the model never gives one.

        Args:
            pause: Return before a call that needs approval. It is then `pending[0]`.
            watch: Is given the model's message so far, each time that a streamed reply grows.
        """
        with self._lock.held():
            self._move(pause=pause, watch=watch).run()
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
        with self._lock.held():
            self._move(approved=approved, watch=watch, options=options).step()
        return self

    async def run_async(self, pause: bool = False, watch: Watcher | None = None) -> Self:
        """`run`, without blocking your event loop. Async tools and `watch` run on that loop."""
        return await without_blocking(partial(self.run, pause, on_callers_loop(watch)))

    async def step_async(
        self,
        approved: bool | None = None,
        *,
        watch: Watcher | None = None,
        options: Json | None = None,
    ) -> Self:
        """`step`, without blocking your event loop. Async tools and `watch` run on that loop."""
        step = partial(self.step, approved, watch=on_callers_loop(watch), options=options)
        return await without_blocking(step)

    def _move(self, **arguments: Any) -> Move:
        return Move(self, self._history, self._shared, **arguments)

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
        with self._lock.held():
            self._history.check_order(message)
            if message["role"] == "tool":
                move = self._move()
                call = next(one for one in move.pending if one.id == message["tool_call_id"])
                move.append(move.result_entry(call, ToolResult(message["content"]), "you"))
            else:
                self._history.add(message, self.tools)
        return self

    def offer(self, tools: Offered) -> Self:
        """From now on, offer these tools and the chat's `default_tools`, and no others.

        Every call must have its result first. A name that has needed approval still must.
        """
        offered = self.chat.with_defaults(tools)
        with self._lock.held():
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
            self.chat.template(self.chat.model, offered)  # which refuses too many
            self._earlier_tools.append((len(self._history.entries), self.tools))
            self.tools = offered
            self._needs = replace(self._needs, approval=gated)
        return self

    def _gated(self) -> frozenset[str]:
        return self._needs.approval | {x for x, tool in self.tools.items() if tool.needs_approval}

    def fork(self, n: int | None = None) -> "Conversation":
        """An independent copy of the first n messages, or of all, with the tools offered then."""
        length = len(self._history.entries)
        if n is not None and not 0 <= n <= length:
            raise ValueError(f"fork(n) takes n from 0 to {length}, not {n}.")
        earlier = [(end, tools) for end, tools in self._earlier_tools if n is None or end <= n]
        _, tools = [*self._earlier_tools, (length, self.tools)][len(earlier)]
        fork = Conversation(self.chat, tools, self._history.first(n), self._needs, self._shared)
        fork._earlier_tools = earlier
        return fork

    def save(self, path: str | Path) -> None:
        """Write it to a JSON file, which `chat.load` opens. The file holds no code and no key."""
        from toollab.loop import storage  # building its schema would slow every start

        storage.save(Path(path), self.to_dict())

    def to_dict(self) -> Json:
        """What `save` would write, as plain data for a database. `chat.from_dict` opens it."""
        from toollab.loop import storage

        answers = self._shared.answers
        kind = answers.kind.name if answers and answers.kind else self._needs.answer_type
        needs = Needs(self._gated(), kind, self.answer if kind else None)
        return storage.to_dict(self._history.begun, self._history.first(None), needs)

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
        if not ((tool := self.tools.get(call.name)) and tool.needs_approval):
            return call.name in self._needs.approval and self._history.was_offered(call.name)
        # A later call is not checked yet, as the calls before it may make it valid.
        if not is_next:
            return True
        is_refused = fault_of(call, self.tools) or warning_for(call, tool, self._history)
        return not (is_refused or call.id in self._history.begun)

    @property
    def answer(self) -> str | None:
        """The model's last words, or a `return_direct` result. None until there is one."""
        answers = self._shared.answers
        return None if answers and answers.reading(self._history).misfit else self._history.answer()

    @property
    def parsed(self) -> Any:
        """The answer as an object of the `answer_type`. None until there is one that fits."""
        answers = self._shared.answers
        return answers.reading(self._history).value if answers else None

    @property
    def correction(self) -> str:
        """What the next step will tell the model, if its answer does not fit the `answer_type`."""
        answers = self._shared.answers
        return answers.correction(self._history) if answers else ""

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
        answers, history = self._shared.answers, self._history
        unusable = self.fault or self._needs.unmet(
            self.tools, bool(answers and answers.kind), history
        )
        return unusable or (answers.dead_end(history) if answers else "")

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
            corrected._history.append(correction_entry(self.correction))
            return corrected.next_request()
        template = self._template(self.chat.model)
        if not (self.pending or self.done or self.fault):  # only then can it be a recorded one
            with suppress(ModelError):  # a broken setting is reported by the step
                _, template = self.next_exchange()
        return deepcopy(self._history.body(template))

    def next_model(self) -> Model:
        """The model that would be asked next: the chat's, or the live one behind its recordings."""
        return self.chat.model if self.fault else self.next_exchange()[0]

    def next_exchange(self, options: Json | None = None) -> tuple[Model, Template]:
        """That model, and all of its request but the messages. A live model has its own."""
        model, template = self.chat.model, self._template(self.chat.model, options)
        if live := model.backend and model.backend.fallback_for(self._history.body(template)):
            return live, self._template(live, options)
        return model, template

    def recorded_questions(self) -> list[str]:
        """What `say` could add here, and get a recorded answer to."""
        if self.fault or not (backend := self.chat.model.backend):
            return []
        return backend.questions_after(self._history.body(self._template(self.chat.model)))

    def _template(self, model: Model, options: Json | None = None) -> Template:
        answers, typed = self._shared.answers, {}
        if answers and answers.kind:
            is_retry = any(entry.is_correction for entry in self._history.entries[-1:])
            typed = answers.kind.options_for(model, bool(self.tools), is_retry)
        return self.chat.template(model, self.tools, typed, options)

    def __repr__(self) -> str:
        return transcript_text(self.cards)

    def _repr_html_(self) -> str:
        return transcript_page(self.cards)
