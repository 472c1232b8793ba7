"""The start page's table of progress."""

import pytest

from toollab.course import check
from toollab.course.overview import overview

DAMAGE = ["", "{", "[]", "\0\0", '{"kind": "%s", "format": 1, "files": 3, "exercises": 3}']


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_start_page_explains_damaged_progress(unset, damage):
    (unset / "progress.json").write_text(damage.replace("%s", "progress file"))
    for shown in (repr(overview()), overview()._repr_html_()):
        assert "To start a new one, rename it." in shown
        assert "Your first tool call" in shown
        assert "0 of 3" not in shown


def test_the_start_page_dates_its_progress(unset):
    check("trim-honestly", lambda xs: {"items": xs[:5], "total": len(xs)})
    page = overview()
    assert f"as it was on {page.read_at:%d %B %Y at %H:%M}" in page._repr_html_()
    assert "match-a-city" not in page._repr_html_()
