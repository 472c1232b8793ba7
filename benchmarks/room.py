"""A room on the shipped hub signs in, and does lesson 00 together. `.ci/hub 30` runs this."""

import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from hub_room import Learner, running_hub  # noqa: E402


def together(title, action, room):
    gate = threading.Barrier(len(room))

    def timed(learner):
        gate.wait()
        started = time.perf_counter()
        action(learner)
        return time.perf_counter() - started

    with ThreadPoolExecutor(len(room)) as pool:
        futures = [pool.submit(timed, learner) for learner in room]
    failures = [future.exception() for future in futures if future.exception()]
    assert not failures, f"{title}: {len(failures)} failed, such as {failures[0]!r}"
    times = [future.result() for future in futures]
    print(f"{title}: 0 failed; median {statistics.median(times):.1f} s, last {max(times):.1f} s")


with running_hub(int(sys.argv[1]) if sys.argv[1:] else 30) as hub:
    together("Sign in and start JupyterLab", Learner.open_lab, hub.room)
    together("Start a kernel and run lesson 00", Learner.do_lesson, hub.room)
    ask = 'chat.ask("What time is it in Shanghai?", tools=[get_current_time])'
    together("Run one more cell", lambda learner: learner.run(ask), hub.room)
    sizes = [learner.megabytes() for learner in hub.room]
    print(f"Memory (PSS): median {statistics.median(sizes):.0f} MB, {sum(sizes):.0f} MB in all")
