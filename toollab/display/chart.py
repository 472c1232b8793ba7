"""Small charts, drawn as SVG so that they need no plotting library."""

import math
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toollab.display.html import Html, page, tag
from toollab.text import printable

BLUE, GRID, INK = "#175fae", "#dddddd", "#222222"
TOP, ROW, BOTTOM, RIGHT, AXIS = 34, 36, 30, 26, 250  # in pixels
LETTER = 7.5  # a generous width for one, as an image cannot measure its own text


@dataclass(frozen=True)
class Span:
    """One row of a panel. It is a bar, or with a `point`, a line with a dot on it."""

    label: str
    start: float = 0.0
    end: float = 0.0
    point: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Panel:
    """Rows that share an axis. `words` say the same, for a screen reader or a terminal."""

    title: str
    spans: Sequence[Span]
    words: str


@dataclass(frozen=True)
class Chart:
    """Panels on one scale, which runs from zero to the last of `ticks`."""

    panels: Sequence[Panel]
    ticks: dict[float, str]
    caption: str = ""

    def __repr__(self) -> str:
        lines = [f"{panel.title}: {panel.words}" for panel in self.panels]
        return printable("\n".join([*lines, self.caption]).strip())

    def _repr_html_(self) -> str:
        return page(*map(self._image, self.panels), self.caption and tag("p", self.caption))

    def _image(self, panel: Panel) -> Html:
        # An image, because JupyterLab strips inline SVG from a notebook that it does not trust.
        encoded = b64encode(self.svg(panel).encode()).decode()
        source, words = f"data:image/svg+xml;base64,{encoded}", f"{panel.title}: {panel.words}"
        return Html(tag("img", src=source, alt=words, css="tl-chart").removesuffix("</img>"))

    def svg(self, panel: Panel) -> str:
        """One panel, as the text of an SVG file."""
        labels = [span.label for each in self.panels for span in each.spans]
        left = 20 + LETTER * max(map(_width, labels), default=0)
        width = max(left + AXIS + RIGHT, 20 + LETTER * _width(panel.title))
        floor = TOP + ROW * len(panel.spans)

        def x(value: float) -> float:
            return left + AXIS * value / max(self.ticks)

        parts = [
            _shape("rect", width=width, height=floor + BOTTOM, fill="white"),
            _text(panel.title, 10, 20, "start", font_weight="bold"),
        ]
        for value, name in self.ticks.items():
            parts.append(_shape("line", x1=x(value), x2=x(value), y1=TOP, y2=floor, stroke=GRID))
            parts.append(_text(name, x(value), floor + 18, "middle"))
        for row, span in enumerate(panel.spans):
            y = TOP + ROW * (row + 0.6)
            parts += [_text(span.label, left - 10, y + 4, "end"), *_marks(span, x, y)]
        font = {"font_family": "sans-serif", "font_size": 13}
        size = {"width": width, "height": floor + BOTTOM}
        return _shape("svg", *parts, xmlns="http://www.w3.org/2000/svg", **size, **font)


def round_ticks(largest: float) -> list[float]:
    """At most six round numbers, from zero to at least this."""
    largest = largest or 1
    power = 10 ** math.floor(math.log10(largest / 5))
    step = next(power * n for n in (1, 2, 5, 10) if power * n * 5 >= largest)
    return [step * n for n in range(math.ceil(largest / step) + 1)]


def _marks(span: Span, x: Callable[[float], float], y: float) -> list[Html]:
    start, end = x(span.start), x(span.end)
    if span.point is None:
        bar = _shape("rect", x=start, y=y - 9, width=end - start, height=18, fill=BLUE)
        return [bar, _text(span.note, end + 6, y + 4, "start")]
    return [
        _shape("line", x1=start, x2=end, y1=y, y2=y, stroke=BLUE, stroke_width=2),
        _shape("circle", cx=x(span.point), cy=y, r=5, fill=BLUE),
        _text(span.note, (start + end) / 2, y - 9, "middle"),
    ]


def _width(text: str) -> int:
    """In letters. Chinese ones are twice as wide."""
    return sum(1 if letter.isascii() else 2 for letter in text)


def _text(words: str, x: float, y: float, anchor: str, **style: str) -> Html:
    return _shape("text", printable(words), x=x, y=y, text_anchor=anchor, fill=INK, **style)


def _shape(name: str, *children: object, **attributes: object) -> Html:
    written = {
        key.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for key, value in attributes.items()
    }
    return tag(name, *children, **written)
