"""The providers that `connect` knows by name. Every URL and model here can be overridden."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from toollab.outline import each_part, map_children
from toollab.text import Json

# Models that do not reason, such as gpt-4.1, refuse to be asked for their encrypted reasoning.
REASONS = re.compile(r"(?i)(\bo\d|codex|gpt-?([5-9]|[12]\d))(?!.*chat)")
OWN_SERVER_KEY = "TOOLLAB_API_KEY"  # for every server that has no variable of its own
AFTER_RESULTS = {"role": "assistant", "content": "I have the result."}

WithItsReply = tuple[Json, Json | None]  # a message, and any raw reply that is sent back with it


@dataclass(frozen=True)
class Provider:
    """A provider's address, and the ways in which it differs from the others."""

    base_url: str  # empty where each user has their own
    model: str
    key_variable: str = ""  # empty where no key is needed
    api: str = "chat"
    url_varies: bool = False  # by account or by region
    example_url: str = "http://localhost:8000/v1"
    key_advice: str = ""  # another reason for which it may refuse a key
    header_variables: dict[str, str] = field(default_factory=dict)  # the setting for each header
    options: Json = field(default_factory=dict)  # sent unless request_options says otherwise
    keeps_responses: bool = False  # unless it is told not to
    takes_temperature: bool = True
    takes_stream_options: bool = True
    needs_short_ids: bool = False
    needs_a_reply_after_results: bool = False  # it refuses a user's message straight after one
    # If it refuses fields that another model left in the history, the only ones that it takes.
    allowed_reply_fields: tuple[str, ...] = ()
    thinking_off: Json = field(default_factory=dict)  # options, if it forces no call until then
    refused_in_answer_schema: tuple[str, ...] = ()  # if it has any, the schema must be strict too
    # When an answer's schema may be sent. Most servers hold the whole reply to it, so that the
    # model can call no tool. With tools on offer, it then waits until the model has answered once.
    answer_schema: Literal["always", "after tools", "without tools", "never"] = "after tools"
    # Some providers want their own reasoning back with each reply. These stand in for it in a
    # reply that they did not write: a recorded one, or yours.
    reply_fields: Json = field(default_factory=dict)
    first_call_fields: Json = field(default_factory=dict)

    def default_options(self, api: str, model: str) -> Json:
        """Return the options that go into each request to this model on this API."""
        if api != "responses" or not self.keeps_responses:
            return self.options
        encrypted = {"include": ["reasoning.encrypted_content"]} if REASONS.search(model) else {}
        return self.options | {"store": False} | encrypted

    def takes_answer_schema(self, has_tools: bool, is_retry: bool) -> bool:
        """Return whether a request may have a `response_format` for a typed answer."""
        if self.answer_schema == "never":
            return False
        is_time = is_retry and self.answer_schema == "after tools"
        return not has_tools or is_time or self.answer_schema == "always"

    def answer_format(self, wanted: Json) -> Json | None:
        """Return a `response_format` as this provider takes it, or None if it cannot."""
        if not self.refused_in_answer_schema:
            return wanted
        form = wanted["json_schema"]
        if not form.get("strict") or any("$ref" in part for part in each_part(form["schema"])):
            return None
        return wanted | {"json_schema": form | {"schema": self._without_refused(form["schema"])}}

    def _without_refused(self, schema: Json) -> Json:
        kept = {key: one for key, one in schema.items() if key not in self.refused_in_answer_schema}
        return map_children(kept, lambda child, _: self._without_refused(child))

    def adapt(self, history: Sequence[WithItsReply]) -> Sequence[WithItsReply]:
        """Return the messages as this provider takes them, though another may have written some."""
        if self.needs_short_ids:
            history = [(_with_short_ids(message), raw) for message, raw in history]
        if self.allowed_reply_fields or self.reply_fields or self.first_call_fields:
            history = [(self._adapted(message), raw) for message, raw in history]
        if self.needs_a_reply_after_results:
            history = list(_with_replies_after_results(history))
        return history

    def _adapted(self, message: Json) -> Json:
        if message["role"] != "assistant":
            return message
        calls = message.get("tool_calls")
        if self.allowed_reply_fields:
            message = _only(message, self.allowed_reply_fields)
            calls = calls and [_only(call, ("id", "type", "function")) for call in calls]
        filled = self.reply_fields | message
        if calls:
            filled["tool_calls"] = [self.first_call_fields | calls[0], *calls[1:]]
        return filled


