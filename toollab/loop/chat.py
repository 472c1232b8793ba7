"""A Chat is a model and the choices that hold for every conversation with it."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from toollab.errors import DefinitionError
from toollab.loop.answers import Answers, AnswerType
from toollab.loop.calls import Approver
from toollab.loop.conversation import Conversation
from toollab.loop.history import History, Needs, checked_copy
from toollab.loop.importing import history_of
from toollab.loop.loop import Loop
from toollab.loop.retries import Stragglers
from toollab.loop.script import ScriptSoFar
from toollab.models import Model
from toollab.text import Json
from toollab.tools import Offered, Tool, tools_by_name


@dataclass(eq=False)
class Chat:
    """A model, and the choices that hold for every conversation with it.

        chat = Chat(connect(), system="Be brief.")
        chat.ask("Is it raining in Shenzhen?", tools=[get_weather]).answer

    A Chat remembers nothing. Each `ask` or `start` gives a new Conversation.

    Args:
        model: Where replies come from: `connect()`, `scripted(...)` or `Model(client, name)`.
        system: A system prompt, put first in each conversation.
        default_tools: Tools that are always on offer. A question's `tools=` adds to them.
        max_rounds: The most replies for one question, after which RoundLimitError is raised.
        max_result_chars: A longer result is cut, and the model is told so.
        stream: Ask for each reply in pieces. `step(watch=...)` sees them arrive.
        approve: A function, which may be async, that decides each ToolCall that needs approval.
            True allows the call, False or None declines it, and anything else raises TypeError.
            With no such function the call is declined, unless you stop before it with
            `run(pause=True)` and decide it with `step(approved)`.
        request_options: More fields for each request, such as `{"max_tokens": 200}`.
            A value of None removes a provider's default.
    """

    model: Model
    _: KW_ONLY
    system: str | None = None
    default_tools: Offered | None = None
    max_rounds: int = 10
    max_result_chars: int = 20_000
    stream: bool = False
    approve: Approver | None = None
    request_options: Json | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.model, Model):
            raise TypeError("Chat needs a Model: connect(), scripted(...) or Model(client, name).")
        if self.max_rounds < 1 or self.max_result_chars < 1:
            raise ValueError("max_rounds and max_result_chars must be at least 1.")
        self.default_tools = list(tools_by_name(_listed(self.default_tools)).values())

    def start(
        self, question: str, tools: Offered | None = None, *, answer_type: type | None = None
    ) -> Conversation:
        """Start a conversation with a question. Nothing is sent until its `step` or `run`.

        Args:
            question: The user's message.
            tools: A list of Tools, plain functions, or objects with @tool methods.
            answer_type: A pydantic model or a dataclass. An answer that does not fit it is
                explained to the model, which tries again. The object is in `.parsed`.
        """
        history = History()
        if self.system:
            history.add_own(checked_copy({"role": "system", "content": self.system}), ())
        history.add_own(checked_copy({"role": "user", "content": question}), ())
        return self._conversation(self.tools_on_offer(tools), answer_type, history, Needs())

    def ask(
        self, question: str, tools: Offered | None = None, *, answer_type: type | None = None
    ) -> Conversation:
        """Start a conversation, and run it to its end. The text is then in its `.answer`.

        Args:
            question: The user's message.
            tools: A list of Tools, plain functions, or objects with @tool methods.
            answer_type: A pydantic model or a dataclass. An answer that does not fit it is
                explained to the model, which tries again. The object is in `.parsed`.
        """
        return self.start(question, tools, answer_type=answer_type).run()

    def load(
        self, path: str | Path, tools: Offered | None = None, *, answer_type: type | None = None
    ) -> Conversation:
        """Reopen what `conversation.save` wrote.

        A file holds no code. It can be read as it is, and moves only with what it needs: the tool
        of each pending call, an approval for each tool that had one, and its `answer_type`.
        """
        from toollab.loop import storage  # building its schema would slow every start

        return self._conversation(
            self.tools_on_offer(tools), answer_type, *storage.load(Path(path))
        )

    def from_dict(
        self, data: Json, tools: Offered | None = None, *, answer_type: type | None = None
    ) -> Conversation:
        """Reopen what `conversation.to_dict` gave. Each copy can run its pending calls again."""
        from toollab.loop import storage

        return self._conversation(self.tools_on_offer(tools), answer_type, *storage.from_dict(data))

    def from_messages(
        self, messages: list[Any], tools: Offered | None = None, *, answer_type: type | None = None
    ) -> Conversation:
        """Open another program's log. The chat's system prompt is not added.

        It may hold Chat Completions messages, Responses items or Anthropic's messages.
        A log that breaks the rules opens too, with a note on the bad message. It cannot be
        sent, but a fork from before that message can.
        """
        offered = self.tools_on_offer(tools)
        return self._conversation(offered, answer_type, history_of(messages, offered), Needs())

    def tools_on_offer(self, tools: Offered | None) -> dict[str, Tool]:
        """Return the default tools and these, by name. Raise if no request could hold them."""
        offered = tools_by_name([*_listed(self.default_tools), *_listed(tools)])
        entries = [tool.entry for tool in offered.values()]
        # Bad options and too many tools are reported now, and not at the first step.
        self.model.template(entries, self.request_options or {}, self.stream)
        return offered

    def _conversation(
        self, offered: dict[str, Tool], answer_type: type | None, history: History, needs: Needs
    ) -> Conversation:
        answers = Answers(None if answer_type is None else AnswerType(answer_type), needs)
        loop = Loop(self, offered, history, needs, answers, Stragglers(history), ScriptSoFar())
        return Conversation(loop)


def _listed(tools: Offered | None) -> list[object]:
    try:
        return list(() if tools is None else tools)
    except TypeError:
        raise DefinitionError("Tools are offered in a list: write tools=[my_tool].") from None
