"""A conversation in three lanes, as HTML and as text.

Only a running widget shows times and tracebacks (`timed`), so that saved outputs are the same
on every machine.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import indent

from toollab.display.html import Html, folded, join, page, tag
from toollab.language import tr
from toollab.text import Json, clip, printable

LANES = {"user": "user", "assistant": "model", "tool": "program", "system": "program"}
SHOWN_CHARS = 1200
SHOWN_REASONING = 20_000  # it is folded, so more can be shown
BETWEEN_ARGUMENTS = re.compile(r'(?<=\w\()(?=\w)|(?<=":)(?=\S)|(?<=,)(?=["{\[])')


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


def transcript_page(cards: Iterable[Card], *after: object) -> Html:
    """The cards in their lanes, as a cell's output, with anything else under them."""
    return page(lanes(card_html(card) for card in cards), *after)


def transcript_text(cards: Iterable[Card]) -> str:
    """The cards as numbered lines, for a terminal."""
    lines = []
    for card in cards:
        parts = [clip(card.text, SHOWN_CHARS)] if card.text else []
        if card.reasoning:
            parts.insert(0, f"(reasons first: {clip(' '.join(card.reasoning.split()), 120)})")
        parts += [f"calls {clip(name)} {clip(arguments)}" for name, arguments in card.calls]
        parts += [f"({remark})" for remark in _remarks(card)]
        if card.role == "assistant" or (card.run and card.source == "you"):
            parts.append(f"[{writer(card.source, card.model)}]")
        text = indent("\n".join(parts), " " * 12).lstrip()
        lines.append(f"{card.number:>2} {_lane(card):<8} {text}")
    return printable("\n".join(lines))


def lanes(cards: Iterable[Html]) -> Html:
    """Drawn cards, under the three headings."""
    titles = {"user": tr("User"), "model": tr("Model"), "program": tr("Program")}
    heads = (tag("b", title, " ", css=f"tl-{lane}") for lane, title in titles.items())
    return tag("div", tag("div", *heads, css="tl-row tl-head"), *cards, css="tl-lanes")


def card_html(card: Card, timed: bool = False) -> Html:
    """One row of the lanes."""
    text = clip(card.text, SHOWN_CHARS)
    parts = [tag("b", f"{card.number}. {_title(card)}")]
    if card.reasoning:
        parts.append(folded(tr("Reasoning"), tag("p", clip(card.reasoning, SHOWN_REASONING))))
    if card.run:
        parts.append(run_html(card.run, text, timed))
    elif text:
        parts.append(tag("p", _code(text)))
    parts += [call_html(name, arguments) for name, arguments in card.calls]
    parts += [tag("p", remark, css="tl-aside") for remark in _remarks(card)]
    if card.role in ("assistant", "tool") and (facts := _facts(card, timed)):
        parts.append(tag("small", facts))
    css = f"tl-card tl-{_lane(card)}"
    if card.fault or (card.run and card.run.is_error):
        css += " tl-bad"
    return tag("div", tag("div", *parts, css=css), css=f"tl-row tl-in-{_lane(card)}")


def running_total(usage: dict[str, int], cards: Iterable[Card]) -> Html:
    """The tokens of a conversation so far, or nothing if no reply has given any."""
    if not usage["total_tokens"]:
        return Html()

    total, read, written = (usage[f"{name}_tokens"] for name in ("total", "prompt", "completion"))
    cached, reasoning = (usage.get(f"{name}_tokens", 0) for name in ("cached", "reasoning"))
    parts = [tr("{n:,} in", n=read), tr("{n:,} out", n=written)]
    if 0 < cached <= read:
        parts[0] += tr(" ({n:,} cached)", n=cached)
    if 0 < reasoning <= written:
        parts[1] += tr(" ({n:,} reasoning)", n=reasoning)
    if rest := total - read - written:
        parts.append(tr("{n:,} more that the server counted, as for thinking", n=rest))
    sentence = tr("Tokens so far: {total:,} = {parts}", total=total, parts=" + ".join(parts))
    if uncounted := sum(bool(card.model) and not card.tokens for card in cards):
        sentence += tr(". Replies that came with no count are left out: {n}.", n=uncounted)
    return tag("small", sentence)


