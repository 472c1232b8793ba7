"""Running an answer so that it cannot hang the kernel, end it, or fill the cell with output.

This is for honest mistakes. It is not a sandbox.
"""

import dis
import io
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from toollab.course.grading.reading import functions_in

# A loop is stopped when it is past both, so that a slow machine alone is not enough.
MAX_SECONDS = 5.0
MAX_ROUNDS = 25

Notebook = dict[str, Any]  # the global names of the learner's code

# Those of the check that is running. A library may reuse a thread that an earlier check started.
_watched: list[Notebook | str] = []  # a str is the path of a learner's file


class Endless(BaseException):
    """Not an Exception, so that the learner's `except Exception` lets it through."""


@contextmanager
def guarded(answer: object) -> Iterator[None]:
    """Run a learner's code in this block, and stop it if it never ends."""
    notebooks = [function.__globals__ for function in functions_in(answer)]
    files = [str(answer.absolute())] if isinstance(answer, Path) else []
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        for notebook in notebooks:
            stack.enter_context(_with_a_harmless_exit(notebook))
        stack.enter_context(_watching_loops([*notebooks, *files]))
        yield


@contextmanager
def _with_a_harmless_exit(notebook: Notebook) -> Iterator[None]:
    """Jupyter's exit() ends the kernel. sys.exit() only raises, and that can be caught."""
    before: Notebook = {name: notebook[name] for name in ("exit", "quit") if name in notebook}
    notebook.update(exit=sys.exit, quit=sys.exit)
    try:
        yield
    finally:
        del notebook["exit"], notebook["quit"]
        notebook.update(before)


@contextmanager
def _watching_loops(code: list[Notebook | str]) -> Iterator[None]:
    in_this_thread, in_new_threads, count = sys.gettrace(), threading.gettrace(), len(_watched)
    _watched.extend(code)
    sys.settrace(_on_call)
    threading.settrace(_on_call)
    try:
        yield
    finally:
        sys.settrace(in_this_thread)
        threading.settrace(in_new_threads)
        del _watched[count:]


def _on_call(frame: FrameType, event: str, value: object) -> Any:
    for code in _watched:
        if frame.f_globals is code or frame.f_code.co_filename == code:
            frame.f_trace = watch = _LoopWatch()
            frame.f_trace_opcodes = _jumps_in_place(frame.f_code)
            return watch
    return None  # a library's code runs unwatched, and so at full speed


@lru_cache
def _jumps_in_place(code: CodeType) -> bool:
    """`while True: pass` never starts a new line, so it must be watched at every instruction."""
    jumps = [step for step in dis.get_instructions(code) if step.opname == "JUMP_BACKWARD"]
    return any(step.argval == step.offset for step in jumps)


class _LoopWatch:
    """Python calls this before each line of one function. A step backwards starts a new round."""

    def __init__(self) -> None:
        self.place, self.rounds, self.started = -1, 0, 0.0

    def __call__(self, frame: FrameType, event: str, value: object) -> "_LoopWatch":
        if event != ("opcode" if frame.f_trace_opcodes else "line"):
            return self
        if frame.f_lasti <= self.place:
            self.rounds += 1
            self.started = self.started or time.monotonic()
            if self.rounds > MAX_ROUNDS and time.monotonic() - self.started > MAX_SECONDS:
                raise Endless(f"A loop in {frame.f_code.co_name} was stopped.")
        self.place = frame.f_lasti
        return self
