"""A failed request -> the provider's own words, and the cure."""

import httpx2

from toollab.errors import ModelError
from toollab.jsontext import Json, dumps
from toollab.models.providers import PROVIDERS

UNFINISHED = "The stream ended before the reply did, so none of it was used. Try the step again."


def refuse_error_body(raw: Json) -> None:
    """Some servers report a failure inside a 200."""
    if raw.get("error") or raw.get("finish_reason") == "error":
        raise ModelError(f"The server reported an error: {_words(raw)}\nTry the step again.")


def explain(error: Exception, provider: str, host: str) -> str:
    import openai

    if isinstance(error, ModelError):
        return str(error)
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
        return f"{host} timed out. Try the step again, or allow longer with connect(timeout=...)."
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
        cure = "Check the URL, that the server is running, and your network or proxy."
        if provider == "ollama":
            cure = (
                "Run `toollab start --no-launch` or `ollama serve`, or go back with "
                "`toollab model recorded`."
            )
        return f"The connection to {host} failed. {cure}"
    if isinstance(error, openai.APIStatusError):
        words = _words(error.body)
        return f"{host} answered {error.status_code}: {words}\n{_cure(error, words, provider)}"
    if isinstance(error, openai.APIError):
        return f"The server reported an error: {error.message}\nTry the step again."
    return (
        f"The reply from {host} could not be read ({type(error).__name__}). Try the step again, "
        "and check that the URL is an OpenAI-compatible API; most end in /v1."
    )


def _cure(error: Exception, words: str, provider: str) -> str:
    status = getattr(error, "status_code", 0)
    if status in (401, 403):
        variable = PROVIDERS.get(provider, PROVIDERS["custom"]).key_variable or "TOOLLAB_API_KEY"
        return f"Check the key in {variable}, and that it may use this model."
    if status == 404:
        return "Check the model's name (TOOLLAB_MODEL), the base URL, and that it serves this API."
    if status in (402, 429):
        return "Wait and try the step again, or check the account's quota and credit."
    if status >= 500:
        return "The fault is the server's. Try the step again."
    if status < 400:
        return "The server has moved. Use its new address as the base URL."
    if getattr(error, "param", None) == "reasoning_effort":
        return 'This model may take tools only through connect(..., api="responses").'
    if "support tools" in words:
        return "Choose a model that takes tools, with `toollab model`."
    return "Change what it names in the messages, the tools or request_options."


def _words(body: object) -> str:
    match body:
        case {"error": inner} if inner:
            return _words(inner)
        case {"message": str(text)} | str(text):
            return text
        case [first, *_]:
            return _words(first)
    return dumps(body)