def arriving_card(message: Json) -> Html:
    """A reply that is still streaming in."""
    parts = [tag("b", tr("Model is writing…"))]
    parts.append(tag("p", str(message.get("content") or "")[-SHOWN_CHARS:]))
    for call in message.get("tool_calls") or []:
        function = call.get("function", {})
        parts.append(call_html(function.get("name") or "", function.get("arguments") or ""))
    return tag("div", tag("div", *parts, css="tl-card tl-model"), css="tl-row tl-in-model")


def call_html(name: object, arguments: object) -> Html:
    """A tool's name over its arguments."""
    return tag("pre", tag("b", clip(str(name))), "\n", _code(clip(str(arguments), SHOWN_CHARS)))


def run_html(run: Run, told: str, timed: bool) -> Html:
    """What happened in Python, and then what the model is told."""
    parts = [
        _labelled(tr("Python call"), run.python_call),
        _labelled(tr("It printed"), clip(run.printed.rstrip(), SHOWN_CHARS)),
        _labelled(tr("Only you see"), clip(run.private_error, SHOWN_CHARS)),
    ]
    if run.private_error and timed:
        parts.append(folded(tr("Traceback"), tag("pre", run.traceback)))
    return join(*parts, _labelled(tr("The model is told"), told or tr("(nothing)")))


def _lane(card: Card) -> str:
    return "program" if card.source == "program" else LANES.get(card.role, "program")


def writer(source: str, model: str) -> str:
    """Who wrote a message, where that is not plain from its role."""
    return {
        "recorded": tr("recorded: {model}", model=model),
        "live": tr("live: {model}", model=model),
        "you": tr("written by you"),
        "scripted": tr("scripted, not a model's"),
        "imported": tr("imported"),
    }.get(source, "")


def _labelled(label: str, text: str) -> Html:
    return join(tag("small", label), tag("pre", _code(text))) if text else Html()


def _code(text: str) -> Html:
    """A call or JSON may have no spaces, so tell the browser where a line can end."""
    return Html("<wbr>".join(map(join, BETWEEN_ARGUMENTS.split(text))))


def _title(card: Card) -> str:
    if card.run:
        return _result_title(card, card.run)
    if card.source == "program":
        return tr("✗ Program refuses the answer, in a user message")
    if len(card.calls) == 1:
        return tr("Model asks for a tool")
    if card.calls:
        return tr("Model asks for {n} tool calls", n=len(card.calls))
    return {
        "user": tr("User asks"),
        "assistant": tr("Model answers"),
        "system": tr("System prompt"),
    }.get(card.role, tr("Unknown role"))


def _result_title(card: Card, run: Run) -> str:
    if card.source == "you":
        return tr("Program reports your result")
    if card.source == "imported":
        return tr("Program reported a result")
    if run.is_error:
        return tr("✗ Tool failed") if run.python_call else tr("✗ Program ran nothing")
    if card.is_direct:
        return tr("Program ran the tool, and this is the answer")
    return tr("Program ran the tool")


def _remarks(card: Card) -> Iterator[str]:
    yield from (tr("Repaired: {repair}", repair=repair) for repair in card.repairs)
    yield from (tr("Note: {note}", note=note) for note in card.notes)


def _facts(card: Card, timed: bool) -> str:
    facts = [writer(card.source, card.model)]
    if card.tokens:
        read, written = card.tokens
        facts.append(tr("{read} tokens in, {written} out", read=read, written=written))
        if card.total_tokens > read + written:
            facts[-1] += tr(", {n} in all", n=card.total_tokens)
    if timed and card.seconds:
        took = f"{card.seconds:.1f} s" if card.seconds >= 1 else f"{card.seconds * 1000:.1f} ms"
        facts.append(tr("{took} when recorded", took=took) if card.source == "recorded" else took)
    return " · ".join(fact for fact in facts if fact)
