"""The providers that `connect` knows by name. Every URL and model here can be overridden."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Literal

from toollab.jsontext import Json


@dataclass(frozen=True)
class Provider:
    """Where a provider is, and how it differs from the others."""

    base_url: str  # empty where each user has their own
    model: str
    key_variable: str = ""  # empty where no key is needed
    api: str = "chat"
    example_url: str = "http://localhost:8000/v1"
    options: Json = field(default_factory=dict)  # sent unless request_options says otherwise
    responses_options: Json = field(default_factory=dict)  # and these too, on the Responses API
    takes_temperature: bool = True
    takes_stream_options: bool = True
    needs_short_ids: bool = False
    # When an answer's schema may be sent. Most servers hold the whole reply to it, so that the
    # model can call no tool. With tools on offer, it then waits until the model has answered once.
    answer_schema: Literal["always", "after tools", "without tools", "never"] = "after tools"
    # Some providers want their own reasoning back with each reply. These stand in for it in a
    # reply that they did not write: a recorded one, or yours.
    reply_fields: Json = field(default_factory=dict)
    first_call_fields: Json = field(default_factory=dict)

    def default_options(self, api: str) -> Json:
        """What goes into each request on this API."""
        return self.options | self.responses_options if api == "responses" else self.options

    def takes_answer_schema(self, has_tools: bool, is_retry: bool) -> bool:
        """Whether this request may have a `response_format`."""
        if self.answer_schema == "never":
            return False
        is_time = is_retry and self.answer_schema == "after tools"
        return not has_tools or is_time or self.answer_schema == "always"

    @property
    def is_particular(self) -> bool:
        """Whether `acceptable` may change a message."""
        return bool(self.reply_fields or self.first_call_fields or self.needs_short_ids)

    def acceptable(self, message: Json) -> Json:
        """The message as this provider takes it, though another model may have written it."""
        if self.needs_short_ids:
            message = _with_short_ids(message)
        if message["role"] != "assistant":
            return message
        filled = self.reply_fields | message
        if calls := message.get("tool_calls"):
            filled["tool_calls"] = [self.first_call_fields | calls[0], *calls[1:]]
        return filled


def _with_short_ids(message: Json) -> Json:
    if message["role"] == "tool":
        return message | {"tool_call_id": _short_id(message["tool_call_id"])}
    if calls := message.get("tool_calls"):
        return message | {"tool_calls": [call | {"id": _short_id(call["id"])} for call in calls]}
    return message


def _short_id(call_id: str) -> str:
    """Mistral takes only ids of nine letters and digits."""
    if re.fullmatch(r"[A-Za-z0-9]{9}", call_id):
        return call_id
    return hashlib.sha256(call_id.encode()).hexdigest()[:9]


# The Responses API keeps each response unless told not to. Its reasoning then travels encrypted.
KEEP_NOTHING = {"store": False, "include": ["reasoning.encrypted_content"]}

PROVIDERS = {
    # The newest OpenAI models take tools only through the Responses API.
    "openai": Provider(
        "https://api.openai.com/v1",
        "gpt-6-luna",
        "OPENAI_API_KEY",
        "responses",
        answer_schema="always",
        responses_options=KEEP_NOTHING,
        takes_temperature=False,
    ),
    "azure": Provider(
        "",
        "gpt-6-luna",  # the name of your deployment, which is the model's unless you changed it
        "AZURE_OPENAI_API_KEY",
        "responses",
        example_url="https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        answer_schema="always",
        responses_options=KEEP_NOTHING,
        takes_temperature=False,
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "deepseek-flash",
        "DEEPSEEK_API_KEY",
        answer_schema="never",
        reply_fields={"reasoning_content": ""},
    ),
    "qwen": Provider(
        "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus", "DASHSCOPE_API_KEY"
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/",
        "gemini-flash-latest",
        "GEMINI_API_KEY",
        answer_schema="without tools",
        first_call_fields={
            "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}
        },
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1/",
        "claude-sonnet-4-6",
        "ANTHROPIC_API_KEY",
        takes_temperature=False,
    ),
    "openrouter": Provider("https://openrouter.ai/api/v1", "openrouter/auto", "OPENROUTER_API_KEY"),
    "groq": Provider(
        "https://api.groq.com/openai/v1",
        "openai/gpt-oss-120b",
        "GROQ_API_KEY",
        answer_schema="without tools",
    ),
    "mistral": Provider(
        "https://api.mistral.ai/v1",
        "mistral-small-latest",
        "MISTRAL_API_KEY",
        answer_schema="without tools",
        takes_stream_options=False,
        needs_short_ids=True,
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
    """One that this release does not know, as a saved file may name, has no special rules."""
    return PROVIDERS.get(name, PROVIDERS["custom"])
