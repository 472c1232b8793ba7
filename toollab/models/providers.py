"""The providers that `connect` knows by name. Every URL and model here can be overridden."""

from dataclasses import dataclass, field

from toollab.jsontext import Json


@dataclass(frozen=True)
class Provider:
    base_url: str
    model: str
    key_variable: str = ""  # empty where no key is needed
    api: str = "chat"
    options: Json = field(default_factory=dict)  # sent unless request_options says otherwise
    takes_temperature: bool = True
    # Some providers want their own reasoning back with each reply. These stand in for it in a
    # reply that they did not write: a recorded one, or yours.
    reply_fields: Json = field(default_factory=dict)
    first_call_fields: Json = field(default_factory=dict)

    def acceptable(self, message: Json) -> Json:
        """The message, with a stand-in for each field that this provider would miss."""
        if message["role"] != "assistant":
            return message
        filled = self.reply_fields | message
        if calls := message.get("tool_calls"):
            filled["tool_calls"] = [self.first_call_fields | calls[0], *calls[1:]]
        return filled


PROVIDERS = {
    # The newest OpenAI models take tools only through the Responses API.
    "openai": Provider(
        "https://api.openai.com/v1",
        "gpt-6-luna",
        "OPENAI_API_KEY",
        "responses",
        takes_temperature=False,
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "deepseek-v4-flash",
        "DEEPSEEK_API_KEY",
        reply_fields={"reasoning_content": ""},
    ),
    "qwen": Provider(
        "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus", "DASHSCOPE_API_KEY"
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/",
        "gemini-flash-latest",
        "GEMINI_API_KEY",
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
    # Ollama samples at temperature 1 unless told, which small models do not survive.
    "ollama": Provider(
        "http://localhost:11434/v1", "qwen3:4b-instruct", options={"temperature": 0}
    ),
    "llama-server": Provider("http://localhost:8080/v1", "default"),
    "vllm": Provider("http://localhost:8000/v1", "default"),
    "lmstudio": Provider("http://localhost:1234/v1", "default"),
    "custom": Provider("", "default"),
}
ALIASES = {"dashscope": "qwen", "lm-studio": "lmstudio", "lm studio": "lmstudio"}
