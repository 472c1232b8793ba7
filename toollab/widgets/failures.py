"""An evaluation's failing questions or tasks, each of which opens in the stepper."""

from typing import Any

import ipywidgets as widgets

from toollab.display.html import folded, needs_kernel, page, panel, table, tag
from toollab.labs.measurement import Measurement
from toollab.language import tr
from toollab.widgets.base import View, show
from toollab.widgets.stepper import Stepper

OPEN_CHARS = 300


class Failures(View):
    """An evaluation's failures, of one variant or design, or of all. Each opens in a stepper."""

    def __init__(self, evaluation: Measurement[Any, Any], variant: str | None = None) -> None:
        super().__init__()
        self.failures = evaluation.failures(variant)
        self._headings, self._unit = evaluation.failure_headings, evaluation.unit
        self._rows = [one.row for one in self.failures]
        labels = [f"{name} · {verdict} · {asked}" for name, asked, verdict, *_ in self._rows]
        options = [
            (tr("Choose one of {n}…", n=len(labels)), -1),
            *((label, i) for i, label in enumerate(labels)),
        ]
        self._choice = widgets.Dropdown(description=tr("Open"), options=options)
        self._choice.observe(lambda _: self.attempt(self._open), "value")
        self._opened: dict[int, Stepper] = {}  # kept, with what was typed or stepped in them
        self._shown = widgets.VBox()
        show(self._choice, labels)
        everything = widgets.HTML(panel(self._table()))
        self.children = [self.styles, self._choice, self.problem, self._shown, everything]

    def _open(self) -> None:
        chosen = self._choice.value
        if chosen >= 0 and chosen not in self._opened:
            # On a fork, so that stepping on does not change what was measured.
            self._opened[chosen] = Stepper(self.failures[chosen].conversation.fork())
        self._shown.children = [self._opened[chosen]] if chosen >= 0 else []

    def _table(self) -> str:
        if not self._rows:
            return tag("p", repr(self))
        rows = [list(map(_folded_if_long, row)) for row in self._rows]
        return tag("div", table([self._headings, *rows]), css="tl-long", tabindex="0")

    def static_html(self) -> str:
        """The table alone."""
        return page(self._table(), needs_kernel(tr("each of these in the stepper")))

    def __repr__(self) -> str:
        none = {"question": tr("No question failed."), "task": tr("No task failed.")}
        return "\n".join(map(repr, self.failures)) or none[self._unit]


def _folded_if_long(text: str) -> str:
    """One long answer would hide the rows under it."""
    if len(text) <= OPEN_CHARS:
        return text
    return folded(" ".join(text[: OPEN_CHARS // 2].split()) + "…", text)
