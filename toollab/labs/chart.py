"""Rates with their intervals, as a chart that needs no plotting library."""

from toollab.display.chart import Chart, Panel, Span
from toollab.labs.statistics import Rate

PERCENTAGES = {quarter / 4: f"{quarter * 25}%" for quarter in range(5)}


def chart_of(panels: dict[str, dict[str, Rate]], caption: str = "") -> Chart:
    """A panel for each title, with a line for each of its rates."""
    return Chart([_panel(title, rates) for title, rates in panels.items()], PERCENTAGES, caption)


def _panel(title: str, rates: dict[str, Rate]) -> Panel:
    words = ", ".join(f"{name} {rate.fraction}" for name, rate in rates.items())
    return Panel(title, [_span(name, rate) for name, rate in rates.items()], words)


def _span(name: str, rate: Rate) -> Span:
    if not rate.total:
        return Span(name, note=f"none to count{'*' if rate.left_out else ''}")
    return Span(name, *rate.interval, rate.value, rate.fraction)
