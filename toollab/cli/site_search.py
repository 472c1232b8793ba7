"""A Sphinx extension that gives the site's search each section's text.

Sphinx's own search finds no word inside Chinese, and shows no excerpt when opened from a folder.
"""

import json
from pathlib import Path
from typing import Any

from docutils import nodes


def setup(app: Any) -> None:
    """Sphinx calls this."""
    sections: list[dict[str, str]] = []

    def collect(app: Any, page: Any, name: str) -> None:
        title = app.env.titles[name].astext()
        for section in page.findall(nodes.section):
            heading, *rest = section.children
            sections.append(
                {
                    "title": " › ".join(dict.fromkeys([title, heading.astext()])),
                    "address": f"{name}.html#{section['ids'][0]}",
                    "text": " ".join(" ".join(map(_text_of, rest)).split()),
                }
            )

    def write(app: Any, error: Exception | None) -> None:
        index = Path(app.outdir, "searchindex.js")
        index.write_text(f"searchIn({json.dumps(sections)});", encoding="utf-8")

    app.connect("doctree-resolved", collect)
    app.connect("build-finished", write)


def _text_of(node: Any) -> str:
    if isinstance(node, nodes.section | nodes.raw | nodes.comment):
        return ""
    if isinstance(node, nodes.TextElement | nodes.Text):
        return str(node.astext())
    return " ".join(map(_text_of, node.children))
