"""The Stepper: a conversation, one message at a time."""

import os
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from typing import Any

import ipywidgets as widgets

from toollab import Conversation, Step
from toollab.errors import NoReplyError
from toollab.jsontext import Json
from toollab.widgets.base import View, show
from toollab.widgets.exchange import exchange
from toollab.widgets.html import Html, box, folded, panel, tag
from toollab.widgets.panels import Editor, Seat
from toollab.widgets.transcript import arriving_card, card, lanes, transcript_page
from toollab.widgets.walk import Walk, rehearse

SECONDS_BETWEEN_PAINTS = 0.05


class Stepper(View):
    """Step through a conversation. `questions` are offered as others to try."""

    def __init__(self, conversation: Conversation, questions: Sequence[str] = ()) -> None:
        if not isinstance(conversation, Conversation):
            raise TypeError("Stepper needs a conversation: Stepper(chat.start(question)).")
        super().__init__()
        self.walk = Walk(conversation)
        self._cards: dict[int, tuple[Step, Html]] = {}
        self._open_panel: Any = None
        self._painted_at = 0.0
        self._build(questions)
        self._rehearsed = self._rehearse(questions) if "TOOLLAB_REHEARSE" in os.environ else None
        self.render()

    @property
    def conversation(self) -> Conversation:
        """The conversation on screen: the one that you gave, or the fork that you are on."""
        return self.walk.conversation

    def _build(self, questions: Sequence[str]) -> None:
        walk, button = self.walk, self.button
        self._next = button("Step", self._step, "Add one message", main=True)
        self._back = button("Back", walk.back, "Hide the last message")
        self._run = button("Run to end", self._run_to_end, "Step until there is an answer")
        self._reset = button("Reset", walk.reset, "Go back to the first question")
        self._allow = button("Allow", partial(self._step, True), "Run this call", main=True)
        self._deny = button("Deny", partial(self._step, False), "Decline this call")
        cancel = partial(button, "Cancel", partial(self._open, None), "Close this panel")
        send = partial(button, action=self._submit, tip="Add this message", main=True)
        self._editor = Editor(walk, [send("Continue on a fork"), cancel()])
        self._seat = Seat(walk, [send("Send as the model"), cancel()])
        self._edit = button("Edit…", partial(self._open, self._editor), "Change a message")
        self._sit = button("Take the model's seat", partial(self._open, self._seat), "Reply for it")
        self._show_json = widgets.ToggleButton(description="Request and reply")
        self._show_json.observe(lambda _: self.attempt(lambda: None), "value")
        self._questions = widgets.Dropdown(
            description="Try another",
            options=[("Choose a question…", ""), *zip(questions, questions, strict=True)],
        )
        self._questions.observe(self._choose_question, "value")
        show(self._questions, questions)
        self._forks = widgets.Dropdown(description="Showing", options=list(walk.forks))
        self._forks.observe(self._choose_fork, "value")
        self._status, self._transcript, self._json = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._moves = widgets.HBox(
            [self._next, self._back, self._run, self._reset, self._edit, self._sit, self._show_json]
        )
        self._gate = widgets.HBox([self._allow, self._deny])
        # The buttons come first, so that they stay under the pointer as the transcript grows.
        self.children = [
            *(self.styles, self._moves, self._status, self._gate, self.problem),
            *(self._editor, self._seat, self._transcript, self._json, self._questions, self._forks),
        ]

    def _step(self, approved: bool | None = None) -> None:
        walk, model = self.walk, self.conversation.chat.model
        if walk.at_end or (not walk.can_step and approved is None):  # a click that came late
            return
        if approved is not None and not walk.gated_call:
            return
        if not walk.looking_back and not walk.models_turn:
            self._busy("program", "The program is running the tool.")
        elif not walk.looking_back and model.source == "live":
            self._busy("model", f"{model.name} is thinking. Interrupt the kernel (■) to give up.")
        try:
            walk.step(approved, self._paint_arriving)
        except NoReplyError as error:
            self._open(self._seat)
            offer = f"There is no {model.source} reply to this, so the model's seat is yours."
            self.problem.value = panel(box(offer, folded("Why?", tag("pre", str(error)))))

    def _run_to_end(self) -> None:
        self.walk.switch(self.walk.fork_name)
        while self.walk.can_step and not self._open_panel:
            self._paint_lanes()
            self._step()

    def _open(self, chosen: Any) -> None:
        self._open_panel = chosen
        if chosen:
            chosen.prepare()

    def _submit(self) -> None:
        if self._open_panel:
            self._open_panel.submit()
            self._open_panel = None

    def _choose_question(self, change: Any) -> None:
        if change.new:
            self.attempt(partial(self.walk.ask, change.new))

    def _choose_fork(self, change: Any) -> None:
        if change.new and change.new != self.walk.fork_name and not self._rendering:
            self.attempt(partial(self.walk.switch, change.new))

    def _busy(self, lane: str, sentence: str) -> None:
        self.add_class("tl-busy")
        self._say(lane, "Working:", tag("span", css="tl-spinner"), sentence)

    def _say(self, lane: str, title: str, *sentence: object) -> None:
        said = box(title, *sentence, css=f"tl-{lane}")
        self._status.value = panel(tag("div", said, role="status"))

    def _paint_arriving(self, message: Json) -> None:
        if time.monotonic() - self._painted_at > SECONDS_BETWEEN_PAINTS:
            self._paint_lanes(arriving_card(message))
            self._painted_at = time.monotonic()

    def _paint_lanes(self, *arriving: Html) -> None:
        steps = self.conversation.steps[: self.walk.cursor]
        if any(id(step) not in self._cards for step in steps):
            for message, step in zip(self.conversation.messages, steps, strict=False):
                if id(step) not in self._cards:  # the step is kept so that its id is not reused
                    self._cards[id(step)] = step, card(message, step, timed=True)
        drawn = lanes([*(self._cards[id(step)][1] for step in steps), *arriving])
        self._transcript.value = panel(tag("div", drawn, css="tl-scroll", tabindex="0"))

    def render(self) -> None:
        walk, writing, seated = self.walk, self._open_panel, self._open_panel is self._seat
        self._paint_lanes()
        lane, sentence = walk.next_event()
        if seated:
            self._say("model", "You are the model.", "This is all that you can see. What next?")
        else:
            self._say(lane, "Done." if walk.at_end else "Next:", sentence)
        self.remove_class("tl-busy")
        self._next.disabled = self._run.disabled = bool(writing) or not walk.can_step
        self._back.disabled = bool(writing) or walk.cursor == walk.start
        self._reset.disabled = self._edit.disabled = bool(writing)
        self._questions.disabled = self._forks.disabled = bool(writing)
        self._sit.disabled = bool(writing) or not walk.models_turn
        self._json.value = panel(exchange(walk.shown)) if self._show_json.value else ""
        self._rendering = True
        if len(self._forks.options) != len(walk.forks):
            self._forks.options = list(walk.forks)
        self._forks.value, self._questions.value = walk.fork_name, ""
        self._rendering = False
        for part, visible in [
            (self._gate, walk.gated_call and not writing),
            (self._editor, writing is self._editor),
            (self._seat, seated),
            (self._transcript, not seated),
            (self._json, not seated),
            (self._forks, len(walk.forks) > 1),
        ]:
            show(part, visible)

    def _rehearse(self, questions: Sequence[str]) -> Conversation:
        with redirect_stdout(StringIO()):
            finished = rehearse(self.conversation)
            for question in questions:
                rehearse(self.conversation.fork(self.walk.start - 1).say(question))
        return finished

    def static_html(self) -> str:
        if self._rehearsed:
            note = "Editing, other questions and the model's seat need the lesson in JupyterLab."
            return transcript_page(self._rehearsed, tag("small", note, css="tl-rehearsed"))
        hint = tag("small", "Run this cell in JupyterLab to get the stepper's buttons.")
        return transcript_page(self.walk.shown, box("Next:", self.walk.next_event()[1], hint))

    def __repr__(self) -> str:
        return f"{self.walk.shown!r}\nNext: {self.walk.next_event()[1]}"
