"""The stepper's ways to write a message yourself: a question, an edit, and the model's seat."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import ipywidgets as widgets

from toollab import Conversation, Tool, call
from toollab.display.html import Html, box, join, pair, panel, tag
from toollab.display.transcript import call_html
from toollab.errors import ModelError
from toollab.language import in_this_language, tr
from toollab.models.in_page import tell_the_page
from toollab.outline import Outline, types_of
from toollab.runtime import IN_BROWSER, IN_PAGE
from toollab.text import Json, clip, dumps
from toollab.widgets.base import TAKES_FOCUS, View, on_enter, show
from toollab.widgets.walk import Walk


def _as_a_follow_up(question: str) -> str:
    return tr("Follow up: {question}", question=question)


class QuestionBox(widgets.HBox):  # type: ignore[misc]
    """Asks a typed or a recorded question, afresh or as a follow-up."""

    def __init__(self, view: View, walk: Walk, questions: Sequence[str]) -> None:
        self.view, self.walk, self.questions = view, walk, questions
        self._chosen_from = self._chosen_at = ("", 0)
        self.text = widgets.Text(description=tr("Your question"), placeholder=tr("Type anything"))
        on_enter(self.text, lambda: view.attempt(self._ask))
        if IN_BROWSER:
            self.text.observe(lambda change: self._read_ahead(change.new), "value")
        self.ask = view.button(tr("Ask"), self._ask, tr("Start again with this question (Enter)"))
        self.follow_up = view.button(
            tr("Follow up"), self._follow_up, tr("Add it after the answer")
        )
        self.recorded = widgets.Dropdown(description=tr("Try another"))
        self.recorded.observe(self._changed, "index")
        super().__init__([self.text, self.ask, self.follow_up, self.recorded])
        self.add_class("tl-questions")

    def render(self, is_locked: bool) -> None:
        """Offer the follow-ups that are recorded from here."""
        shown = self.walk.shown
        if self.walk.place != self._chosen_at:
            self._chosen_at = ("", 0)
            self._offer(shown.recorded_questions() if shown.done else [])
        self.text.disabled = self.ask.disabled = self.recorded.disabled = is_locked
        self.follow_up.disabled = is_locked or not shown.done

    def _offer(self, follow_ups: list[str]) -> None:
        options = (
            (tr("Choose a recorded question…"), ""),
            *((_as_a_follow_up(text), text) for text in follow_ups),
            *((text, text) for text in self.questions),
        )
        if self.recorded.options != options:
            self.recorded.options = options
        self.recorded.index = 0
        show(self.recorded, len(options) > 1)

    def _read_ahead(self, typed: str) -> None:
        """Have a model in the page read the tools, and each whole word, while the learner types."""
        with suppress(ModelError):  # a broken setting is reported by the step
            live = self.walk.conversation.chat.model.live
            if typed and live and live.provider == IN_PAGE:
                request = self.walk.request_for(typed.rpartition(" ")[0])
                tell_the_page("readAhead", request=request | {"model": live.name})

    def _typed(self) -> str:
        if not self.text.value.strip():
            raise ValueError(tr("Type a question first."))
        return str(self.text.value.strip())

    def _ask(self) -> None:
        self.walk.ask(self._typed())
        self.text.value = ""

    def _follow_up(self) -> None:
        self.walk.follow_up(self._typed())
        self.text.value = ""

    def _changed(self, change: Any) -> None:
        if change.new or self.walk.place == self._chosen_at:
            self.view.attempt(self._choose)

    def _choose(self) -> None:
        # An arrow key chooses each question that it passes, so only the last one keeps its fork.
        if self.walk.place == self._chosen_at:
            self.walk.drop_newest_fork(back_to=self._chosen_from)
        self._chosen_from, self._chosen_at = self.walk.place, ("", 0)
        if question := self.recorded.value:
            is_follow_up = self.recorded.label != question
            move = self.walk.follow_up if is_follow_up else self.walk.ask
            move(question)
            self._chosen_at = self.walk.place


class Drafts(widgets.Textarea):  # type: ignore[misc]
    """A text box that serves several choices, and keeps what was typed for each."""

    value: str

    def __init__(self, description: str = "") -> None:
        super().__init__(description=description, rows=3)
        self.add_class(TAKES_FOCUS)
        self._drafts: dict[Hashable, str] = {}
        self._current: Hashable = None

    def turn_to(self, choice: Hashable, at_first: str) -> None:
        """Show the draft for this choice."""
        self._drafts[self._current] = self.value
        self._current = choice
        self.value = self._drafts.get(choice, at_first)

    def discard(self) -> None:
        """Forget all that was typed."""
        self._drafts.clear()
        self._current = None

    def sent(self) -> None:
        """The draft on show has been used, so its choice starts afresh."""
        self._drafts.pop(self._current, None)
        self._current = None


class Editor(widgets.VBox):  # type: ignore[misc]
    """Change a question, a call's arguments or a result."""

    def __init__(self, walk: Walk, buttons: list[Any]) -> None:
        self.walk = walk
        self.choice = widgets.Dropdown(description=tr("Change"))
        self.text = Drafts(tr("To"))
        self.choice.observe(lambda _: self._fill(), "value")
        super().__init__([self.choice, self.text, widgets.HBox(buttons)])

    def prepare(self) -> None:
        """Fill the panel from the messages on screen."""
        options: list[tuple[str, tuple[int, int | None, str]]] = []
        shown = self.walk.shown
        for at, (message, step) in enumerate(zip(shown.messages, shown.steps, strict=True)):
            users = tr("the correction") if step.source == "program" else tr("the question")
            where = tr("message {n}", n=at + 1)
            if what := {"user": users, "tool": tr("the result")}.get(message["role"]):
                label = tr("{what} in {where}", what=what, where=where)
                options.append((label, (at, None, message["content"])))
            for index, asked in enumerate(step.calls):
                if len(step.calls) > 1:
                    where = tr("call {call} of message {n}", call=index + 1, n=at + 1)
                what = tr("the arguments of {name}", name=clip(asked.name, 64))
                label = tr("{what} in {where}", what=what, where=where)
                options.append((label, (at, index, asked.arguments)))
        self.choice.options = options
        self.choice.index = len(options) - 1
        self._fill()

    def _fill(self) -> None:
        if self.choice.value:
            self.text.turn_to((self.walk.fork_name, self.choice.value), self.choice.value[2])

    def submit(self) -> None:
        """Go on with the message that was written."""
        position, index, _ = self.choice.value
        message = self.walk.conversation.messages[position]
        if index is None:
            message["content"] = self.text.value
        else:  # the other calls go back as they were sent, not as they were repaired
            sent = self.walk.conversation.steps[position].calls
            for entry, asked in zip(message["tool_calls"], sent, strict=True):
                entry["function"] |= {"name": asked.name, "arguments": asked.arguments}
            message["tool_calls"][index]["function"]["arguments"] = self.text.value
        self.walk.replace(position, message, tr("changed {what}", what=self.choice.label))
        self.text.sent()


