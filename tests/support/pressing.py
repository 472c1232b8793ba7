"""Using a widget through what it shows, with no browser."""

from contextlib import contextmanager
from unittest.mock import patch

import comm
import ipywidgets


def visible(widget):
    if getattr(widget.layout, "display", None) != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from visible(child)


def control(widget, label):
    (found,) = [x for x in visible(widget) if getattr(x, "description", "") == label]
    return found


def press(widget, *labels):
    for label in labels:
        assert not control(widget, label).disabled
        control(widget, label).click()


def text(widget):
    return "".join(x.value for x in visible(widget) if isinstance(x, ipywidgets.HTML))


@contextmanager
def sent_to_the_page():
    """Collect what the widgets would send to a browser. With no kernel, it goes nowhere."""
    messages = []

    def publish(self, kind, data=None, **rest):
        messages.append(data)

    with patch.object(comm.DummyComm, "publish_msg", publish):
        yield messages
