"""Recording a lesson: keeping exactly the replies that it asks for."""

from pathlib import Path

from toollab.course.execute import REHEARSE, execute, read_lesson
from toollab.course.own import import_judges
from toollab.course.solutions import filled_in
from toollab.course.tries import as_explored
from toollab.files import lock_for, replace_file
from toollab.models.recordings import FOLDER, read_file
from toollab.models.settings import RECORDED_FIRST


def record(path: Path, server: str) -> int:
    """Record with the lesson folder's live model, and return how many replies are kept."""
    folder = path.parent.resolve() / FOLDER
    folder.mkdir(exist_ok=True)
    journal = folder / f"{path.stem}.unfinished.jsonl"
    with lock_for(journal):  # two runs would share it, and the first to end would delete it
        # A journal is read like any other file of recordings, so a second try resumes.
        earlier = {found: _whole_lines(found) for found in folder.rglob(journal.name)}
        start = (
            "from toollab.course.recorder import record_in_this_kernel\n"
            f"record_in_this_kernel({str(journal)!r}, {server!r})\n{REHEARSE}"
        )
        import_judges(path.parent)  # solved, so that the cells which wait for that are recorded too
        notebook = as_explored(filled_in(read_lesson(path)))
        execute(notebook, path, {RECORDED_FIRST: "1"}, start)  # which stops the course's clock
        places = [folder, *filter(Path.is_dir, folder.iterdir())]  # one for each named model
        journals = [place / journal.name for place in places]
        return sum(_keep(one, path.stem, earlier.get(one, 0)) for one in journals)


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
