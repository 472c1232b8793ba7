"""Keeping a lesson's own comparison to one model's replies."""

from collections.abc import Callable
from typing import TypeVar

import toollab
from toollab import Model, NoReplyError
from toollab.connecting.connect import RecordedFirst

Result = TypeVar("Result")


def on_one_model(run: Callable[[Model], Result], prefer: str) -> Result:
    """Return `run(model)`, with every reply from one model, and print which model that was.

    The recordings of `prefer` are tried first. If one is missing, `run` starts again on the
    folder's live model alone. So it should return its findings, and print nothing.
    """
    model = toollab.connect(prefer=prefer)  # looked up now, since `toollab record` replaces it
    try:
        result = _on_recordings(run, model)
    except NoReplyError:
        if not (live := model.live):
            raise
    else:
        print(f"[recorded: {model.name}]")
        return result
    print(f"[not all recorded, so every reply is live: {live.name}]")
    return run(live)


def _on_recordings(run: Callable[[Model], Result], model: Model) -> Result:
    if not isinstance(backend := model.backend, RecordedFirst):
        return run(model)
    backend.may_go_live = False
    try:
        return run(model)
    finally:  # a conversation that it returns can still go on with a live model
        backend.may_go_live = True
