"""A lesson's stagecraft: failures on purpose, files on show, and a live model's surprises."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from toollab import call, scripted
from toollab.course.clock import DEFAULT_ZONE, get_current_time, zones
from toollab.display.html import box, page, tag
from toollab.text import read_arguments


@contextmanager
def on_purpose() -> Iterator[None]:
    """Show an error and carry on, so that Run All reaches the end."""
    try:
        yield
    except Exception as error:
        from IPython.display import display  # slow to import, and the commands never need it

        sys.last_value = error  # as if it had stopped the cell, so that go_on() finds it
        name = type(error).__name__
        shown = page(box(f"✗ {name}", tag("pre", str(error)), css="tl-bad"))
        display({"text/plain": f"{name}: {error}", "text/html": str(shown)}, raw=True)


def show_file(path: str) -> None:
    """Show a Python file, highlighted by the notebook's own theme."""
    from IPython.display import display

    code = Path(path).read_text(encoding="utf-8")
    display({"text/plain": code, "text/markdown": f"`{path}`\n\n```python\n{code}```"}, raw=True)


def with_a_clock_call(message: Any) -> Any:
    """The SDK's message if it holds one sound call to the clock, and else a scripted stand-in."""
    match [entry.function for entry in message.tool_calls or []]:
        case [asked] if asked.name == "get_current_time" and _names_a_zone(asked.arguments):
            return message
    print(
        "Your model did not make the one clock call that comes next, so a scripted call stands in."
    )
    script = scripted(call("get_current_time", {"timezone": DEFAULT_ZONE}))
    question: Any = [{"role": "user", "content": "?"}]
    return script.client.chat.completions.create(model="", messages=question).choices[0].message


def _names_a_zone(text: str) -> bool:
    return get_current_time.accepts(text) and read_arguments(text)[0].get("timezone") in zones()
