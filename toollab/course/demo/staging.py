"""Stagecraft: failures on purpose, stand-in calls, and programs to show, copy and serve."""

import hashlib
import shutil
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from toollab import call, scripted
from toollab.concurrency import in_thread
from toollab.course.demo.clock import DEFAULT_ZONE, get_current_time, zones
from toollab.display.html import box, page, tag
from toollab.errors import ExplainedError
from toollab.files import free_name
from toollab.language import tr
from toollab.runtime import PROCESS, SOCKET, require_computer
from toollab.text import read_arguments

STAMP = "copied_from.txt"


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


def require_sandbox() -> None:
    """Say why lesson 19 cannot go on, where its package could not be installed."""
    require_computer(PROCESS)
    if not find_spec("pydantic_monty"):
        raise ExplainedError(
            "The rest of this lesson needs pydantic-monty, which has no build for Windows on Arm. "
            "No other lesson needs it, so you can go on to the next. To run this one, make the "
            "environment with a Python for x64, and run `pip install pydantic-monty` in it."
        )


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
        tr(
            "Your model did not make the one clock call that comes next, so a scripted call "
            "stands in."
        )
    )
    script = scripted(call("get_current_time", {"timezone": DEFAULT_ZONE}))
    question: Any = [{"role": "user", "content": "?"}]
    return script.client.chat.completions.create(model="", messages=question).choices[0].message


def _names_a_zone(text: str) -> bool:
    return get_current_time.accepts(text) and read_arguments(text)[0].get("timezone") in zones()


def own_copy(original: str, name: str) -> None:
    """Copy a folder, unless there is a copy of this version. An edited older one is kept."""
    copy, version = Path(name), _fingerprint(Path(original))
    stamp = copy / STAMP
    as_copied = stamp.read_text(encoding="utf-8") if stamp.exists() else None
    if as_copied == version:
        return
    if as_copied and as_copied == _fingerprint(copy):
        shutil.rmtree(copy)
    elif copy.exists():
        spare = shutil.move(copy, free_name(copy, "_earlier_"))
        print(
            tr("This lesson has a newer {name}. Yours is kept as {spare}.", name=name, spare=spare)
        )
    shutil.copytree(original, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    stamp.write_text(version, encoding="utf-8")


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_cache = any(part in ("__pycache__", ".pytest_cache") for part in parts)
        if path.is_file() and path.name != STAMP and not is_cache:
            digest.update("/".join(parts).encode() + path.read_bytes())
    return digest.hexdigest()


def import_again(module: str) -> ModuleType:
    """A module as its package's files are now. A plain `import` reads each file only once."""
    package = module.partition(".")[0]
    for loaded in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[loaded]
    invalidate_caches()
    return import_module(module)


@contextmanager
def serve(app: Any) -> Iterator[str]:
    """Run an ASGI app with uvicorn on loopback for the length of a block, and give its URL."""
    require_computer(SOCKET)
    import uvicorn

    config = uvicorn.Config(app, log_config=None, log_level="error", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:  # any free port: machines get shared
        running = in_thread(lambda: server.run([listener]))
        try:
            while not server.started:
                if running.done():
                    raise RuntimeError("The app did not start. Its error is shown above.")
                time.sleep(0.01)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            running.exception()
