"""Where the stepper stands: a cursor on one of several forks of a conversation."""

from toollab import Conversation, Step, ToolCall
from toollab.display.transcript import LANES
from toollab.language import tr
from toollab.models import Watcher
from toollab.text import Json, clip


class Walk:
    """The forks of a conversation, the one on screen, and how many of its messages show."""

    def __init__(self, conversation: Conversation) -> None:
        roles = [message["role"] for message in conversation.messages]
        if "user" in roles:
            self.start = roles.index("user") + 1
        elif any(step.source == "imported" for step in conversation.steps):
            self.start = 1
        else:
            raise ValueError("The stepper needs a question: Stepper(chat.start(question)).")
        self._original = tr("Original")
        self.forks = {self._original: conversation}
        self.fork_name, self.cursor = self._original, len(roles)
        self._denied_here: list[Step] = []  # a program's `approve` declines in the same words
        self._seat_forks: set[str] = set()

    @property
    def place(self) -> tuple[str, int]:
        """The fork and the cursor."""
        return self.fork_name, self.cursor

    @property
    def conversation(self) -> Conversation:
        """The fork on screen, whole."""
        return self.forks[self.fork_name]

    @property
    def shown(self) -> Conversation:
        """A copy of it, as far as the cursor."""
        return self.conversation.fork(self.cursor)

    @property
    def looking_back(self) -> bool:
        """Whether the next message has already happened."""
        return self.cursor < len(self.conversation.steps)

    @property
    def at_end(self) -> bool:
        """Whether the answer is showing."""
        return not self.looking_back and self.conversation.done and not self.conversation.fault

    @property
    def is_stuck(self) -> bool:
        """Whether all of a log that cannot be sent is showing."""
        return not self.looking_back and bool(self.conversation.fault)

    @property
    def models_turn(self) -> bool:
        """Whether the model writes the next message."""
        shown = self.shown
        return not (shown.pending or shown.done or shown.correction or shown.obstacle)

    @property
    def gated_call(self) -> ToolCall | None:
        """The call that is waiting for Allow or Deny."""
        is_held = self.looking_back or self.conversation.obstacle
        return None if is_held else _needing_approval(self.conversation)

    @property
    def decision(self) -> bool | None:
        """Whether the next call was allowed, if it needed approval and has been decided."""
        if not self.looking_back or not _needing_approval(self.shown):
            return None
        step = self.conversation.steps[self.cursor]
        return None if step.source in ("you", "imported") else not _is_declined(step)

    @property
    def can_step(self) -> bool:
        """Whether there is a next message that waits for no decision."""
        is_undecided = self.gated_call and not self.conversation.chat.approve
        return not (self.at_end or self.is_stuck or is_undecided)

    def step(self, approved: bool | None = None, watch: Watcher | None = None) -> None:
        """Show the next message, making it only if it is new, so that nothing runs twice."""
        if self.looking_back:
            self.cursor += 1
            return
        try:
            self.conversation.step(approved, watch=watch)
        finally:
            self.cursor = len(self.conversation.steps)
        if approved is False:
            self._denied_here.append(self.conversation.steps[-1])

    def decide_otherwise(self) -> None:
        """On a fork, allow the call that was declined, or decline the one that was allowed."""
        if (was_allowed := self.decision) is None:
            return
        name = self.shown.pending[0].name
        allowed, denied = tr("you allowed {name}", name=name), tr("you denied {name}", name=name)
        self._add_fork(self.shown, denied if was_allowed else allowed)
        self.step(approved=not was_allowed)

    @property
    def can_leave_the_log(self) -> bool:
        """Whether our own loop could go on from here, in place of a broken log."""
        shown = self.shown
        return bool(self.conversation.fault) and not (shown.fault or shown.done)

    def leave_the_log(self) -> None:
        """Go on from here, on a fork that has none of the log's later messages."""
        if self.can_leave_the_log:
            self._add_fork(self.shown, tr("the log as far as message {n}", n=self.cursor))

    def back(self) -> None:
        """Hide the last message, unless it is the question."""
        self.cursor = max(self.start, self.cursor - 1)

    def reset(self) -> None:
        """Go back to the first question."""
        self.fork_name, self.cursor = self._original, self.start

    def switch(self, name: str) -> None:
        """Show all of another fork."""
        self.fork_name = name
        self.cursor = len(self.conversation.steps)

    def replace(self, position: int, message: Json, what: str) -> None:
        """Continue on a fork that has this message at this position."""
        self._add_fork(self.conversation.fork(position).add(message), what)

    def _add_fork(self, fork: Conversation, what: str) -> None:
        name = tr("Fork {n}: {what}", n=len(self.forks), what=clip(what, 60))
        self.forks[name] = fork
        self.switch(name)

    def drop_newest_fork(self, back_to: tuple[str, int]) -> None:
        """Undo `ask` or `follow_up`."""
        self.forks.popitem()
        self.fork_name, self.cursor = back_to

    def ask(self, question: str) -> None:
        """Start again with this question, on a fork."""
        self.replace(self.start - 1, {"role": "user", "content": question}, question)

    def request_for(self, question: str) -> Json:
        """The first request that `ask` would lead to."""
        request = self.conversation.fork(self.start).next_request()
        request["messages"][-1]["content"] = question
        return request

    def follow_up(self, question: str) -> None:
        """Add a question after the answer, on a fork."""
        what = tr("then {question}", question=question)
        self.replace(self.cursor, {"role": "user", "content": question}, what)

    def recorded_questions(self) -> list[str]:
        """The other first questions that have a recorded answer, with these tools."""
        asked = self.forks[self._original].messages[self.start - 1]["content"]
        opening = self.forks[self._original].fork(self.start - 1)
        return [question for question in opening.recorded_questions() if question != asked]

    def reply(self, message: Json) -> None:
        """The learner's reply. It goes on a fork, so that the model can still write its own."""
        writers = [card.source for card in self.shown.cards if card.role == "assistant"]
        is_still_seated = self.fork_name in self._seat_forks and writers[-1:] == ["you"]
        if is_still_seated and not self.looking_back:
            self.conversation.add(message)
            self.cursor += 1
        else:
            self.replace(self.cursor, message, tr("you wrote message {n}", n=self.cursor + 1))
            self._seat_forks.add(self.fork_name)

    def next_event(self) -> tuple[str, str]:
        """Who acts next, and a sentence that says what they do."""
        if self.looking_back:
            lane, sentence = self._past_event(self.conversation.steps[self.cursor])
            return lane, tr(
                "{sentence} This already happened: Step shows it again and runs nothing.",
                sentence=sentence,
            )
        if self.is_stuck:
            number = next(card.number for card in self.conversation.cards if card.fault)
            way_on = tr("Press Back until it is hidden, and then Go on from here.")
            if not any(card.role == "user" for card in self.conversation.cards[: number - 1]):
                way_on = tr("Correct it in the log, and open that again.")
            return "program", tr(
                "Nothing can be sent, because of message {n}. {way_on}", n=number, way_on=way_on
            )
        if call := self.gated_call:
            return "user", tr(
                "You decide whether {name} may run with {arguments}.",
                name=call.name,
                arguments=clip(call.arguments),
            )
        if self.at_end:
            return "user", tr("The user has the answer, so the loop stops.")
        if obstacle := self.conversation.obstacle:
            return "program", tr("The program stops here. {why}", why=obstacle)
        return self._move_of_the_loop()

    def _past_event(self, step: Step) -> tuple[str, str]:
        role = self.conversation.cards[self.cursor].role
        if step.source == "imported":
            return LANES.get(role, "program"), tr("The log has its next message.")
        if role == "user" and step.source == "program":
            return "program", _correction()
        if role == "user":
            return "user", tr("The user follows up.")
        if role == "assistant" and step.source == "you":
            return "model", tr("You wrote the model's reply, so no model is asked.")
        if role == "assistant":
            return self._move_of_the_loop()
        name = clip(self.shown.pending[0].name, 80)
        if step.source == "you":
            return "program", tr("You wrote the result yourself, so no tool runs for it.")
        if any(step is denied for denied in self._denied_here):
            return "user", tr("You declined {name}, so it did not run.", name=name)
        if _is_declined(step):
            return "program", tr("The call was declined, so {name} did not run.", name=name)
        if step.result and step.result.is_error and not step.result.python_call:
            return "program", tr(
                "The program checks the call to {name}, and reports an error.", name=name
            )
        if self.decision:
            return "program", tr("The call was allowed, so the program runs {name}.", name=name)
        return self._move_of_the_loop()

    def _move_of_the_loop(self) -> tuple[str, str]:
        shown = self.shown
        if shown.pending:
            name = clip(shown.pending[0].name, 80)
            return "program", tr(
                "The program checks the call, and runs {name} if it is sound.", name=name
            )
        if shown.correction:
            return "program", _correction()
        sent = tr("all {n} messages", n=self.cursor) if self.cursor > 1 else tr("the question")
        tools = tr("{n} tool definitions", n=len(shown.tools))
        if len(shown.tools) == 1:
            tools = tr("1 tool definition")
        return "model", tr(
            "The model is sent {sent} and {tools}, and writes a reply.", sent=sent, tools=tools
        )


def _correction() -> str:
    return tr("The answer does not fit its type, so the program tells the model why.")


def _needing_approval(conversation: Conversation) -> ToolCall | None:
    return next((call for call in conversation.pending[:1] if call.needs_approval), None)


def _is_declined(step: Step) -> bool:
    return step.result is not None and step.result.error_kind == "declined"
