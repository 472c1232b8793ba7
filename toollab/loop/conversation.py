"""A Conversation is what you hold: it runs the loop, and lets you read, change and save it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toollab.concurrency import MoveLock, on_callers_event_loop, without_blocking
from toollab.display.transcript import Card, transcript_page, transcript_text
from toollab.errors import ModelError, RoundLimitError
from toollab.loop.cards import card_of
from toollab.loop.history import Needs, Step, checked_copy, correction_entry
from toollab.loop.loop import Loop
from toollab.loop.plain_text import error_kind_in
from toollab.models import Model, ToolCall, Watcher
from toollab.models.reply import with_not_to_run
from toollab.text import Json
from toollab.tools import Offered, Tool, ToolResult

if TYPE_CHECKING:
    from toollab.loop.chat import Chat


class Conversation:
    """A list of messages that grows by the call loop. Get one from `chat.start` or `chat.ask`.

    Move it with `step` (one message), `run` (to the answer), `say` and `add`, change its tools with
    `offer`, or copy it with `fork`. Read it with `messages`, `steps`, `pending`, `done`, `answer`,
    `parsed` and `usage`. As a cell's last line, it shows itself as a transcript.
    """

    def __init__(self, loop: Loop) -> None:
        self._loop, self._history, self._lock = loop, loop.history, MoveLock()
        # For each `offer`, this has the number of messages then, and the tools that it replaced.
        self._earlier_tools: list[tuple[int, dict[str, Tool]]] = []

    def run(self, pause: bool = False, watch: Watcher | None = None) -> Self:
        """Step until there is an answer, or raise RoundLimitError if the model gives none.

        Args:
            pause: Return before a call that needs approval. It is then `pending[0]`.
            watch: A function that gets the model's message so far, whenever a stream adds to it.
        """
        with self._moving():
            self._loop.run(pause, watch)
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
            watch: A function that gets the model's message so far, whenever a stream adds to it.
            options: Request options for this one request, such as a forced `tool_choice`.
        """
        with self._moving():
            self._loop.step(approved, watch, options)
        return self

    async def run_async(self, pause: bool = False, watch: Watcher | None = None) -> Self:
        """Do as `run` does, without blocking. Async tools and `watch` run on your event loop."""
        return await without_blocking(partial(self.run, pause, on_callers_event_loop(watch)))

    async def step_async(
        self,
        approved: bool | None = None,
        *,
        watch: Watcher | None = None,
        options: Json | None = None,
    ) -> Self:
        """Do as `step` does, without blocking. Async tools and `watch` run on your event loop."""
        step = partial(self.step, approved, watch=on_callers_event_loop(watch), options=options)
        return await without_blocking(step)

    @contextmanager
    def _moving(self) -> Iterator[None]:
        """Hold the lock, and set `.conversation` on a ModelError or a RoundLimitError."""
        try:
            with self._lock.held():
                yield
        except (ModelError, RoundLimitError) as error:
            error.conversation = error.conversation or self
            raise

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
                call = next(x for x in self._history.pending if x.id == message["tool_call_id"])
                result = ToolResult(
                    message["content"], error_kind=error_kind_in(message["content"])
                )
                self._history.append(self._loop.result_entry(call, result, "you"))
            else:
                self._history.add_own(message, self.tools)
        return self

    def offer(self, tools: Offered) -> Self:
        """From now on, offer these tools and the chat's `default_tools`, and no others.

        Every call must have its result first. A name that has needed approval still must.
        """
        offered = self.chat.tools_on_offer(tools)
        with self._lock.held():
            if waiting := self.pending:
                raise ValueError(
                    f"The call to {waiting[0].name} has no result yet. "
                    "Step until no call is pending, and then change the tools."
                )
            guarded = self._guarded_names()
            if unguarded := [x for x in offered if x in guarded and not offered[x].needs_approval]:
                raise ValueError(
                    f"{unguarded[0]} has needed approval in this conversation. "
                    "Offer the tool that has needs_approval=True."
                )
            self._earlier_tools.append((len(self._history.entries), self.tools))
            self._loop.tools = offered
            self._loop.needs = replace(self._loop.needs, approval=guarded)
        return self

    def _guarded_names(self) -> frozenset[str]:
        """Return the names of the tools that need approval, or have needed it here before."""
        return self._loop.needs.approval | {x for x in self.tools if self.tools[x].needs_approval}

    def fork(self, n: int | None = None) -> "Conversation":
        """Return a copy of the first n messages, or of all, with the tools on offer then."""
        length = len(self._history.entries)
        if n is not None and not 0 <= n <= length:
            raise ValueError(f"fork(n) takes n from 0 to {length}, not {n}.")
        earlier = [(end, tools) for end, tools in self._earlier_tools if n is None or end <= n]
        # The first later `offer` replaced the tools of that time. With none, they are today's.
        _, tools = [*self._earlier_tools, (length, self.tools)][len(earlier)]
        fork = Conversation(replace(self._loop, tools=dict(tools), history=self._history.first(n)))
        fork._earlier_tools = earlier
        return fork

    def save(self, path: str | Path) -> None:
        """Write it to a JSON file, which `chat.load` opens. The file holds no code and no key."""
        from toollab.loop import storage  # building its schema would slow every start

        storage.save(Path(path), self.to_dict())

    def to_dict(self) -> Json:
        """Return what `save` would write, as data for a database. `chat.from_dict` opens it."""
        from toollab.loop import storage

        answer_type = self._loop.answers.answer_type
        type_name = answer_type.name if answer_type else self._loop.needs.answer_type
        needs = Needs(self._guarded_names(), type_name, self.answer if type_name else None)
        return storage.to_dict(self._history.started, self._history.first(None), needs)

    # Reading

    @property
    def loop(self) -> Loop:
        """The Loop that this runs on. Read it, but move it only through this conversation."""
        return self._loop

    @property
    def chat(self) -> "Chat":
        """The Chat that this came from, which has the model and the limits."""
        return self._loop.chat

    @property
    def tools(self) -> dict[str, Tool]:
        """The tools on offer, by name."""
        return self._loop.tools

    @property
    def messages(self) -> list[Json]:
        """A copy of the messages, as Chat Completions dicts.

        A call that was cut off or is unreadable has the extra key `not_to_run`.
        """
        messages = [deepcopy(entry.message) for entry in self._history.entries]
        for message, step in zip(messages, self.steps, strict=False):
            if step.calls:
                message["tool_calls"] = list(
                    map(with_not_to_run, message["tool_calls"], step.calls)
                )
        return messages

    @property
    def steps(self) -> list[Step]:
        """The Step behind each message, with its source, request, raw reply and result."""
        return [entry.step for entry in self._history.entries]

    @property
    def cards(self) -> list[Card]:
        """The data that a transcript shows for each message."""
        return [card_of(number, entry) for number, entry in enumerate(self._history.entries, 1)]

    @property
    def pending(self) -> list[ToolCall]:
        """The calls that have no result yet. If the next cannot run, it needs no approval."""
        return [
            replace(call, needs_approval=self._loop.needs_approval(call, is_next=place == 0))
            for place, call in enumerate(self._loop.pending)
        ]

    @property
    def answer(self) -> str | None:
        """The model's last words, or a `return_direct` result. It is None until there is one."""
        return self._history.answer() if self.done else None

    @property
    def parsed(self) -> Any:
        """The answer as an object of the `answer_type`. It is None until there is one that fits."""
        return self._loop.answers.check(self._history).value

    @property
    def correction(self) -> str:
        """The text that the next step adds if the answer does not fit the `answer_type`."""
        return self._loop.correction

    @property
    def done(self) -> bool:
        """Whether there is an answer."""
        return self._loop.done

    @property
    def fault(self) -> str:
        """The reason why a server would refuse an imported log. It is empty for a valid one."""
        return self._history.fault

    @property
    def obstacle(self) -> str:
        """The reason why this cannot go on, or else "".

        That may be a `fault`, a tool or a type that was not given again when a file was opened, or
        a typed answer that no retry can mend.
        """
        return self._loop.why_unusable or self._loop.answers.why_hopeless(self._history)

    @property
    def usage(self) -> dict[str, int]:
        """The sums of `prompt_tokens`, `completion_tokens` and `total_tokens` over every reply.

        It has `cached_tokens` and `reasoning_tokens` too, if the server gave them.
        """
        return self._history.usage()

    def next_request(self) -> Json:
        """Return the body that would be sent next, without the results of any pending calls."""
        if self.correction:
            corrected = self.fork()
            corrected._history.append(correction_entry(self.correction))
            return corrected.next_request()
        template = self._loop.template(self.chat.model)
        if not (self.pending or self.done or self.fault):  # only then can it be a recorded one
            with suppress(ModelError):  # a broken setting is reported by the step
                _, template = self._loop.next_exchange()
        return deepcopy(self._history.body(template))

    def next_model(self) -> Model:
        """Return the model to be asked next: the chat's, or the live one behind its recordings."""
        return self.chat.model if self.fault else self._loop.next_exchange()[0]

    def recorded_questions(self) -> list[str]:
        """Return the questions that you could `say` here, and get a recorded answer to."""
        if self.fault or not (backend := self.chat.model.backend):
            return []
        return backend.questions_after(self._history.body(self._loop.template(self.chat.model)))

    def __repr__(self) -> str:
        return transcript_text(self.cards)

    def _repr_html_(self) -> str:
        return transcript_page(self.cards)
