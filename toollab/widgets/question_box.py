"""The stepper's box for a question of your own, with the recorded ones beside it."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets

from toollab.widgets.base import View, show
from toollab.widgets.walk import Walk

FOLLOW_UP = "Follow up: "


class QuestionBox(widgets.HBox):  # type: ignore[misc]
    """Asks a typed or a recorded question, afresh or as a follow-up."""

    def __init__(self, view: View, walk: Walk, questions: Sequence[str]) -> None:
        self.view, self.walk, self.questions = view, walk, questions
        self._chosen_from = self._chosen_at = ("", 0)
        self.text = widgets.Text(description="Your question", placeholder="Type anything")
        self.text.on_msg(self._enter)
        self.ask = view.button("Ask", self._ask, "Start again with this question (Enter)")
        self.follow_up = view.button("Follow up", self._follow_up, "Add it after the answer")
        self.recorded = widgets.Dropdown(description="Try another")
        self.recorded.observe(self._changed, "index")
        super().__init__([self.text, self.ask, self.follow_up, self.recorded])
        self.add_class("tl-questions")

    def render(self, is_locked: bool) -> None:
        """Offer the follow-ups that are recorded from here."""
        shown = self.walk.shown
        if self.walk.place != self._chosen_at:
            self._chosen_at = ("", 0)
            self._offer(shown.recorded_questions() if shown.done else [])
        self.text.disabled = self.ask.disabled = self.recorded.disabled = is_locked
        self.follow_up.disabled = is_locked or not shown.done

    def _offer(self, follow_ups: list[str]) -> None:
        options = (
            ("Choose a recorded question…", ""),
            *((FOLLOW_UP + text, text) for text in follow_ups),
            *((text, text) for text in self.questions),
        )
        if self.recorded.options != options:
            self.recorded.options = options
        self.recorded.index = 0
        show(self.recorded, len(options) > 1)

    def _typed(self) -> str:
        if not self.text.value.strip():
            raise ValueError("Type a question first.")
        return str(self.text.value.strip())

    def _ask(self) -> None:
        self.walk.ask(self._typed())
        self.text.value = ""

    def _follow_up(self) -> None:
        self.walk.follow_up(self._typed())
        self.text.value = ""

    def _enter(self, _: object, content: Any, buffers: object) -> None:
        if content.get("event") == "submit":
            self.view.attempt(self._ask)

    def _changed(self, change: Any) -> None:
        if change.new or self.walk.place == self._chosen_at:
            self.view.attempt(self._choose)

    def _choose(self) -> None:
        # An arrow key chooses each question that it passes, so only the last one keeps its fork.
        if self.walk.place == self._chosen_at:
            self.walk.drop_newest_fork(back_to=self._chosen_from)
        self._chosen_from, self._chosen_at = self.walk.place, ("", 0)
        if question := self.recorded.value:
            is_follow_up = self.recorded.label == FOLLOW_UP + question
            move = self.walk.follow_up if is_follow_up else self.walk.ask
            move(question)
            self._chosen_at = self.walk.place
