"""What `evaluate` and `evaluate_tasks` share: a run that can be resumed, and its table."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from toollab import Model, NoReplyError
from toollab.display.chart import Chart
from toollab.display.html import page, tag
from toollab.display.table import table
from toollab.labs.chart import chart_of
from toollab.labs.outcome import Result, mixture, tally, writers
from toollab.labs.pacing import Pacer
from toollab.labs.statistics import Rate
from toollab.text import printable

Job = TypeVar("Job")

SECONDS_BEFORE_A_BAR = {"live": 0, "recorded-first": 3}  # replaying alone is too quick for one


class Measurement(ABC):
    """Several variants, each measured on the same cases."""

    unit: str  # what one case is called
    failure_headings: tuple[str, ...]  # for the `row` of each failure

    def __init__(self, model: Model) -> None:
        self.model = model
        self._pacer, self._left_the_recordings = Pacer(), False

    @abstractmethod
    def outcomes(self, variant: str | None = None) -> Sequence[Result]:
        """Every result so far, of one variant or of all."""

    @abstractmethod
    def failures(self, variant: str | None = None) -> Sequence[Result]:
        """The results to look into. `toollab.widgets.Failures` opens them in a stepper."""

    @abstractmethod
    def _panels(self) -> dict[str, dict[str, Rate]]:
        """The rates to draw, by title and variant."""

    @abstractmethod
    def _rows(self) -> list[list[str]]:
        """The headings, and then a row for each variant, which starts with its name."""

    @abstractmethod
    def _remarks(self) -> list[str]:
        """What stands under the table."""

    @abstractmethod
    def _start_again_on(self, live: Model) -> None:
        """Ask this model from now on, and forget each result that another had a part in."""

    def chart(self) -> Chart:
        """The rates, with their intervals. It shows itself in a notebook."""
        return chart_of(self._panels(), self._caption())

    def _work_through(self, jobs: Callable[[], list[Job]], do: Callable[[Job], None]) -> None:
        """An interrupt stops this, and keeps what is finished."""
        if self._pacer.must_stop:  # the user has chosen to try again now
            self._pacer = Pacer()
        live = self._fallback() if self.model.source == "recorded-first" else None
        with suppress(KeyboardInterrupt):
            for job in self._with_a_bar(jobs()):
                do(job)
                if self._pacer.must_stop:
                    break
                if live and self._mixes_recorded_and_live():
                    self.model, self._left_the_recordings = live, True
                    self._start_again_on(live)
                    self._work_through(jobs, do)
                    break
        if missed := next((one for one in self.outcomes() if one.unrecorded), None):
            error = NoReplyError(missed.error)
            error.conversation = missed.conversation.fork()
            sys.last_value = error  # as if it had stopped the cell, so that go_on() finds it

    def _fallback(self) -> Model | None:
        return self.model.backend.fallback() if self.model.backend else None

    def _mixes_recorded_and_live(self) -> bool:
        outcomes = self.outcomes()
        return any(source == "live" for source, _ in writers(outcomes)) and bool(mixture(outcomes))

    def _is_from_our_model(self, result: Result) -> bool:
        return all(model == self.model.name for _, model in result.written_by)

    def _caption(self) -> str:
        stars = [
            f"*{title}, {name}: leaves out {rate.left_out}."
            for title, rates in self._panels().items()
            for name, rate in rates.items()
            if rate.left_out
        ]
        return " ".join([self._whose_figures(), *stars])

    def _with_a_bar(self, jobs: list[Job]) -> Iterable[Job]:
        delay = SECONDS_BEFORE_A_BAR.get(self.model.source)
        if delay is None or not jobs:
            return jobs
        from tqdm import tqdm  # as text: a saved widget shows an error once its kernel is gone

        return tqdm(jobs, unit=self.unit, delay=delay)

    def _whose_figures(self) -> str:
        """Read from the replies themselves, as a live model may have answered some."""
        if mixed := mixture(self.outcomes()):
            return f"Mixed replies, so these figures are no one model's: {mixed}."
        written_by = list(writers(self.outcomes()))
        if not written_by or self.model.source == "scripted":
            return f"{repr(self.model).strip('<>')}."
        sources = " and ".join(source for source, _ in written_by)
        return f"Model: {sources} replies from {written_by[0][1]}."

    def _remarks_on_the_run(self, errors: list[str], planned: int) -> list[str]:
        remarks = []
        if self._left_the_recordings:
            remarks.append(
                "Some requests were not recorded. So that one model is measured, "
                f"{self.model.name} was asked for the recorded ones too."
            )
        if errors:
            remarks.append(f"{len(errors)} failed requests are in no rate. First: {errors[0]}")
        if left := planned - len(self.outcomes()):
            why = "Stopped by the server's limit" if self._pacer.must_stop else "Interrupted"
            remarks.append(f"{why} with {left} still to ask. Call .resume() to go on.")
        return remarks

    def _table(self) -> list[list[str]]:
        rows = self._rows()
        if len(writers(self.outcomes())) > 1:
            column = ["replies", *(tally(self.outcomes(row[0])) for row in rows[1:])]
            rows = [[*row, cell] for row, cell in zip(rows, column, strict=True)]
        return rows

    def __repr__(self) -> str:
        lines = [" | ".join(row) for row in self._table()]
        return printable("\n".join([*lines, *self._remarks()]))

    def _repr_html_(self) -> str:
        rows = [
            [cell.replace(" (", "\n(").replace(" [", "\n[") for cell in row]
            for row in self._table()
        ]
        return page(table(rows), *(tag("p", remark) for remark in self._remarks()))
