"""A page has no Python at hand, so a few rules are written twice. Each pair runs the same cases."""

import copy
import shutil
from pathlib import Path

import nbformat
import pytest
from edition import static_files
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from samples import ROOT, logprob, with_tokens

from toollab import Step
from toollab.course.folder import LessonFolder
from toollab.course.translation.catalogue import Catalogue
from toollab.course.translation.lessons import translate
from toollab.language import Words
from toollab.widgets.token_view import as_html

PACKAGE = ROOT / "toollab"


@pytest.fixture(scope="module")
def extensions(browser, tmp_path_factory):
    """A page beside both extensions, which are laid out as they are when installed."""
    folder = tmp_path_factory.mktemp("extensions")
    shutil.copytree(PACKAGE / "widgets/extension", folder / "toollab")
    shutil.copytree(PACKAGE / "browser/extension", folder / "toollab-browser")
    config = '<script id="jupyter-config-data" type="application/json">{}</script>'
    (folder / "index.html").write_text(config)
    with static_files(folder) as server, browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.add_script_tag(path=PACKAGE / "widgets/tokens.js")
        page.add_script_tag(content="let WORDS;")
        page.add_script_tag(path=PACKAGE / "cli/site_assets/language.js")
        yield page


def call(page, module, function, *arguments):
    script = "async ([module, name, given]) => (await import(module))[name](...given)"
    return page.evaluate(script, [module, function, list(arguments)])


TABLE_BEFORE_AND_AFTER = """(html) => {
  const root = Object.assign(document.createElement("div"), { innerHTML: html });
  const read = () => ({
    texts: [...root.querySelectorAll("tbody td")].map((cell) => cell.textContent),
    written: [...root.querySelectorAll("tbody b")].map((mark) => !mark.hidden),
    bars: [...root.querySelectorAll(".tl-bar")].map((bar) =>
      parseFloat(bar.style.getPropertyValue("--share"))),
  });
  const fromPython = read();
  wakeTokens(root.querySelector(".tl-tokens"));
  return [fromPython, read()];
}"""


@pytest.mark.parametrize(
    "chances",
    [
        [1.0],
        [0.995, 0.005],
        [0.9949, 0.0049],
        [0.625, 0.125, 0.025],  # Python's round() would take each half to the even side
        [0.575, 0.285, 0.015],  # times 100, the first two fall just short of a half
        [0.02, 0.3, 0.1],
        [1e-9, 0.4],
    ],
    ids=str,
)
def test_a_tokens_table_of_alternatives(extensions, chances):
    token = logprob(" t0", chances[0], {f" t{n}": chance for n, chance in enumerate(chances)})
    html = as_html({("A reply",): Step("recorded", reply=with_tokens(token))})
    python, javascript = extensions.evaluate(TABLE_BEFORE_AND_AFTER, html)
    assert len(python["written"]) == len(chances)
    assert javascript == python | {"bars": pytest.approx(python["bars"], abs=0.051)}
    assert python["texts"][1::3] == python["texts"][2::3]  # at 1, a token is drawn by its chance
    assert sum(python["bars"][::2]) == pytest.approx(100, abs=0.2)


COPIES = {
    "30_library.ipynb": "30-yours-1.ipynb",
    "7-loops.ipynb": "7-yours-1.ipynb",
    "31 two words.ipynb": "31-yours-1.ipynb",
    "2d_plots.ipynb": "2d_plots-yours-1.ipynb",
    "32.ipynb": "32-yours-1.ipynb",
    "３３_循环.ipynb": "３３-yours-1.ipynb",
    "30_checks.py": "30_checks-yours-1.py",
    "data/v1.2/rows.tar.gz": "data/v1.2/rows.tar-yours-1.gz",
    "data/v1.2/NOTES": "data/v1.2/NOTES-yours-1",
}


