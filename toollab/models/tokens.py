"""A reply's tokens and their chances, read from the `logprobs` of either API."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from toollab.text import Json


@dataclass(frozen=True)
class Token:
    """One piece of a reply.

    Attributes:
        text: What it adds. A part of a character is written as bytes, such as `\\xe6\\xb7`.
        chance: From 0 to 1: how likely the model found it, after all that came before.
        alternatives: The chance of each of the likeliest tokens in its place, highest first.
            It is among them itself, unless it was too unlikely.
    """

    text: str
    chance: float
    alternatives: dict[str, float] = field(default_factory=dict)


def tokens_of(raw: Json | None) -> tuple[Token, ...]:
    """All of them, or none if the server gave none that can be read."""
    with suppress(TypeError, KeyError, ValueError, AttributeError):  # replies are not validated
        return tuple(map(_token, logprobs_of(raw)))
    return ()


def logprobs_of(raw: Json | None) -> list[Json]:
    """The server's own entries, which both APIs write alike."""
    match raw:
        case {"choices": [{"logprobs": {"content": list(entries)}}, *_]}:
            return entries
        case {"output": list(items)}:
            lists = (item["content"] for item in items if isinstance(item.get("content"), list))
            parts = (part for parts in lists for part in parts if isinstance(part, dict))
            return [entry for part in parts for entry in part.get("logprobs") or ()]
    return []


def _token(entry: Json) -> Token:
    chances: dict[str, float] = {}
    for other in entry.get("top_logprobs") or ():  # two tokens can have one spelling
        chances[_text(other)] = chances.get(_text(other), 0) + _chance(other["logprob"])
    in_order = sorted(chances.items(), key=lambda pair: -pair[1])
    return Token(_text(entry), _chance(entry["logprob"]), dict(in_order))


def _text(entry: Json) -> str:
    if entry.get("bytes"):
        return bytes(list(entry["bytes"])).decode(errors="backslashreplace")
    return str(entry["token"])


def _chance(logprob: Any) -> float:
    """JSON has no minus infinity, so llama-server sends null."""
    return 0.0 if logprob is None else math.exp(min(0, logprob))
