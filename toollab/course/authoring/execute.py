"""Running lessons from top to bottom, in a new kernel."""

import os
import re
import subprocess
import warnings
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell, new_notebook

from toollab.course.lesson_files import read_lesson, write_lesson
from toollab.errors import CommandError

REPLAY = {"TOOLLAB_PROVIDER": "recorded"}
REHEARSE = (
    "from toollab.course.authoring.rehearsal import rehearse_in_this_kernel\n"
    "rehearse_in_this_kernel()"
)
# An MCP server, as in lesson 14, sets up logging for its whole process.
RESET = "import logging; logging.root.handlers.clear(); logging.root.setLevel('WARNING')\n%reset -f"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def execute(notebook: Any, path: Path, settings: dict[str, str], start: str = "") -> Any:
    """Run every cell in this Python, in the lesson's folder, and keep only the static outputs.

    `start` is code for the kernel to run first, such as REHEARSE. It is not left in the notebook.
    """
    execute_in_turn([(notebook, path)], settings, start)
    return notebook


def execute_in_turn(
    lessons: list[tuple[Any, Path]], settings: dict[str, str], start: str = ""
) -> None:
    """Run notebooks of one folder as `execute` does, but one after another in a single kernel.

    Each begins with no names defined. Imported modules stay, which saves most of a lesson's time.
    """
    from nbclient.exceptions import CellExecutionError  # slow to import

    notebooks, paths = zip(*lessons, strict=True)
    resets = [new_code_cell(RESET) for _ in lessons[1:]]
    openings, joined = [new_code_cell(start), *resets], new_notebook()
    for opening, notebook in zip(openings, notebooks, strict=True):
        joined.cells += [opening, *notebook.cells]
    try:
        _run(joined, paths[0].parent, settings)
    except CellExecutionError as error:
        finished = sum(bool(reset.execution_count) for reset in resets)
        plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        raise CommandError(f"{paths[finished].name} stopped. {plain}") from None
    for opening, notebook in zip(openings, notebooks, strict=True):
        _count_from_one(notebook, cells_before=opening.execution_count or 0)
        _keep_what_is_static(notebook)


def _run(notebook: Any, folder: Path, settings: dict[str, str]) -> None:
    from jupyter_client.kernelspec import KernelSpecManager  # these three are slow to import
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient

    manager = AsyncKernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # no other Jupyter's kernels
    )
    client = NotebookClient(
        notebook, manager, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    env = os.environ | {"TOOLLAB_PROGRESS": "off"} | settings
    warnings.filterwarnings("ignore", "Proactor event loop")  # on Windows, where ZeroMQ copes
    client.execute(cwd=folder, env=env, cleanup_kc=True, stderr=subprocess.DEVNULL)


def _count_from_one(notebook: Any, cells_before: int) -> None:
    for cell in notebook.cells:
        for numbered in [cell, *cell.get("outputs", [])]:
            if numbered.get("execution_count"):
                numbered.execution_count -= cells_before


def _keep_what_is_static(notebook: Any) -> None:
    ours = {key: value for key, value in notebook.metadata.items() if key == "toollab"}
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}} | ours
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        # A saved widget shows an error once its kernel is gone, and breaks GitHub's preview.
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if output.output_type == "error":  # a traceback names this machine's folders
            output.traceback = [f"{output.ename}: {output.evalue}"]


def refresh(path: Path) -> None:
    """Replace a lesson's saved outputs with those of a run on recorded replies."""
    write_lesson(path, execute(read_lesson(path), path, REPLAY))
