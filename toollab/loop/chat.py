"""A Chat is a model and the choices that hold for every conversation with it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from toollab.errors import DefinitionError
from toollab.jsontext import Json
from toollab.loop import saving
from toollab.loop.conversation import Conversation
from toollab.models import Model, ToolCall
from toollab.tools import Offered, by_name


@dataclass(eq=False)
class Chat:
    model: Model
    _: KW_ONLY
    system: str | None = None
    default_tools: Offered | None = None
    max_rounds: int = 10
    max_result_chars: int = 20_000
    stream: bool = False
    approve: Callable[[ToolCall], bool] | None = None
    request_options: Json | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.model, Model):
            raise TypeError("Chat needs a Model: connect(), scripted(...) or Model(client, name).")
        if self.max_rounds < 1 or self.max_result_chars < 1:
            raise ValueError("max_rounds and max_result_chars must be at least 1.")
        self.default_tools = list(by_name(_listed(self.default_tools)).values())

    def start(self, question: str, tools: Offered | None = None) -> Conversation:
        """A conversation that holds the question. Nothing has been sent yet."""
        conversation = self._empty(tools)
        if self.system:
            conversation.add({"role": "system", "content": self.system})
        return conversation.say(question)

    def ask(self, question: str, tools: Offered | None = None) -> Conversation:
        """A conversation that has been run to its answer."""
        return self.start(question, tools).run()

    def load(self, path: str | Path, tools: Offered | None = None) -> Conversation:
        """Reopen a saved conversation. A file holds no code, so offer its tools again."""
        conversation = self._empty(tools)
        saving.load(Path(path), conversation._append)
        return conversation

    def _empty(self, tools: Offered | None) -> Conversation:
        offered = by_name([*_listed(self.default_tools), *_listed(tools)])
        entries = [tool.entry for tool in offered.values()]
        template = self.model.template(entries, self.request_options or {}, self.stream)
        return Conversation(self, offered, template)


def _listed(tools: Offered | None) -> list[object]:
    try:
        return list(() if tools is None else tools)
    except TypeError:
        raise DefinitionError("Tools are offered in a list: write tools=[my_tool].") from None
