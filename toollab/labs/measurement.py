"""What `evaluate` and `evaluate_tasks` share: a run that can be resumed, and its table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from toollab import Model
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
        self._pacer = Pacer()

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

    def chart(self) -> Chart:
        """The rates, with their intervals. It shows itself in a notebook."""
        return chart_of(self._panels(), self._whose_figures())

    def plot(self) -> Any:
        """The same as a matplotlib figure, to restyle or to save."""
        from toollab.labs.plot import plot  # matplotlib is slow to import

        return plot(self._panels(), self._whose_figures())

    def _work_through(self, jobs: list[Job], do: Callable[[Job], None]) -> None:
        """An interrupt stops this, and keeps what is finished."""
        if self._pacer.must_stop:  # the user has chosen to try again now
            self._pacer = Pacer()
        with suppress(KeyboardInterrupt):
            for job in self._with_a_bar(jobs):
                do(job)
                if self._pacer.must_stop:
                    break

    def _with_a_bar(self, jobs: list[Job]) -> Iterable[Job]:
        delay = SECONDS_BEFORE_A_BAR.get(self.model.source)
        if delay is None or not jobs:
            return jobs
        from tqdm.auto import tqdm  # slow to import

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
        rows = [[cell.replace(" (", "\n(") for cell in row] for row in self._table()]
        return page(table(rows), *(tag("p", remark) for remark in self._remarks()))
