"""The manual's few translated pages. Each section is one entry, less its blocks of code."""

import re

from toollab.language import Words

TRANSLATED_PAGES = ("in-brief.md", "cheat-sheet.md")
BETWEEN_ENTRIES = re.compile(r"(\n*^```.*?^```\n*|\n+(?=^## )|\n+\Z)", re.MULTILINE | re.DOTALL)


def entries_of(page: str) -> list[str]:
    """The English that a catalogue needs for this page."""
    return [text for text in BETWEEN_ENTRIES.split(page)[::2] if text]


def page_in(page: str, entries: Words) -> str:
    """The page, with each section that has a translation replaced."""
    return "".join(map(entries, BETWEEN_ENTRIES.split(page)))
