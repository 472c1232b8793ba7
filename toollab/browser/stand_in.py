"""Runs in the browser: what a cell shows when it needs a thread, a socket or a process."""

import sys

from toollab.display.html import box, page
from toollab.runtime import lacking
from toollab.text import Json

KEY = "toollab"  # in the metadata of a browser's copy of such a cell
WAITS = "solved("  # in a cell that runs the learner's answer


def show_stand_in(stand_in: Json, code: str) -> None:
    """`stand_in` holds what the cell needs, and its source and outputs from the site's build."""
    from IPython.display import display

    reason = lacking(stand_in["needs"])
    if name := stand_in["exercise"]:
        from toollab.course.checking import exercises, not_checked

        if name in exercises():
            display(not_checked(name, reason))
            return
    title, label = "Not run here.", "Below is what it gave on a computer."
    if WAITS in code:
        label = "Below is what the lesson's own solutions, and not yours, gave on a computer."
    if code.strip() != stand_in["source"].strip():
        label = (
            "Below is what it gave on a computer before your change. "
            "To run other code here, use a new cell."
        )
    note = page(box(title, f"{reason} {label}"))
    display({"text/plain": f"{title} {reason} {label}", "text/html": str(note)}, raw=True)
    for output in stand_in["outputs"]:
        if output["output_type"] == "stream":
            getattr(sys, output["name"]).write(output["text"])
        elif output["output_type"] == "error":
            print(f"{output['ename']}: {output['evalue']}", file=sys.stderr)
        else:
            display(output["data"], raw=True)