def _with_replies_after_results(history: Sequence[WithItsReply]) -> Iterator[WithItsReply]:
    last_role = ""
    for message, raw in history:
        if last_role == "tool" and message["role"] == "user":
            yield AFTER_RESULTS, None
        yield message, raw
        last_role = message["role"]


def _only(fields: Json, names: tuple[str, ...]) -> Json:
    return {name: value for name, value in fields.items() if name in names}


def _with_short_ids(message: Json) -> Json:
    if message["role"] == "tool":
        return message | {"tool_call_id": _short_id(message["tool_call_id"])}
    if calls := message.get("tool_calls"):
        return message | {"tool_calls": [call | {"id": _short_id(call["id"])} for call in calls]}
    return message


def _short_id(call_id: str) -> str:
    """Return a call's id in the only form that Mistral takes, which is nine letters and digits."""
    if re.fullmatch(r"[A-Za-z0-9]{9}", call_id):
        return call_id
    return hashlib.sha256(call_id.encode()).hexdigest()[:9]


PROVIDERS = {
    # The newest OpenAI models take tools only through the Responses API.
    "openai": Provider(
        "https://api.openai.com/v1",
        "gpt-6-luna",
        "OPENAI_API_KEY",
        "responses",
        answer_schema="always",
        keeps_responses=True,
        takes_temperature=False,
    ),
    "azure": Provider(
        "",
        "gpt-6-luna",  # the name of your deployment, which is the model's unless you changed it
        "AZURE_OPENAI_API_KEY",
        "responses",
        url_varies=True,
        example_url="https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        answer_schema="always",
        keeps_responses=True,
        takes_temperature=False,
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "deepseek-flash",
        "DEEPSEEK_API_KEY",
        answer_schema="never",
        reply_fields={"reasoning_content": ""},
        thinking_off={"thinking": {"type": "disabled"}},
    ),
    "qwen": Provider(
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen3.7-plus",
        "DASHSCOPE_API_KEY",
        url_varies=True,
        key_advice="A key works only in its own region, so give the URL that your console shows.",
        thinking_off={"enable_thinking": False},
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/",
        "gemini-flash-latest",
        "GEMINI_API_KEY",
        takes_temperature=False,
        answer_schema="without tools",
        first_call_fields={
            "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}
        },
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1/",
        "claude-sonnet-4-6",
        "ANTHROPIC_API_KEY",
        header_variables={"anthropic-workspace-id": "ANTHROPIC_WORKSPACE_ID"},
        refused_in_answer_schema=(
            *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
            *("minLength", "maxLength", "pattern", "minItems", "maxItems"),
        ),
        takes_temperature=False,
    ),
    "openrouter": Provider("https://openrouter.ai/api/v1", "openrouter/auto", "OPENROUTER_API_KEY"),
    "groq": Provider(
        "https://api.groq.com/openai/v1",
        "openai/gpt-oss-120b",
        "GROQ_API_KEY",
        allowed_reply_fields=("role", "content", "tool_calls", "reasoning"),
        answer_schema="without tools",
    ),
    "mistral": Provider(
        "https://api.mistral.ai/v1",
        "mistral-small-latest",
        "MISTRAL_API_KEY",
        answer_schema="without tools",
        takes_stream_options=False,
        needs_short_ids=True,
        needs_a_reply_after_results=True,
        allowed_reply_fields=("role", "content", "tool_calls"),
    ),
    # Ollama samples at temperature 1 unless told, which small models do not survive.
    "ollama": Provider(
        "http://localhost:11434/v1", "qwen3:4b-instruct", options={"temperature": 0}
    ),
    "llama-server": Provider("http://localhost:8080/v1", "default"),
    "vllm": Provider("http://localhost:8000/v1", "default"),
    "lmstudio": Provider("http://localhost:1234/v1", "default"),
    "custom": Provider("", "default"),
}
ALIASES = {
    "dashscope": "qwen",
    "lm-studio": "lmstudio",
    "lm studio": "lmstudio",
    "azure-openai": "azure",
    "azure openai": "azure",
}


def provider_named(name: str) -> Provider:
    """Return the provider with this name. An unknown one, as a file may name, has no quirks."""
    return PROVIDERS.get(name, PROVIDERS["custom"])


def key_variable(provider: str) -> str:
    """Return the name of the setting that holds this provider's key."""
    return provider_named(provider).key_variable or OWN_SERVER_KEY
