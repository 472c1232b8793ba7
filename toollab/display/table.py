"""Rows of text as a table."""

from collections.abc import Sequence

from toollab.display.html import Html, tag


def table(rows: Sequence[Sequence[str]]) -> Html:
    """The first row holds the headings."""
    head = tag("tr", *(tag("th", cell) for cell in rows[0]))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows[1:])
    return tag("table", tag("thead", head), tag("tbody", *body), style="overflow-wrap:normal")
