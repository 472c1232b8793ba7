"""Building the real `openai` client, over the network or over a transport of our own."""

import ipaddress
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx2

from toollab.errors import ModelError

if TYPE_CHECKING:
    from openai import OpenAI

NO_KEY = "no-key-needed"  # given none, the SDK would send OPENAI_API_KEY to any URL
MAX_REPLY_BYTES = 64_000_000


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def live_client(url: str, key: str, timeout: float, is_openai: bool) -> "OpenAI":
    try:
        http = httpx2.Client(
            trust_env=not is_loopback(url),  # HTTP_PROXY would capture loopback too
            event_hooks={"request": [_note_start], "response": [partial(_limit, timeout)]},
        )
    except (ImportError, ValueError):
        raise ModelError(
            "The proxy in ALL_PROXY or HTTPS_PROXY cannot be used. For a socks5:// proxy, run "
            "`pip install socksio`; otherwise correct or unset the variable."
        ) from None
    limits = httpx2.Timeout(timeout, connect=min(timeout, 10))
    return _client(http, url, key or NO_KEY, limits, is_openai)


def offline_client(transport: httpx2.BaseTransport, source: str) -> "OpenAI":
    http = httpx2.Client(transport=transport, trust_env=False)
    return _client(http, f"http://{source}.invalid/v1", NO_KEY, None, is_openai=False)


def _client(http: httpx2.Client, url: str, key: str, timeout: Any, is_openai: bool) -> "OpenAI":
    from openai import OpenAI  # slow to import, and not needed to define a tool

    # No retries: they multiply the wait, and a failed step can simply be taken again.
    client = OpenAI(base_url=url, api_key=key, http_client=http, timeout=timeout, max_retries=0)
    if not is_openai:  # the SDK filled these from OPENAI_* variables
        client.organization = client.project = client.admin_api_key = None
        client._custom_headers = {}
    return client


def _note_start(request: httpx2.Request) -> None:
    request.extensions["started"] = time.monotonic()


def _limit(timeout: float, response: httpx2.Response) -> None:
    response.stream = _Limited(response.stream, response.request.extensions["started"] + timeout)


class _Limited(httpx2.SyncByteStream):
    """The SDK's timeout starts again at every byte, so a server that trickles would never end."""

    def __init__(self, stream: Any, deadline: float) -> None:
        self.stream, self.deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for piece in self.stream:
            size += len(piece)
            if size > MAX_REPLY_BYTES:
                raise ModelError(f"The reply is past the limit of {MAX_REPLY_BYTES:,} bytes.")
            if time.monotonic() > self.deadline:
                raise httpx2.ReadTimeout("the reply did not end in time")
            yield piece

    def close(self) -> None:
        self.stream.close()
