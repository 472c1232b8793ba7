"""Noticing what a server did without a word: it cut the prompt, or it ignored `tool_choice`."""

import re
from collections.abc import Collection

from toollab.loop.history import History
from toollab.models import Reply
from toollab.text import Json, clip
from toollab.tools import Tool

CUT = "The server seems to have cut this prompt"
# Each match is at least one token for the usual tokenizers, so their number is a low estimate.
PIECE = re.compile(r"[A-Za-z]{1,16}|\d{1,3}|[^\W\dA-Za-z_]{1,4}|[^\w\s]{1,16}(?![^\W\d])")
MARGIN = 0.9
SMALLEST_CONTEXT = 512
FULL_CONTEXTS = {2048, 4096, 8192, 16384, 32768}  # a prompt cut short has exactly this many tokens
PLAIN_FIELDS = {"role", "content", "tool_calls"}


def cut_prompt_notes(reply: Reply, history: History) -> tuple[str, ...]:
    """A note if the model cannot have read all of the history, by the tokens that it counted."""
    read = (reply.usage or {}).get("prompt_tokens")
    if not read:
        return ()
    sent = _least_tokens_sent(reply.model, history)
    if read not in FULL_CONTEXTS and sent <= max(read, SMALLEST_CONTEXT):
        return ()
    return (
        f"{CUT}: the model read only {read:,} tokens, so it may have missed the question or part "
        "of a result. Send less, or give the model a larger context.",
    )


def _least_tokens_sent(model: str, history: History) -> float:
    """The server's last count, and an estimate of what has been added since."""
    estimate = 0.0
    for entry in reversed(history.entries):
        message, step = entry.message, entry.step
        estimate += MARGIN * len(PIECE.findall(_text_of(message)))
        was_cut = any(note.startswith(CUT) for note in step.notes)
        if step.model == model and step.usage and not was_cut and _only_grows(message, step.reply):
            return estimate + step.usage["prompt_tokens"]
    return estimate


def _only_grows(message: Json, raw: Json | None) -> bool:
    """A server may rightly leave earlier reasoning out of a later prompt."""
    return message.keys() <= PLAIN_FIELDS and "choices" in (raw or {})


def _text_of(message: Json) -> str:
    arguments = (call["function"]["arguments"] for call in message.get("tool_calls", ()))
    return " ".join([message["content"] or "", *arguments])


def check_choice(options: Json, offered: Collection[str]) -> None:
    """Raise a ValueError if it tries to name a tool, and does not name one that is on offer."""
    choice = options.get("tool_choice")
    name = choice.name if isinstance(choice, Tool) else choice
    if isinstance(name, str) and name not in ("auto", "none", "required", "any"):
        raise ValueError(
            'tool_choice is "auto", "none" or "required". To force one tool, write '
            f'{{"type": "function", "function": {{"name": "{clip(name, 80)}"}}}}.'
        )
    if (name := _named(choice)) is not None and name not in offered:
        listed = ", ".join(offered) or "(none)"
        raise ValueError(f"tool_choice names {clip(name, 80)!r}. The tools are: {listed}.")


def ignored_choice_notes(options: Json, reply: Reply) -> tuple[str, ...]:
    """A note if a call was forced, and did not come."""
    choice, called = options.get("tool_choice"), [call.name for call in reply.calls]
    if (name := _named(choice)) and name not in called:
        return (f"tool_choice forced {name}, and it was not called. Some servers ignore that.",)
    if choice in ("required", "any") and not called:
        return ("tool_choice forced a call, and none came. Some servers ignore that.",)
    return ()


def _named(choice: object) -> str | None:
    match choice:
        case {"function": {"name": str(name)}} | {"type": "function", "name": str(name)}:
            return name
    return None
