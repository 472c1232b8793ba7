"""Reading a reply's tokens and their chances from the `logprobs` of either API."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from toollab.text import Json

LOGPROBS = "message.output_text.logprobs"  # how the Responses API is asked to include them


@dataclass(frozen=True)
class Token:
    """One piece of a reply.

    Attributes:
        text: What it adds. A part of a character is written as bytes, such as `\\xe6\\xb7`,
            or as the replacement character if the server gives no more than that.
        chance: From 0 to 1: how likely the model found it, after all that came before.
        alternatives: The chance of each of the likeliest tokens in its place, highest first.
            It is among them itself, unless it was too unlikely. Where tokens look alike, all
            but one have their rank added, as in `#3`.
    """

    text: str
    chance: float
    alternatives: dict[str, float] = field(default_factory=dict)


def without_logprobs(request: Json) -> Json:
    """Return a request, or its options, without the fields that ask for logprobs."""
    rest = {key: value for key, value in request.items() if key not in ("logprobs", "top_logprobs")}
    if others := [name for name in rest.pop("include", ()) if name != LOGPROBS]:
        rest["include"] = others
    return rest


def tokens_of(raw: Json | None) -> tuple[Token, ...]:
    """Return a reply's tokens, or none if the server gave none that can be read."""
    with suppress(TypeError, KeyError, ValueError, AttributeError):  # replies are not validated
        return tuple(map(_token, logprobs_of(raw)))
    return ()


def logprobs_of(raw: Json | None) -> list[Json]:
    """Return the server's own entries for the tokens, which both APIs write alike."""
    match raw:
        case {"choices": [{"logprobs": {"content": list(entries)}}, *_]}:
            return entries
        case {"output": list(items)}:
            lists = (item["content"] for item in items if isinstance(item.get("content"), list))
            parts = (part for parts in lists for part in parts if isinstance(part, dict))
            return [entry for part in parts for entry in part.get("logprobs") or ()]
    return []


def _token(entry: Json) -> Token:
    written = _text(entry), _chance(entry["logprob"])
    others = ((_text(one), _chance(one["logprob"])) for one in entry.get("top_logprobs") or ())
    listed = sorted(others, key=lambda pair: -pair[1])
    spellings = Counter(text for text, _ in listed)
    alternatives: dict[str, float] = {}
    for rank, (text, chance) in enumerate(listed, 1):
        # Ollama spells every part of a character alike, so only its chance marks the written one.
        is_ambiguous = spellings[text] > 1 or "\ufffd" in text
        is_lookalike = is_ambiguous and text == written[0] and not math.isclose(chance, written[1])
        alternatives[f"{text} #{rank}" if is_lookalike or text in alternatives else text] = chance
    return Token(*written, alternatives)


def _text(entry: Json) -> str:
    if entry.get("bytes"):
        return bytes(list(entry["bytes"])).decode(errors="backslashreplace")
    return str(entry["token"])


def _chance(logprob: Any) -> float:
    """Return the chance for a logprob. llama-server sends null for minus infinity."""
    return 0.0 if logprob is None else math.exp(min(0, logprob))
