"""Building the real `openai` client for a server, from a computer or from a browser."""

import ipaddress
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

import httpx2

from toollab.errors import ModelError, RefusedError
from toollab.library_internals import connect_through, read_through
from toollab.models.backend import sdk_client
from toollab.runtime import IN_BROWSER

if TYPE_CHECKING:
    from openai import OpenAI

SECONDS_TO_CONNECT = 10
MAX_REPLY_BYTES = 64_000_000


def is_loopback(url: str) -> bool:
    """Return whether a URL points at this computer."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def live_client(
    url: str, key: str, timeout: float, provider: str, headers: dict[str, str]
) -> "OpenAI":
    """Return a client for a real server, on which each request ends within `timeout` seconds."""
    http = _browser_client(timeout, provider) if IN_BROWSER else _socket_client(url, timeout)
    # A browser counts all the wait for the first byte as connecting.
    to_connect = timeout if IN_BROWSER else min(timeout, SECONDS_TO_CONNECT)
    address, _, query = url.partition("?")
    for endpoint in ("/chat/completions", "/responses"):  # as consoles give the URL to copy
        address = address.removesuffix(endpoint)
    return sdk_client(
        provider,
        key,
        headers,
        base_url=address,
        http_client=http,
        timeout=httpx2.Timeout(timeout, connect=to_connect),
        default_query=dict(parse_qsl(query)),
    )


def _socket_client(url: str, seconds: float) -> httpx2.Client:
    from toollab.models import sockets  # a browser has none, and replaying needs none

    def limit_the_body(response: httpx2.Response) -> None:
        # Whoever reads a stream may make another request meanwhile, which sets its own deadline.
        _limit_the_body(response, partial(sockets.deadline.set, sockets.deadline.get()))

    def start_the_clock(request: httpx2.Request) -> None:
        sockets.deadline.set(time.monotonic() + seconds)

    hooks: Any = {"request": [start_the_clock], "response": [limit_the_body]}
    # With a limit, requests would queue behind slow ones, where no cancel can reach them.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
    try:
        client = httpx2.Client(trust_env=not is_loopback(url), event_hooks=hooks, limits=limits)
    except (ImportError, ValueError):
        raise ModelError(
            "The proxy in ALL_PROXY or HTTPS_PROXY cannot be used. For a socks5:// proxy, run "
            "`pip install socksio`; otherwise correct or unset the variable."
        ) from None
    connect_through(client, sockets.Network())
    return client


def _browser_client(seconds: float, provider: str) -> httpx2.Client:
    """Return a client whose requests a server's CORS rules are likeliest to allow."""

    def prepare(request: httpx2.Request) -> None:
        request.extensions["deadline"] = time.monotonic() + seconds
        # The server would have to allow each of the SDK's own headers, and has no use for them.
        names = [name for name in request.headers if name.startswith("x-stainless")]
        request.extensions["unsent_headers"] = {name: request.headers.pop(name) for name in names}
        if provider == "anthropic":
            request.headers["anthropic-dangerous-direct-browser-access"] = "true"

    def limit_the_body(response: httpx2.Response) -> None:
        def check_the_time() -> None:
            if time.monotonic() > response.request.extensions["deadline"]:
                raise httpx2.ReadTimeout("the exchange did not end in time")

        _limit_the_body(response, check_the_time)

    def restore_headers(response: httpx2.Response) -> None:
        """Put those headers back, since the SDK reads from them what kind of response to give."""
        response.request.headers.update(response.request.extensions["unsent_headers"])

    hooks: Any = {"request": [prepare], "response": [limit_the_body, restore_headers]}
    return httpx2.Client(trust_env=False, event_hooks=hooks)


def _limit_the_body(response: httpx2.Response, before_each_read: Callable[[], object]) -> None:
    def within_limits(pieces: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        before_each_read()
        for piece in pieces:
            size += len(piece)
            if size > MAX_REPLY_BYTES:
                response.close()
                raise RefusedError(f"The reply is past the limit of {MAX_REPLY_BYTES:,} bytes.")
            yield piece
            before_each_read()

    read_through(response, within_limits)
