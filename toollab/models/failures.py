"""Explaining a failed request, with the provider's own words and then the cure."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from toollab.errors import (
    BusyError,
    LogprobsRefusedError,
    ModelError,
    RefusedError,
    TimedOutError,
    UnreadableCallError,
)
from toollab.models.http import is_loopback
from toollab.models.providers import key_variable, provider_named
from toollab.models.reply import UNREADABLE_CALL, ServerSaidError
from toollab.runtime import IN_BROWSER
from toollab.text import Json, clip, dumps

TRY_AGAIN = "Try the step again."
NO_V1 = "The base URL does not end in /v1, as most do."
CHOOSER = '"Get a live model" on the start page' if IN_BROWSER else "`toollab model`"
BAD_KEY = re.compile(r"(?i)api.?key.{0,20}(not valid|invalid|expired)|(valid|incorrect) api.?key")
TOO_LONG = re.compile(r"(?i)context.(length|window|size)|prompt is too long|too many tokens")
NO_CREDIT = re.compile(r"(?i)insufficient.(quota|balance|credits)|credit balance|arrearage")
NO_MODEL = re.compile(r"(?i)model.not.(found|exist)|(invalid|not a valid).model|decommissioned")
NO_TOOLS = re.compile(r"(?i)support tool|tool.{0,20}not supported")
PASSING = (407, 408, 409, 499)  # these say nothing against the request


@dataclass(frozen=True)
class Server:
    """The facts about the server that an error's message needs."""

    provider: str
    url: httpx2.URL
    key_source: str = ""
    is_shared: bool = False

    @property
    def lacks_v1(self) -> bool:
        """Whether its URL has neither the usual ending nor the provider's own."""
        address = str(self.url).rstrip("/")
        own = provider_named(self.provider).base_url.rstrip("/")
        return not address.endswith("/v1") and address != own


def model_error_for(error: Exception, server: Server) -> ModelError:
    """Return the ModelError to raise in place of this error. Its last line is the cure."""
    import openai

    host, cause = server.url.netloc.decode(), error.__cause__ or error
    if isinstance(error, ModelError):
        return error
    # A browser counts the wait for a reply as connecting.
    is_unreachable = isinstance(cause, httpx2.ConnectTimeout) and not IN_BROWSER
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException) and not is_unreachable:
        was_reached = any(isinstance(x, httpx2.ReadTimeout) for x in (error, cause))
        return (TimedOutError if was_reached else ModelError)(
            f"{host} timed out. Try the step again, or allow longer with connect(timeout=...)."
        )
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
        if isinstance(cause, ModelError):
            return cause
        failed = f"The connection to {host} failed ({type(cause).__name__}: {cause})."
        return ModelError(f"{failed} {_cure_for_the_connection(server)}")
    if isinstance(error, openai.APIStatusError):
        status, wait = error.status_code, _seconds_to_wait(error.response.headers)
        return _reported_error(f"{host} answered {status}", status, error.body, server, wait)
    if isinstance(error, openai.APIError | ServerSaidError):
        code = error.body.get("code") if isinstance(error.body, dict) else None
        status = code if isinstance(code, int) and code >= 400 else 200
        return _reported_error("The server reported an error", status, error.body, server, None)
    return ModelError(
        f"The reply from {host} could not be read ({type(error).__name__}: {error}).\n"
        "Try the step again, and check that the URL is an OpenAI-compatible API; most end in /v1."
    )


def _cure_for_the_connection(server: Server) -> str:
    if server.is_shared:
        return "Here, only your instructor can start that server. Tell them, and try again later."
    is_here = is_loopback(str(server.url))
    if server.provider == "ollama" and is_here and not IN_BROWSER:
        return (
            "Run `toollab start --no-launch` or `ollama serve`, or go back with "
            "`toollab model recorded`."
        )
    cure = "Check the URL, that the server is running, and your network or proxy."
    if IN_BROWSER:
        cure = _cure_in_a_browser(server)
    if is_here or provider_named(server.provider).key_variable:
        return cure
    return f"{cure} If someone else runs it, such as your instructor, tell them."


