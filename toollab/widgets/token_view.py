"""Replies' tokens as HTML that can be read as it is. tokens.js then makes its controls work."""

from collections.abc import Sequence
from pathlib import Path

from toollab import Conversation, Step
from toollab.display.html import Html, box, in_one_line, join, tag
from toollab.display.transcript import writer
from toollab.language import tr
from toollab.models.providers import provider_named
from toollab.models.tokens import Token
from toollab.text import dumps, in_a_row, printable

Key = tuple[str, ...]  # a label, and the switches that were on
Replies = dict[Key, Step]

CSS = in_one_line(Path(__file__).with_name("tokens.css").read_text(encoding="utf-8"))
OPENERS = ("<tool_call>", "<|tool_call|>", "[TOOL_CALLS]", "<|python_tag|>")
SURE = 0.99  # a token with less shows its figure
HOW_TO_ASK = 'request_options={"logprobs": True, "top_logprobs": 5}'
# After Back or a reload, a browser would set each control as it was, and tell no script.
NOT_RESTORED = {"autocomplete": "off"}


def replies_in(conversation: Conversation) -> Replies:
    """Each of the model's messages, by its number."""
    cards = zip(conversation.cards, conversation.steps, strict=True)
    replies = ((card.number, step) for card, step in cards if card.role == "assistant")
    return {(tr("Message {n}", n=number),): step for number, step in replies}


def asked_for_tokens(step: Step) -> bool:
    """Return whether logprobs were asked for, even if the server then refused them."""
    return step.logprobs_refused or bool(step.sent and step.sent.template.options.get("logprobs"))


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
    return printable(text.replace(" ", "·").replace("\n", "↵").replace("\t", "→")) or tr("(end)")


def verdict(step: Step) -> tuple[str, str]:
    """The chance of a call at the deciding token, or why that is not known, and more on it."""
    if not (tokens := real_tokens(step)):
        return _why_none(step)
    place, opener = deciding(tokens)
    token = tokens[place]
    if opener and (opener == token.text or not step.calls):
        chance = token.chance if opener == token.text else token.alternatives[opener]
        where = tr("That is the chance of {token} at the ▲.", token=opener.strip())
        return tr("Chance of a call: {chance}.", chance=percent(chance)), where
    if step.calls or not token.alternatives:
        why = tr("No token that the server gave is known to start one.")
        return tr("Chance of a call: not known."), why
    if step.sent and provider_named(step.sent.template.provider).key_variable:
        why = tr("A hosted provider lists no token that starts a call, however likely it was.")
        return tr("Chance of a call: not known."), why
    others = token.alternatives
    why = tr(
        "{token} is not among the top {n} at the ▲, and the last of those has {chance}.",
        token=OPENERS[0],
        n=len(others),
        chance=percent(min(others.values())),
    )
    if "<" in others:
        chance_of_it = percent(others["<"])
        why += tr(
            " But some models start a call with a plain <, which has {chance}.", chance=chance_of_it
        )
    return tr("Chance of a call: too low to be listed."), why


def _why_none(step: Step) -> tuple[str, str]:
    if step.source not in ("live", "recorded"):
        return tr("No tokens: only a real model's reply has chances."), ""
    if step.logprobs_refused:
        return tr(
            "No tokens: the server refused to give logprobs for {model}.", model=step.model
        ), tr("So this reply was asked for without them. The recorded replies have them.")
    if not asked_for_tokens(step):
        cure = tr("Give the Chat {options}.", options=HOW_TO_ASK)
        return tr("No tokens: the request did not ask for them."), cure
    return tr(
        "No tokens: they were asked for, but the server gave no logprobs for this reply of "
        "{model}.",
        model=step.model,
    ), tr("Some give none for a call, and many give none at all.")


def as_text(replies: Replies) -> str:
    """The first reply, for a terminal."""
    for step in replies.values():
        pieces = [
            visible(token.text) + (f"({percent(token.chance)})" if token.chance < SURE else "")
            for token in real_tokens(step)
        ]
        if pieces:
            pieces.insert(deciding(step.tokens)[0], "▲")
        return f"{' '.join(pieces)}\n{in_a_row(*verdict(step))}".strip()
    return tr("No tokens: the model has not replied yet.")


def as_html(replies: Replies) -> Html:
    """All the replies. Only the first is not hidden."""
    if not replies:
        return box(as_text(replies))
    key, step = next(iter(replies.items()))
    whole = tag(
        "div",
        _choices(list(replies), key),
        *(_reply(one, replies[one], one == key) for one in replies),
        tag("p", tr("There is no reply for this choice."), css="tl-no-reply", hidden=""),
        _alternatives(real_tokens(step)),
        css="tl-tokens",
    )
    return join(Html(f"<style>{CSS}</style>"), whole)


