"""Proving that a model takes tools, with one real call."""

from typing import Annotated

from toollab import Chat, Model, tool
from toollab.errors import CommandError
from toollab.text import clip, printable


@tool  # defined as the course's clock is, so that the recordings can pass the proof too
def get_current_time(
    timezone: Annotated[str | None, "IANA zone, such as Europe/London"] = None,
) -> None:
    """Get the current date and time. Use when the user asks what time or day it is."""


def prove(model: Model) -> str:
    """Make one real tool call, and say what it was."""
    conversation = (
        Chat(model).start("What time is it in Shanghai?", tools=[get_current_time]).step()
    )
    if conversation.done:
        raise CommandError(
            f"{model.name} answered without calling the tool: {clip(conversation.answer or '')!r}. "
            "Choose a model that takes tools, and check that its server has tool calling on."
        )
    asked = conversation.pending[0]
    result = conversation.step().steps[-1].result
    if not result or not result.python_call:
        raise CommandError(
            f"{model.name} made an unusable call: {clip(asked.name)} {clip(asked.arguments)}. "
            "Choose a model that is better at tools."
        )
    return printable(f"{model.name} ({model.source}) called {result.python_call}.")
