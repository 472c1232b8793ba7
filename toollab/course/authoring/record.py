"""Recording a lesson: keeping exactly the replies that it asks for."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from toollab.connecting.course_recordings import FOLDER, SHORT_NAMES
from toollab.connecting.settings import RECORDED_FIRST
from toollab.course.authoring.execute import REHEARSE, execute
from toollab.course.authoring.studio import chosen_model, find_writer
from toollab.course.authoring.variations import as_explored, filled_in
from toollab.course.lesson_files import read_lesson
from toollab.course.own_lessons import import_judges
from toollab.errors import CommandError
from toollab.files import lock_for, replace_file
from toollab.models.recordings import Recording, read_file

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
    with lock_for(folder / path.name):  # or the first of two runs to end would delete the journal
        for unfinished in folder.rglob(journal.name):
            _set_aside(unfinished)
        if "tests" in about:
            _record_tests(path.parent, about["tests"], usual)
        _run(notebook, path, journal, usual)
        places = [folder, *filter(Path.is_dir, folder.iterdir())]  # one for each named model
        return sum(_keep(place / journal.name, path.stem) for place in places)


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
            "from toollab.course.authoring.studio import record_in_this_kernel\n"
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
        env = os.environ | settings | {"PYTHONIOENCODING": "utf-8"}
        return subprocess.run(command, cwd=lessons, env=env, capture_output=True, encoding="utf-8")

    if run().returncode:
        live = find_writer(name, lessons).model
        url = str(live.client.base_url)
        chosen = {"TOOLLAB_PROVIDER": live.provider, "TOOLLAB_MODEL": name, "TOOLLAB_BASE_URL": url}
        done = run(RECORD="1", **({} if chosen_model(lessons) else chosen))
        if done.returncode:
            raise CommandError(f"The tests in {tests} fail on {name}.\n{done.stdout}")


def _aside(journal: Path) -> Path:
    return journal.with_name(f"earlier-{journal.name}")


def _set_aside(journal: Path) -> None:
    """It is still read, like any other file of recordings, so a second try resumes."""
    _write(_aside(journal), [*read_file(_aside(journal)), *read_file(journal)])
    journal.unlink()


def _keep(journal: Path, lesson: str) -> int:
    kept, used = journal.with_name(f"{lesson}.jsonl"), read_file(journal)
    if used:
        _write(kept, used)
    elif read_file(kept):
        kept.unlink()
    journal.unlink(missing_ok=True)
    _aside(journal).unlink(missing_ok=True)
    return len(used)


def _write(path: Path, recordings: list[Recording]) -> None:
    replace_file(path, "".join(recording.line() for recording in recordings))
