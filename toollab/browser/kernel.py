"""Runs in the browser: what the course adds to JupyterLite's kernel."""

import asyncio
import json
import os
import sys
import time
import warnings
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from toollab.browser.files import Files, PageError
from toollab.browser.output import CellOutput
from toollab.browser.stand_ins import KEY, show_stand_in
from toollab.browser.warm_up import WarmUp
from toollab.errors import NeedsComputerError
from toollab.language import ENGLISH, Words, as_saved, tr
from toollab.language import FILE as LANGUAGE_FILE
from toollab.library_internals import forget_what_is_printed, keep_fetch_off_a_tools_loop
from toollab.runtime import use_the_pages_model, why_not_here
from toollab.text import Json

LESSON_FOLDER = Path("/home/pyodide/toollab-lessons")


def import_the_kernel() -> Any:
    """JupyterLite's kernel, with what it would import next."""
    import piplite  # noqa: F401
    from pyodide_kernel import kernel_instance

    # filelock warns that it has only soft locks here. Each kernel has files of its own anyway.
    warnings.filterwarnings("ignore", "only soft file lock")
    return kernel_instance


def start(ask_in_json: Callable[[str], Awaitable[str]]) -> None:
    """Called once, before the kernel is ready."""

    async def ask(question: Json) -> Json:
        answer: Json = json.loads(await ask_in_json(json.dumps(question)))
        if "error" in answer:
            raise PageError(answer["error"])
        return answer

    kernel = import_the_kernel()
    kernel.interpreter.Completer.use_jedi = False  # it is left out, for its size
    forget_what_is_printed(kernel.interpreter)
    # Pyodide's own waits on the kernel's event loop, which an async tool does not run on.
    time.sleep = time.sleep.__wrapped__  # type: ignore[attr-defined]
    keep_fetch_off_a_tools_loop()
    LESSON_FOLDER.mkdir(parents=True, exist_ok=True)
    _let_widgets_send_none()
    hooks = _Hooks(kernel, ask)
    kernel.run, kernel.comm_manager.comm_msg = hooks.run_cell, _awaited(hooks.pass_to_widget)


def _awaited(handler: Callable[..., Awaitable[None]]) -> Any:
    """Only a task can wait for the page, and JupyterLite waits only for JavaScript's promises."""
    from pyodide.code import run_js
    from pyodide.ffi import create_proxy

    return run_js("(run) => async (...message) => await run(...message)")(create_proxy(handler))


def _let_widgets_send_none() -> None:
    """Pyodide makes None `undefined`, which JSON drops. A hidden widget would stay hidden."""
    from pyodide.ffi import jsnull
    from pyodide_kernel.comm import Comm

    publish = Comm.publish_msg

    def publish_with_nulls(comm: Any, msg_type: str, data: Any = None, **rest: Any) -> None:
        publish(comm, msg_type, _swapped(data or {}, None, jsnull), **rest)

    Comm.publish_msg = publish_with_nulls


def _swapped(value: Any, old: object, new: object) -> Any:
    if isinstance(value, dict):
        return {key: _swapped(inner, old, new) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_swapped(inner, old, new) for inner in value]
    return new if value is old else value


def _answered(ask: Callable[..., object]) -> Callable[..., str]:
    """JupyterLite asks through a service worker. With none, it gives None for an answer."""

    def ask_or_refuse(prompt: object = "") -> str:
        if isinstance(answer := ask(str(prompt)), str):
            return answer
        raise NeedsComputerError(
            tr("In a browser, Python can ask for input only on an https or localhost address.")
        )

    return ask_or_refuse


class _Hooks:
    def __init__(self, kernel: Any, ask: Callable[[Json], Awaitable[Json]]) -> None:
        self._kernel, self._ask, self._files = kernel, ask, Files(LESSON_FOLDER, ask)
        self._run, self._comm_msg = kernel.run, kernel.comm_manager.comm_msg
        self._is_in_its_folder, self._language = False, ENGLISH
        self._saving: asyncio.Future[None] | None = None
        self._warm_up = WarmUp()
        self._warming = asyncio.ensure_future(self._warm_up.run(self._files.exchange))

    async def run_cell(self, code: str) -> Json:
        with self._warm_up.paused():
            return await self._run_cell(code)

    async def _run_cell(self, code: str) -> Json:
        request = self._kernel.get_parent()
        if not self._is_in_its_folder:
            await self._go_to_the_folder_of(request["header"]["session"])
        await self._follow_the_pages_language()
        await self._follow_the_pages_model()
        await self._files.exchange()
        if stand_in := request["metadata"].get(KEY):
            place = {"session": request["header"]["session"], "cell": request["metadata"]["cellId"]}
            above = await self._ask({"about": "above", **place})
            show_stand_in(stand_in, code, above["code"], self._language)
            return {"status": "ok", "payload": []}
        shell = self._kernel.interpreter  # JupyterLite sets these two anew for each cell
        shell.input, shell.getpass = _answered(shell.input), _answered(shell.getpass)
        with self._limited_output():
            result: Json = await self._run(code)
        await self._files.save_changes()
        if result["status"] == "error" and (reason := why_not_here(sys.last_value)):
            result["traceback"] = [f"{reason} " + tr("Download your work to run it on a computer.")]
        return result

    @contextmanager
    def _limited_output(self) -> Iterator[None]:
        """JupyterLite has just set these callbacks, as it does for each cell."""
        from pyodide_kernel import stderr_stream, stdout_stream

        shell, output = self._kernel.interpreter, CellOutput(stdout_stream.publish_stream_callback)
        stdout_stream.publish_stream_callback = stderr_stream.publish_stream_callback = output.write
        for holder, name in [
            (shell.display_pub, "display_data_callback"),
            (shell.display_pub, "update_display_data_callback"),
            (shell.display_pub, "clear_output_callback"),
            (shell.displayhook, "publish_execution_result"),
        ]:
            setattr(holder, name, output.counted(getattr(holder, name)))
        try:
            yield
        finally:
            output.flush()

    async def pass_to_widget(self, *message: Any) -> None:
        from pyodide.ffi import jsnull

        with self._warm_up.paused():
            await self._follow_the_pages_model()
            self._comm_msg(*_swapped(message, jsnull, None))
        self._saving = asyncio.ensure_future(self._files.save_changes())

    async def _follow_the_pages_model(self) -> None:
        """Another lesson or tab may have got it, or removed it."""
        with suppress(PageError):  # storage that fails must not stop a cell
            use_the_pages_model((await self._ask({"about": "model", "action": "name"})).get("name"))

    async def _follow_the_pages_language(self) -> None:
        answer = await self._ask({"about": "language", "known": self._language})
        if answer["code"] != self._language:
            self._language, path = answer["code"], LESSON_FOLDER / LANGUAGE_FILE
            path.parent.mkdir(exist_ok=True)
            saved = answer.get("saved") or as_saved(ENGLISH, Words())
            path.write_text(saved, encoding="utf-8")

    async def _go_to_the_folder_of(self, session: str) -> None:
        answer = await self._ask({"about": "folder", "session": session})
        folder = LESSON_FOLDER / answer["folder"]
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        self._is_in_its_folder = True
