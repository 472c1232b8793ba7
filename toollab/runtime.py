"""Where the code runs. A browser's Python has no threads, sockets or processes."""

import errno
import os
import sys

from toollab.errors import NeedsComputerError

IN_BROWSER: bool = sys.platform == "emscripten"
IN_PAGE = "page"  # the provider whose model runs in the browser edition's page

THREAD, SOCKET, PROCESS = "a thread", "a socket", "a process"
# The course installs these on a computer. None is in the browser edition.
ONLY_ON_A_COMPUTER = {"mcp", "psutil", "pydantic_monty", "pytest", "regex", "uvicorn"}


def use_the_pages_model(name: str | None) -> None:
    """Put the model that the page holds behind the recordings, unless the settings choose one."""
    os.environ["TOOLLAB_DEFAULT_PROVIDER"] = IN_PAGE if name else ""
    os.environ["TOOLLAB_DEFAULT_MODEL"] = name or ""
    os.environ["TOOLLAB_DEFAULT_RECORDED_FIRST"] = "1" if name else ""


def lacking(need: str) -> str:
    """Return the sentence for something that cannot be done in a browser."""
    return f"This needs {need}, which Python does not have in a browser."


def require_computer(need: str) -> None:
    """Stop in a browser, where what follows would fail obscurely or hang."""
    if IN_BROWSER:
        raise NeedsComputerError(lacking(need))


def why_not_here(error: BaseException | None) -> str:
    """Explain an error that came only of running in a browser, or else return ""."""
    if not IN_BROWSER:
        return ""
    if isinstance(error, NeedsComputerError):
        return str(error)
    if isinstance(error, RuntimeError) and "start new thread" in str(error):
        return lacking(THREAD)
    if isinstance(error, OSError) and error.errno == errno.ENOTSUP:
        return lacking(PROCESS if "process" in str(error) else SOCKET)
    if isinstance(error, ModuleNotFoundError) and error.name in ONLY_ON_A_COMPUTER:
        return lacking(f"the package {error.name}")
    return ""
