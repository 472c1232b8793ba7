"""Noticing when a server silently cuts the prompt, or ignores `tool_choice`."""

import re
from collections.abc import Collection

from toollab.loop.history import History
from toollab.models import Reply
from toollab.text import Json, clip
from toollab.tools import Tool

# Each match is at least one token for the usual tokenizers, so their number is a low estimate.
PIECE = re.compile(r"[A-Za-z]{1,16}|\d{1,3}|[^\W\dA-Za-z_]{1,4}|[^\w\s]{1,16}(?![^\W\d])")
MARGIN = 0.9
SMALLEST_CONTEXT = 512
FULL_CONTEXTS = {2048, 4096, 8192, 16384, 32768}  # a prompt cut short has exactly this many tokens
FIELDS_WITHOUT_REASONING = {"role", "content", "tool_calls"}


def note_cut_prompt(reply: Reply, history: History) -> None:
    """Flag a reply if its count of tokens shows that the model did not read all of the history."""
    if not (read := (reply.usage or {}).get("prompt_tokens")):
        return
    sent = _least_tokens_sent(reply.model, history)
    if read in FULL_CONTEXTS or sent > max(read, SMALLEST_CONTEXT):
        reply.flag(
            "prompt_cut",
            f"The server seems to have cut this prompt: the model read only {read:,} tokens, so "
            "it may have missed the question or part of a result. Send less, or give the model a "
            "larger context.",
        )


def _least_tokens_sent(model: str, history: History) -> float:
    """Return the server's last count of tokens, plus a low estimate of those added since."""
    estimate = 0.0
    for entry in reversed(history.entries):
        message, step = entry.message, entry.step
        estimate += MARGIN * len(PIECE.findall(_text_of(message)))
        was_cut = "prompt_cut" in step.flags
        if (
            step.model == model
            and step.usage
            and not was_cut
            and _is_resent_whole(message, step.reply)
        ):
            return estimate + step.usage["prompt_tokens"]
    return estimate


def _is_resent_whole(message: Json, raw: Json | None) -> bool:
    """Return whether a reply has no reasoning, which a server may drop from later prompts."""
    return message.keys() <= FIELDS_WITHOUT_REASONING and "choices" in (raw or {})


def _text_of(message: Json) -> str:
    arguments = (call["function"]["arguments"] for call in message.get("tool_calls", ()))
    return " ".join([message["content"] or "", *arguments])


def check_tool_choice(options: Json, offered: Collection[str]) -> None:
    """Raise a ValueError if `tool_choice` is malformed, or names a tool that is not on offer."""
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


def note_ignored_choice(reply: Reply, options: Json) -> None:
    """Add a note to a reply that lacks the call which `tool_choice` forced."""
    choice, called = options.get("tool_choice"), [call.name for call in reply.calls]
    ignored = "Some servers ignore that."
    if (name := _named(choice)) and name not in called:
        reply.notes += (f"tool_choice forced {name}, and it was not called. {ignored}",)
    if choice in ("required", "any") and not called:
        reply.notes += (f"tool_choice forced a call, and none came. {ignored}",)


def _named(choice: object) -> str | None:
    match choice:
        case {"function": {"name": str(name)}} | {"type": "function", "name": str(name)}:
            return name
    return None
