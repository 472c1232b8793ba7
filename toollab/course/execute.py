"""Running a lesson from top to bottom, to record its replies or to refresh its outputs."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from toollab.course.checking import exercises
from toollab.course.solutions import CHECK, filled_in
from toollab.course.tries import as_explored
from toollab.errors import CommandError
from toollab.files import replace_file
from toollab.models.recorder import JOURNAL
from toollab.models.recordings import FOLDER, read_file

REPLAY = {"TOOLLAB_PROVIDER": "recorded"}
REHEARSE = {"TOOLLAB_REHEARSE": "1"}  # nobody clicks, so each Stepper runs its questions itself
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def read_lesson(path: Path) -> Any:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise CommandError(f"{path} is not a notebook that can be read.") from None


def write_lesson(path: Path, notebook: Any) -> None:
    replace_file(path, nbformat.writes(notebook) + "\n")


def execute(notebook: Any, path: Path, settings: dict[str, str]) -> Any:
    """Run every cell in this Python, in the lesson's folder, and keep only the static outputs."""
    manager = AsyncKernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # no other Jupyter's kernels
    )
    client = NotebookClient(
        notebook, manager, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    env = os.environ | {"TOOLLAB_PROGRESS": "off"} | settings
    try:
        client.execute(cwd=path.parent, env=env, cleanup_kc=True, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        raise CommandError(f"{path.name} stopped. {plain}") from None
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        # A saved widget shows an error once its kernel is gone, and breaks GitHub's preview.
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if output.output_type == "error":  # a traceback names this machine's folders
            output.traceback = [f"{output.ename}: {output.evalue}"]
    return notebook


def refresh(path: Path) -> None:
    """Replace a lesson's saved outputs with those of a run on recorded replies."""
    write_lesson(path, execute(read_lesson(path), path, REPLAY))


def record(path: Path, live: dict[str, str]) -> int:
    """Keep exactly the replies that this lesson asks for, and return how many those are."""
    folder = path.parent.resolve() / FOLDER
    folder.mkdir(exist_ok=True)
    kept_name, journal_name = f"{path.stem}.jsonl", f"{path.stem}.unfinished.jsonl"
    # A journal is read like any other file of recordings, so a retry resumes.
    earlier = {found: len(read_file(found)) for found in folder.rglob(journal_name)}
    settings = live | REHEARSE | {JOURNAL: str(folder / journal_name)}
    execute(as_explored(_with_solutions(read_lesson(path))), path, settings)
    total = 0
    for place in [folder, *filter(Path.is_dir, folder.iterdir())]:  # one for each named model
        journal, kept = place / journal_name, place / kept_name
        used = {found.key: found for found in read_file(journal)[earlier.get(journal, 0) :]}
        if used:
            replace_file(kept, "".join(recording.line() for recording in used.values()))
        else:
            kept.unlink(missing_ok=True)
        journal.unlink(missing_ok=True)
        total += len(used)
    return total


def _with_solutions(notebook: Any) -> Any:
    """So that the cells which wait for a right answer are recorded too."""
    checked = (CHECK.search(cell.source) for cell in notebook.cells)
    is_ours = all(found[1] in exercises() for found in checked if found)
    return filled_in(notebook) if is_ours else notebook
