"""Where the stepper stands: a cursor on one of several forks of a conversation."""

from toollab import Conversation, ToolCall
from toollab.errors import NoReplyError, RoundLimitError
from toollab.jsontext import Json, clip
from toollab.models import Watcher


class Walk:
    def __init__(self, conversation: Conversation) -> None:
        roles = [message["role"] for message in conversation.messages]
        if "user" not in roles:
            raise ValueError("The stepper needs a question: Stepper(chat.start(question)).")
        self.start = roles.index("user") + 1
        self.forks = {"Original": conversation}
        self.fork_name, self.cursor = "Original", len(roles)

    @property
    def conversation(self) -> Conversation:
        return self.forks[self.fork_name]

    @property
    def shown(self) -> Conversation:
        return self.conversation.fork(self.cursor)

    @property
    def looking_back(self) -> bool:
        return self.cursor < len(self.conversation.steps)

    @property
    def at_end(self) -> bool:
        return not self.looking_back and self.conversation.done

    @property
    def models_turn(self) -> bool:
        shown = self.shown
        return not shown.pending and not shown.done

    @property
    def gated_call(self) -> ToolCall | None:
        """The call that is waiting for Allow or Deny."""
        waiting = [] if self.looking_back else self.conversation.pending[:1]
        return next((call for call in waiting if call.needs_approval), None)

    @property
    def can_step(self) -> bool:
        return not self.at_end and not (self.gated_call and not self.conversation.chat.approve)

    def step(self, approved: bool | None = None, watch: Watcher | None = None) -> None:
        """Show the next message, making it only if it is new, so that nothing runs twice."""
        if self.looking_back:
            self.cursor += 1
            return
        try:
            self.conversation.step(approved, watch=watch)
        finally:
            self.cursor = len(self.conversation.steps)

    def back(self) -> None:
        self.cursor = max(self.start, self.cursor - 1)

    def reset(self) -> None:
        self.fork_name, self.cursor = "Original", self.start

    def switch(self, name: str) -> None:
        self.fork_name = name
        self.cursor = len(self.conversation.steps)

    def replace(self, position: int, message: Json, what: str) -> None:
        """Continue on a fork that has this message at this position."""
        name = f"Fork {len(self.forks)}: {clip(what, 60)}"
        self.forks[name] = self.conversation.fork(position).add(message)
        self.switch(name)

    def ask(self, question: str) -> None:
        self.replace(self.start - 1, {"role": "user", "content": question}, question)

    def follow_up(self, question: str) -> None:
        self.replace(self.cursor, {"role": "user", "content": question}, f"then {question}")

    def recorded_questions(self) -> list[str]:
        """The other first questions that have a recorded answer, with these tools."""
        asked = self.forks["Original"].messages[self.start - 1]["content"]
        opening = self.forks["Original"].fork(self.start - 1)
        return [question for question in opening.recorded_questions() if question != asked]

    def reply(self, message: Json) -> None:
        """The learner's reply, from the model's seat."""
        if self.looking_back:
            self.replace(self.cursor, message, f"you wrote message {self.cursor + 1}")
        else:
            self.conversation.add(message)
            self.cursor += 1

    def next_event(self) -> tuple[str, str]:
        """Who acts next, and a sentence that says what they do."""
        shown = self.shown
        again = " This already happened: Step shows it again and runs nothing." * self.looking_back
        if shown.done and not self.looking_back:
            return "user", "The user has the answer, so the loop stops."
        if shown.done:
            return "user", f"The user follows up.{again}"
        if self.gated_call:
            call = self.gated_call
            return "user", f"You decide whether {call.name} may run with {clip(call.arguments)}."
        if shown.pending:
            name = clip(shown.pending[0].name, 80)
            return "program", f"The program checks the call, and runs {name} if it is sound.{again}"
        count = f"all {self.cursor} messages" if self.cursor > 1 else "the question"
        tools = f"{len(shown.tools)} tool definition{'s' * (len(shown.tools) != 1)}"
        return "model", f"The model is sent {count} and {tools}, and writes a reply.{again}"


def rehearse(conversation: Conversation) -> Conversation:
    """Run a fork to the end, as clicking would. Recorded replies must cover Allow and Deny."""
    fork, is_scripted = conversation.fork(), conversation.chat.model.source == "scripted"
    try:
        while not fork.done:
            is_gated = any(call.needs_approval for call in fork.pending[:1])
            if is_gated and not is_scripted:
                rehearse(fork.fork().step(approved=True))
            fork.step(approved=not is_gated)
    except RoundLimitError:
        pass
    except NoReplyError:
        if not is_scripted:  # a script may stop, to hand over the model's seat
            raise
    return fork
