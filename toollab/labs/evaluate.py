"""Measuring whether a model asks for the right tool. Only its first reply counts; no tool runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import toollab
from toollab import Chat, Model
from toollab.jsontext import Json
from toollab.labs.measurement import Measurement
from toollab.labs.outcome import CUT_OFF, FAILED, MISTAKES, Outcome, ask_and_judge, mixture
from toollab.labs.questions import Question, read_questions
from toollab.labs.statistics import Comparison, Rate


@dataclass(frozen=True)
class Variant:
    """One way of wording things: the tools on offer, and perhaps a system prompt."""

    tools: Sequence[object]
    system: str | None = None


def evaluate(
    variants: Mapping[str, Variant | Sequence[object]],
    questions: Iterable[Question | Sequence[Any]] | str | Path,
    model: Model | None = None,
    *,
    request_options: Json | None = None,
) -> "Evaluation":
    """Ask every question under every variant, and judge each first reply. No tool runs.

    Args:
        variants: By name, each a Variant or just a list of tools.
        questions: Questions, `(text, tool or None)` pairs, or the path of a CSV file.
        model: The default is `connect()`.
        request_options: More fields for each request, such as `{"max_tokens": 96}`.
    """
    if isinstance(questions, str | Path):
        questions = read_questions(questions)
    model, chats = model or toollab.connect(), {}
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


class Evaluation(Measurement):
    """The outcomes of `evaluate`. As a cell's last line, it shows a table of rates.

    Read it with `rate`, `compare`, `chart`, `failures` and `outcomes`. `resume` asks the rest.
    """

    unit = "question"
    failure_headings = ("Variant", "Question", "Verdict", "Expected", "Got")

    def __init__(self, chats: dict[str, Chat], questions: list[Question]) -> None:
        if not chats or not questions:
            raise ValueError("An evaluation needs at least one variant and one question.")
        for name, chat in chats.items():
            offered = chat.start(questions[0].text).tools
            for question in questions:
                if question.tool and question.tool not in offered:
                    raise ValueError(
                        f"{question.text!r} expects {question.tool!r}, which the variant {name!r} "
                        f"does not offer. It offers: {', '.join(offered)}."
                    )
        self.chats, self.questions = chats, questions
        super().__init__(next(iter(chats.values())).model)
        self._outcomes: dict[str, dict[int, Outcome]] = {name: {} for name in chats}

    def resume(self, request_options: Json | None = None) -> Self:
        """Ask whatever has no answer yet. An interrupt stops this, and keeps what is finished.

        A reply that was cut off is asked for again only with new options, such as more max_tokens.
        """
        if request_options:
            for name, chat in self.chats.items():
                merged = (chat.request_options or {}) | request_options
                self.chats[name] = replace(chat, request_options=merged)
        again = (FAILED, CUT_OFF) if request_options else (FAILED,)
        # One variant at a time, so that a local server can reuse the prompt that they share.
        jobs = [
            (name, place)
            for name, outcomes in self._outcomes.items()
            for place in range(len(self.questions))
            if place not in outcomes or outcomes[place].verdict in again
        ]
        self._work_through(jobs, self._ask)
        return self

    def _ask(self, job: tuple[str, int]) -> None:
        name, place = job
        outcome = ask_and_judge(name, self.chats[name], self.questions[place], self._pacer)
        self._outcomes[name][place] = outcome

    def _of(self, variant: str) -> dict[int, Outcome]:
        """A variant's outcomes, by the place of their question."""
        if variant not in self.chats:
            raise ValueError(f"There is no variant {variant!r}. Choose from {list(self.chats)}.")
        return self._outcomes[variant]

    def _judged(self, variant: str) -> dict[int, Outcome]:
        outcomes = self._of(variant).items()
        return {place: one for place, one in outcomes if one.verdict not in (FAILED, CUT_OFF)}

    def outcomes(self, variant: str | None = None) -> list[Outcome]:
        """Every Outcome so far, of one variant or of all."""
        names = self.chats if variant is None else [variant]
        return [outcome for name in names for outcome in self._of(name).values()]

    def failures(self, variant: str | None = None) -> list[Outcome]:
        """The outcomes that are not right. `toollab.widgets.Failures` opens them in a stepper."""
        return [outcome for outcome in self.outcomes(variant) if outcome.verdict != "right"]

    def counts(self, variant: str) -> Counter[str]:
        """How many of a variant's outcomes have each verdict."""
        return Counter(outcome.verdict for outcome in self.outcomes(variant))

    def rate(self, variant: str, verdict: str = "right") -> Rate:
        """A share of the answered questions that could have had this verdict, with its interval.

        "false call" is a share of those that need no tool; the others, of those that need one.
        """
        if verdict not in ("right", *MISTAKES, "false call"):
            raise ValueError(
                f"There is no rate for {verdict!r}. Use right, false call or {MISTAKES}."
            )
        needs_a_tool = verdict != "false call"
        judged = self._judged(variant).values()
        pool = [outcome for outcome in judged if bool(outcome.question.tool) == needs_a_tool]
        count = sum(outcome.verdict == verdict for outcome in pool)
        return Rate(count, len(pool), mixture(pool))

    def compare(self, first: str, second: str) -> Comparison:
        """What the second variant fixed and broke, question by question, with a p-value."""
        before, after = self._judged(first), self._judged(second)
        pairs = [(before[place], after[place]) for place in before if place in after]
        if not pairs:
            raise ValueError(f"No question has an answer under both {first!r} and {second!r}.")
        rights = [(old.verdict == "right", new.verdict == "right") for old, new in pairs]
        lost, gained = rights.count((True, False)), rights.count((False, True))
        compared = [outcome for pair in pairs for outcome in pair]
        return Comparison(first, second, lost, gained, len(pairs), mixture(compared))

    def _panels(self) -> dict[str, dict[str, Rate]]:
        def rates(verdict: str) -> dict[str, Rate]:
            return {name: self.rate(name, verdict) for name in self.chats}

        return {
            "Right calls, where a tool is needed": rates("right"),
            "False calls, where none is": rates("false call"),
        }

    def _rows(self) -> list[list[str]]:
        verdicts = ("right", *MISTAKES, "false call")
        is_any_cut = any(outcome.verdict == CUT_OFF for outcome in self.outcomes())
        unjudged = [CUT_OFF, FAILED] if is_any_cut else [FAILED]
        rows = [["variant", "right call", *verdicts[1:], *unjudged]]
        for name in self.chats:
            rates = (repr(replace(self.rate(name, verdict), mixture="")) for verdict in verdicts)
            rows.append([name, *rates, *(str(self.counts(name)[verdict]) for verdict in unjudged)])
        return rows

    def _remarks(self) -> list[str]:
        remarks = [f"Brackets hold 95% intervals. {self._whose_figures()}"]
        if cut := sum(outcome.verdict == CUT_OFF for outcome in self.outcomes()):
            remarks.append(
                f"Replies cut off at the token limit are in no rate: {cut} here. "
                'To ask for them again, call .resume({"max_tokens": …}) with a higher limit.'
            )
        errors = [outcome.error for outcome in self.outcomes() if outcome.verdict == FAILED]
        return remarks + self._remarks_on_the_run(errors, len(self.chats) * len(self.questions))
