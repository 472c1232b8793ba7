"""The start page's notice of what toollab would not do to a learner's files unasked.

On a hub, nobody sees what `toollab start` prints. It is a cell, and not an output, so that it
stays when the page is run.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat.v4 import new_markdown_cell

from toollab.course.lesson_files import UnreadableLessonError, read_lesson, write_lesson
from toollab.course.overview import START_PAGE, escaped
from toollab.course.translation.lessons import keep_trust
from toollab.language import Words


def notice_of(
    outdated: Iterable[Path], spoiled: Iterable[Path], withdrawn: Mapping[str, str], tr: Words
) -> str:
    """As Markdown, or "" if there is nothing to tell. `withdrawn` has each kept copy's name."""
    parts = []
    if listed := _listed(outdated):
        parts += [
            tr("**There is a newer version of these files.** You worked on yours, so they stayed:"),
            listed,
        ]
    if listed := _listed(spoiled):
        parts += [tr("**These files are spoiled,** so a lesson or its check may fail:"), listed]
    if parts:
        parts.append(
            tr(
                "To get fresh ones, choose **File > New > Terminal**, and type `toollab update`. "
                "Yours are kept too, with `-yours-` in their names. Then restart the kernel of "
                "any lesson that is open."
            )
        )
    parts += [
        tr(
            "**{name} was withdrawn.** Your work is kept as {copy}.",
            name=escaped(name),
            copy=_link(kept),
        )
        for name, kept in withdrawn.items()
    ]
    return "\n".join(f"> {line}" for line in "\n\n".join(parts).splitlines())


def _listed(names: Iterable[Path]) -> str:
    return "\n".join(f"- {_link(name.as_posix())}" for name in names)


def _link(name: str) -> str:
    return f"[{escaped(name)}]({quote(name)})"


def post(notice: str, folder: Path) -> None:
    """Put it at the top of the start page, in place of any earlier one."""
    with suppress(UnreadableLessonError):  # `toollab doctor` names it
        page = read_lesson(folder / START_PAGE)
        new = [new_markdown_cell(notice, id=_id_of(notice))] if notice else []
        others = [cell for cell in page.cells if not is_a_notice(cell)]
        if [*new, *others] != page.cells:
            for cell in (cell for cell in others if cell.get("id") == _id_of(notice)):
                cell.id = new_markdown_cell().id  # no two cells may share one
            page.cells = [*new, *others]
            keep_trust(read_lesson(folder / START_PAGE), page)
            write_lesson(folder / START_PAGE, page)


def is_a_notice(cell: Any) -> bool:
    """One in which the learner has typed is theirs."""
    return str(cell.get("id")).startswith("notice-") and cell.id == _id_of(cell.source)


def _id_of(notice: str) -> str:
    return f"notice-{hashlib.sha256(ascii(notice).encode()).hexdigest()[:12]}"