class Seat(widgets.VBox):  # type: ignore[misc]
    """See only what the model sees, and write its reply."""

    def __init__(self, walk: Walk, buttons: list[Any]) -> None:
        self.walk = walk
        self.view = widgets.HTML()
        calls = [(tr("Call {name}", name=name), name) for name in walk.conversation.tools]
        self.choice = widgets.Dropdown(
            description=tr("Your move"), options=[(tr("Answer"), ""), *calls]
        )
        self.text = Drafts()
        self.choice.observe(in_this_language(lambda _: self._fill()), "value")
        super().__init__([self.view, self.choice, self.text, widgets.HBox(buttons)])

    def prepare(self) -> None:
        """Fill the panel from the messages on screen."""
        self.view.value = panel(_models_view(self.walk.shown))
        self.choice.value = ""
        self._fill()

    def _fill(self) -> None:
        tool = self.walk.conversation.tools.get(self.choice.value)
        self.text.description = tr("Arguments") if tool else tr("Your words")
        at_first = dumps(_blank_form(tool)) if tool else ""
        self.text.turn_to((self.walk.place, self.choice.value), at_first)

    def submit(self) -> None:
        """Go on with the message that was written."""
        if self.choice.value:
            asked = call(self.choice.value, self.text.value, id=f"you_{self.walk.cursor + 1}")
            self.walk.reply({"role": "assistant", "tool_calls": [asked]})
        elif self.text.value.strip():
            self.walk.reply({"role": "assistant", "content": self.text.value})
        else:
            raise ValueError(tr("Write an answer first, or choose a call under Your move."))
        self.text.sent()


def _blank_form(tool: Tool) -> Json:
    """Arguments to start from. An optional one has its default, and is left out if none is told."""
    schema = tool.definition.input_schema
    outline, form = Outline(schema), {}
    for name, part in schema.get("properties", {}).items():
        if name in schema.get("required", []):
            form[name] = _blank(outline.resolved(part))
        elif isinstance(part, dict) and "default" in part:
            form[name] = part["default"]
        elif "null" in types_of(part):  # a default of None is not written in a schema
            form[name] = None
    return form


def _blank(schema: Json) -> object:
    """An empty value of the right type, so that a number is not typed between quotes."""
    blanks = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
    return blanks.get(next(iter(types_of(schema)), ""), "")


def _models_view(shown: Conversation) -> Html:
    tools = [
        box(entry["name"], tag("p", entry["description"]), tag("pre", dumps(entry["parameters"])))
        for entry in (tool.entry["function"] for tool in shown.tools.values())
    ]
    return pair(
        join(tag("b", tr("The messages")), *map(_message, shown.messages)),
        join(tag("b", tr("The tools on offer")), *tools or [tag("p", tr("None."))]),
    )


def _message(message: Json) -> Html:
    calls = (call["function"] for call in message.get("tool_calls", []))
    text = message["content"] and tag("p", message["content"])
    return box(
        message["role"], text, *(call_html(call["name"], call["arguments"]) for call in calls)
    )
