"""The stepper's Allow and Deny. A click decides only the call that was on screen."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from toollab.language import tr
from toollab.widgets.base import View
from toollab.widgets.walk import Walk


class ApprovalButtons(widgets.HBox):  # type: ignore[misc]
    """Each call gets buttons of its own, so a late click cannot decide the call after it."""

    def __init__(
        self, view: View, walk: Walk, decide: Callable[[bool], None], reverse: Callable[[], None]
    ) -> None:
        super().__init__()
        self._view, self._walk, self._decide, self._reverse = view, walk, decide, reverse
        self._shown: object = None

    def render(self) -> None:
        """Show the buttons for the call at the cursor, if it needs a decision or has had one."""
        if (question := self._question()) == self._shown:
            return
        self._shown, buttons = question, []
        if self._walk.gated_call:
            allow, deny = partial(self._decide, True), partial(self._decide, False)
            buttons.append(self._button(tr("Allow"), allow, tr("Run this call"), main=True))
            buttons.append(self._button(tr("Deny"), deny, tr("Decline this call")))
        elif (was_allowed := self._walk.decision) is not None:
            label = tr("Deny on a fork") if was_allowed else tr("Allow on a fork")
            buttons.append(self._button(label, self._reverse, tr("Try the other decision")))
        self.children = buttons

    def _question(self) -> object:
        return self._walk.place, self._walk.gated_call, self._walk.decision

    def _button(self, label: str, action: Callable[[], None], tip: str, main: bool = False) -> Any:
        question = self._shown

        def unless_it_came_late() -> None:
            if self._question() == question:
                action()

        return self._view.button(label, unless_it_came_late, tip, main).add_class("tl-decision")
