"""One task, run once to its end on fresh state, and the verdict on that state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

from toollab import Conversation, ModelError, NoReplyError, RoundLimitError
from toollab.errors import NoAnswerError, UnreadableCallError
from toollab.labs.outcome import (
    CUT_OFF,
    FAILED,
    REFUSED,
    TIMED_OUT,
    UNREADABLE,
    verdict_on,
    verdict_on_unusable_reply,
    writers_in,
)
from toollab.labs.pacing import Pacer
from toollab.models.reply import NOTES
from toollab.text import clip, printable

PASSED, WRONG_STATE, OUT_OF_ROUNDS = "passed", "wrong state", "out of rounds"
WRONG_STATE_OR_ANSWER = "wrong state or answer"
JUDGE_FAILED, CRASHED, NO_STATE = "judge failed", "crashed", "no state"
UNJUDGED = (FAILED, NO_STATE)  # the design had no part in either


@dataclass(frozen=True)
class Task:
    """Something that a user asks for, and how to tell that it was done.

    Args:
        text: What the user says. In a list, each turn is said once the one before is answered.
        judge: Is given the state once the conversation has ended, and returns True or False.
            If it takes a second argument, that is the Conversation, with its `answer`.
    """

    text: str | Sequence[str]
    judge: Callable[..., bool]

    def __post_init__(self) -> None:
        if not isinstance(self.text, str | list | tuple):
            raise ValueError(f"A task is text, or a list of the user's turns, not {self.text!r}.")
        if not self.turns or not all(isinstance(x, str) and x.strip() for x in self.turns):
            raise ValueError(f"The task is blank, or has a turn that is no text: {self.text!r}.")
        if not callable(self.judge):
            raise ValueError(f"{self.text!r} needs a function that judges the state at the end.")

    @property
    def turns(self) -> list[str]:
        """All that the user says, in order."""
        return [self.text] if isinstance(self.text, str) else list(self.text)

    @property
    def reads_the_conversation(self) -> bool:
        """A parameter with a default is the judge's own, as in `lambda shop, wanted=wanted:`."""
        try:
            parameters = signature(self.judge).parameters.values()
        except ValueError:  # some built-ins have none
            return False
        positional = [x for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD]
        return any(x.default is x.empty or x.name == "conversation" for x in positional[1:2])

    def passes(self, state: Any, conversation: Conversation | None = None) -> bool:
        """The judge's word. A forgotten `return`, or a coroutine, must not count as one."""
        word = self.judge(state, conversation) if self.reads_the_conversation else self.judge(state)
        if word not in (True, False):
            raise TypeError(f"The judge returned {clip(repr(word), 80)}, and not True or False.")
        return bool(word)


@dataclass(frozen=True)
class Attempt:
    """What came of one try at one task, under one design.

    Attributes:
        design: The design's name.
        task: The Task that was tried.
        number: Which try it was, from 1.
        verdict: passed, wrong state, wrong state or answer, out of rounds, empty reply, cut off,
            unreadable call, refused request, timed out, judge failed, crashed, no state, or
            failed request. The last two are in no rate.
        conversation: All of it, ready for a Stepper. If you go on with it, or with a fork of it,
            the tools work on a new copy of the state as it was at that point.
        state: What the tools worked on, as they left it.
        error: What the server said, or what your code raised.
        unrecorded: Whether a request failed only because there is no reply to replay.
    """

    design: str
    task: Task
    number: int
    verdict: str
    conversation: Conversation
    state: Any
    error: str = ""
    unrecorded: bool = False

    @property
    def passed(self) -> bool:
        """Whether the conversation came to an end, and the judge was content."""
        return self.verdict == PASSED

    @property
    def rounds(self) -> int:
        """How many replies the model wrote."""
        return sum(bool(step.model) for step in self.conversation.steps)

    @property
    def row(self) -> tuple[str, ...]:
        """For a table of failures."""
        calls = [call for step in self.conversation.steps for call in step.calls]
        called = ", ".join(f"{call.name} {call.arguments}" for call in calls)
        said = self.error or self.conversation.answer or ""
        asked = " | ".join(self.task.turns) + (f" [try {self.number}]" if self.number > 1 else "")
        return self.design, asked, self.verdict, called or "no call", said

    @property
    def written_by(self) -> list[tuple[str, str]]:
        """The source and the model of each reply, if the try was judged."""
        got_an_error = (
            self.verdict in (UNREADABLE, REFUSED, TIMED_OUT) and not self.conversation.done
        )
        return [] if self.verdict in UNJUDGED else writers_in(self.conversation, got_an_error)

    def __repr__(self) -> str:
        design, asked, verdict, called, said = self.row
        return printable(f"[{design}] {verdict}: {asked} -> {called} -> {said!r}")


def run_and_judge(
    design: str, task: Task, number: int, conversation: Conversation, state: Any, pacer: Pacer
) -> Attempt:
    """Run a conversation whose tools work on this state."""

    def ended(verdict: str, error: str = "", unrecorded: bool = False) -> Attempt:
        return Attempt(design, task, number, verdict, conversation, state, error, unrecorded)

    try:
        _run_turns(conversation, task.turns[1:], pacer)
    except NoAnswerError as error:
        return ended(verdict_on_unusable_reply(conversation) or REFUSED, str(error))
    except RoundLimitError:
        return ended(OUT_OF_ROUNDS)
    except UnreadableCallError as error:  # the server's error, but the model's mistake
        return ended(UNREADABLE, str(error))
    except ModelError as error:
        return ended(verdict_on(error), str(error), isinstance(error, NoReplyError))
    except Exception as error:  # the other tries may have taken an hour, and must not be lost
        return ended(CRASHED, words_of(error))
    # With no whole answer, a task that asks for no change would pass by default.
    if unusable := verdict_on_unusable_reply(conversation):
        return ended(unusable, NOTES["filtered"] if unusable == REFUSED else "")
    try:
        if task.passes(state, conversation):
            return ended(PASSED)
    except Exception as error:  # often because what the model should have made is not there
        return ended(JUDGE_FAILED, words_of(error))
    was_cut = any("cut_off" in step.flags for step in conversation.steps)
    wrong = WRONG_STATE_OR_ANSWER if task.reads_the_conversation else WRONG_STATE
    return ended(CUT_OFF if was_cut else wrong)


def _run_turns(conversation: Conversation, follow_ups: list[str], pacer: Pacer) -> None:
    """Stop early at a turn that gets no whole answer."""
    while True:
        while not conversation.done:
            pacer.send(conversation.step)
        if not follow_ups or verdict_on_unusable_reply(conversation):
            return
        conversation.say(follow_ups.pop(0))


def words_of(error: Exception) -> str:
    """For an Attempt's `error`."""
    return f"{type(error).__name__}: {error}"
