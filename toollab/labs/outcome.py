"""One question, put to a model once, and the verdict on its first reply."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from toollab import Chat, Conversation, ModelError, NoReplyError
from toollab.errors import RefusedError, TimedOutError, UnreadableCallError
from toollab.labs.pacing import Pacer
from toollab.labs.questions import Question
from toollab.loop.answers import END_OF_REASONING
from toollab.models.reply import STARTS_WITH_A_CALL
from toollab.text import clip, dumps, printable

FAILED = "failed request"  # for a cause outside the design, so it is in no rate
# A design can bring these on itself, so they count as failing.
CUT_OFF, REFUSED, TIMED_OUT = NO_WHOLE_REPLY = ("cut off", "refused request", "timed out")
EMPTY = "empty reply"  # never a success: it is often a call that the server dropped
UNREADABLE = "unreadable call"
NOT_RUN = "not yet run"
MISTAKES = ("miss", "wrong tool", "wrong arguments")


class Result(Protocol):
    """What the labs' tables and widgets need of one measured conversation."""

    @property
    def conversation(self) -> Conversation:
        """Ready for a Stepper."""

    @property
    def verdict(self) -> str:
        """In a word or two."""

    @property
    def error(self) -> str:
        """Why there was no reply, if there was none."""

    @property
    def unrecorded(self) -> bool:
        """Whether a request failed only because there is no reply to replay."""

    @property
    def row(self) -> tuple[str, ...]:
        """For a table. It starts with the variant, what was asked, and the verdict."""

    @property
    def written_by(self) -> list[tuple[str, str]]:
        """The source and the model of each reply that was judged."""


@dataclass(frozen=True)
class Outcome:
    """What came of one question under one variant.

    Attributes:
        variant: The variant's name.
        question: The Question that was asked.
        verdict: right, miss, wrong tool, wrong arguments, false call, empty reply, cut off,
            refused request, timed out, or failed request. Only the last is in no rate.
        conversation: Stopped after the first reply, and ready for a Stepper.
        error: What the server said, if it sent an error in place of a reply.
        unrecorded: Whether the request failed only because there is no reply to replay.
    """

    variant: str
    question: Question
    verdict: str
    conversation: Conversation
    error: str = ""
    unrecorded: bool = False

    @property
    def expected(self) -> str:
        """The call that the question should get, in a few words."""
        arguments = f" {dumps(self.question.arguments)}" if self.question.arguments else ""
        return (self.question.tool or "no call") + arguments

    @property
    def got(self) -> str:
        """What the model did, in a few words."""
        return printable(clip(self._did(repr(self.conversation.answer)), 110))

    def _did(self, answer: str | None) -> str:
        calls = ", ".join(f"{call.name} {call.arguments}" for call in self.conversation.pending)
        return self.error or calls or f"no call: {answer}"

    @property
    def row(self) -> tuple[str, ...]:
        """For a table of failures."""
        did = self._did(self.conversation.answer)
        return self.variant, self.question.text, self.verdict, self.expected, did

    @property
    def written_by(self) -> list[tuple[str, str]]:
        """The source and the model of the reply, if there was one."""
        return [] if self.verdict == FAILED else writers_in(self.conversation, bool(self.error))[:1]

    def __repr__(self) -> str:
        return printable(f"[{self.variant}] {self.verdict}: {self.question.text} -> {self.got}")


def ask_and_judge(variant: str, chat: Chat, question: Question, pacer: Pacer) -> Outcome:
    """Get the first reply. No tool runs."""
    conversation = chat.start(question.text)
    try:
        pacer.send(conversation.step)
    except UnreadableCallError as error:  # the server's error, but the model's mistake
        verdict = _verdict_on_unreadable_call(question, str(error))
        return Outcome(variant, question, verdict, conversation, str(error))
    except ModelError as error:
        unrecorded = isinstance(error, NoReplyError)
        return Outcome(variant, question, verdict_on(error), conversation, str(error), unrecorded)
    return Outcome(variant, question, _verdict(question, conversation), conversation)


def verdict_on(error: ModelError) -> str:
    """The verdict on a request that got no reply."""
    if isinstance(error, RefusedError):
        return REFUSED
    return TIMED_OUT if isinstance(error, TimedOutError) else FAILED


def left_out(reasons: Iterable[str]) -> str:
    """How many cases a figure leaves out, for each reason."""
    return ", ".join(f"{count} × {reason}" for reason, count in Counter(reasons).items())


def verdict_on_unusable_reply(conversation: Conversation) -> str:
    """Return the verdict if the last message is a reply that answers nothing, or else ""."""
    flags, last = conversation.steps[-1].flags, conversation.messages[-1]
    if "cut_off" in flags:
        return CUT_OFF
    if "filtered" in flags:
        return REFUSED
    if last["role"] != "assistant" or last.get("tool_calls"):
        return ""
    if not (words := END_OF_REASONING.split(last["content"])[-1].strip()):
        return EMPTY
    return UNREADABLE if conversation.parsed is None and STARTS_WITH_A_CALL.match(words) else ""


def _verdict(question: Question, conversation: Conversation) -> str:
    if (unusable := verdict_on_unusable_reply(conversation)) == UNREADABLE:
        return "miss" if question.tool else "false call"
    if unusable:
        return unusable
    calls = conversation.pending
    if question.tool is None:
        return "false call" if calls else "right"
    if not calls:
        return "miss"
    if any(call.name != question.tool for call in calls):
        return "wrong tool"
    tool = conversation.tools[question.tool]
    is_right = all(question.is_met_by(tool, call.arguments) for call in calls)
    return "right" if is_right else "wrong arguments"


def _verdict_on_unreadable_call(question: Question, servers_words: str) -> str:
    if "did not call a tool" in servers_words:  # where tool_choice required one
        return "miss" if question.tool else "right"
    if question.tool is None:
        return "false call"
    return "wrong tool" if "not in request.tools" in servers_words else "wrong arguments"


def writers(outcomes: Iterable[Result]) -> Counter[tuple[str, str]]:
    """How many replies came from each source and model."""
    return Counter(writer for outcome in outcomes for writer in outcome.written_by)


def writers_in(conversation: Conversation, ended_in_an_error: bool) -> list[tuple[str, str]]:
    """The source and the model of each reply, and of the one that an error stands in for."""
    found = [(step.source, step.model) for step in conversation.steps if step.model]
    if ended_in_an_error:
        model = conversation.next_model()
        found.append((model.source, model.name))
    return found


def tally(outcomes: Iterable[Result]) -> str:
    """Who wrote how many of these replies."""
    counted = writers(outcomes).items()
    return ", ".join(f"{count} {source} from {model}" for (source, model), count in counted)


def mixture(outcomes: Sequence[Result]) -> str:
    """Empty if one model wrote all of these replies. Otherwise, the tally."""
    return tally(outcomes) if len({model for _, model in writers(outcomes)}) > 1 else ""


def check_one_model(outcomes: Sequence[Result]) -> None:
    """Refuse to compare them if the model changed as well as the design."""
    if mixed := mixture(outcomes):
        raise ValueError(
            f"These replies are not one model's ({mixed}), so they say nothing about the designs. "
            'Evaluate again on one model, such as model.live or connect("recorded", model=...).'
        )
