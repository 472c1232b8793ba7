"""Measuring whether a model asks for the right tool. Only its first reply counts; no tool runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from toollab import Chat, Conversation, Model, ModelError, connect
from toollab.jsontext import Json, clip, dumps
from toollab.labs.questions import Question, read_questions
from toollab.labs.statistics import Comparison, Rate

FAILED = "failed request"
MISTAKES = ("miss", "wrong tool", "wrong arguments")


@dataclass(frozen=True)
class Variant:
    tools: Sequence[object]
    system: str | None = None


@dataclass(frozen=True)
class Outcome:
    variant: str
    question: Question
    verdict: str  # right, miss, wrong tool, wrong arguments, false call, or failed request
    conversation: Conversation  # stopped after the first reply, ready for a Stepper
    error: str = ""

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

    def resume(self) -> Self:
        """Ask whatever has no answer yet. An interrupt stops this, and keeps what is finished."""
        from tqdm.auto import tqdm

        # One variant at a time, so that a local server can reuse the prompt that they share.
        jobs = [(name, i) for name in self.chats for i in range(len(self.questions))]
        jobs = [(name, i) for name, i in jobs if i not in self._answered(name)]
        with suppress(KeyboardInterrupt):
            for name, i in tqdm(jobs, unit="question") if self.model.source == "live" else jobs:
                self._outcomes[name][i] = self._ask(name, self.questions[i])
        return self

    def _ask(self, name: str, question: Question) -> Outcome:
        conversation = self.chats[name].start(question.text)
        try:
            conversation.step()
        except ModelError as error:
            return Outcome(name, question, FAILED, conversation, str(error))
        return Outcome(name, question, _judge(question, conversation), conversation)

    def _answered(self, variant: str) -> dict[int, Outcome]:
        self.outcomes(variant)
        return {i: x for i, x in self._outcomes[variant].items() if x.verdict != FAILED}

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
        return Rate(sum(outcome.verdict == verdict for outcome in pool), len(pool))

    def compare(self, first: str, second: str) -> Comparison:
        one, other = self._answered(first), self._answered(second)
        pairs = [
            (one[i].verdict == "right", other[i].verdict == "right") for i in one if i in other
        ]
        if not pairs:
            raise ValueError(f"No question has an answer under both {first!r} and {second!r}.")
        lost, gained = pairs.count((True, False)), pairs.count((False, True))
        return Comparison(first, second, lost, gained, len(pairs))

    def plot(self) -> Any:
        """A matplotlib figure of right calls and false calls, with their intervals."""
        from toollab.labs.plot import plot

        panels = {"Right calls, where a tool is needed": "right"}
        panels["False calls, where none is"] = "false call"
        return plot({k: {x: self.rate(x, v) for x in self.chats} for k, v in panels.items()})

    def _rows(self) -> list[list[str]]:
        verdicts = ("right", *MISTAKES, "false call")
        rows = [["variant", "right call", *verdicts[1:], FAILED]]
        for name in self.chats:
            rates = (repr(self.rate(name, verdict)) for verdict in verdicts)
            rows.append([name, *rates, str(self.counts(name)[FAILED])])
        return rows

    def _remarks(self) -> list[str]:
        remarks = [f"Brackets hold 95% intervals. {repr(self.model).strip('<>')}."]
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
        from toollab.widgets.html import page, tag
        from toollab.widgets.reports import table

        rows = [[cell.replace(" (", "\n(") for cell in row] for row in self._rows()]
        return page(table(rows), *(tag("p", remark) for remark in self._remarks()))


def _judge(question: Question, conversation: Conversation) -> str:
    calls = conversation.pending
    if question.tool is None:
        return "false call" if calls else "right"
    if not calls:
        return "miss"
    if any(call.name != question.tool for call in calls):
        return "wrong tool"
    tool = conversation.tools[question.tool]
    if any(call.refusal or not tool.accepts(call.arguments) for call in calls):
        return "wrong arguments"
    wanted = question.arguments or {}
    for call in calls:
        sent = tool.checker.read(call.arguments, [])
        if any(sent.get(name) != value for name, value in wanted.items()):
            return "wrong arguments"
    return "right"
