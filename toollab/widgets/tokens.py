"""The Tokens widget: a reply as the model wrote it, one chance at a time."""

from collections.abc import Mapping
from pathlib import Path

import anywidget
import ipywidgets as widgets
import traitlets

from toollab import Conversation
from toollab.display.html import needs_kernel, page, panel
from toollab.language import in_this_language, tr
from toollab.widgets.base import View, show
from toollab.widgets.token_view import Key, Replies, as_html, as_text, replies_in

SCRIPT = Path(__file__).with_name("tokens.js")  # the website runs it too, with no kernel
IN_A_WIDGET = """
function render({ model, el }) {
  const slider = () => el.querySelector("input[type=range]");
  const draw = () => {
    const temperature = slider()?.value;
    el.innerHTML = model.get("value");
    if (temperature && slider()) slider().value = temperature;
    el.querySelectorAll(".tl-tokens").forEach(wakeTokens);
  };
  model.on("change:value", draw);
  draw();
}
export default { render };
"""


class TokenPanel(anywidget.AnyWidget):
    """Shows `token_view`'s HTML, and answers the mouse and the keyboard in the page itself."""

    _esm = SCRIPT.read_text(encoding="utf-8") + IN_A_WIDGET
    value = traitlets.Unicode().tag(sync=True)


class TokensOfOneReply(widgets.VBox):  # type: ignore[misc]
    """The stepper's Tokens panel. It draws only the reply that is chosen in its menu."""

    def __init__(self) -> None:
        self._replies: Replies | None = None
        self.menu, self.reply = widgets.Dropdown(description=tr("Reply")), TokenPanel()
        self._draw = in_this_language(self._draw_the_chosen)
        self.menu.observe(self._draw, "value")
        super().__init__([self.menu, self.reply])
        self.add_class("tl-one-reply")

    def render(self, replies: Replies) -> None:
        """Offer these replies, and choose the last if they have changed."""
        if replies == self._replies:
            return
        self._replies = replies
        self.menu.unobserve(self._draw, "value")  # new options would choose and draw the first
        with self.menu.hold_sync():
            self.menu.options = [(key[0], {key: step}) for key, step in replies.items()]
            self.menu.index = len(replies) - 1 if replies else None
        self.menu.observe(self._draw, "value")
        show(self.menu, len(replies) > 1)
        self._draw()

    def _draw_the_chosen(self, change: object = None) -> None:
        self.reply.value = panel(as_html(self.menu.value or {}))


class Tokens(View):
    """Show a reply's tokens, shaded by their chance, and what else the model might have written.

        chat = Chat(connect(), request_options={"logprobs": True, "top_logprobs": 5})
        Tokens(chat.ask("Is it raining in Shenzhen?", tools=[get_weather]))

    Args:
        conversation: One whose requests asked for `logprobs`. To compare the last replies of
            several, give a dict of them. A key is a label, for a menu. Or it is a tuple of a
            label and any switches that were on, each of which gets a tick box.
    """

    def __init__(self, conversation: Conversation | Mapping[str | Key, Conversation]) -> None:
        self._replies = _replies_of(conversation)
        super().__init__()
        self.children = [self.styles, TokenPanel(value=panel(as_html(self._replies)))]

    def static_html(self) -> str:
        """The first reply, with the alternatives of its deciding token."""
        return page(as_html(self._replies), needs_kernel(tr("the other tokens' alternatives")))

    def __repr__(self) -> str:
        return as_text(self._replies)


def _replies_of(given: object) -> Replies:
    if isinstance(given, Conversation):
        return replies_in(given)
    if not (isinstance(given, Mapping) and all(type(x) is Conversation for x in given.values())):
        raise TypeError("Tokens needs a conversation, or a dict of them: Tokens(chat.ask(...)).")
    return {
        tuple(map(str, key if isinstance(key, tuple) and key else [key])): reply
        for key, conversation in given.items()
        for reply in list(replies_in(conversation).values())[-1:]
    }
