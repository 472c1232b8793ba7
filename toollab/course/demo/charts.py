"""The lessons' own charts: counts such as tokens, and when each call ran."""

import math
from collections.abc import Mapping, Sequence

from toollab.display.chart import Chart, Panel, Span, round_ticks

ROOM_FOR_THE_FIGURE = 1.1

Run = tuple[str, float, float]  # a name, and the seconds at which it started and ended


def bars(panels: Mapping[str, Mapping[str, float]]) -> Chart:
    """A panel for each title, with a bar for each of its labels. All are on one scale."""
    largest = max((count for counts in panels.values() for count in counts.values()), default=0)
    ticks = round_ticks(largest * ROOM_FOR_THE_FIGURE)
    drawn = [_bars(title, counts) for title, counts in panels.items()]
    return Chart(drawn, {tick: f"{tick:,g}" for tick in ticks})


def _bars(title: str, counts: Mapping[str, float]) -> Panel:
    spans = [Span(label, 0, count, note=f"{count:,g}") for label, count in counts.items()]
    return Panel(title, spans, ", ".join(f"{span.label}: {span.note}" for span in spans))


def timelines(runs: Mapping[str, Sequence[Run]]) -> Chart:
    """A panel for each title, with a bar for each (name, started, ended). Each starts at zero."""
    panels = [Panel(title, _from_zero(each), _in_words(each)) for title, each in runs.items()]
    longest = max((span.end for panel in panels for span in panel.spans), default=0)
    return Chart(panels, {tick: f"{tick:g} s" for tick in round_ticks(longest)})


def _from_zero(runs: Sequence[Run]) -> list[Span]:
    zero = min((started for _, started, _ in runs), default=0)
    return [Span(name, started - zero, ended - zero) for name, started, ended in sorted(runs)]


def _in_words(runs: Sequence[Run]) -> str:
    groups: list[list[str]] = []
    busy_until = -math.inf
    for name, started, ended in sorted(runs, key=lambda run: run[1]):
        if started >= busy_until:
            groups.append([])
        groups[-1].append(name)
        busy_until = max(busy_until, ended)
    return ", then ".join(" beside ".join(sorted(group)) for group in groups) or "nothing ran"
