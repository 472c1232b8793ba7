"""Replies' tokens as HTML that can be read as it is. tokens.js then makes its controls work."""

from collections.abc import Sequence
from pathlib import Path

from toollab import Conversation, Step
from toollab.display.html import Html, box, in_one_line, join, tag
from toollab.models.tokens import Token
from toollab.text import dumps, printable

Key = tuple[str, ...]  # a label, and the switches that were on
Replies = dict[Key, Step]

CSS = in_one_line(Path(__file__).with_name("tokens.css").read_text(encoding="utf-8"))
OPENERS = ("<tool_call>", "<|tool_call|>", "[TOOL_CALLS]", "<|python_tag|>")
SURE = 0.99  # a token with less shows its figure
HOW_TO_ASK = 'Give the Chat request_options={"logprobs": True, "top_logprobs": 5}.'
LEGEND = (
    "The stronger the shade, the less sure the model was. A token with no figure had 99% or more."
)


def replies_in(conversation: Conversation) -> Replies:
    """Each of the model's messages, by its number."""
    cards = zip(conversation.cards, conversation.steps, strict=True)
    return {(f"Message {card.number}",): step for card, step in cards if card.role == "assistant"}


def asked_for_tokens(step: Step) -> bool:
    """Whether the request behind it did."""
    return bool(step.sent and step.sent.template.options.get("logprobs"))


def real_tokens(step: Step) -> tuple[Token, ...]:
    """A script can hold any numbers, and they must not pass for a model's."""
    return step.tokens if step.source in ("live", "recorded") else ()


def deciding(tokens: Sequence[Token]) -> tuple[int, str]:
    """The place at which a call began or could have, and the token that begins one there."""
    texts = [token.text.strip() for token in tokens]
    start = texts.index("</think>") + 1 if "</think>" in texts else 0
    written = [place for place in range(start, len(texts)) if texts[place]] or [0]
    for place in written:  # some models spell the opener in several tokens
        if "".join(texts[place : place + 16]).startswith(OPENERS):
            return place, tokens[place].text
    others = tokens[written[0]].alternatives
    return written[0], next((text for text in OPENERS if text in others), "")


def percent(chance: float) -> str:
    """Never 0% or 100%, which a model's chances never are. tokens.js rounds in the same way."""
    whole = int(chance * 100 + 0.5)
    return "<1%" if whole < 1 else ">99%" if whole > 99 else f"{whole}%"


def visible(text: str) -> str:
    """A token with its spaces and line ends made plain."""
    return printable(text.replace(" ", "·").replace("\n", "↵").replace("\t", "→")) or "(end)"


def verdict(step: Step) -> str:
    """The chance of a call at the deciding token, or why that is not known."""
    if not (tokens := real_tokens(step)):
        return _why_none(step)
    place, opener = deciding(tokens)
    token = tokens[place]
    if opener and (opener == token.text or not step.calls):
        chance = token.chance if opener == token.text else token.alternatives[opener]
        where = f"That is the chance of {opener.strip()} at the ▲."
        return f"Chance of a call: {percent(chance)}. {where}"
    if step.calls or not token.alternatives:
        return "Chance of a call: not known. No token that the server gave is known to start one."
    others = token.alternatives
    words = (
        f"Chance of a call: too low to be listed. {OPENERS[0]} is not among the top {len(others)} "
        f"at the ▲, and the last of those has {percent(min(others.values()))}."
    )
    if "<" in others:
        words += f" But some models start a call with a plain <, which has {percent(others['<'])}."
    return words


def _why_none(step: Step) -> str:
    if step.source not in ("live", "recorded"):
        return "No tokens: only a real model's reply has chances."
    if not asked_for_tokens(step):
        return f"No tokens: the request did not ask for them. {HOW_TO_ASK}"
    return (
        f"No tokens: they were asked for, but the server gave no logprobs for this reply of "
        f"{step.model}. Some give none for a call, and many give none at all. Ollama gives them."
    )


def as_text(replies: Replies) -> str:
    """The first reply, for a terminal."""
    for step in replies.values():
        pieces = [
            visible(token.text) + (f"({percent(token.chance)})" if token.chance < SURE else "")
            for token in real_tokens(step)
        ]
        if pieces:
            pieces.insert(deciding(step.tokens)[0], "▲")
        return f"{' '.join(pieces)}\n{verdict(step)}".strip()
    return "No tokens: the model has not replied yet."