def _when(holds: object, **attributes: str) -> dict[str, str]:
    return attributes if holds else {}


def _field(**attributes: str) -> Html:
    return Html(tag("input", **attributes, **NOT_RESTORED).removesuffix("</input>"))


def _choices(keys: list[Key], shown: Key) -> Html:
    labels = dict.fromkeys(key[0] for key in keys)
    options = (tag("option", x, value=x, **_when(x == shown[0], selected="")) for x in labels)
    select = tag("select", *options, **NOT_RESTORED)
    menu = tag("label", tr("Reply "), select, **_when(len(labels) == 1, hidden=""))
    boxes = (
        tag("label", _field(type="checkbox", value=x, **_when(x in shown[1:], checked="")), " ", x)
        for x in dict.fromkeys(switch for key in keys for switch in key[1:])
    )
    # Disabled until the script runs, so that a saved view has no control that does nothing.
    return tag("fieldset", menu, *boxes, disabled="", **_when(len(keys) == 1, hidden=""))


def _reply(key: Key, step: Step, is_shown: bool) -> Html:
    parts = [box(*verdict(step))]
    if tokens := real_tokens(step):
        decides, _ = deciding(tokens)
        chips = (_chip(token, place == decides) for place, token in enumerate(tokens))
        parts.append(tag("div", *chips, css="tl-chips", **{"aria-label": tr("The reply's tokens")}))
        legend = tr(
            "{writer}. The stronger the shade, the less sure the model was. "
            "A token with no figure had 99% or more.",
            writer=writer(step.source, step.model),
        )
        parts.append(tag("small", legend))
    attributes = {"data-key": dumps(key)} | _when(not is_shown, hidden="")
    return tag("div", *parts, css="tl-reply", **attributes)


def _listed(token: Token) -> dict[str, float]:
    return token.alternatives | {token.text: token.alternatives.get(token.text, token.chance)}


def _rounded(chance: float) -> float:
    return float(f"{chance:.4g}")


def _rows(token: Token) -> list[tuple[str, float, bool]]:
    """Each alternative, with its chance and whether it was written."""
    return [(visible(x), _rounded(p), x == token.text) for x, p in _listed(token).items()]


def _unlisted(token: Token) -> tuple[float, float]:
    """The chance of all the other tokens together, and the most that one of them can have."""
    together = max(0.0, 1 - sum(_listed(token).values()))
    return _rounded(together), _rounded(min([together, *token.alternatives.values()]))


def _chip(token: Token, decides: bool) -> Html:
    figure = percent(token.chance) if decides or token.chance < SURE else ""
    return tag(
        "span",
        tag("code", visible(token.text)),
        tag("i", tr("▲ decides · {chance}", chance=figure) if decides else figure),
        css="tl-decides" if decides else "",
        style=f"--doubt:{1 - token.chance:.0%}",
        **{"data-rows": dumps([[x, p, int(written)] for x, p, written in _rows(token)])},
        **{"data-unlisted": dumps(_unlisted(token))},
    )


def _alternatives(tokens: Sequence[Token]) -> Html:
    """The table at temperature 1, where a token is drawn by its chance."""
    token = tokens[deciding(tokens)[0]] if tokens else Token("", 1.0)
    head = (tr("Could have come here"), tr("The model's chance"), tr("At this temperature"))
    body = (
        _row(chance, tag("code", text), tag("b", tr(" ✓ written"), **_when(not written, hidden="")))
        for text, chance, written in _rows(token)
    )
    others = _row(_unlisted(token)[0], tr("All the others"))
    slider = _field(type="range", min="0", max="2", step="0.1", value="1", disabled="")
    limit = tr(
        "The server lists only a few tokens, so away from 1 the last column is an estimate. "
        "It takes the others to be as few as they can be. If there are more of them, their "
        "share is smaller than shown below 1, and larger above."
    )
    return tag(
        "div",
        tag(
            "table",
            tag("thead", tag("tr", *(tag("th", x) for x in head))),
            tag("tbody", *body, others),
        ),
        tag("label", tr("Temperature "), slider, " ", tag("span", "1.0", css="tl-heat")),
        tag("small", limit),
        css="tl-alternatives",
        **_when(not tokens, hidden=""),
    )


def _row(chance: float, *name: object) -> Html:
    bar = tag("td", percent(chance), css="tl-bar", style=f"--share:{chance:.1%}")
    return tag("tr", tag("td", *name), bar, bar)
