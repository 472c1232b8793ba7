"""Rows of text as a table."""

from collections.abc import Sequence

from toollab.display.html import Html, tag

MOST_COLUMNS_IN_A_NARROW_WINDOW = 3


def table(rows: Sequence[Sequence[str]]) -> Html:
    """The first row holds the headings."""
    head = tag("tr", *(tag("th", cell) for cell in rows[0]))
    body = (tag("tr", *map(_cell, rows[0], row)) for row in rows[1:])
    css = "tl-wide" if len(rows[0]) > MOST_COLUMNS_IN_A_NARROW_WINDOW else ""
    whole = tag("table", tag("thead", head), tag("tbody", *body), css=css)
    return tag("div", whole, css="tl-table")


def _cell(heading: str, text: str) -> Html:
    # A narrow window stacks a wide table's cells, each under its own copy of the heading.
    return tag("td", text, title=heading)
