"""The labs' reports as HTML."""

from collections.abc import Iterable, Sequence

from toollab.labs.review import LIMITS, Finding
from toollab.widgets.html import Html, box, join, tag


def findings_html(findings: Iterable[Finding]) -> Html:
    boxes = [
        box(f"{x.tool}:", x.message, tag("small", f"{x.rule} · see lesson {x.lesson}"))
        for x in findings
    ]
    return join(*boxes or [box("No findings.", css="tl-good")], tag("small", LIMITS))


def table(rows: Sequence[Sequence[str]]) -> Html:
    head = tag("tr", *(tag("th", cell) for cell in rows[0]))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows[1:])
    return tag("table", tag("thead", head), tag("tbody", *body), style="overflow-wrap:normal")
