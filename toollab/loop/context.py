"""Noticing that a server cut a prompt to fit its context, which Ollama does without a word.

The only evidence is the count of tokens that the server says it read.
"""

import re

from toollab.jsontext import Json
from toollab.loop.history import History
from toollab.models import Reply

CUT = "The server seems to have cut this prompt"
# Each match is at least one token for the usual tokenizers, so their number is a low estimate.
PIECE = re.compile(r"[A-Za-z]{1,16}|\d{1,3}|[^\W\dA-Za-z_]{1,4}|[^\w\s]{1,16}(?![^\W\d])")
MARGIN = 0.9
SMALLEST_CONTEXT = 512
FULL_CONTEXTS = {2048, 4096, 8192, 16384, 32768}  # a prompt cut short has exactly this many tokens
PLAIN_FIELDS = {"role", "content", "tool_calls"}


def cut_prompt_notes(reply: Reply, history: History) -> tuple[str, ...]:
    """A note for the reply, if the model cannot have read all of the history behind it."""
    read = (reply.usage or {}).get("prompt_tokens")
    if not read or reply.source == "scripted":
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
