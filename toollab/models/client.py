"""Building the real `openai` client, over the network or over a transport of our own."""

import ipaddress
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

import httpx2

from toollab.errors import ModelError
from toollab.models.fetching import browser_client
from toollab.runtime import IN_BROWSER

if TYPE_CHECKING:
    from openai import OpenAI

NO_KEY = "no-key-needed"  # given none, the SDK would send OPENAI_API_KEY to any URL
SECONDS_TO_CONNECT = 10


def is_loopback(url: str) -> bool:
    """Whether the URL is of this computer."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def live_client(url: str, key: str, timeout: float, provider: str) -> "OpenAI":
    """A client for a real server, on which each request ends within `timeout` seconds."""
    http = browser_client(timeout, provider) if IN_BROWSER else _socket_client(url, timeout)
    # A browser counts all the wait for the first byte as connecting.
    to_connect = timeout if IN_BROWSER else min(timeout, SECONDS_TO_CONNECT)
    address, _, query = url.partition("?")
    for endpoint in ("/chat/completions", "/responses"):  # as consoles give the URL to copy
        address = address.removesuffix(endpoint)
    client = _client(
        base_url=address,
        api_key=key or NO_KEY,
        http_client=http,
        timeout=httpx2.Timeout(timeout, connect=to_connect),
        default_query=dict(parse_qsl(query)),
    )
    if provider != "openai":
        _forget_openai_variables(client)
    if provider == "azure":  # its older URLs take the key only here
        client._custom_headers = {"api-key": key}
    return client


def _socket_client(url: str, timeout: float) -> httpx2.Client:
    from toollab.models.limits import limited_client  # replaying needs no sockets

    try:
        return limited_client(timeout, use_proxies=not is_loopback(url))
    except (ImportError, ValueError):
        raise ModelError(
            "The proxy in ALL_PROXY or HTTPS_PROXY cannot be used. For a socks5:// proxy, run "
            "`pip install socksio`; otherwise correct or unset the variable."
        ) from None


def offline_client(transport: httpx2.BaseTransport, source: str) -> "OpenAI":
    """A client whose requests never leave this process."""
    http = httpx2.Client(transport=transport, trust_env=False)
    url = f"http://{source}.invalid/v1"
    client = _client(base_url=url, api_key=NO_KEY, http_client=http, timeout=None)
    _forget_openai_variables(client)
    return client


def _client(**options: Any) -> "OpenAI":
    from openai import OpenAI  # slow to import, and not needed to define a tool

    # No retries: they multiply the wait, and a failed step can simply be taken again.
    return OpenAI(max_retries=0, **options)


def _forget_openai_variables(client: "OpenAI") -> None:
    """The SDK filled these from the environment, and they are for OpenAI alone."""
    client.organization = client.project = client.admin_api_key = None
    client._custom_headers = {}
