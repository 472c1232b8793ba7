"""Asking a live model from a browser, which makes each request on Python's behalf."""

import time
from typing import Any

import httpx2

from toollab.models.reply_size import limit_the_body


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
    def check_the_time() -> None:
        if time.monotonic() > response.request.extensions["deadline"]:
            raise httpx2.ReadTimeout("the exchange did not end in time")

    limit_the_body(response, before_each_read=check_the_time)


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
