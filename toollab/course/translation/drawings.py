"""The words in a lesson's drawings. Each drawing is one entry, with a line for each label."""

import re
from html import escape, unescape

from toollab.language import Words

LABEL = re.compile(r"(<(?:text|title)\b[^>]*>)([^<]+)")


def labels_of(drawing: str) -> str:
    """A drawing's entry."""
    return "\n".join(unescape(label) for _, label in LABEL.findall(drawing))


def redrawn(drawing: str, entries: Words, tag: str) -> str | None:
    """The drawing with its entry's lines for labels, or None if it has no entry that fits."""
    labels = entries.get(labels_of(drawing), "").splitlines()
    if not labels or len(labels) != len(LABEL.findall(drawing)):
        return None
    drawing = LABEL.sub(lambda found: found[1] + escape(labels.pop(0), quote=False), drawing)
    # A script that has no italics is hard to read when it is slanted.
    drawing = drawing.replace(
        "<svg ", f'<svg xml:lang="{tag}" style="font-synthesis-style:none" ', 1
    )
    return drawing.encode("ascii", "xmlcharrefreplace").decode()  # JupyterLite shows only ASCII
