"""Serving a web app from a notebook."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from toollab.concurrency import in_thread
from toollab.runtime import SOCKET, require_computer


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
