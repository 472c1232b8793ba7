"""The stepper's two ways to write a message yourself: the editor and the model's seat."""

from typing import Any

import ipywidgets as widgets

from toollab import Conversation, call
from toollab.display.html import Html, box, join, pair, panel, tag
from toollab.display.transcript import call_html
from toollab.jsontext import Json, clip, dumps
from toollab.tools.schema import types_of
from toollab.widgets.walk import Walk


class Editor(widgets.VBox):  # type: ignore[misc]
    """Change a question, a call's arguments or a result."""

    def __init__(self, walk: Walk, buttons: list[Any]) -> None:
        self.walk = walk
        self.choice = widgets.Dropdown(description="Change")
        self.text = widgets.Textarea(description="To", rows=3)
        self.choice.observe(lambda _: self._fill(), "value")
        super().__init__([self.choice, self.text, widgets.HBox(buttons)])

    def prepare(self) -> None:
        """Fill the panel from the messages on screen."""
        options: list[tuple[str, tuple[int, int | None, str]]] = []
        shown = self.walk.shown
        for at, (message, step) in enumerate(zip(shown.messages, shown.steps, strict=True)):
            if what := {"user": "the question", "tool": "the result"}.get(message["role"]):
                options.append((f"{what} in message {at + 1}", (at, None, message["content"])))
            for index, asked in enumerate(step.calls):
                which = f"call {index + 1} of " if len(step.calls) > 1 else ""
                label = f"the arguments of {clip(asked.name, 64)} in {which}message {at + 1}"
                options.append((label, (at, index, asked.arguments)))
        self.choice.options = options
        self.choice.index = len(options) - 1
        self._fill()

    def _fill(self) -> None:
        if self.choice.value:
            self.text.value = self.choice.value[2]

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
        self.walk.replace(position, message, f"changed {self.choice.label}")


class Seat(widgets.VBox):  # type: ignore[misc]
    """See only what the model sees, and write its reply."""

    def __init__(self, walk: Walk, buttons: list[Any]) -> None:
        self.walk = walk
        self.view = widgets.HTML()
        calls = [(f"Call {name}", name) for name in walk.conversation.tools]
        self.choice = widgets.Dropdown(description="Your move", options=[("Answer", ""), *calls])
        self.text = widgets.Textarea(rows=3)
        self.choice.observe(lambda _: self._fill(), "value")
        super().__init__([self.view, self.choice, self.text, widgets.HBox(buttons)])

    def prepare(self) -> None:
        """Fill the panel from the messages on screen."""
        self.view.value = panel(_models_view(self.walk.shown))
        self.choice.value = ""
        self._fill()

    def _fill(self) -> None:
        tool = self.walk.conversation.tools.get(self.choice.value)
        properties = tool.definition.input_schema.get("properties", {}) if tool else {}
        blanks = {name: _blank(schema) for name, schema in properties.items()}
        self.text.description = "Arguments" if tool else "Your words"
        self.text.value = dumps(blanks) if tool else ""

    def submit(self) -> None:
        """Go on with the message that was written."""
        if self.choice.value:
            asked = call(self.choice.value, self.text.value, id=f"you_{self.walk.cursor + 1}")
            self.walk.reply({"role": "assistant", "tool_calls": [asked]})
        elif self.text.value.strip():
            self.walk.reply({"role": "assistant", "content": self.text.value})
        else:
            raise ValueError("Write an answer first, or choose a call under Your move.")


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
        join(tag("b", "The messages"), *map(_message, shown.messages)),
        join(tag("b", "The tools on offer"), *tools or [tag("p", "None.")]),
    )


def _message(message: Json) -> Html:
    calls = (call["function"] for call in message.get("tool_calls", []))
    text = message["content"] and tag("p", message["content"])
    return box(
        message["role"], text, *(call_html(call["name"], call["arguments"]) for call in calls)
    )
