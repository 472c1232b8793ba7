"""Building HTML in which text stays text: whatever is not `Html` is escaped."""

from html import escape
from pathlib import Path

from toollab.jsontext import sendable

PAGE_CSS = Path(__file__).with_name("page.css").read_text(encoding="utf-8").replace("\n", "")


class Html(str):
    """Markup that we made."""


def join(*children: object) -> Html:
    texts = (x if isinstance(x, Html) else escape(sendable(str(x))) for x in children if x)
    return Html("".join(texts))


def tag(name: str, *children: object, css: str = "", **attributes: str) -> Html:
    pairs = ({"class": css} if css else {}) | attributes
    written = "".join(f' {key}="{escape(value)}"' for key, value in pairs.items())
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def box(title: str, *children: object, css: str = "") -> Html:
    return tag("div", tag("b", title), " ", *children, css=f"tl-box {css}".strip())


def folded(summary: str, *children: object) -> Html:
    return tag("details", tag("summary", summary), *children)


def pair(left: object, right: object) -> Html:
    return tag("div", tag("div", left), tag("div", right), css="tl-pair")


def panel(*children: object) -> Html:
    # The last two classes stop MathJax from reading "$5 or $6" as a formula.
    return tag("div", *children, css="tl tex2jax_ignore mathjax_ignore")


def page(*children: object) -> Html:
    """A cell's output, which brings its own styles."""
    return join(Html(f"<style>{PAGE_CSS}</style>"), panel(*children))
