"""Measuring whether a model asks for the right tool. Only its first reply counts; no tool runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from toollab import Chat, Conversation, Model, ModelError, connect
from toollab.display.html import page, tag
from toollab.display.table import table
from toollab.errors import NoReplyError
from toollab.jsontext import Json, clip, dumps
from toollab.labs.questions import Question, read_questions
from toollab.labs.statistics import Comparison, Rate
from toollab.models.reply import CUT_OFF_NOTE

FAILED, CUT_OFF = "failed request", "cut off"  # neither says what the model would have done
MISTAKES = ("miss", "wrong tool", "wrong arguments")
SECONDS_BEFORE_A_BAR = {"live": 0, "recorded-first": 3}  # replaying alone is too quick for one


@dataclass(frozen=True)
class Variant:
    tools: Sequence[object]
    system: str | None = None


@dataclass(frozen=True)
class Outcome:
    variant: str
    question: Question
    verdict: str  # right, miss, wrong tool, wrong arguments, false call, cut off, or failed request
    conversation: Conversation  # stopped after the first reply, ready for a Stepper
    error: str = ""
    unrecorded: bool = False  # the request failed only because there is no reply to replay

    @property
    def expected(self) -> str:
        arguments = f" {dumps(self.question.arguments)}" if self.question.arguments else ""
        return (self.question.tool or "no call") + arguments

    @property
    def got(self) -> str:
        calls = ", ".join(f"{call.name} {call.arguments}" for call in self.conversation.pending)
        return clip(self.error or calls or f"no call: {self.conversation.answer!r}", 110)

    def __repr__(self) -> str:
        return f"[{self.variant}] {self.verdict}: {self.question.text} -> {self.got}"


def evaluate(
    variants: Mapping[str, Variant | Sequence[object]],
    questions: Iterable[Question | Sequence[Any]] | str | Path,
    model: Model | None = None,
    *,
    request_options: Json | None = None,
) -> "Evaluation":
    """Ask every question under every variant. A variant may be just a list of tools."""
    if isinstance(questions, str | Path):
        questions = read_questions(questions)
    model, chats = model or connect(), {}
    for name, given in variants.items():
        variant = given if isinstance(given, Variant) else Variant(given)
        chats[name] = Chat(
            model,
            system=variant.system,
            default_tools=variant.tools,
            request_options=request_options,
        )
    return Evaluation(chats, [_as_question(item) for item in questions]).resume()


def _as_question(item: Question | Sequence[Any]) -> Question:
    if isinstance(item, Question):
        return item
    if not isinstance(item, tuple | list):
        raise ValueError(f"{item!r} has no expected tool. Write (question, tool or None).")
    return Question(*item)


class Evaluation:
    def __init__(self, chats: dict[str, Chat], questions: list[Question]) -> None:
        if not chats or not questions:
            raise ValueError("An evaluation needs at least one variant and one question.")
        for name, chat in chats.items():
            offered = chat.start(questions[0].text).tools
            if stray := next((x for x in questions if x.tool and x.tool not in offered), None):
                raise ValueError(
                    f"{stray.text!r} expects {stray.tool!r}, which the variant {name!r} does not "
                    f"offer. It offers: {', '.join(offered)}."
                )
        self.chats, self.questions = chats, questions
        self.model = next(iter(chats.values())).model
        self._outcomes: dict[str, dict[int, Outcome]] = {name: {} for name in chats}

    def resume(self, request_options: Json | None = None) -> Self:
        """Ask whatever has no answer yet. An interrupt stops this, and keeps what is finished.

        A reply that was cut off is asked for again only with new options, such as more max_tokens.
        """
        from tqdm.auto import tqdm

        if request_options:
            for name, chat in self.chats.items():
                merged = (chat.request_options or {}) | request_options
                self.chats[name] = replace(chat, request_options=merged)
        again = (FAILED, CUT_OFF) if request_options else (FAILED,)
        # One variant at a time, so that a local server can reuse the prompt that they share.
        jobs = [
            (name, i)
            for name, outcomes in self._outcomes.items()
            for i in range(len(self.questions))
            if i not in outcomes or outcomes[i].verdict in again
        ]
        delay = SECONDS_BEFORE_A_BAR.get(self.model.source)
        with suppress(KeyboardInterrupt):
            for name, i in jobs if delay is None else tqdm(jobs, unit="question", delay=delay):
                self._outcomes[name][i] = self._ask(name, self.questions[i])
        return self

    def _ask(self, name: str, question: Question) -> Outcome:
        conversation = self.chats[name].start(question.text)
        try:
            conversation.step()
        except ModelError as error:
            unrecorded = isinstance(error, NoReplyError)
            return Outcome(name, question, FAILED, conversation, str(error), unrecorded)
        return Outcome(name, question, _judge(question, conversation), conversation)

    def _answered(self, variant: str) -> dict[int, Outcome]:
        self.outcomes(variant)
        outcomes = self._outcomes[variant].items()
        return {i: x for i, x in outcomes if x.verdict not in (FAILED, CUT_OFF)}

    def outcomes(self, variant: str | None = None) -> list[Outcome]:
        if variant is not None and variant not in self.chats:
            raise ValueError(f"There is no variant {variant!r}. Choose from {list(self.chats)}.")
        names = self.chats if variant is None else [variant]
        return [outcome for name in names for outcome in self._outcomes[name].values()]

    def failures(self, variant: str | None = None) -> list[Outcome]:
        return [outcome for outcome in self.outcomes(variant) if outcome.verdict != "right"]

    def counts(self, variant: str) -> Counter[str]:
        return Counter(outcome.verdict for outcome in self.outcomes(variant))

    def rate(self, variant: str, verdict: str = "right") -> Rate:
        """A share of the answered questions that could have had this verdict.

        "false call" is a share of those that need no tool; the others, of those that need one.
        """
        if verdict not in ("right", *MISTAKES, "false call"):
            raise ValueError(
                f"There is no rate for {verdict!r}. Use right, false call or {MISTAKES}."
            )
        answered = self._answered(variant).values()
        pool = [x for x in answered if (x.question.tool is None) == (verdict == "false call")]
        count = sum(outcome.verdict == verdict for outcome in pool)
        return Rate(count, len(pool), _mixture(pool))

    def compare(self, first: str, second: str) -> Comparison:
        one, other = self._answered(first), self._answered(second)
        shared = [i for i in one if i in other]
        pairs = [(one[i].verdict == "right", other[i].verdict == "right") for i in shared]
        if not pairs:
            raise ValueError(f"No question has an answer under both {first!r} and {second!r}.")
        lost, gained = pairs.count((True, False)), pairs.count((False, True))
        mixture = _mixture([side[i] for side in (one, other) for i in shared])
        return Comparison(first, second, lost, gained, len(pairs), mixture)

    def plot(self) -> Any:
        """A matplotlib figure of right calls and false calls, with their intervals."""
        from toollab.labs.plot import plot

        panels = {"Right calls, where a tool is needed": "right"}
        panels["False calls, where none is"] = "false call"
        rates = {k: {x: self.rate(x, v) for x in self.chats} for k, v in panels.items()}
        return plot(rates, self._whose_figures())

    def _rows(self) -> list[list[str]]:
        verdicts = ("right", *MISTAKES, "false call")
        is_any_cut = any(outcome.verdict == CUT_OFF for outcome in self.outcomes())
        unjudged = [CUT_OFF, FAILED] if is_any_cut else [FAILED]
        rows = [["variant", "right call", *verdicts[1:], *unjudged]]
        for name in self.chats:
            rates = (repr(replace(self.rate(name, x), mixture="")) for x in verdicts)
            rows.append([name, *rates, *(str(self.counts(name)[x]) for x in unjudged)])
        if len(_writers(self.outcomes())) > 1:
            column = ["replies", *(_tally(self.outcomes(name)) for name in self.chats)]
            rows = [[*row, cell] for row, cell in zip(rows, column, strict=True)]
        return rows

    def _whose_figures(self) -> str:
        """Read from the replies themselves, as a live model may have answered some."""
        if mixture := _mixture(self.outcomes()):
            return f"Mixed replies, so these figures are no one model's: {mixture}."
        writers = list(_writers(self.outcomes()))
        if not writers or self.model.source == "scripted":
            return f"{repr(self.model).strip('<>')}."
        sources = " and ".join(source for source, _ in writers)
        return f"Model: {sources} replies from {writers[0][1]}."

    def _remarks(self) -> list[str]:
        remarks = [f"Brackets hold 95% intervals. {self._whose_figures()}"]
        if cut := sum(outcome.verdict == CUT_OFF for outcome in self.outcomes()):
            remarks.append(
                f"Replies cut off at the token limit are in no rate: {cut} here. "
                'To ask for them again, call .resume({"max_tokens": …}) with a higher limit.'
            )
        if failed := [outcome for outcome in self.outcomes() if outcome.verdict == FAILED]:
            remarks.append(
                f"{len(failed)} failed requests are in no rate. First: {failed[0].error}"
            )
        if left := len(self.chats) * len(self.questions) - len(self.outcomes()):
            remarks.append(f"Interrupted with {left} still to ask. Call .resume() to go on.")
        return remarks

    def __repr__(self) -> str:
        return "\n".join([*(" | ".join(row) for row in self._rows()), *self._remarks()])

    def _repr_html_(self) -> str:
        rows = [[cell.replace(" (", "\n(") for cell in row] for row in self._rows()]
        return page(table(rows), *(tag("p", remark) for remark in self._remarks()))


def _writers(outcomes: Iterable[Outcome]) -> Counter[tuple[str, str]]:
    """How many replies came from each source and model."""
    replies = (
        next(step for step in outcome.conversation.steps if step.model)
        for outcome in outcomes
        if outcome.verdict != FAILED
    )
    return Counter((step.source, step.model) for step in replies)


def _tally(outcomes: Iterable[Outcome]) -> str:
    counted = _writers(outcomes).items()
    return ", ".join(f"{count} {source} from {model}" for (source, model), count in counted)


def _mixture(outcomes: Sequence[Outcome]) -> str:
    """Empty if one model wrote all of these replies. Otherwise, who wrote how many."""
    return _tally(outcomes) if len({model for _, model in _writers(outcomes)}) > 1 else ""


def _judge(question: Question, conversation: Conversation) -> str:
    calls = conversation.pending
    if CUT_OFF_NOTE in conversation.steps[-1].notes:
        return CUT_OFF
    if question.tool is None:
        return "false call" if calls else "right"
    if not calls:
        return "miss"
    if any(call.name != question.tool for call in calls):
        return "wrong tool"
    tool = conversation.tools[question.tool]
    wanted = question.arguments or {}
    for call in calls:
        sent = tool.accepted(call.arguments)
        if sent is None or any(sent.get(name) != value for name, value in wanted.items()):
            return "wrong arguments"
    return "right"
