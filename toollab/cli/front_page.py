"""The website's first page, for someone who has never heard of the course."""

from pathlib import Path

from toollab.cli.places import FIRST_LESSON
from toollab.course.execute import read_lesson
from toollab.course.listing import by_part
from toollab.display.html import Html, tag

PAGE = """\
---
hide-toc: true
---
# toollab

Learn how a language model calls your code, one message at a time, with no key and nothing to install.

```{{raw}} html
{conversation}
{button}
```

{lessons}
[Install it on your computer, or read the manual](manual.md).
"""  # noqa: E501


def front_page(source: Path, running_course: str) -> str:
    """Markdown. `source` holds the lessons as they ran, and `running_course` is a link, if any."""
    to_read = f"notebooks/{Path(FIRST_LESSON).stem}.html"
    link = tag("a", "Start the course", href=running_course or to_read, **{"data-read": to_read})
    return PAGE.format(
        conversation=tag("div", _first_stepper(source / "notebooks"), css="tl-front"),
        button=tag("p", link, css="tl-run"),
        lessons=by_part(source / "notebooks", "notebooks/"),
    )


def _first_stepper(lessons: Path) -> Html:
    """Lesson 00's, so that the conversation is a real model's."""
    cells = read_lesson(lessons / FIRST_LESSON).cells
    pages = (
        x.get("data", {}).get("text/html", "") for one in cells for x in one.get("outputs", ())
    )
    return Html(next(page for page in pages if 'class="tl-rehearsed"' in page))
