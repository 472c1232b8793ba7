"""One message of a conversation, as the plain data that is shown of it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Run:
    """What happened in Python when a call was answered."""

    is_error: bool
    python_call: str  # empty if the function never ran
    printed: str
    private_error: str  # an exception's words, which the model is not told
    traceback: str


@dataclass(frozen=True, kw_only=True)
class Card:
    """A message, with who wrote it and what it cost."""

    number: int
    role: str
    text: str
    calls: tuple[tuple[str, str], ...]  # each is a name and its arguments
    source: str
    model: str
    repairs: tuple[str, ...]
    notes: tuple[str, ...]
    tokens: tuple[int, int] | None  # in and out
    seconds: float
    run: Run | None
    is_direct: bool  # a result that is the answer too
    fault: str = ""  # why a server would refuse this imported message
    reasoning: str = ""
    total_tokens: int = 0  # more than those in and out, if the server counts thinking only here
