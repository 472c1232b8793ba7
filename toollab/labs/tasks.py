"""Measuring whether a model gets whole tasks done. The tools run, and the end state is judged."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import comb
from statistics import mean
from typing import Any, Self

import toollab
from toollab import Chat, Conversation, Model
from toollab.labs.attempt import (
    CRASHED,
    JUDGE_FAILED,
    NO_STATE,
    UNJUDGED,
    Attempt,
    Task,
    run_and_judge,
    words_of,
)
from toollab.labs.evaluate import Variant
from toollab.labs.measurement import Measurement
from toollab.labs.outcome import (
    EMPTY,
    NOT_RUN,
    REFUSED,
    TIMED_OUT,
    check_one_model,
    left_out,
    mixture,
)
from toollab.labs.rewinding import rewinding
from toollab.labs.statistics import Comparison, Rate
from toollab.loop.calls import Approver
from toollab.text import Json

Design = Callable[[Any], Variant | Sequence[object]]  # from the state to the tools that work on it
Place = tuple[int, int]  # of a task in the list, and of a try among its tries

RUN_AGAIN = (*UNJUDGED, CRASHED, TIMED_OUT)  # their causes may have passed
ERRORS = {  # what is said of the tries with each verdict
    JUDGE_FAILED: "The judge failed on {} tries, which count as failing.",
    CRASHED: "The design or `approve` raised on {} tries, which count as failing.",
    REFUSED: "A request was refused on {} tries, which count as failing.",
    TIMED_OUT: "A request timed out on {} tries, which count as failing.",
    NO_STATE: "fresh_state raised on {} tries, which are in no rate.",
}


def evaluate_tasks(
    designs: Mapping[str, Design],
    tasks: Iterable[Task | Sequence[Any]],
    fresh_state: Callable[[], Any],
    model: Model | None = None,
    *,
    tries: int = 1,
    max_rounds: int = 10,
    approve: Approver | None = None,
    request_options: Json | None = None,
) -> "TaskEvaluation":
    """Run every task under every design, each time on fresh state. The tools really run.

    Args:
        designs: By name, each a function from the state to a Variant, or to a list of tools.
        tasks: Tasks, or `(text, judge)` pairs.
        fresh_state: Returns new state for one try, such as a database in memory.
        model: The default is `connect()`.
        tries: How many times to try each task. Set a temperature, so that they can differ.
        max_rounds: A try that has no answer after this many replies has failed.
        approve: Decides each call that needs approval, in the user's place.
        request_options: More fields for each request, such as `{"temperature": 0.6}`.
    """
    model = model or toollab.connect()
    chat = Chat(model, max_rounds=max_rounds, approve=approve, request_options=request_options)
    listed = [_as_task(item) for item in tasks]
    return TaskEvaluation(dict(designs), listed, fresh_state, chat, tries).resume()


def _as_task(item: Task | Sequence[Any]) -> Task:
    if isinstance(item, Task):
        return item
    if not isinstance(item, tuple | list) or len(item) != 2 or isinstance(item[1], str):
        raise ValueError(f"{item!r} has no judge. Write Task(text, lambda state: ...).")
    return Task(*item)


class TaskEvaluation(Measurement[Place, Attempt]):
    """The attempts of `evaluate_tasks`. As a cell's last line, it shows a table.

    Read it with `rate`, `every_try`, `all_of`, `compare`, `chart`, `failures` and `outcomes`.
    `resume` runs the rest.
    """

    unit = "task"
    failure_headings = ("Design", "Task", "Verdict", "Calls", "Answer")

    def __init__(
        self,
        designs: dict[str, Design],
        tasks: list[Task],
        fresh_state: Callable[[], Any],
        chat: Chat,
        tries: int,
    ) -> None:
        if not designs or not tasks or type(tries) is not int or tries < 1:
            raise ValueError("An evaluation needs at least one design, one task and one try.")
        if not callable(fresh_state) or (state := fresh_state()) is fresh_state():
            raise ValueError("fresh_state must be a function that makes new state each time.")
        super().__init__(chat.model, designs, product(range(len(tasks)), range(tries)))
        self.designs, self.tasks, self.tries = designs, tasks, tries
        self._fresh_state, self._chat = fresh_state, chat
        for name in designs:  # a faulty design fails now, and not after an hour of the others
            self._start(name, (0, 0), state)

    def resume(self) -> Self:
        """Run each try that has no verdict, crashed or timed out, from its start.

        An interrupt keeps what is finished.
        """
        self._work_through(RUN_AGAIN)
        return self

    def _measure(self, name: str, place: Place) -> Attempt:
        task, number = self.tasks[place[0]], place[1] + 1
        state, verdict_if_it_raises = None, NO_STATE
        try:
            state, verdict_if_it_raises = self._fresh_state(), CRASHED
            conversation = self._start(name, place, state)
        except Exception as error:
            unasked, said = self._chat.start(task.turns[0]), words_of(error)
            return Attempt(name, task, number, verdict_if_it_raises, unasked, state, said)
        attempt = run_and_judge(name, task, number, conversation, state, self._pacer)
        kept = rewinding(conversation, lambda: self._start(name, place, self._fresh_state()).tools)
        return replace(attempt, conversation=kept)

    def _start(self, name: str, place: Place, state: Any) -> Conversation:
        if not callable(design := self.designs[name]):
            raise ValueError(
                f"The design {name!r} must be a function from the state to its tools, so that "
                "each try gets its own: lambda shop: [shop.cancel_order]."
            )
        given = design(state)
        variant = given if isinstance(given, Variant) else Variant(given)
        chat = replace(self._chat, model=self.model, system=variant.system)
        seeded = replace(chat, request_options=self._seed(place) | (chat.request_options or {}))
        first = self.tasks[place[0]].turns[0]
        conversation = seeded.start(first, variant.tools, answer_type=variant.answer_type)
        if self.tries > 1 and not conversation.next_model().steady_options:
            # Several hosted servers refuse a seed. A recorded try needs its own, whoever is behind.
            conversation = chat.start(first, variant.tools, answer_type=variant.answer_type)
        gated = [tool.name for tool in conversation.tools.values() if tool.needs_approval]
        if gated and not callable(chat.approve):
            raise ValueError(
                f"{gated[0]} needs approval, and nobody is here to give it, so every call would "
                "be declined. To allow them all, pass approve=lambda call: True."
            )
        return conversation

    def _seed(self, place: Place) -> Json:
        """Each try is then a request of its own, with its own luck and its own recording."""
        return {"seed": 1000 * place[0] + place[1] + 1} if self.tries > 1 else {}

    # Reading

    def _by_task(self, design: str, least: int = 1) -> dict[int, list[Attempt]]:
        """The judged tries of each task that has at least this many."""
        found: dict[int, list[Attempt]] = {}
        for (task, _), attempt in self._of(design).items():
            if attempt.verdict not in UNJUDGED:
                found.setdefault(task, []).append(attempt)
        return {task: tries for task, tries in found.items() if len(tries) >= least}

    def _judged(self, design: str) -> list[Attempt]:
        return [attempt for tries in self._by_task(design).values() for attempt in tries]

    def _gaps(self, design: str, task: int) -> list[str]:
        """For each try at this task that has not been judged, why not."""
        tries = (self._of(design).get((task, number)) for number in range(self.tries))
        verdicts = (one.verdict if one else NOT_RUN for one in tries)
        return [verdict for verdict in verdicts if verdict in (*UNJUDGED, NOT_RUN)]

    def _always_passed(self, design: str) -> dict[int, bool]:
        """One failure settles it, whatever became of the other tries."""
        so_far = {x: all(one.passed for one in tries) for x, tries in self._by_task(design).items()}
        return {x: passed for x, passed in so_far.items() if not (passed and self._gaps(design, x))}

    def _unknown_tasks(self, design: str) -> dict[int, str]:
        """Those that may or may not pass every try, each with a reason."""
        known = self._always_passed(design)
        return {x: self._gaps(design, x)[0] for x in range(len(self.tasks)) if x not in known}

    def rate(self, design: str) -> Rate:
        """The share of tries that passed. Its interval is as wide as the number of tasks allows."""
        judged, tasks = self._judged(design), len(self._by_task(design))
        passed = sum(attempt.passed for attempt in judged)
        reasons = [why for task in range(len(self.tasks)) for why in self._gaps(design, task)]
        size = tasks if self.tries > 1 else None
        return Rate(passed, len(judged), mixture(judged), size, left_out(reasons))

    def every_try(self, design: str) -> Rate:
        """The share of tasks that passed in all of their tries."""
        always = self._always_passed(design)
        mixed, unknown = mixture(self._judged(design)), self._unknown_tasks(design)
        return Rate(sum(always.values()), len(always), mixed, left_out=left_out(unknown.values()))

    def all_of(self, design: str, k: int) -> float:
        """The chance that k tries at one task all pass, which τ-bench calls pass^k."""
        if not 1 <= k <= self.tries:
            raise ValueError(f"k must be from 1 to the number of tries, which is {self.tries}.")
        chances = [
            comb(sum(one.passed for one in tries), k) / comb(len(tries), k)
            for tries in self._by_task(design, least=k).values()
        ]
        return _mean(chances)

    def rounds(self, design: str) -> float:
        """The mean number of replies in a try."""
        return _mean([attempt.rounds for attempt in self._judged(design)])

    def tokens(self, design: str) -> float:
        """The mean number of tokens in a try, read and written. NaN if the server gave none."""
        counts = [attempt.conversation.usage["total_tokens"] for attempt in self._judged(design)]
        return _mean([count for count in counts if count])

    def compare(self, first: str, second: str) -> Comparison:
        """What the second design fixed and broke, task by task. A task must pass every try."""
        before, after = self._always_passed(first), self._always_passed(second)
        pairs = [(before[task], after[task]) for task in before if task in after]
        if not pairs:
            raise ValueError(f"No task has been judged under both {first!r} and {second!r}.")
        lost, gained = pairs.count((True, False)), pairs.count((False, True))
        check_one_model([*self._judged(first), *self._judged(second)])
        unknown = self._unknown_tasks(second) | self._unknown_tasks(first)
        cases = "tasks" if self.tries == 1 else f"tasks, which must pass all {self.tries} tries"
        return Comparison(
            first, second, lost, gained, len(pairs), left_out(unknown.values()), cases
        )

    # Showing

    def _panels(self) -> dict[str, dict[str, Rate]]:
        passed = {name: self.rate(name) for name in self.designs}
        if self.tries == 1:
            return {"Tasks passed": passed}
        always = {name: self.every_try(name) for name in self.designs}
        return {"Tries passed": passed, f"Tasks that passed all {self.tries}": always}

    def _rows(self) -> list[list[str]]:
        panels = self._panels()
        counted = [EMPTY] if any(one.verdict == EMPTY for one in self.outcomes()) else []
        rows = [["design", *map(str.lower, panels), *counted, "mean rounds", "mean tokens"]]
        for name in self.designs:
            rates = (repr(replace(panel[name], mixture="")) for panel in panels.values())
            means = (f"{self.rounds(name):.1f}", f"{self.tokens(name):,.0f}")
            counts = (str(self.counts(name)[verdict]) for verdict in counted)
            rows.append([name, *rates, *counts, *(one.replace("nan", "unknown") for one in means)])
        return rows

    def _remarks(self) -> list[str]:
        attempts = self.outcomes()
        counted = ", which count tasks and not tries" if self.tries > 1 else ""
        remarks = [f"Brackets hold 95% intervals{counted}. {self._whose_figures()}"]
        is_steady = attempts and attempts[0].conversation.next_request().get("temperature") == 0
        if self.tries > 1 and is_steady:
            remarks.append(
                "The temperature is 0, so the tries of a task may all be the same. "
                'Set request_options={"temperature": …} to what your app uses.'
            )
        if empty := sum(one.verdict == EMPTY for one in attempts):
            remarks.append(f"An empty reply ended {empty} tries, which count as failing.")
        for verdict, words in ERRORS.items():
            if found := [one for one in attempts if one.verdict == verdict]:
                first = f"First, on {found[0].task.text!r}: {found[0].error}"
                remarks.append(f"{words.format(len(found))} {first}")
        return remarks + self._remarks_on_the_run()


def _mean(values: Sequence[float]) -> float:
    return float(mean(values)) if values else float("nan")