@pytest.fixture(scope="module")
def folder_that_was_reset(tmp_path_factory):
    """Each of those files was handed out, changed by the learner, and then reset."""
    root = tmp_path_factory.mktemp("reset")
    nbformat.write(new_notebook(), root / "original")
    folder, names = LessonFolder(root / "lessons"), list(map(Path, COPIES))
    folder.adopt(dict.fromkeys(names, root / "original"))
    folder.fill()
    for name in COPIES:
        mine = nbformat.writes(new_notebook(cells=[new_code_cell(f"mine: {name}")]))
        (folder.path / name).write_text(mine, encoding="utf-8")
    list(folder.renew(names))
    return folder.path


@pytest.mark.parametrize(("name", "kept"), COPIES.items())
def test_the_name_of_a_learners_copy(extensions, folder_that_was_reset, name, kept):
    assert f"mine: {name}" in (folder_that_was_reset / kept).read_text(encoding="utf-8")
    assert call(extensions, "/toollab/static/versions.js", "copyName", name, 1) == kept


CHINESE, FRENCH = {"Two\nlines": "两\n行"}, {"Two\nlines": "Deux\nlignes"}
WAS_TRANSLATED = {"translation": {"english": "Two\nlines", "shown": "两\n行"}}
OUTDATED = {"translation": {"english": "Old", "shown": "旧"}}


@pytest.mark.parametrize(
    ("cell", "texts", "shown"),
    [
        (new_markdown_cell("Two\nlines"), CHINESE, "两\n行"),
        (new_markdown_cell("两\n行", metadata=WAS_TRANSLATED), CHINESE, "两\n行"),
        (new_markdown_cell("两\n行", metadata=WAS_TRANSLATED), FRENCH, "Deux\nlignes"),
        (new_markdown_cell("两\n行", metadata=WAS_TRANSLATED), {}, "Two\nlines"),
        (new_markdown_cell("我的话", metadata=WAS_TRANSLATED), {}, "我的话"),
        (new_markdown_cell("Two\nlines", metadata=WAS_TRANSLATED), FRENCH, "Deux\nlignes"),
        (new_markdown_cell("两", metadata={"translation": {"shown": "两"}}), {}, "两"),
        (new_markdown_cell("两\n行"), {}, "Two\nlines"),
        (new_markdown_cell("两\n行"), CHINESE, "两\n行"),
        (new_markdown_cell("两\n行"), FRENCH, "Deux\nlignes"),
        (new_markdown_cell("旧", metadata=OUTDATED), CHINESE, "Old"),
        (new_markdown_cell("constructor"), CHINESE, "constructor"),
        (new_code_cell("Two\nlines"), CHINESE, "Two\nlines"),
    ],
)
def test_putting_a_cell_into_a_language(extensions, cell, texts, shown):
    notebook = new_notebook(cells=[copy.deepcopy(cell)])
    module = "/toollab-browser/static/languages.js"
    originals = {shown: english for english, shown in CHINESE.items()}
    javascript = call(extensions, module, "translate", notebook, {"texts": texts}, originals)
    translate(notebook, Catalogue("xx", "xx", *[Words(texts)] * 4), [], originals)
    assert notebook.cells[0].source == shown
    assert javascript == notebook


@pytest.mark.parametrize(
    ("english", "values", "shown"),
    [
        ("Step", {}, "单步"),
        ("Not translated", {}, "Not translated"),
        ("{n} of {in_all}", {"n": 0, "in_all": 4}, "共 4 条，第 0 条"),
        ("Kept as {copy}.", {"copy": "{n} $& $1"}, "Kept as {n} $& $1."),
        ("No values for {these}", {}, "No values for {these}"),
    ],
)
def test_a_label(extensions, english, values, shown):
    words = {"Step": "单步", "{n} of {in_all}": "共 {in_all} 条，第 {n} 条"}
    module = "/toollab/static/language.js"
    call(extensions, module, "speak", {"tag": "zh", "words": words})
    on_the_website = "([words, ...given]) => (WORDS = words) && tr(...given)"
    assert Words(words)(english, **values) == shown
    assert call(extensions, module, "tr", english, values) == shown
    assert extensions.evaluate(on_the_website, [words, english, values]) == shown
