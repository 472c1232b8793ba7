"""Every place where toollab reaches past a library's public interface, and why it must.

The uses in Python are in this file, and those of JupyterLab and JupyterLite are in
widgets/extension/static/library_internals.js. These others cannot be moved to either:

- Each extension's entry.js and package.json are written as JupyterLab's bundler would write them,
  with `window._JUPYTERLAB` and `_build`, so that there is no build step.
- widget.css and the extension's folds.js name the CSS classes that ipywidgets draws with.
- browser/kernel.py and bytecode.py replace methods and callbacks of JupyterLite's kernel, which
  has no hooks, and undo Pyodide's `time.sleep`. That kernel exists only in a browser.
- browser/extension/static/model_engine.js gives wllama an empty object in place of its cache.
- browser/runtime/python.mjs stands in for Pyodide's loader, and answers its fetches by file name.

tests/test_library_internals.py fails if a library changes what is used, or if a use appears in
another file. JupyterLite and Pyodide are pinned, and .ci/browser runs the uses of those two.
"""

import asyncio
import re
import sys
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from toollab.errors import NeedsComputerError
from toollab.runtime import THREAD, lacking

T = TypeVar("T")

URL_GRAMMAR = "rfc3987_syntax"
_importing = threading.Lock()


def replace_headers(client: Any, headers: dict[str, str]) -> None:
    """openai fills a client's own headers from the environment, and has no way to empty them."""
    client._custom_headers = headers


def connect_through(http: Any, network: object) -> None:
    """httpx takes no network backend, and makes a transport of its own for each proxy."""
    for transport in filter(None, [http._transport, *http._mounts.values()]):
        transport._pool._network_backend = network


def read_through(response: Any, check: Callable[[Iterator[bytes]], Iterator[bytes]]) -> None:
    """httpx has no hook that sees a body once it is decompressed."""
    unpacked = response.iter_bytes
    response.iter_bytes = lambda *args, **options: check(unpacked(*args, **options))


def import_jsonschema() -> Any:
    """Import it without the second that it spends on a grammar of URLs that we never use.

    jsonschema imports that grammar whenever it is installed, as it is with JupyterLab. It gets a
    stand-in that loads the real one at its first use, so its other users lose nothing.
    """
    with _importing:
        if sys.modules.keys() & {"jsonschema", URL_GRAMMAR} or not find_spec(URL_GRAMMAR):
            return import_module("jsonschema")
        stand_in: Any = ModuleType(URL_GRAMMAR)
        stand_in.is_valid_syntax = lambda *args: import_module(URL_GRAMMAR).is_valid_syntax(*args)
        sys.modules[URL_GRAMMAR] = stand_in
        try:
            return import_module("jsonschema")
        finally:
            del sys.modules[URL_GRAMMAR]


def forget_what_is_printed(shell: Any) -> None:
    """IPython keeps all that is ever printed, which would fill a browser's memory."""
    shell._tee = lambda channel: nullcontext()


def hide_isolation_from(kernel_extension: Path) -> None:
    """In an isolated page, JupyterLite's kernel talks to it in another way, which can hang."""
    for script in kernel_extension.glob("static/*.js"):
        script.write_bytes(re.sub(rb"(?<![.\w])crossOriginIsolated", b"false", script.read_bytes()))


def run_inside_a_task(coroutine: Coroutine[Any, Any, T]) -> T:
    """For a browser, where a cell is itself a task. asyncio allows one at a time in a thread."""
    with _outside_the_running_task(), closing(_TimerLoop()) as inner:
        return inner.run_until_complete(coroutine)


def wait_for_promise(start: Callable[[], Any]) -> Any:
    """Pyodide can wait for JavaScript only on its own event loop, and not on an async tool's."""
    from pyodide.ffi import run_sync

    with _outside_the_running_task():
        return run_sync(start())


@contextmanager
def _outside_the_running_task() -> Iterator[None]:
    loop = asyncio._get_running_loop()
    task = asyncio.current_task() if loop else None
    if loop and task:
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        if loop and task:
            asyncio._enter_task(loop, task)


def keep_fetch_off_a_tools_loop() -> None:
    """httpx would wait for `fetch` there for good. Told that it cannot wait, it blocks instead."""
    transport: Any = import_module("httpx2_jsfetch")
    can_wait = transport.can_run_sync
    transport.can_run_sync = lambda: (
        can_wait() and not isinstance(asyncio._get_running_loop(), _TimerLoop)
    )


class _TimerLoop(asyncio.BaseEventLoop):
    """Has timers and tasks, and no input or output."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, seconds: float) -> None:
        time.sleep(seconds)

    def run_in_executor(self, *arguments: Any) -> Any:  # type: ignore[override]
        raise NeedsComputerError(lacking(THREAD))

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass
