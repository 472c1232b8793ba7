"""No translation drifts from its English. `python scripts/translations.py` lists what to redo."""

import re
from collections import Counter
from functools import cache

import pytest
import translations
from markdown_it import MarkdownIt

from toollab.browser.lessons import IN_A_BROWSER
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import course_lessons, read_lesson
from toollab.course.translation.catalogue import catalogue, languages

english = cache(lambda: {one.id: one.locations for one in translations.english() if one.id})
MARKDOWN = MarkdownIt().enable("table")
BOLD = re.compile(r"\*\*(.+?)\*\*")


@pytest.fixture(params=languages()[1:])
def chosen(request):
    return catalogue(request.param)


def found_in(*endings):
    return [
        text for text, places in english().items() if any(x.endswith(endings) for x, _ in places)
    ]


def parts_of(markdown):
    """What a translation must have just as often as its original."""
    parts = Counter()
    for block in MARKDOWN.parse(markdown):
        if block.type in ("heading_open", "tr_open", "list_item_open", "td_open", "fence"):
            parts[block.tag, block.content] += 1
        for token in block.children or ():
            if token.type in ("link_open", "image"):
                parts[token.attrs.get("href") or token.attrs["src"]] += 1
    return parts


def code_spans(text):
    return set(re.findall(r"`[^`\n]+`", text))


def test_every_text_has_a_current_entry_and_no_entry_is_left_over(chosen):
    assert [text for text in english() if text not in chosen.entries] == []
    assert [text for text in chosen.entries if text not in english()] == []
    assert set(found_in(".py")) <= set(chosen.for_python)
    assert set(found_in(".js")) == set(chosen.for_javascript)


def test_each_entry_keeps_its_code_spans_numbers_and_placeholders(chosen):
    for text, translated in chosen.entries.items():
        assert code_spans(translated) == code_spans(text), translated
        numbers = re.findall(r"\d+(?:[.,:]\d+)*%?", text)
        assert [number for number in numbers if number not in translated] == [], translated
        names = (set(re.findall(r"\{(\w+)[:}]", one)) for one in (text, translated))
        assert next(names) == next(names), translated


def test_each_entry_keeps_its_headings_lists_tables_links_and_figures(chosen):
    for text in found_in(".ipynb", ".md", "front_page.py"):
        assert parts_of(chosen.entries(text)) == parts_of(text), chosen.entries(text)


def test_no_bold_text_is_broken_by_the_punctuation_beside_it(chosen):
    for text in found_in(".ipynb", ".md", "lessons.py"):
        shown = re.sub(
            "<code.*?</code>", "", MARKDOWN.render(chosen.entries(text)), flags=re.DOTALL
        )
        assert "**" not in shown


def test_each_button_that_is_named_exists_under_that_name(chosen):
    labels, named = set(found_in(".py", ".js")) - {"Try:"}, set()
    for text in found_in(".ipynb", ".md", "lessons.py"):
        for label in labels.intersection(BOLD.findall(text)):
            assert chosen.entries[label] in BOLD.findall(chosen.entries(text)), text
            named.add(label)
    assert {"Step", "Get a live model", "Edit…", "Download my work", "Update"} <= named


def test_what_a_browser_rewords_is_in_the_translated_cell(chosen):
    for path in lessons_in(shipped_lessons()):
        for cell in read_lesson(path).cells:
            for old in [*cell.metadata.get(IN_A_BROWSER, ()), "**Try:**"]:
                translated = chosen.entries(cell.source)
                assert translated.count(chosen.entries[old]) == cell.source.count(old), translated


def test_each_drawing_has_a_line_for_each_label(chosen):
    for text in found_in(".svg"):
        assert len(chosen.entries[text].splitlines()) == len(text.splitlines()), text


def test_the_start_page_has_each_title_and_exercise(chosen):
    for lesson in course_lessons():
        assert {lesson.title, *lesson.exercises.values()} <= set(chosen.for_python)


def test_the_written_pages_are_current(chosen):
    for path, text in translations.pages(chosen.code).items():
        assert path.read_text(encoding="utf-8") == text
        for target in (part for part in parts_of(text) if isinstance(part, str)):
            assert (path.parent / target).exists()
