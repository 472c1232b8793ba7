"""Measuring whether a model asks for the right tool. Only its first reply counts; no tool runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import toollab
from toollab import Chat, Model
from toollab.labs.measurement import Measurement
from toollab.labs.outcome import (
    CUT_OFF,
    EMPTY,
    FAILED,
    MISTAKES,
    NO_WHOLE_REPLY,
    NOT_RUN,
    REFUSED,
    TIMED_OUT,
    Outcome,
    ask_and_judge,
    check_one_model,
    left_out,
    mixture,
)
from toollab.labs.questions import Question, read_questions
from toollab.labs.statistics import Comparison, Rate
from toollab.models.reply import NOTES
from toollab.text import Json


@dataclass(frozen=True)
class Variant:
    """One way of wording things: the tools, and perhaps a system prompt and a type of answer."""

    tools: Sequence[object]
    system: str | None = None
    answer_type: type | None = None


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
        if variant.answer_type:
            raise ValueError(
                f"The variant {name!r} has an answer_type, but evaluate stops at the first reply. "
                "Leave it out, or use evaluate_tasks, which runs to the answer."
            )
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


class Evaluation(Measurement[int, Outcome]):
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
        super().__init__(next(iter(chats.values())).model, chats, range(len(questions)))

    def resume(self, request_options: Json | None = None) -> Self:
        """Ask whatever has no answer yet. An interrupt stops this, and keeps what is finished.

        A reply that was cut off, or a request that was refused, is asked for again only with new
        options, such as more max_tokens. After an interrupt, new options are only noted, and a
        plain `resume()` goes on. So `evaluate(...).resume(options)` obeys the Stop button.
        """
        if request_options:
            for name, chat in self.chats.items():
                merged = (chat.request_options or {}) | request_options
                self.chats[name] = replace(chat, request_options=merged)
            self._queue(NO_WHOLE_REPLY)
        if not (request_options and self._was_interrupted):
            self._work_through((FAILED, TIMED_OUT))
        return self

    def _measure(self, name: str, place: int) -> Outcome:
        chat = replace(self.chats[name], model=self.model)
        return ask_and_judge(name, chat, self.questions[place], self._pacer)

    def _why_left_out(self, variant: str, place: int, of_false_calls: bool = False) -> str:
        """It is empty for a question that counts."""
        if (outcome := self._of(variant).get(place)) is None:
            return NOT_RUN
        # With no whole reply it has failed, but unless a call had begun, not by a false call.
        is_unknown = outcome.verdict in NO_WHOLE_REPLY and not outcome.conversation.pending
        return (
            outcome.verdict if outcome.verdict == FAILED or (of_false_calls and is_unknown) else ""
        )

    def rate(self, variant: str, verdict: str = "right") -> Rate:
        """A share of the questions that could have had this verdict, with its interval.

        "false call" is a share of those that need no tool; the others, of those that need one.
        An empty reply counts as a false call among the first, and as a miss among the others.
        """
        if verdict not in ("right", *MISTAKES, "false call"):
            raise ValueError(
                f"There is no rate for {verdict!r}. Use right, false call or {MISTAKES}."
            )
        of_false_calls = verdict == "false call"
        places = [x for x, one in enumerate(self.questions) if bool(one.tool) != of_false_calls]
        reasons = {place: self._why_left_out(variant, place, of_false_calls) for place in places}
        outcomes = self._of(variant)
        pool = [outcomes[place] for place, reason in reasons.items() if not reason]
        counted = (verdict, EMPTY) if verdict == "miss" else (verdict,)
        count = sum(
            one.verdict != "right" if of_false_calls else one.verdict in counted for one in pool
        )
        return Rate(
            count, len(pool), mixture(pool), left_out=left_out(filter(None, reasons.values()))
        )

    def compare(self, first: str, second: str) -> Comparison:
        """What the second variant fixed and broke, question by question, with a p-value."""
        before, after = self._of(first), self._of(second)
        reasons = [
            self._why_left_out(first, place) or self._why_left_out(second, place)
            for place in range(len(self.questions))
        ]
        pairs = [(before[place], after[place]) for place, why in enumerate(reasons) if not why]
        if not pairs:
            raise ValueError(f"No question has an answer under both {first!r} and {second!r}.")
        check_one_model([outcome for pair in pairs for outcome in pair])
        rights = [(old.verdict == "right", new.verdict == "right") for old, new in pairs]
        lost, gained = rights.count((True, False)), rights.count((False, True))
        return Comparison(first, second, lost, gained, len(pairs), left_out(filter(None, reasons)))

    def _panels(self) -> dict[str, dict[str, Rate]]:
        def rates(verdict: str) -> dict[str, Rate]:
            return {name: self.rate(name, verdict) for name in self.chats}

        return {
            "Right calls, where a tool is needed": rates("right"),
            "False calls, where none is": rates("false call"),
        }

    def _rows(self) -> list[list[str]]:
        verdicts = ("right", *MISTAKES, "false call")
        seen = {outcome.verdict for outcome in self.outcomes()}
        counted = [*(verdict for verdict in (EMPTY, *NO_WHOLE_REPLY) if verdict in seen), FAILED]
        rows = [["variant", "right call", *verdicts[1:], *counted]]
        for name in self.chats:
            rates = (repr(replace(self.rate(name, verdict), mixture="")) for verdict in verdicts)
            rows.append([name, *rates, *(str(self.counts(name)[verdict]) for verdict in counted)])
        return rows

    def _remarks(self) -> list[str]:
        remarks = [f"Brackets hold 95% intervals. {self._whose_figures()}"]
        if empty := sum(outcome.verdict == EMPTY for outcome in self.outcomes()):
            remarks.append(
                "Empty replies count as misses, or as false calls where no tool is needed: "
                f"{empty} here. Some servers send one in place of a call that they cannot parse."
            )
        if cut := sum(outcome.verdict == CUT_OFF for outcome in self.outcomes()):
            remarks.append(
                f"Replies cut off at the token limit count as not right: {cut} here. "
                'To ask for them again, call .resume({"max_tokens": …}) with a higher limit.'
            )
        if lost := [one for one in self.outcomes() if one.verdict in (REFUSED, TIMED_OUT)]:
            remarks.append(
                f"Requests that were refused or timed out count as not right: {len(lost)} here. "
                f"First: {lost[0].error or NOTES['filtered']}"
            )
        return remarks + self._remarks_on_the_run()
