"""Running a lesson's steppers where nobody clicks: to record them, or to show them on a page."""

from collections.abc import Sequence
from contextlib import redirect_stdout
from io import StringIO

import toollab.widgets
from toollab import Conversation, NoReplyError, RoundLimitError
from toollab.display.html import folded, tag
from toollab.display.transcript import transcript_page
from toollab.language import tr
from toollab.widgets.stepper import Stepper
from toollab.widgets.token_view import as_html, replies_in


def rehearse_in_this_kernel() -> None:
    """Make the `Stepper` that the lesson is about to import one that runs itself."""
    toollab.widgets.Stepper = RehearsedStepper  # type: ignore[misc]


class RehearsedStepper(Stepper):
    """Runs forks of its conversation, and of each question that it offers, to the end."""

    def __init__(
        self,
        conversation: Conversation,
        questions: Sequence[str] = (),
        follow_ups: Sequence[str] = (),
    ) -> None:
        super().__init__(conversation, questions, follow_ups)
        with redirect_stdout(StringIO()):
            self._finished = rehearse(conversation)
            for question in follow_ups if self._finished.done else ():
                rehearse(self._finished.fork().say(question))
            for question in self.questions:
                rehearse(conversation.fork(self.walk.start - 1).say(question))

    def static_html(self) -> str:
        """The whole conversation."""
        needs = tr("Editing, other questions and the model's seat need the lesson in JupyterLab.")
        note = tag("small", needs, css="tl-rehearsed")
        has_tokens = any(step.tokens for step in self._finished.steps)
        tokens = has_tokens and folded(tr("Tokens"), as_html(replies_in(self._finished)))
        return transcript_page(self._finished.cards, tokens, note)


def rehearse(conversation: Conversation) -> Conversation:
    """Run a fork to the end, as clicking would. Recorded replies must cover Allow and Deny."""
    fork, is_scripted = conversation.fork(), conversation.chat.model.source == "scripted"
    try:
        while not (fork.done or fork.fault):
            is_gated = any(call.needs_approval for call in fork.pending[:1])
            if is_gated and not is_scripted:
                rehearse(fork.fork().step(approved=True))
            fork.step(approved=False if is_gated else None)
    except RoundLimitError:
        pass
    except NoReplyError:
        if not is_scripted:  # a script may stop, to hand over the model's seat
            raise
    return fork
