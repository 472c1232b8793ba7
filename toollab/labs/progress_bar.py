"""Showing how far a long run has come, in a notebook or in a terminal."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from toollab.display.html import tag

Job = TypeVar("Job")


def with_a_bar(jobs: Sequence[Job], unit: str, delay: float) -> Iterator[Job]:
    """Yield each job. The bar appears after `delay` seconds."""
    from tqdm import tqdm  # a replayed run never pays for this

    shell = (ipython := sys.modules.get("IPython")) and ipython.get_ipython()
    if hasattr(shell, "kernel"):
        yield from _in_a_notebook(jobs, unit, delay)
    else:
        yield from tqdm(jobs, unit=unit, delay=delay)


def _in_a_notebook(jobs: Sequence[Job], unit: str, delay: float) -> Iterator[Job]:
    """One output is redrawn, and emptied at the end.

    A notebook draws tqdm's text in red, again after each print, and a saved widget shows an error
    once its kernel is gone.
    """
    from IPython.display import DisplayHandle
    from tqdm import tqdm

    handle, started, drawn = DisplayHandle(), time.monotonic(), None
    try:
        for done, job in enumerate(jobs):
            seconds, percent = time.monotonic() - started, 100 * done // len(jobs)
            if seconds >= delay and percent != drawn:  # a browser limits a cell's redrawings
                form = f"{done} of {len(jobs)} {unit}s, {{elapsed}} so far, {{remaining}} to go"
                words = tqdm.format_meter(done, len(jobs), seconds, bar_format=form)
                bar = tag("progress", value=str(done), max=str(len(jobs)))
                forms = {"text/plain": words, "text/html": str(tag("div", bar, " ", words))}
                handle.display(forms, raw=True, update=drawn is not None)
                drawn = percent
            yield job
    finally:
        if drawn is not None:
            handle.update({"text/plain": ""}, raw=True)
