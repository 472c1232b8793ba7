"""Rates with their intervals, side by side."""

from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from toollab.labs.statistics import Rate


class ShownFigure(Figure):
    """Shows itself in a notebook without pyplot, which would keep every figure alive."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := BytesIO(), format="png")
        return image.getvalue()

    def __repr__(self) -> str:
        return f"<Plot: {'; '.join(axes.get_title() for axes in self.axes)}>"


def plot(panels: dict[str, dict[str, Rate]], caption: str = "") -> Figure:
    """A panel for each title, with a line for each of its rates."""
    height = 1.5 + 0.45 * max(map(len, panels.values()))
    figure = ShownFigure(figsize=(9, height), layout="constrained")
    figure.suptitle(caption, fontsize="medium", wrap=True, parse_math=False)
    for place, (title, rates) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place)
        for row, rate in enumerate(rates.values()):
            if rate.total:
                axes.plot(rate.interval, [row, row], color="#175fae", linewidth=2)
                axes.plot(rate.value, row, "o", color="#175fae", markersize=8, clip_on=False)
                axes.text(sum(rate.interval) / 2, row - 0.2, rate.fraction, ha="center")
        axes.set_yticks(range(len(rates)), list(rates), parse_math=False)
        axes.set(title=title, xlim=(0, 1), ylim=(len(rates) - 0.5, -0.7))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x", alpha=0.3)
    return figure
