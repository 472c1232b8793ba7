"""The exact JSON behind a step, with what is new marked."""

from textwrap import indent

from toollab import Conversation
from toollab.display.html import Html, folded, join, pair, tag
from toollab.language import tr
from toollab.text import Json, clip, dumps

OPEN_MESSAGES = 12  # older ones are folded, so that a long conversation still paints quickly


def exchange(shown: Conversation) -> Html:
    """What lies behind the last message of `shown`."""
    number, step = len(shown.steps), shown.steps[-1]
    if request := step.request:
        return pair(
            _titled(
                tr("Request behind message {n}", n=number), _marked(request, shown.fork(number - 1))
            ),
            _titled(tr("Reply, as the server sent it"), _plain(step.reply)),
        )
    added = _titled(
        tr("Message {n}, as it joins the history", n=number), _plain(shown.messages[-1])
    )
    if shown.fault:
        return pair(added, tag("p", tr("No request goes next. {why}", why=shown.fault)))
    if shown.pending or shown.done:
        why = (
            tr("Every call needs its result first.") if shown.pending else tr("This is the answer.")
        )
        return pair(added, tag("p", tr("No request goes next. {why}", why=why)))
    return pair(added, _titled(tr("Request that goes next"), _marked(shown.next_request(), shown)))


def _titled(title: str, body: Html) -> Html:
    return join(tag("b", title), tag("div", body, css="tl-json", tabindex="0"))


def _plain(data: object) -> Html:
    return tag("pre", clip(dumps(data, 2), 50_000))


def _request_before(sent: Conversation) -> tuple[Json | None, str]:
    """The request behind the last reply among these messages, and a legend for what is new."""
    replies = [card for card in sent.cards if card.role == "assistant"]
    if not replies:
        return None, tr("First request.")
    number = replies[-1].number
    if request := sent.steps[number - 1].request:
        return request, tr("Lines marked + are new. The rest is sent again.")
    whose = (
        tr("which is from the log") if replies[-1].source == "imported" else tr("which you wrote")
    )
    legend = tr(
        "Lines marked + are new. They start with message {n}, {whose}.", n=number, whose=whose
    )
    return sent.fork(number - 1).next_request(), legend


def _marked(request: Json, sent: Conversation) -> Html:
    before, legend = _request_before(sent)
    key = "messages" if "messages" in request else "input"
    old = len(before.get(key, [])) if before else 0
    opening, _, closing = dumps(request | {key: []}, 2).partition(f'\n  "{key}": []')
    blocks = [indent(dumps(message, 2), "    ") + ",\n" for message in request[key]]
    blocks[-1] = blocks[-1].removesuffix(",\n") + "\n"
    hidden = max(0, old - OPEN_MESSAGES)
    new = "".join("+" + line[1:] + "\n" for line in "".join(blocks[old:]).split("\n")[:-1])
    return join(
        tag("small", legend),
        tag("pre", f'{opening}\n  "{key}": ['),
        hidden
        and folded(tr("{n} earlier messages", n=hidden), tag("pre", "".join(blocks[:hidden]))),
        tag("pre", "".join(blocks[hidden:old]), tag("ins", new), f"  ]{closing}"),
    )
