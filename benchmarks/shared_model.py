"""How long learners wait when several share the live model that the settings name."""

import io
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout

from toollab import Chat, connect
from toollab.course import WEATHER, get_weather

model = connect()
if model.source != "live":
    sys.exit("Choose a live model with TOOLLAB_PROVIDER and TOOLLAB_MODEL.")


def wait_for_answer(learner):
    started, city = time.perf_counter(), list(WEATHER)[learner % len(WEATHER)]
    Chat(model).ask(f"What is the weather in {city}?", tools=[get_weather])
    return time.perf_counter() - started


for learners in (0, 1, 2, 4):  # 0 loads the model, and is not reported
    with ThreadPoolExecutor(4) as pool, redirect_stdout(io.StringIO()):
        waits = list(pool.map(wait_for_answer, range(learners) if learners else [5]))
    if learners:
        print(
            f"{learners} at once: median {statistics.median(waits):.0f} s, last {max(waits):.0f} s"
        )
