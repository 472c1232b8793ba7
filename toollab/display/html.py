"""Building HTML in which text stays text: whatever is not `Html` is escaped."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from toollab.language import tr
from toollab.text import sendable, space_after


def in_one_line(css: str) -> str:
    """Each output carries a copy, so it goes without its comments and its layout."""
    css = re.sub(r"/\*.*?\*/", "", css, flags=re.DOTALL)
    return re.sub(r"\s*([{};,])\s*|(:) ", r"\1\2", css).replace(";}", "}")


MOST_COLUMNS_IN_A_NARROW_WINDOW = 3
PAGE_CSS = in_one_line(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))


class Html(str):
    """Markup that we made."""


def join(*children: object) -> Html:
    """These, one after another. Empty ones are left out."""
    return Html("".join(_escaped(child) for child in children if child))


def _escaped(child: object) -> str:
    return child if isinstance(child, Html) else escape(sendable(str(child)))


def tag(name: str, *children: object, css: str = "", **attributes: str) -> Html:
    """An element. `css` is its class."""
    pairs = ({"class": css} if css else {}) | attributes
    written = "".join(f' {key}="{escape(value)}"' for key, value in pairs.items())
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def box(title: str, *children: object, css: str = "") -> Html:
    """A framed note that starts with a bold title."""
    return tag("div", tag("b", title), space_after(title), *children, css=f"tl-box {css}".strip())


def folded(summary: str, *children: object) -> Html:
    """Details that stay closed until they are clicked."""
    return tag("details", tag("summary", summary), *children)


def pair(left: object, right: object) -> Html:
    """Two columns."""
    return tag("div", tag("div", left), tag("div", right), css="tl-pair")


def run_again(sentence: str, label: str) -> Html:
    """A note with a button, on which the extension runs the notebook down to this cell."""
    return tag("div", tag("button", label, type="button"), " ", sentence, css="tl-run-again")


def needs_kernel(missing: str) -> Html:
    """What ends the saved form of a widget."""
    sentence = tr(
        "This is a saved view. To get {missing}, run the lesson's cells.", missing=missing
    )
    return run_again(sentence, tr("Run the lesson to here"))


def panel(*children: object) -> Html:
    """The wrapper under which our styles apply."""
    # The last two classes stop MathJax from reading "$5 or $6" as a formula.
    return tag("div", *children, css="tl tex2jax_ignore mathjax_ignore")


def page(*children: object) -> Html:
    """A cell's output, which brings its own styles."""
    return join(Html(f"<style>{PAGE_CSS}</style>"), panel(*children))


def table(rows: Sequence[Sequence[str]]) -> Html:
    """The first row holds the headings."""
    head = tag("tr", *(tag("th", cell) for cell in rows[0]))
    body = (tag("tr", *map(_cell, rows[0], row)) for row in rows[1:])
    css = "tl-wide" if len(rows[0]) > MOST_COLUMNS_IN_A_NARROW_WINDOW else ""
    whole = tag("table", tag("thead", head), tag("tbody", *body), css=css)
    return tag("div", whole, css="tl-table")


def _cell(heading: str, text: str) -> Html:
    # A narrow window stacks a wide table's cells, each under its own copy of the heading.
    return tag("td", text, title=heading.replace("\n", " "))
