"""One request through the real SDK, and its reply as plain JSON that holds no key."""

import json
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from toollab.errors import ModelError, NoReplyError
from toollab.jsontext import Json, plain_copy, sendable
from toollab.models.client import NO_KEY
from toollab.models.failures import failure_of, refuse_error_body, shortened
from toollab.models.reply import Reply, repaired
from toollab.models.usage import usage_of

if TYPE_CHECKING:
    from openai import OpenAI

Watcher = Callable[[Json], Any]  # sees the assistant's message so far, while it streams
TYPED_FIELDS = {"model", "messages", "input", "tools", "stream"}
PLACEHOLDERS = {NO_KEY, "anything", "whatever", "nothing", "placeholder", "not-needed", "lm-studio"}
NOT_A_STREAM = ("application/json", "text/html")


class Sending:
    """One exchange with a server."""

    def __init__(self, client: "OpenAI", api: ModuleType, watch: Watcher | None) -> None:
        self._client, self._api, self._watch = client, api, watch
        self._watchers_error: Exception | None = None

    def reply_to(self, body: Json, used_ids: set[str], provider: str) -> Reply:
        """The repaired reply, or a ModelError that gives the cause and the cure."""
        try:
            raw = self._without_key(self._send(body))
            refuse_error_body(raw)
            message, finish_reason = self._api.read(raw)
            reply = repaired(message, used_ids, finish_reason)
        except NoReplyError as error:
            raise NoReplyError(error.reason, error.way_on) from None
        except Exception as error:  # replies are not validated, so any shape can arrive
            if error is self._watchers_error:
                raise
            failure = failure_of(error, provider, self._client.base_url.netloc.decode())
        else:
            reply.raw, reply.usage = raw, usage_of(raw)
            return reply
        failure.args = (shortened(sendable(_hide(self._client.api_key, failure.args[0]))),)
        failure.__context__ = None  # the SDK's error may quote the key
        raise failure.with_traceback(None) from None

    def _send(self, body: Json) -> Json:
        typed = {key: value for key, value in body.items() if key in TYPED_FIELDS}
        others = {key: value for key, value in body.items() if key not in TYPED_FIELDS}
        sent = self._api.endpoint(self._client).create(**typed, extra_body=others or None)
        if not body.get("stream"):
            return _as_json(sent)
        with sent:
            # An error, or a server that cannot stream, comes whole even when we asked for pieces.
            if sent.response.headers.get("content-type", "").startswith(NOT_A_STREAM):
                return _as_json(json.loads(sent.response.read()))
            whole: Json = self._api.collect(map(_as_json, sent), self._show)
            return whole

    def _show(self, message: Json) -> None:
        if self._watch is None:
            return
        shown = self._without_key(message)
        try:
            self._watch(shown)
        except Exception as error:  # the user's own, which is no fault of the server's
            self._watchers_error = error
            raise

    def _without_key(self, data: Json) -> Json:
        key, copy = self._client.api_key, plain_copy(data)
        hidden: Json = _hidden_in(copy, key) if _is_secret(key) else copy
        return hidden


def _is_secret(key: str) -> bool:
    """A server that needs no key is given some word, and hiding that would garble its replies."""
    return len(key) > len("ollama") and key.lower() not in PLACEHOLDERS


def _hide(key: str, text: str) -> str:
    if not _is_secret(key):
        return text
    return text.replace(key, "[key]").replace(repr(key)[1:-1], "[key]")


def _hidden_in(data: Any, key: str) -> Any:
    if isinstance(data, str):
        return _hide(key, data)
    if isinstance(data, list):
        return [_hidden_in(item, key) for item in data]
    if isinstance(data, dict):
        return {_hide(key, name): _hidden_in(item, key) for name, item in data.items()}
    return data


def _as_json(sent: Any) -> Json:
    raw = sent.to_dict(warnings=False) if hasattr(sent, "to_dict") else sent
    if not isinstance(raw, dict):
        raise ModelError(
            f"The server did not answer with a JSON object: {sent!r}\n"
            "Check the base URL; most end in /v1."
        )
    return raw
