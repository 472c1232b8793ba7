"""The Stepper: a conversation, one message at a time."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets as widgets

from toollab import Conversation
from toollab.connecting.connect import lessons_behind
from toollab.display.html import Html, box, folded, needs_kernel, panel, tag
from toollab.display.transcript import (
    Card,
    arriving_card,
    card_html,
    lanes,
    running_total,
    transcript_page,
)
from toollab.errors import ModelError, NoReplyError
from toollab.language import tr
from toollab.runtime import IN_BROWSER
from toollab.text import Json, in_a_row
from toollab.widgets.approval import ApprovalButtons
from toollab.widgets.base import TAKES_FOCUS, View, show
from toollab.widgets.exchange import exchange
from toollab.widgets.panels import Editor, QuestionBox, Seat
from toollab.widgets.token_view import asked_for_tokens, replies_in
from toollab.widgets.walk import Walk

SECONDS_BETWEEN_PAINTS = 0.05


class Stepper(View):
    """Step through a conversation, change it, and ask questions of your own.

        Stepper(chat.start("Is it raining in Shenzhen?", tools=[get_weather]))

    Args:
        conversation: One with a question, finished or not. Step moves this very conversation.
        questions: Others to offer, before any more that are recorded for these tools.
        follow_ups: For a lesson's author: `toollab record` asks them after the first answer.
    """

    def __init__(
        self,
        conversation: Conversation,
        questions: Sequence[str] = (),
        follow_ups: Sequence[str] = (),
    ) -> None:
        if not isinstance(conversation, Conversation):
            raise TypeError("Stepper needs a conversation: Stepper(chat.start(question)).")
        super().__init__()
        self.walk = Walk(conversation)
        self._drawn: dict[Card, Html] = {}
        self._open_panel: Any = None
        self._painted_at = 0.0
        self._missed_at = self._seated_at = ("", 0)
        self._carry_on: Callable[[], None] = self._step  # the move that a missing model stopped
        self.questions = list(dict.fromkeys([*questions, *self.walk.recorded_questions()]))
        self._build(self.questions)
        self.render()

    @property
    def conversation(self) -> Conversation:
        """The conversation on screen: the one that you gave, or the fork that you are on."""
        return self.walk.conversation

    def _build(self, questions: Sequence[str]) -> None:
        walk, button = self.walk, self.button
        self._next = button(tr("Step"), self._step, tr("Add one message"), main=True)
        self._back = button(tr("Back"), walk.back, tr("Hide the last message"))
        self._run = button(tr("Run to end"), self.run_to_end, tr("Step until there is an answer"))
        self._reset = button(tr("Reset"), walk.reset, tr("Go back to the first question"))
        self._approval = ApprovalButtons(self, walk, self._step, self._decide_otherwise)
        self._leave = button(
            tr("Go on from here"), walk.leave_the_log, tr("Leave the log, on a fork")
        )
        self._next.add_class(TAKES_FOCUS)
        cancel = partial(
            button, tr("Cancel"), self._cancel, tr("Close this panel, and drop its text")
        )
        send = partial(button, action=self._submit, tip=tr("Add this message"), main=True)
        self._editor = Editor(walk, [send(tr("Continue on a fork")), cancel()])
        self._seat = Seat(walk, [send(tr("Send as the model")), cancel()])
        self._edit = button(tr("Edit…"), partial(self._open, self._editor), tr("Change a message"))
        self._sit = button(
            tr("Take the model's seat"), partial(self._open, self._seat), tr("Reply for it")
        )
        self._show_json = widgets.ToggleButton(description=tr("Request and reply"))
        self._show_tokens = widgets.ToggleButton(description=tr("Tokens"))
        for toggle in (self._show_json, self._show_tokens):
            toggle.observe(lambda _: self.attempt(lambda: None), "value")
        self._tokens = widgets.VBox()
        self._questions = QuestionBox(self, walk, questions)
        self._offer = widgets.VBox()  # holds "Get a live model" while a step needs one
        self._forks = widgets.Dropdown(description=tr("Showing"), options=list(walk.forks))
        self._forks.observe(self._choose_fork, "value")
        self._status, self._transcript, self._json = widgets.HTML(), widgets.HTML(), widgets.HTML()
        moves = [self._next, self._back, self._run, self._reset, self._edit, self._sit]
        self._moves = widgets.HBox([*moves, self._show_json, self._show_tokens])
        self._gate = widgets.HBox([self._approval, self._leave])
        # The buttons come first, so that they stay under the pointer as the transcript grows.
        self.children = [
            *(self.styles, self._moves, self._forks, self._status, self._gate, self.problem),
            *(self._offer, self._editor, self._seat, self._transcript, self._tokens, self._json),
            self._questions,
        ]

    def _step(self, approved: bool | None = None) -> None:
        walk = self.walk
        if walk.at_end or (not walk.can_step and approved is None):  # a click that came late
            return
        self._carry_on = self._step
        try:
            self._announce()
            walk.step(approved, self._paint_arriving)
        except NoReplyError as error:
            self._open(self._seat)
            self._explain_miss(error)
            self._offer_live_model()
        except ModelError:  # the live model behind the recordings may have been stopped
            self._offer_live_model()
            raise

    def _decide_otherwise(self) -> None:
        if self.walk.decision is False:
            self._busy("program", tr("The program is running the tool."))
        self.walk.decide_otherwise()

    def _announce(self) -> None:
        if self.walk.looking_back:
            return
        if not self.walk.models_turn:
            self._busy("program", tr("The program is running the tool."))
        elif (model := self.conversation.next_model()).source == "live":
            way_out = "" if IN_BROWSER else tr(" Interrupt the kernel (■) to give up.")
            self._busy("model", tr("{model} is thinking.", model=model.name) + way_out)

    def run_to_end(self) -> None:
        """Step until there is an answer, or a choice for the learner."""
        self.walk.switch(self.walk.fork_name)
        while self.walk.can_step and not self._open_panel:
            self._paint_lanes()
            try:
                self._step()
            finally:
                self._carry_on = self.run_to_end

    def _explain_miss(self, error: NoReplyError) -> None:
        model = self.conversation.chat.model
        offer = tr("There is no recorded reply to this, so the model's seat is yours.")
        if model.source == "scripted":
            offer = tr("There is no scripted reply to this, so the model's seat is yours.")
        other_way = tr("Or get a live model to write it.") if lessons_behind(model) else ""
        self.problem.value = panel(
            box(offer, other_way, folded(tr("Why?"), tag("pre", error.reason)))
        )

    def _offer_live_model(self) -> None:
        from toollab.widgets.live_model import LiveModel  # only a miss pays for its imports

        if lessons := lessons_behind(self.conversation.chat.model):
            self._missed_at = self.walk.place
            self._offer.children = [LiveModel(lessons, partial(self.attempt, self._go_live))]

    def _go_live(self) -> None:
        self._open(None)
        self._offer.children = []
        self.render()
        self._carry_on()

    def _open(self, chosen: Any) -> None:
        self._open_panel, self._seated_at = chosen, self.walk.place
        if chosen:
            chosen.prepare()

    def _cancel(self) -> None:
        if self._open_panel:
            self._open_panel.text.discard()
        self._open(None)

    def _submit(self) -> None:
        if self._open_panel:
            self._open_panel.submit()
            self._open_panel = None

    def _choose_fork(self, change: Any) -> None:
        if change.new and change.new != self.walk.fork_name and not self._rendering:
            self.attempt(partial(self.walk.switch, change.new))

    def _busy(self, lane: str, sentence: str) -> None:
        self.add_class("tl-busy")
        self._say(lane, tr("Working:"), tag("span", css="tl-spinner"), sentence)

    def _say(self, lane: str, title: str, *sentence: object) -> None:
        said = box(title, *sentence, css=f"tl-{lane}")
        self._status.value = panel(tag("div", said, role="status"))

    def _paint_arriving(self, message: Json) -> None:
        if time.monotonic() - self._painted_at > SECONDS_BETWEEN_PAINTS:
            self._paint_lanes(arriving_card(message))
            self._painted_at = time.monotonic()

    def _paint_lanes(self, *arriving: Html) -> None:
        shown = self.walk.shown
        cards = shown.cards
        for card in cards:
            if card not in self._drawn:
                self._drawn[card] = card_html(card, timed=True)
        drawn = lanes([*(self._drawn[card] for card in cards), *arriving])
        scrolling = tag("div", drawn, css="tl-scroll", tabindex="0")
        self._transcript.value = panel(scrolling, running_total(shown.usage, cards))

    def _paint_tokens(self) -> None:
        steps = self.conversation.steps
        show(self._show_tokens, is_offered := any(asked_for_tokens(x) or x.tokens for x in steps))
        if not (is_offered and self._show_tokens.value):
            self._tokens.children = []
            return
        from toollab.widgets.tokens import TokensOfOneReply  # most never need its library

        self._tokens.children = self._tokens.children or [TokensOfOneReply()]
        self._tokens.children[0].render(replies_in(self.walk.shown))

    def render(self) -> None:
        """Bring every part up to date with the cursor."""
        if self.walk.place != self._missed_at:  # the learner has gone on in some other way
            self._offer.children = []
        if self._open_panel is self._seat and self.walk.place != self._seated_at:
            self._open_panel = None
        walk, writing, seated = self.walk, self._open_panel, self._open_panel is self._seat
        self._paint_lanes()
        self._paint_tokens()
        lane, sentence = walk.next_event()
        if seated:
            self._say(
                "model", tr("You are the model."), tr("This is all that you can see. What next?")
            )
        else:
            self._say(lane, tr("Done.") if walk.at_end else tr("Next:"), sentence)
        self.remove_class("tl-busy")
        self._next.disabled = self._run.disabled = bool(writing) or not walk.can_step
        self._back.disabled = bool(writing) or walk.cursor == walk.start
        self._reset.disabled = self._edit.disabled = bool(writing)
        self._forks.disabled = bool(writing)
        self._questions.render(is_locked=writing is self._editor)
        self._sit.disabled = bool(writing) or not walk.models_turn
        self._json.value = panel(exchange(walk.shown)) if self._show_json.value else ""
        self._rendering = True
        if list(self._forks.options) != list(walk.forks):
            self._forks.options = list(walk.forks)
        self._forks.value = walk.fork_name
        self._rendering = False
        self._approval.render()
        for part, visible in [
            (self._gate, not writing),
            (self._approval, self._approval.children),
            (self._leave, walk.can_leave_the_log),
            (self._editor, writing is self._editor),
            (self._seat, seated),
            (self._transcript, not seated),
            (self._json, not seated),
            (self._tokens, not seated),
            (self._forks, len(walk.forks) > 1),
        ]:
            show(part, visible)

    def static_html(self) -> str:
        """The messages so far, and what comes next."""
        coming = box(tr("Next:"), self.walk.next_event()[1], css="tl-next")
        return transcript_page(
            self.walk.shown.cards, coming, needs_kernel(tr("the stepper's buttons"))
        )

    def __repr__(self) -> str:
        return f"{self.walk.shown!r}\n" + in_a_row(tr("Next:"), self.walk.next_event()[1])


def go_on() -> View:
    """Open the last error's conversation at its miss, with the model's seat and a live model.

    The raw client keeps no conversation, so after its miss there is only the live model.
    """
    from toollab.widgets.live_model import LiveModel

    error = getattr(sys, "last_value", None)  # where Python leaves it for a debugger
    if not isinstance(error, NoReplyError) or error.conversation is None:
        return LiveModel()
    stepper = Stepper(error.conversation)
    stepper.attempt(stepper.run_to_end)
    return stepper
