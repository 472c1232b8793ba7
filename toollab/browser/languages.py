"""What a browser fetches to show the course in another language. languages.js applies it."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from toollab.browser.lessons import reworded
from toollab.course.lesson_files import read_lesson
from toollab.course.overview import by_part
from toollab.course.translation.catalogue import Catalogue, catalogue, languages
from toollab.course.translation.lessons import translate, write_drawings
from toollab.language import ENGLISH, Words, as_saved
from toollab.text import Json, dumps


def pages_of(code: str) -> str:
    """Where a language's pages to read are, within the site."""
    return "" if code == ENGLISH else f"{code}/"


def offered() -> Json:
    """For the page's switch."""
    return {code: {"name": catalogue(code).name, "pages": pages_of(code)} for code in languages()}


def write_languages(folder: Path, lessons: Path) -> None:
    """One file for each. The lesson folder stays English, and gains each language's drawings."""
    folder.mkdir(parents=True, exist_ok=True)
    for chosen in map(catalogue, languages()[1:]):
        texts = dict(_texts(lessons, chosen, write_drawings(lessons, chosen)))
        texts[by_part(lessons, Words())] = by_part(lessons, chosen.for_python)
        language = {
            "code": chosen.code,
            "tag": chosen.tag,
            "words": chosen.for_javascript,
            "texts": texts,
            "saved": as_saved(chosen.code, chosen.for_python),
        }
        content = gzip.compress(dumps(language).encode(), mtime=0)
        (folder / f"{chosen.code}.bin").write_bytes(content)


def _texts(lessons: Path, chosen: Catalogue, drawn: list[str]) -> Iterator[tuple[str, str]]:
    """Each translated cell, as a computer shows it and as a browser does."""
    for path in sorted(lessons.glob("*.ipynb")):
        english, other = read_lesson(path), read_lesson(path)
        translate(other, chosen, drawn, originals={})
        in_a_browser = reworded(english.cells, Words()), reworded(other.cells, chosen.entries)
        for ours, theirs, *both in zip(english.cells, other.cells, *in_a_browser, strict=True):
            if ours.source != theirs.source:
                yield ours.source, theirs.source
                yield both[0], both[1]
