"""Running a lesson from top to bottom, in a kernel of its own."""

import os
import re
import subprocess
import warnings
from pathlib import Path
from typing import Any

import nbformat

from toollab.course.lesson_files import read_lesson, write_lesson
from toollab.errors import CommandError

REPLAY = {"TOOLLAB_PROVIDER": "recorded"}
REHEARSE = (
    "from toollab.course.authoring.rehearsal import rehearse_in_this_kernel\n"
    "rehearse_in_this_kernel()"
)
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def execute(notebook: Any, path: Path, settings: dict[str, str], start: str = "") -> Any:
    """Run every cell in this Python, in the lesson's folder, and keep only the static outputs.

    `start` is code for the kernel to run first, such as REHEARSE. It is not left in the notebook.
    """
    from jupyter_client.kernelspec import KernelSpecManager  # these four are slow to import
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    if start:
        notebook.cells.insert(0, nbformat.v4.new_code_cell(start))
    manager = AsyncKernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # no other Jupyter's kernels
    )
    client = NotebookClient(
        notebook, manager, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    env = os.environ | {"TOOLLAB_PROGRESS": "off"} | settings
    warnings.filterwarnings("ignore", "Proactor event loop")  # on Windows, where ZeroMQ copes
    try:
        client.execute(cwd=path.parent, env=env, cleanup_kc=True, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        raise CommandError(f"{path.name} stopped. {plain}") from None
    if start:
        _drop_first_cell(notebook)
    ours = {key: value for key, value in notebook.metadata.items() if key == "toollab"}
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}} | ours
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        # A saved widget shows an error once its kernel is gone, and breaks GitHub's preview.
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if output.output_type == "error":  # a traceback names this machine's folders
            output.traceback = [f"{output.ename}: {output.evalue}"]
    return notebook


def _drop_first_cell(notebook: Any) -> None:
    del notebook.cells[0]
    for cell in notebook.cells:
        for numbered in [cell, *cell.get("outputs", [])]:
            if numbered.get("execution_count"):
                numbered.execution_count -= 1


def refresh(path: Path) -> None:
    """Replace a lesson's saved outputs with those of a run on recorded replies."""
    write_lesson(path, execute(read_lesson(path), path, REPLAY))
