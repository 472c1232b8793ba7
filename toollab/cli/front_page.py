"""The site's front page, which shows two of the lessons' own widgets."""

from pathlib import Path

from toollab.cli.folders import FIRST_LESSON
from toollab.course.lesson_files import read_lesson
from toollab.course.overview import by_part
from toollab.course.translation.catalogue import Catalogue
from toollab.display.html import Html, tag

TOKENS_LESSON = "21_inside_the_model.ipynb"


def front_page(source: Path, running_course: str, chosen: Catalogue) -> str:
    """Markdown. `source` holds the lessons as they ran, and `running_course` is a link, if any."""
    tr, lessons = chosen.for_python, source / "notebooks"
    to_read = f"notebooks/{Path(FIRST_LESSON).stem}.html"
    start = tag(
        "a", tr("Start the course"), href=running_course or to_read, **{"data-read": to_read}
    )
    parts = [
        "---\nhide-toc: true\n---\n# toollab",
        tr(
            "Learn how a language model calls your code, one message at a time, with no key and "
            "nothing to install."
        ),
        _raw(_output_with('class="tl-rehearsed"', lessons / FIRST_LESSON)),
        _raw(tag("p", start, css="tl-run")),
        tr(
            "## See why it called\n\nA model writes a call one token at a time, and each token has "
            "a chance. These are a real model's. Tick a clause to add it to the tool's "
            "description, and watch the chance of a call move. [Lesson 21]({lesson}) explains it.",
            lesson="notebooks/" + TOKENS_LESSON,
        ),
        _raw(_output_with('type="checkbox"', lessons / TOKENS_LESSON)),
        by_part(lessons, tr, "notebooks/"),
        tr(
            "[Install it on your computer](docs/in-brief.md), keep the "
            "[cheat sheet](docs/cheat-sheet.md) at hand, or [read the manual](manual.md)."
        ),
    ]
    return "\n\n".join(parts) + "\n"


def _raw(html: Html) -> str:
    return f"```{{raw}} html\n{html}\n```"


def _output_with(mark: str, lesson: Path) -> Html:
    """A lesson's own, so that it is a real model's."""
    cells = read_lesson(lesson).cells
    pages = (
        x.get("data", {}).get("text/html", "") for one in cells for x in one.get("outputs", ())
    )
    return tag("div", Html(next(page for page in pages if mark in page)), css="tl-front")
