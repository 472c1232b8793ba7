"""Threads that are used again, since starting one costs as much as the rest of a step."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]

MOST_IDLE = 8

_idle: defaultdict[int, list[Jobs]] = defaultdict(list)  # by process: a fork has no threads


def in_worker(work: Callable[[], T]) -> Future[T]:
    """Start work in a daemon thread at once. Unlike an executor's, it never waits for one."""
    future: Future[T] = Future()
    try:
        jobs = _idle[os.getpid()].pop()
    except IndexError:
        jobs = SimpleQueue()
        threading.Thread(target=_serve, args=[jobs], daemon=True).start()
    jobs.put((partial(copy_context().run, work), future))
    return future


def _serve(jobs: Jobs) -> None:
    while _do_the_next(jobs):
        pass


def _do_the_next(jobs: Jobs) -> bool:
    """Whether this thread stays for another."""
    work, future = jobs.get()
    try:
        report = partial(future.set_result, work())
    except BaseException as error:
        report = partial(future.set_exception, error)
    idle = _idle[os.getpid()]
    if stays := len(idle) < MOST_IDLE:
        idle.append(jobs)  # before the report, so that the caller's next job finds it
    report()
    return stays
