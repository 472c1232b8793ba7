"""A page's own styles must not reach the outputs of the lessons in it."""

import re

from samples import ROOT

PACKAGE = ROOT / "toollab"
GIVEN = r"""(?:css=|className: |className = |class=)["']([\w -]+)["']"""


def found(pattern, *parts):
    paths = [path for part in parts for path in (PACKAGE / part).rglob("*")]
    sources = [path for path in paths if path.suffix in (".py", ".js", ".css", ".html")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    return {name for names in re.findall(pattern, text) for name in names.split()}


def test_no_output_has_a_class_that_a_page_gives_its_own_parts():
    of_pages = found(GIVEN, "browser", "cli") - {"tl-rehearsed"}  # the front page looks for that
    of_outputs = found(r"\b(?:tl|toollab)-[\w-]+", "display", "widgets", "course", "labs")
    assert {"toollab-bar", "tl-replay"} <= of_pages
    assert "tl-bar" in of_outputs
    assert of_pages & of_outputs == set()


def test_each_of_the_bars_rules_stays_within_the_bar():
    script = (PACKAGE / "browser/extension/static/bar.js").read_text(encoding="utf-8")
    style = re.sub(r"@media.*?\{", "", script.split("STYLE = `")[1].split("`")[0])
    selectors = re.findall(r"([^{}]+)\{", re.sub(r"\(.*\)(?= \{)", "", style))
    starts = {re.match(r"\s*([.\w-]*)", one)[1] for each in selectors for one in each.split(",")}
    assert starts == {".toollab-bar"}
