"""A chart of counts, such as the tokens of each round."""

from collections.abc import Mapping

from toollab.display.chart import Chart, Panel, Span, round_ticks

ROOM_FOR_THE_FIGURE = 1.1


def bars(panels: Mapping[str, Mapping[str, float]]) -> Chart:
    """A panel for each title, with a bar for each of its labels. All are on one scale."""
    largest = max((count for counts in panels.values() for count in counts.values()), default=0)
    ticks = round_ticks(largest * ROOM_FOR_THE_FIGURE)
    drawn = [_panel(title, counts) for title, counts in panels.items()]
    return Chart(drawn, {tick: f"{tick:,g}" for tick in ticks})


def _panel(title: str, counts: Mapping[str, float]) -> Panel:
    spans = [Span(label, 0, count, note=f"{count:,g}") for label, count in counts.items()]
    return Panel(title, spans, ", ".join(f"{span.label}: {span.note}" for span in spans))