def as_html(replies: Replies, shown: int = 0) -> Html:
    """All the replies. Only the one at the place `shown` is not hidden."""
    if not replies:
        return box(as_text(replies))
    key, step = list(replies.items())[shown]
    whole = tag(
        "div",
        _choices(list(replies), key),
        *(_reply(one, replies[one], one == key) for one in replies),
        tag("p", "There is no reply for this choice.", css="tl-no-reply", hidden=""),
        _alternatives(real_tokens(step)),
        css="tl-tokens",
    )
    return join(Html(f"<style>{CSS}</style>"), whole)


def _when(holds: object, **attributes: str) -> dict[str, str]:
    return attributes if holds else {}


def _field(**attributes: str) -> Html:
    return Html(tag("input", **attributes).removesuffix("</input>"))


def _choices(keys: list[Key], shown: Key) -> Html:
    labels = dict.fromkeys(key[0] for key in keys)
    options = (tag("option", x, value=x, **_when(x == shown[0], selected="")) for x in labels)
    menu = tag("label", "Reply ", tag("select", *options), **_when(len(labels) == 1, hidden=""))
    boxes = (
        tag("label", _field(type="checkbox", value=x, **_when(x in shown[1:], checked="")), " ", x)
        for x in dict.fromkeys(switch for key in keys for switch in key[1:])
    )
    # Disabled until the script runs, so that a saved view has no control that does nothing.
    return tag("fieldset", menu, *boxes, disabled="", **_when(len(keys) == 1, hidden=""))


def _reply(key: Key, step: Step, is_shown: bool) -> Html:
    headline, stop, reason = verdict(step).partition(". ")
    parts = [box(headline + stop, reason)]
    if tokens := real_tokens(step):
        decides, _ = deciding(tokens)
        chips = (_chip(token, place == decides) for place, token in enumerate(tokens))
        parts.append(tag("div", *chips, css="tl-chips", **{"aria-label": "The reply's tokens"}))
        parts.append(tag("small", f"{step.source}: {step.model}. {LEGEND}"))
    attributes = {"data-key": dumps(key)} | _when(not is_shown, hidden="")
    return tag("div", *parts, css="tl-reply", **attributes)


def _rows(token: Token) -> list[tuple[str, float, bool]]:
    """Each alternative, with its chance and whether it was written."""
    chances = token.alternatives | {token.text: token.alternatives.get(token.text, token.chance)}
    return [(visible(x), float(f"{p:.4g}"), x == token.text) for x, p in chances.items()]


def _chip(token: Token, decides: bool) -> Html:
    figure = percent(token.chance) if decides or token.chance < SURE else ""
    return tag(
        "span",
        tag("code", visible(token.text)),
        tag("i", f"▲ decides · {figure}" if decides else figure),
        css="tl-decides" if decides else "",
        style=f"--doubt:{1 - token.chance:.0%}",
        **{"data-rows": dumps([[x, p, int(written)] for x, p, written in _rows(token)])},
    )


def _alternatives(tokens: Sequence[Token]) -> Html:
    rows = _rows(tokens[deciding(tokens)[0]]) if tokens else [("", 1.0, False)]
    total = sum(chance for _, chance, _ in rows) or 1
    head = ("Could have come here", "The model's chance", "At this temperature")
    body = (
        tag(
            "tr",
            tag("td", tag("code", text), tag("b", " ✓ written", **_when(not written, hidden=""))),
            *(_bar(share) for share in (chance, chance / total)),
        )
        for text, chance, written in rows
    )
    slider = _field(type="range", min="0", max="2", step="0.1", value="1", disabled="")
    limit = tag(
        "small",
        "The server gave only these few, which hold ",
        tag("span", percent(total), css="tl-held"),
        " of the chance. The last column shares 100% among them alone.",
    )
    return tag(
        "div",
        tag("table", tag("thead", tag("tr", *(tag("th", x) for x in head))), tag("tbody", *body)),
        tag("label", "Temperature ", slider, " ", tag("span", "1.0", css="tl-heat")),
        limit,
        css="tl-alternatives",
        **_when(not tokens, hidden=""),
    )


def _bar(share: float) -> Html:
    return tag("td", percent(share), css="tl-bar", style=f"--share:{share:.1%}")
