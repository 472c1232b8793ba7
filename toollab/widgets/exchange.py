"""The exact JSON behind a step, with what is new marked."""

from textwrap import indent

from toollab import Conversation
from toollab.display.html import Html, folded, join, pair, tag
from toollab.jsontext import Json, clip, dumps

OPEN_MESSAGES = 12  # older ones are folded, so that a long conversation still paints quickly


def exchange(shown: Conversation) -> Html:
    """What lies behind the last message of `shown`."""
    *earlier, step = shown.steps
    number = len(earlier) + 1
    before = next((old.request for old in reversed(earlier) if old.model), None)
    if request := step.request:
        return pair(
            _titled(f"Request behind message {number}", _marked(request, before)),
            _titled("Reply, as the server sent it", _plain(step.reply)),
        )
    added = _titled(f"Message {number}, as it joins the history", _plain(shown.messages[-1]))
    if shown.pending or shown.done:
        why = "Every call needs its result first." if shown.pending else "This is the answer."
        return pair(added, tag("p", f"No request goes next. {why}"))
    return pair(added, _titled("Request that goes next", _marked(shown.next_request(), before)))


def _titled(title: str, body: Html) -> Html:
    return join(tag("b", title), tag("div", body, css="tl-json", tabindex="0"))


def _plain(data: object) -> Html:
    return tag("pre", clip(dumps(data, 2), 50_000))


def _marked(request: Json, before: Json | None) -> Html:
    key = "messages" if "messages" in request else "input"
    old = len(before.get(key, [])) if before else 0
    opening, _, closing = dumps(request | {key: []}, 2).partition(f'\n  "{key}": []')
    blocks = [indent(dumps(message, 2), "    ") + ",\n" for message in request[key]]
    blocks[-1] = blocks[-1].removesuffix(",\n") + "\n"
    hidden = max(0, old - OPEN_MESSAGES)
    new = "".join("+" + line[1:] + "\n" for line in "".join(blocks[old:]).split("\n")[:-1])
    legend = "Lines marked + are new. The rest is sent again." if old else "First request."
    return join(
        tag("small", legend),
        tag("pre", f'{opening}\n  "{key}": ['),
        hidden and folded(f"{hidden} earlier messages", tag("pre", "".join(blocks[:hidden]))),
        tag("pre", "".join(blocks[hidden:old]), tag("ins", new), f"  ]{closing}"),
    )
