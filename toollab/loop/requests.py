"""Who is asked next, and with what: all that a conversation's requests hold beside its messages."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from toollab.jsontext import Json
from toollab.loop.history import History
from toollab.models import Model, Template
from toollab.models.providers import provider_named
from toollab.tools import Tool
from toollab.tools.answer_type import AnswerType

if TYPE_CHECKING:
    from toollab.loop.chat import Chat


@dataclass(frozen=True)
class Requests:
    """Builds a conversation's requests. Its forks share one."""

    template: Template  # for the chat's own model, with no more options
    answer_type: AnswerType | None = None

    def next_exchange(
        self, chat: "Chat", history: History, options: Json | None = None
    ) -> tuple[Model, Template, Json]:
        """Who is asked, and with what. A live model behind recordings has its own request."""
        template = self._template_for(chat.model, chat, history, options or {})
        body = history.body(template)
        model = chat.model.answering(body)
        if model is chat.model:
            return model, template, body
        template = self._template_for(model, chat, history, options or {})
        return model, template, history.body(template)

    def body(self, chat: "Chat", history: History) -> Json:
        """The request for the chat's own model, whether or not it is that model's turn."""
        return history.body(self._template_for(chat.model, chat, history, {}))

    @property
    def always_force_a_call(self) -> bool:
        """Whether the chat's `tool_choice` leaves the model no way to answer."""
        return self.template.options.get("tool_choice", "auto") not in ("auto", "none")

    def _template_for(self, model: Model, chat: "Chat", history: History, more: Json) -> Template:
        if model is chat.model and not more and not self.answer_type:
            return self.template
        options = self._format_for(model, history) | (chat.request_options or {}) | more
        return model.template(self.template.tools, options, self.template.stream)

    def _format_for(self, model: Model, history: History) -> Json:
        is_retry = any(entry.is_correction for entry in history.entries[-1:])
        provider = provider_named(model.provider)
        if self.answer_type and provider.takes_answer_schema(bool(self.template.tools), is_retry):
            return {"response_format": provider.answer_format(self.answer_type.response_format)}
        return {}


@dataclass(frozen=True, eq=False)
class EarlierOffer:
    """The tools that a conversation had before `offer`, for a fork from that time."""

    ended_at: int  # the number of messages then
    tools: dict[str, Tool]
    requests: Requests
