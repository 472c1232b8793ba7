"""A turn is a task of its own, so it ends and is saved even if the caller hangs up."""

import asyncio
import json

from .sessions import HOLD_SECONDS


def start(turn, hold, running):
    """Run `turn(send)`, and return what it sends as lines of JSON."""
    events = asyncio.Queue()

    async def keep_holding():
        while True:
            await asyncio.sleep(HOLD_SECONDS / 4)
            hold.renew()

    def finish(task):
        running.discard(task)
        renewing.cancel()
        events.put_nowait(None)
        hold.give_back()

    async def lines():
        while event := await events.get():
            yield json.dumps(event) + "\n"

    renewing = asyncio.create_task(keep_holding())
    running.add(task := asyncio.create_task(turn(events.put_nowait)))
    task.add_done_callback(finish)  # which runs after an error or Ctrl-C too
    return lines()


async def stop_all(running):
    for task in running:
        task.cancel()
    await asyncio.gather(*running, return_exceptions=True)
