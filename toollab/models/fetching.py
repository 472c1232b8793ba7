"""Asking a live model from a browser, which makes each request on Python's behalf."""

import time
from collections.abc import Iterator
from typing import Any

import httpx2

from toollab.errors import ModelError

MAX_REPLY_BYTES = 64_000_000


def browser_client(seconds: float, provider: str) -> httpx2.Client:
    """An HTTP client whose requests a server's CORS rules are likeliest to allow."""

    def prepare(request: httpx2.Request) -> None:
        request.extensions["deadline"] = time.monotonic() + seconds
        for name in [name for name in request.headers if name.startswith("x-stainless")]:
            del request.headers[name]  # the SDK's statistics: each would have to be allowed
        if provider == "anthropic":
            request.headers["anthropic-dangerous-direct-browser-access"] = "true"

    hooks: Any = {"request": [prepare], "response": [_limit_the_body]}
    return httpx2.Client(trust_env=False, event_hooks=hooks)


def _limit_the_body(response: httpx2.Response) -> None:
    unpacked = response.iter_bytes

    def within_limits(*arguments: Any, **options: Any) -> Iterator[bytes]:
        size = 0
        for piece in unpacked(*arguments, **options):
            size += len(piece)
            if size > MAX_REPLY_BYTES:
                raise ModelError(f"The reply is past the limit of {MAX_REPLY_BYTES:,} bytes.")
            if time.monotonic() > response.request.extensions["deadline"]:
                raise httpx2.ReadTimeout("the exchange did not end in time")
            yield piece

    response.iter_bytes = within_limits  # type: ignore[method-assign]


def cure_for_no_connection(provider: str) -> str:
    """A browser hides whether the server was down or refused the page, so this covers both."""
    from js import location

    cure = (
        "Check the URL, that the server is running, and that it allows requests from pages at "
        f"{location.origin} (CORS). The browser does not say which."
    )
    if provider == "ollama":
        return f"{cure} For Ollama, add that address to its setting OLLAMA_ORIGINS."
    return cure
