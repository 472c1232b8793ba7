"""How the time and memory of `recording()` grow with the number of replies."""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from samples import completion
from strict_server import StrictServer

from toollab import Chat, connect, recording


def record(live, count):
    """The seconds that it took, and the size of the file."""
    with tempfile.TemporaryDirectory() as folder:
        path, started = Path(folder, "replies.jsonl"), time.perf_counter()
        chat = Chat(recording(path, live))
        for number in range(count):
            chat.ask(f"Question {number}")
        return time.perf_counter() - started, path.stat().st_size


with StrictServer() as server:
    server.policy = lambda body: completion(content="word " * 300)
    live = connect(base_url=server.url)
    record(live, 10)
    for count in (300, 600):
        seconds, size = record(live, count)
        tracemalloc.start()
        record(live, count)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {count} | {seconds:.1f} s | {size / 1e3:,.0f} kB | {peak / 1e6:.1f} MB |")
