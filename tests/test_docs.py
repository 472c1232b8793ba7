"""The code in the README and docs runs, and what they point at exists."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from toollab.cli import main
from toollab.cli.commands import _parser
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course import checking
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import read_lesson
from toollab.models.providers import PROVIDERS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need the network, a live model or minutes. Other tests and the .ci scripts run them.
ONLY_PARSED = {"bundle", "site", "record", "model", "refresh"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [x for x in PAGES if blocks(x, "python")], ids=lambda x: x.name)
def test_python(unset, page):
    main(["start", "--no-launch", str(unset)])
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], check=True)


def test_commands(unset, monkeypatch):
    monkeypatch.setattr(checking, "_registered", checking.exercises())  # forget the example's later
    shutil.copytree(ROOT / "docs/example-lessons", "example-lessons")
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("toollab ")]
    assert commands
    for words in commands:
        _parser().parse_args(words)
        assert words[0] in ONLY_PARSED or main(words) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda x: x.name)
def test_links(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_guide_names_real_cells():
    guide = (ROOT / "docs/instructor-guide.md").read_text(encoding="utf-8")
    cited = re.findall(r'\| (\d\d) \| "(.+)" \|', guide)
    assert cited
    for number, heading in cited:
        (path,) = lessons_in(shipped_lessons(), [number])
        assert any(f"## {heading}" in cell.source for cell in read_lesson(path).cells)


def test_the_provider_table_is_current():
    table = (ROOT / "docs/models.md").read_text(encoding="utf-8")
    for name, provider in PROVIDERS.items():
        if provider.key_variable:
            assert re.search(f"`{name}`.*`{provider.key_variable}`.*`{provider.model}`", table)
