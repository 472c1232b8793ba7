"""Where the stepper stands: a cursor on one of several forks of a conversation."""

from toollab import Conversation, ToolCall
from toollab.jsontext import Json, clip
from toollab.models import Watcher

ALREADY_HAPPENED = " This already happened: Step shows it again and runs nothing."


class Walk:
    """The forks of a conversation, the one on screen, and how many of its messages show."""

    def __init__(self, conversation: Conversation) -> None:
        roles = [message["role"] for message in conversation.messages]
        if "user" not in roles:
            raise ValueError("The stepper needs a question: Stepper(chat.start(question)).")
        self.start = roles.index("user") + 1
        self.forks = {"Original": conversation}
        self.fork_name, self.cursor = "Original", len(roles)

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
        return not self.looking_back and self.conversation.done

    @property
    def models_turn(self) -> bool:
        """Whether the model writes the next message."""
        shown = self.shown
        return not shown.pending and not shown.done

    @property
    def gated_call(self) -> ToolCall | None:
        """The call that is waiting for Allow or Deny."""
        waiting = [] if self.looking_back else self.conversation.pending[:1]
        return next((call for call in waiting if call.needs_approval), None)

    @property
    def can_step(self) -> bool:
        """Whether there is a next message that waits for no decision."""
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
        """Hide the last message, unless it is the question."""
        self.cursor = max(self.start, self.cursor - 1)

    def reset(self) -> None:
        """Go back to the first question."""
        self.fork_name, self.cursor = "Original", self.start

    def switch(self, name: str) -> None:
        """Show all of another fork."""
        self.fork_name = name
        self.cursor = len(self.conversation.steps)

    def replace(self, position: int, message: Json, what: str) -> None:
        """Continue on a fork that has this message at this position."""
        name = f"Fork {len(self.forks)}: {clip(what, 60)}"
        self.forks[name] = self.conversation.fork(position).add(message)
        self.switch(name)

    def ask(self, question: str) -> None:
        """Start again with this question, on a fork."""
        self.replace(self.start - 1, {"role": "user", "content": question}, question)

    def follow_up(self, question: str) -> None:
        """Add a question after the answer, on a fork."""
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
        again = ALREADY_HAPPENED if self.looking_back else ""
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
        plural = "" if len(shown.tools) == 1 else "s"
        tools = f"{len(shown.tools)} tool definition{plural}"
        return "model", f"The model is sent {count} and {tools}, and writes a reply.{again}"
