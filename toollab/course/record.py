"""Recording a lesson: keeping exactly the replies that it asks for."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from toollab.course.execute import REHEARSE, execute, read_lesson
from toollab.course.own import import_judges
from toollab.course.solutions import filled_in
from toollab.course.tries import as_explored
from toollab.course.writers import chosen_model, find_writer
from toollab.errors import CommandError
from toollab.files import lock_for, replace_file
from toollab.models.names import SHORT_NAMES
from toollab.models.recordings import FOLDER, read_file
from toollab.models.settings import RECORDED_FIRST

RESUMES = "Then record again. The replies so far are kept, and it goes on from there."


def record(path: Path) -> int:
    """Record what is missing, and return how many replies are kept."""
    folder = path.parent.resolve() / FOLDER
    import_judges(path.parent)  # solved, so that the cells which wait for that are recorded too
    notebook = as_explored(filled_in(read_lesson(path)))
    about = notebook.metadata.get("toollab", {})
    usual = _usual_model(path.parent, about.get("model"))
    folder.mkdir(exist_ok=True)
    journal = folder / f"{path.stem}.unfinished.jsonl"
    with lock_for(journal):  # two runs would share it, and the first to end would delete it
        # A journal is read like any other file of recordings, so a second try resumes.
        earlier = {found: _whole_lines(found) for found in folder.rglob(journal.name)}
        if "tests" in about:
            _record_tests(path.parent, about["tests"], usual)
        _run(notebook, path, journal, usual)
        places = [folder, *filter(Path.is_dir, folder.iterdir())]  # one for each named model
        journals = [place / journal.name for place in places]
        return sum(_keep(one, path.stem, earlier.get(one, 0)) for one in journals)


def _usual_model(lessons: Path, named: str | None) -> str:
    """The one that answers plain connect(): the folder's choice, or else the lesson's own."""
    if live := chosen_model(lessons):
        return live.name
    if not named:
        raise CommandError(f"Recording needs a live model: `toollab model --folder {lessons}`.")
    return SHORT_NAMES.get(named, named)


def _run(notebook: Any, path: Path, journal: Path, usual: str) -> None:
    with TemporaryDirectory() as scratch:
        trouble = Path(scratch, "trouble")
        start = (
            "from toollab.course.recorder import record_in_this_kernel\n"
            f"record_in_this_kernel({str(journal)!r}, {usual!r}, {str(trouble)!r})\n{REHEARSE}"
        )
        try:
            execute(notebook, path, {RECORDED_FIRST: "1"}, start)  # which stops the course's clock
        finally:
            if trouble.exists():
                why = trouble.read_text(encoding="utf-8")
                raise CommandError(f"{path.name} is not all recorded. {why}\n{RESUMES}") from None


def _record_tests(lessons: Path, tests: str, name: str) -> None:
    """Tests that a lesson hands out keep their replies in a file of their own."""

    def run(**settings: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests]
        env = os.environ | settings
        return subprocess.run(command, cwd=lessons, env=env, capture_output=True, text=True)

    if run().returncode:
        live = find_writer(name, lessons).model
        url = str(live.client.base_url)
        chosen = {"TOOLLAB_PROVIDER": live.provider, "TOOLLAB_MODEL": name, "TOOLLAB_BASE_URL": url}
        done = run(RECORD="1", **({} if chosen_model(lessons) else chosen))
        if done.returncode:
            raise CommandError(f"The tests in {tests} fail on {name}.\n{done.stdout}")


def _whole_lines(journal: Path) -> int:
    """How many replies a journal holds, once any line that a full disk cut short is gone."""
    with journal.open("rb+") as file:
        file.truncate(file.read().rfind(b"\n") + 1)
    return len(read_file(journal))


def _keep(journal: Path, lesson: str, earlier_lines: int) -> int:
    kept = journal.with_name(f"{lesson}.jsonl")
    used = {found.key: found for found in read_file(journal)[earlier_lines:]}
    if used:
        replace_file(kept, "".join(recording.line() for recording in used.values()))
    elif read_file(kept):
        kept.unlink()
    journal.unlink(missing_ok=True)
    return len(used)
