"""`connect()`: from a provider's name, or the settings, to a Model."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from toollab.errors import ModelError
from toollab.models.client import is_loopback, live_client
from toollab.models.model import Model
from toollab.models.providers import PROVIDERS
from toollab.models.recorded import RecordedFirst, model_over, recorded
from toollab.models.recorder import JOURNAL, recorder
from toollab.models.settings import Settings, provider_name, read_settings

HOSTED_TIMEOUT = 120.0
OWN_SERVER_TIMEOUT = 300.0  # a laptop may need minutes to load a model and read a prompt


def connect(
    provider: str | None = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    api: str | None = None,
    timeout: float | None = None,
) -> Model:
    """Return a Model. With no arguments, follow the settings, which replay unless changed."""
    lessons = Path.cwd()
    settings = read_settings(lessons)
    name = provider_name(provider) if provider else "custom" if base_url else settings.provider
    if JOURNAL in os.environ and provider in (None, "recorded") and not base_url:
        return recorder(go_live(settings.provider, settings, api="chat"), model)
    chosen_here = provider or model or base_url or api_key or api not in (None, "chat")
    if settings.replays and not chosen_here:
        return model_over(RecordedFirst(lessons, ChosenModel(lessons, api, timeout)))
    if name != "recorded":
        return go_live(name, settings, model, base_url, api_key, api, timeout)
    if base_url or api not in (None, "chat"):
        raise ModelError(
            "Recorded replies come through Chat Completions, with no server. To choose the URL "
            'or the API, name a provider too: connect("ollama", ...).'
        )
    return recorded(lessons, model)


def replaying() -> bool:
    """Whether connect() gives recorded replies, as it also does while they are being made."""
    return JOURNAL in os.environ or read_settings().replays


@dataclass
class ChosenModel:
    """Gives the live model that a lesson folder's settings name at this moment, if any."""

    lessons: Path
    api: str | None
    timeout: float | None
    _latest: tuple[Settings, Model] | None = None  # kept, so that its connection is used again

    def __call__(self) -> Model | None:
        settings = read_settings(self.lessons)
        if settings.provider == "recorded":
            return None
        if self._latest is None or self._latest[0] != settings:
            live = go_live(settings.provider, settings, api=self.api, timeout=self.timeout)
            self._latest = settings, live
        return self._latest[1]


def go_live(
    name: str,
    settings: Settings,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    api: str | None = None,
    timeout: float | None = None,
) -> Model:
    if name not in PROVIDERS:
        raise ModelError(f"There is no provider {name!r}. Use recorded, {', '.join(PROVIDERS)}.")
    known, fallback_key = PROVIDERS[name], ""
    # Settings made for one provider or URL say nothing about another.
    if name == settings.provider and base_url in (None, settings.base_url):
        model, base_url = model or settings.model, settings.base_url
        if not known.key_variable:
            fallback_key = settings.variables.get("TOOLLAB_API_KEY", "")
    url = base_url or known.base_url
    _check_url(url, name if known.key_variable and not api_key else "")
    key = (api_key or settings.variables.get(known.key_variable) or fallback_key).strip()
    if known.key_variable and not key:
        raise ModelError(
            f"{name} needs a key. Set {known.key_variable} in the environment, or in the .env file "
            "of the lesson folder."
        )
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"The key for {name} holds a character that no key has. Copy it again.")
    if timeout is None:
        hosted = known.key_variable and not is_loopback(url)
        timeout = HOSTED_TIMEOUT if hosted else OWN_SERVER_TIMEOUT
    client = live_client(url, key, timeout, is_openai=name == "openai")
    return Model(client, model or known.model, api or known.api, provider=name)


def _check_url(url: str, key_owner: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ModelError(
            "The base URL is missing or malformed. Set base_url= or TOOLLAB_BASE_URL to one like "
            "http://localhost:8000/v1."
        )
    if parts.username or parts.query:
        raise ModelError("The base URL holds a login or a query. Put the key in TOOLLAB_API_KEY.")
    for other, known in PROVIDERS.items():
        theirs = known.key_variable and urlsplit(known.base_url).hostname == parts.hostname
        if theirs and key_owner not in ("", other):
            raise ModelError(
                f"That URL is {other}'s, and would be sent your {key_owner} key. "
                f"Choose the provider {other}."
            )
