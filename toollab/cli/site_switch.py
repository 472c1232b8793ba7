"""A Sphinx extension that links each page to the same page in the other languages."""

from typing import Any
from urllib.parse import quote

from toollab.browser.languages import pages_of
from toollab.course.translation.catalogue import catalogue, languages
from toollab.display.html import tag


def setup(app: Any) -> None:
    """Sphinx calls this."""
    app.connect("html-page-context", _add_the_switch)


def _add_the_switch(app: Any, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    offered = [catalogue(code) for code in languages()]
    (here,) = (one for one in offered if one.locale == app.config.language)
    root = "../" * f"{pages_of(here.code)}{page}".count("/")
    links = (
        tag("a", one.name, href=f"{root}{pages_of(one.code)}{quote(page)}.html", lang=one.tag)
        for one in offered
        if one is not here
    )
    context["language_switch"] = tag("nav", *links, css="tl-languages")
