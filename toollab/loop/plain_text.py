"""Recovering fields from text, for data that has nothing else.

A result in a list of messages is only text, and files before format 4 kept these facts only as
sentences. Each is read here once, when it comes in. Releases wrote these words, so they must stay
even if today's wording changes.
"""

from collections.abc import Iterable

from toollab.models.reply import Flag
from toollab.tools.result import ErrorKind

DECLINED = "Error: The user declined this call, so it was not run. Do not try it again."
REPEATED = "Error: This call was not run. The same call was given up on earlier,"
UNKNOWN_OUTCOME_ENDINGS = (
    "may still take effect.",
    "may or may not have taken effect.",
    "may have taken effect all the same.",
)
NOTE_OPENINGS: dict[Flag, str] = {
    "refusal": "The model refused.",
    "cut_off": "The reply was cut off at the token limit.",
    "filtered": "The provider's content filter stopped this reply.",
    "logprobs_refused": "The server refused logprobs,",
    "prompt_cut": "The server seems to have cut this prompt",
}


def error_kind_in(content: str) -> ErrorKind:
    """Return the `error_kind` of a result that has this text."""
    if content == DECLINED:
        return "declined"
    if content.startswith(REPEATED):
        return "repeated"
    is_unknown = content.startswith("Error: ") and content.endswith(UNKNOWN_OUTCOME_ENDINGS)
    return "unknown_outcome" if is_unknown else ""


def flags_in(notes: Iterable[str]) -> tuple[Flag, ...]:
    """Return the `flags` of a step that has these notes."""
    return tuple(
        flag for note in notes for flag, words in NOTE_OPENINGS.items() if note.startswith(words)
    )