def _reported_error(
    lead: str, status: int, body: Any, server: Server, wait: float | None
) -> ModelError:
    said, everything = f"{lead}: {_words(body)}", dumps(body)
    if UNREADABLE_CALL.search(everything):
        return UnreadableCallError(
            f"{said}\nThe model wrote a call that the server could not read. "
            "Try the step again, or make the tool simpler."
        )
    if status == 402 or NO_CREDIT.search(everything):
        return ModelError(f"{said}\nCheck the account's quota and credit.")
    if status == 429 and "request too large" in everything.lower():  # no wait makes it fit
        return RefusedError(f"{said}\nSend less, or raise the account's limit on tokens.")
    if status == 429 or (wait is not None and status >= 500):
        how_long = "" if wait is None else f" {math.ceil(wait)} seconds"
        cure = f"Wait{how_long} and try the step again, or check the account's quota and credit."
        return BusyError(f"{said}\n{cure}", wait)
    if "logprob" in everything.lower():
        return LogprobsRefusedError(f"{said}\nAsk without logprobs.")
    if status == 403 and "flagged" in everything:
        cure = "The provider's moderation refused this request. Change its words, or the model."
        return RefusedError(f"{said}\n{cure}")
    if cure := _cure_for_the_set_up(status, everything, server):
        return ModelError(f"{said}\n{cure}")
    if cure := _cure_for_the_request(status, everything, server.provider):
        return RefusedError(f"{said}\n{cure}")
    whose = "The fault is the server's. " if status >= 500 else ""
    return ModelError(f"{said}\n{whose}{TRY_AGAIN}")


def _cure_for_the_key(server: Server) -> str:
    provider = provider_named(server.provider)
    where = "" if IN_BROWSER else f" in {key_variable(server.provider)}"
    sentences = [f"Check the key{where}, and that it may use this model.", provider.key_advice]
    if not IN_BROWSER:
        sentences.append(server.key_source)
    if not (IN_BROWSER or provider.key_variable):
        sentences.append("A new server is not sent another's key: add --key to `toollab model`.")
    return " ".join(filter(None, sentences))


def _cure_for_the_set_up(status: int, said: str, server: Server) -> str:
    if "anthropic-workspace-id" in said:
        cure = "Make a key inside one workspace, in Anthropic's console, and use that."
        return cure if IN_BROWSER else f"{cure} Or set ANTHROPIC_WORKSPACE_ID beside this key."
    if status in (401, 403) or BAD_KEY.search(said):
        return _cure_for_the_key(server)
    if '"param": "reasoning_effort"' in said:
        return 'This model may take tools only through connect(..., api="responses").'
    if NO_TOOLS.search(said):
        return f"Choose a model that takes tools, with {CHOOSER}."
    where = "" if IN_BROWSER else " (TOOLLAB_MODEL)"
    if status in (404, 405) and server.lacks_v1 and not NO_MODEL.search(said):
        return f"{NO_V1} Try it with that ending, or check the model's name{where}."
    if status == 404 or NO_MODEL.search(said):
        return f"Check the model's name{where}, the base URL, and that it serves this API."
    if "location is not supported" in said:
        return f"This provider does not serve your country. Choose another, with {CHOOSER}."
    if 300 <= status < 400:
        return "The server has moved. Use its new address as the base URL."
    return ""


def _cure_for_the_request(status: int, said: str, provider: str) -> str:
    if status == 413 or TOO_LONG.search(said):
        return "The conversation is too long for it. Send less, or lower max_result_chars."
    if "tool_choice" in said and (options := provider_named(provider).thinking_off):
        return f"It forces a call only with thinking off. Add {options!r} to request_options."
    if 400 <= status < 500 and status not in PASSING:
        return "Change what it names in the messages, the tools or request_options."
    return ""


def _words(body: object) -> str:
    match body:
        case {"error": inner} if inner:
            return _words(inner)
        case {"message": str(text), "metadata": dict(metadata)} if metadata:
            return f"{text} ({_metadata_words(metadata)})"
        case {"message": str(text), "failed_generation": str(written)} if written:
            return f"{text} The model wrote: {written}"
        case {"message": str(text)} | str(text):
            return text
        case [first, *_]:
            return _words(first)
    return dumps(body)


def _metadata_words(metadata: Json) -> str:
    """Return the cause in OpenRouter's metadata, as its message is "Provider returned error"."""
    if "raw" not in metadata:
        return dumps(metadata)
    return f"{metadata.get('provider_name') or 'The provider'} said: {_words(metadata['raw'])}"


def _seconds_to_wait(headers: httpx2.Headers) -> float | None:
    """Return the wait that the Retry-After header asks for, as seconds or as a date."""
    for name, per_second in [("retry-after-ms", 1000), ("retry-after", 1)]:
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) / per_second):
                return max(0.0, seconds)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def shortened(message: str) -> str:
    """Shorten a message and keep its cure, since a server's words may be a whole web page."""
    cause, newline, cure = message.rpartition("\n")
    return clip(cause, 1000) + newline + clip(cure, 1000)


def _cure_in_a_browser(server: Server) -> str:
    """Return a cure for a server that is down or refuses the page. A browser hides which."""
    from js import location

    cure = (
        "Check the URL, that the server is running, and that it allows requests from pages at "
        f"{location.origin} (CORS). The browser does not say which."
    )
    if server.provider == "ollama":
        cure += " For Ollama, add that address to its setting OLLAMA_ORIGINS."
    return f"{NO_V1} {cure}" if server.lacks_v1 else cure  # it hides a 404 without CORS too
