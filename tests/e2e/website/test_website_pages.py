"""The pages to read, whose lessons were run in one kernel. `.ci/browser` runs these."""

import pytest

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import read_lesson
from toollab.course.overview import START_PAGE

pytestmark = pytest.mark.edition
LESSONS = [path for path in lessons_in(shipped_lessons()) if path.name != str(START_PAGE)]
TEXTS = """(cells) => cells.map((cell) => [...cell.querySelectorAll(".cell_output > .output")]
  .filter((output) => output.matches(".stream, .stderr, .text_plain"))
  .map((output) => output.textContent).join(" "))"""


def plain_text_of(output):
    if output.output_type == "stream":
        return output.text
    return output.data["text/plain"] if list(output.get("data", ())) == ["text/plain"] else ""


def test_each_page_prints_what_its_lesson_does_in_a_kernel_of_its_own(page, built):
    for path in LESSONS:
        page.goto((built / f"notebooks/{path.stem}.html").as_uri())
        shown = page.locator("article .cell").evaluate_all(TEXTS)
        cells = [cell for cell in read_lesson(path).cells if cell.cell_type == "code"]
        for cell, text in zip(cells, shown, strict=True):
            if "nbval-ignore-output" not in cell.metadata.get("tags", ()):
                committed = " ".join(map(plain_text_of, cell.outputs))
                assert text.split() == committed.split(), f"{path.name}:\n{cell.source}"


def test_each_languages_page_has_its_own_labels_and_verdicts(built):
    for path in (path for path in LESSONS if path.name[0].isdigit()):
        english, chinese = (
            (built / place / f"{path.stem}.html").read_text(encoding="utf-8")
            for place in ("notebooks", "zh/notebooks")
        )
        assert english.count("Not attempted.") == chinese.count("尚未作答。") >= 3, path.name
