"""The live model that runs in the browser edition's page. browser/extension has the page's half."""

import json
from collections.abc import Iterator
from typing import Any

import httpx2

from toollab.errors import ModelError, RefusedError, StoppedError, TimedOutError
from toollab.library_internals import wait_for_promise
from toollab.models.backend import Backend, sdk_client
from toollab.models.chat_api import collect
from toollab.models.model import Model
from toollab.models.responses_server import as_chat
from toollab.runtime import IN_PAGE
from toollab.text import Json

ERRORS = {"stopped": StoppedError, "refused": RefusedError, "timed out": TimedOutError}


def ask_the_page(action: str, **details: object) -> Json:
    """Have the page do something with its model, and wait for the answer."""
    answer: Json = json.loads(wait_for_promise(lambda: _send(action, details)))
    if "error" in answer:
        raise ERRORS.get(answer.get("kind", ""), ModelError)(answer["error"])
    return answer


def tell_the_page(action: str, **details: object) -> None:
    """Have the page do something with its model, and do not wait."""
    _send(action, details)


def _send(action: str, details: Json) -> Any:
    from js import askThePage

    return askThePage(json.dumps({"about": "model", "action": action, **details}))


def model_in_page(name: str, api: str, timeout: float | None) -> Model:
    """Return the page's model. It has no timeout unless it is given one, as the page has Stop."""
    http = httpx2.Client(transport=InPage(timeout), trust_env=False)
    address = "http://this-page.invalid/v1"
    client = sdk_client(IN_PAGE, "", {}, base_url=address, http_client=http, timeout=None)
    return Model(client, name, api, provider=IN_PAGE)


class InPage(Backend):
    """A backend that passes each valid request to the page, where wllama writes the reply."""

    source = "live"

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout

    def reply_to(self, request: Json) -> Json:
        """Return the whole reply. The page streams it if it can, to show how far it is."""
        request = as_chat(request)
        if request.get("logprobs"):  # which wllama does not give in a stream that has tools
            [whole] = self._written_for(request | {"stream": False})
            return whole
        streamed = request | {"stream": True, "stream_options": {"include_usage": True}}
        return collect(self._written_for(streamed), lambda _: None)

    def chunks_for(self, request: Json) -> Iterator[Json]:
        """Return the reply's chunks, each as soon as it is written."""
        return (
            super().chunks_for(request) if request.get("logprobs") else self._written_for(request)
        )

    def _written_for(self, request: Json) -> Iterator[Json]:
        job = ask_the_page("start", request=request, seconds=self._timeout)["job"]
        try:
            while piece := ask_the_page("next", job=job).get("value"):
                yield piece | {"model": request["model"]}
        finally:
            tell_the_page("end", job=job)
