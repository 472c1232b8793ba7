"""What `evaluate` and `evaluate_tasks` share: a run that can be resumed, and its figures."""

import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import Generic, TypeVar

from toollab import Model, NoReplyError
from toollab.display.chart import Chart, Panel, Span
from toollab.display.html import page, table, tag
from toollab.labs.outcome import FAILED, Result, mixture, tally, writers
from toollab.labs.pacing import Pacer
from toollab.labs.progress_bar import with_a_bar
from toollab.labs.statistics import Rate
from toollab.text import printable

Place = TypeVar("Place")  # of a case, among those that each variant gets
One = TypeVar("One", bound=Result)

SECONDS_BEFORE_A_BAR = {"live": 0, "recorded-first": 3}  # replaying alone is too quick for one

PERCENTAGES = {quarter / 4: f"{quarter * 25}%" for quarter in range(5)}


class Measurement(ABC, Generic[Place, One]):
    """Several variants, each measured on the same cases."""

    unit: str  # what one case is called
    failure_headings: tuple[str, ...]  # for the `row` of each failure

    def __init__(self, model: Model, names: Iterable[str], places: Iterable[Place]) -> None:
        self.model, self._places = model, list(places)
        self._results: dict[str, dict[Place, One]] = {name: {} for name in names}
        self._queued: set[tuple[str, Place]] = set()
        self._pacer, self._left_the_recordings, self._was_interrupted = Pacer(), False, False

    @abstractmethod
    def _measure(self, name: str, place: Place) -> One:
        """One case under one variant, on `self.model`."""

    @abstractmethod
    def _panels(self) -> dict[str, dict[str, Rate]]:
        """The rates to draw, by title and variant."""

    @abstractmethod
    def _rows(self) -> list[list[str]]:
        """The headings, and then a row for each variant, which starts with its name."""

    @abstractmethod
    def _remarks(self) -> list[str]:
        """What stands under the table."""

    def outcomes(self, variant: str | None = None) -> list[One]:
        """Every result so far, of one variant or design, or of all."""
        names = self._results if variant is None else [variant]
        return [result for name in names for result in self._of(name).values()]

    def failures(self, variant: str | None = None) -> list[One]:
        """Those that are not right. `toollab.widgets.Failures` opens them in a stepper."""
        return [one for one in self.outcomes(variant) if one.verdict not in ("right", "passed")]

    def counts(self, variant: str) -> Counter[str]:
        """How many of the results of a variant or design have each verdict."""
        return Counter(outcome.verdict for outcome in self.outcomes(variant))

    def chart(self) -> Chart:
        """The rates, with their intervals. It shows itself in a notebook."""
        panels = [_panel(title, rates) for title, rates in self._panels().items()]
        return Chart(panels, PERCENTAGES, self._caption())

    def _of(self, name: str) -> dict[Place, One]:
        if name not in self._results:
            kind, names = self.failure_headings[0].lower(), list(self._results)
            raise ValueError(f"There is no {kind} {name!r}. Choose from {names}.")
        return self._results[name]

    def _queue(self, verdicts: tuple[str, ...]) -> None:
        """Queue each case that has no verdict, or has one of these."""
        self._queued |= {
            (name, place)
            for name, results in self._results.items()
            for place in self._places
            if place not in results or results[place].verdict in verdicts
        }

    def _work_through(self, again: tuple[str, ...]) -> None:
        """Measure what has no verdict, or one of these. An interrupt keeps what is finished."""
        if self._pacer.must_stop:  # the user has chosen to try again now
            self._pacer = Pacer()
        live = self._fallback() if self.model.source == "recorded-first" else None
        self._queue(again)
        # One variant at a time, so that a local server can reuse the prompt that its cases share.
        jobs = [job for job in product(self._results, self._places) if job in self._queued]
        self._was_interrupted = False
        try:
            for name, place in self._with_a_bar(jobs):
                self._results[name][place] = self._measure(name, place)
                self._queued.remove((name, place))
                if self._pacer.must_stop:
                    break
                if live and self._mixes_recorded_and_live():
                    self._start_again_on(live)
                    self._work_through(again)
                    break
        except KeyboardInterrupt:
            self._was_interrupted = True
        if missed := next((one for one in self.outcomes() if one.unrecorded), None):
            error = NoReplyError(missed.error)
            error.conversation = missed.conversation.fork()
            sys.last_value = error  # as if it had stopped the cell, so that go_on() finds it

    def _fallback(self) -> Model | None:
        return self.model.backend.fallback() if self.model.backend else None

    def _mixes_recorded_and_live(self) -> bool:
        outcomes = self.outcomes()
        return any(source == "live" for source, _ in writers(outcomes)) and bool(mixture(outcomes))

    def _start_again_on(self, live: Model) -> None:
        """Ask this model from now on, and forget each result that another had a part in."""
        self.model, self._left_the_recordings = live, True
        for results in self._results.values():
            for place, result in list(results.items()):
                if any(model != live.name for _, model in result.written_by):
                    del results[place]

    def _caption(self) -> str:
        stars = [
            f"*{title}, {name}: leaves out {rate.left_out}."
            for title, rates in self._panels().items()
            for name, rate in rates.items()
            if rate.left_out
        ]
        return " ".join([self._whose_figures(), *stars])

    def _with_a_bar(self, jobs: list[tuple[str, Place]]) -> Iterable[tuple[str, Place]]:
        delay = SECONDS_BEFORE_A_BAR.get(self.model.source)
        return with_a_bar(jobs, self.unit, delay) if delay is not None and jobs else jobs

    def _whose_figures(self) -> str:
        """Read from the replies themselves, as a live model may have answered some."""
        if mixed := mixture(self.outcomes()):
            return f"Mixed replies, so these figures are no one model's: {mixed}."
        written_by = list(writers(self.outcomes()))
        if not written_by or self.model.source == "scripted":
            return f"{repr(self.model).strip('<>')}."
        sources = " and ".join(source for source, _ in written_by)
        return f"Model: {sources} replies from {written_by[0][1]}."

    def _remarks_on_the_run(self) -> list[str]:
        remarks = []
        if self._left_the_recordings:
            remarks.append(
                "Some requests were not recorded. So that one model is measured, "
                f"{self.model.name} was asked for the recorded ones too."
            )
        if errors := [one.error for one in self.outcomes() if one.verdict == FAILED]:
            remarks.append(f"{len(errors)} failed requests are in no rate. First: {errors[0]}")
        if left := len(self._queued):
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
        headings, *body = self._table()
        # A long heading would take the width that the figures need.
        rows = [["\n".join(heading.rsplit(" ", 1)) for heading in headings]]
        rows += [[cell.replace(" (", "\n(").replace(" [", "\n[") for cell in row] for row in body]
        return page(table(rows), *(tag("p", remark) for remark in self._remarks()))


def _panel(title: str, rates: dict[str, Rate]) -> Panel:
    words = ", ".join(f"{name} {rate.fraction}" for name, rate in rates.items())
    return Panel(title, [_span(name, rate) for name, rate in rates.items()], words)


def _span(name: str, rate: Rate) -> Span:
    if not rate.total:
        return Span(name, note=f"none to count{'*' if rate.left_out else ''}")
    return Span(name, *rate.interval, rate.value, rate.fraction)
