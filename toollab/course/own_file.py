"""A file that the learner writes in. Nothing in the course changes it once it exists."""

from pathlib import Path

from toollab.display.html import page, tag
from toollab.files import replace_file
from toollab.language import tr


def own_file(blank: str, name: str) -> None:
    """Make the file from `blank` if there is none, and show a button that opens it."""
    from IPython.display import display

    if not Path(name).exists():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        replace_file(Path(name), Path(blank).read_bytes())
    sentence = tr("Your file is {name}, in the lesson folder.", name=name)
    button = tag("button", tr("Open it"), type="button", value=name)
    shown = page(tag("div", button, " ", sentence, css="tl-run-again tl-open-file"))  # looks alike
    display({"text/plain": sentence, "text/html": str(shown)}, raw=True)
