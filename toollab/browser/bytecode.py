"""Runs in Pyodide while the site is built, to compile what a lesson's first cells will import."""

import importlib.util
import marshal
import pkgutil
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

UNCHECKED = (1).to_bytes(4, "little")  # the flag for bytecode that is not compared with its source


def write(standard_library: str) -> None:
    """A package's bytecode goes beside its source, and the standard library's into this folder."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _do_as_a_lesson_does()
    for module in list(sys.modules.values()):
        spec = getattr(module, "__spec__", None)
        if not (spec and spec.has_location and spec.origin.endswith(".py")):
            continue
        path = spec.origin
        _, is_standard, inside = path.partition(".zip/")
        target = Path(standard_library, f"{inside}c")
        if not is_standard:
            target = Path(importlib.util.cache_from_source(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(_bytecode(spec.loader.get_data(path), path))


def _bytecode(source: bytes, path: str) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True)
    header = importlib.util.MAGIC_NUMBER + UNCHECKED + importlib.util.source_hash(source)
    return header + marshal.dumps(code)


def _do_as_a_lesson_does() -> None:
    from toollab.browser.kernel import import_the_kernel

    import_the_kernel().interpreter.send_comm = lambda *_: None  # there is no page to send to
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    import toollab.widgets
    from toollab import Chat, connect
    from toollab.course import get_current_time
    from toollab.course.overview import overview

    conversation = Chat(connect()).ask("What time is it in London?", tools=[get_current_time])
    toollab.widgets.Stepper(conversation).static_html()
    overview()
    for widget in pkgutil.iter_modules(toollab.widgets.__path__, "toollab.widgets."):
        import_module(widget.name)
