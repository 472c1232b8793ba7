"""`connect()` makes a Model from a provider's name, or from the settings."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from toollab.connecting.course_recordings import SMOLLM2, has_recordings, recordings_for
from toollab.connecting.keys import filed_key, unfiled_key
from toollab.connecting.settings import (
    Settings,
    defaults,
    is_the_instructors,
    provider_name,
    read_settings,
)
from toollab.errors import ModelError
from toollab.models.http import is_loopback, live_client
from toollab.models.in_page import model_in_page
from toollab.models.model import Model
from toollab.models.providers import PROVIDERS, key_variable
from toollab.models.replay import Replay
from toollab.runtime import IN_BROWSER, IN_PAGE

HOSTED_TIMEOUT = 120.0
OWN_SERVER_TIMEOUT = 300.0  # a laptop may need minutes to load a model and read a prompt
TAKE_THE_SEAT = "To take the model's seat"
GO_ON = "run this in a new cell:\n  from toollab.widgets import go_on; go_on()"
PASSED_KEY = "The key that was sent is the one that you passed as api_key."
IN_A_TERMINAL = (
    "\nIn a terminal, `toollab model` gets one too. Add --recorded-first to keep the recordings."
)
ELSEWHERE = (
    "\nconnect() looked for a live model in the environment, and in {}. It looks in no other "
    "folder. `toollab model` saves its choice in the lesson folder, such as toollab-lessons, so "
    "run your program from there, or copy that folder's .env here."
)


def connect(
    provider: str | None = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    api: str | None = None,
    timeout: float | None = None,
    prefer: str | None = None,
) -> Model:
    """Return a Model. With no arguments, follow the settings, which replay unless changed.

        connect()                          # what `toollab model` chose for this folder
        connect(prefer="smollm3")          # that model's recordings, and a live one for the rest
        connect("recorded")                # the course's recordings, and never a live model
        connect("ollama", model="qwen3")   # a live model

    Args:
        provider: "recorded", or one such as "ollama", "openai", "deepseek" or "gemini".
        model: The model's name there. For "recorded", it is "smollm2" or "smollm3".
        base_url: The address of any OpenAI-compatible server. Most end in /v1.
        api_key: The key. It is safer in the provider's own variable, or in the `.env` file.
        api: "chat" or "responses". The default is the one on which the provider takes tools.
        timeout: The seconds that one whole reply may take.
        prefer: A recorded model, whose replies come first whatever the settings say. Any other
            request goes to the folder's live model.
    """
    lessons = Path.cwd()
    settings = read_settings(lessons)
    default_provider = "custom" if base_url else settings.provider
    name = provider_name(provider or default_provider)
    chosen_here = provider or model or base_url or api_key or api not in (None, "chat")
    if prefer and chosen_here:
        raise ModelError(
            "prefer= replays one model, and sends the rest to the live model in the settings. So "
            "it takes no provider, model, URL, key or API. Leave those out, or leave prefer= out."
        )
    if prefer:
        return RecordedFirst(lessons, api, timeout, prefer).model()
    if settings.replays and not chosen_here:
        return RecordedFirst(lessons, api, timeout).model(SMOLLM2)
    if name != "recorded":
        return go_live(name, settings, model, base_url, api_key, api, timeout)
    if base_url or api not in (None, "chat"):
        raise ModelError(
            "A Chat's recorded replies come through Chat Completions, with no server. To choose "
            'the URL or the API, name a provider too: connect("ollama", ...).'
        )
    return recorded(lessons, model)


def recorded(lessons: Path, model: str | None = None) -> Model:
    """Return a Model that only replays."""
    way_on = (
        f"""connect("recorded") never goes live; plain connect() can. {TAKE_THE_SEAT}, {GO_ON}"""
    )
    return Replay(recordings_for(lessons, model), way_on).model("" if model else SMOLLM2)


class RecordedFirst(Replay):
    """A backend that reads the settings at each miss, so that a new live model needs no restart."""

    def __init__(
        self, lessons: Path, api: str | None, timeout: float | None, prefer: str | None = None
    ) -> None:
        way_on = f"{TAKE_THE_SEAT}, or to get a live model, {GO_ON}"
        if not IN_BROWSER:
            way_on += (
                IN_A_TERMINAL if has_recordings(lessons) else ELSEWHERE.format(lessons / ".env")
            )
        super().__init__(recordings_for(lessons, prefer), way_on)
        self.lessons, self._api, self._timeout = lessons, api, timeout
        self.may_go_live = True
        self._latest: tuple[Settings, Model] | None = None  # so that its connection is used again

    def fallback(self) -> Model | None:
        """Return the live model that the settings name at this moment, if any."""
        settings = read_settings(self.lessons)
        if settings.provider == "recorded" or not self.may_go_live:
            return None
        if self._latest is None or self._latest[0] != settings:
            live = go_live(settings.provider, settings, api=self._api, timeout=self._timeout)
            self._latest = settings, live
        return self._latest[1]


def lessons_behind(model: Model) -> Path | None:
    """Return the lesson folder whose settings can put a live model behind this one's recordings."""
    return model.backend.lessons if isinstance(model.backend, RecordedFirst) else None


def go_live(
    name: str,
    settings: Settings,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    api: str | None = None,
    timeout: float | None = None,
) -> Model:
    """Return a live Model from this provider. Only settings that were made for it are used."""
    if name == IN_PAGE and IN_BROWSER:
        kept = defaults().get("TOOLLAB_MODEL", "SmolLM2")
        return model_in_page(model or kept, api or "chat", timeout)
    if name not in PROVIDERS:
        raise ModelError(f"There is no provider {name!r}. Use recorded, {', '.join(PROVIDERS)}.")
    preset, variables = PROVIDERS[name], settings.variables
    # Settings made for one provider or URL say nothing about another.
    is_chosen = name == settings.provider and base_url in (None, settings.base_url)
    if is_chosen:
        model, base_url = model or settings.model, settings.base_url
    url = base_url or preset.base_url
    if preset.key_variable:
        saved_key = variables.get(preset.key_variable, "")
    else:
        saved_key = (is_chosen and unfiled_key(variables, url)) or filed_key(variables, url)
    key = (api_key or saved_key).strip()
    if preset.key_variable and not key:
        cure = f"Set {preset.key_variable} in the environment, or in {settings.file.resolve()}."
        if IN_BROWSER:
            cure = 'Type it into the form of "Get a live model", which keeps it in memory only.'
        raise ModelError(f"{name} needs a key. {cure}")
    _check_url(url, preset.example_url, name if preset.key_variable and not api_key else "")
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"The key for {name} holds a character that no key has. Copy it again.")
    if timeout is None:
        hosted = preset.key_variable and not is_loopback(url)
        timeout = HOSTED_TIMEOUT if hosted else OWN_SERVER_TIMEOUT
    headers = {x: variables[one] for x, one in preset.header_variables.items() if one in variables}
    client = live_client(url, key, timeout, name, headers)
    if "/openai/deployments/" in url:  # Azure's older URLs serve only Chat Completions
        api = api or "chat"
    source = PASSED_KEY if api_key else settings.source_of(key, key_variable(name), url)
    return Model(
        client,
        model or preset.model,
        api or preset.api,
        provider=name,
        key_source=source,
        is_shared=is_the_instructors(name, url),
    )


def _check_url(url: str, example: str, key_owner: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        cure = "Give" if IN_BROWSER else "Set base_url= or TOOLLAB_BASE_URL to"
        raise ModelError(f"The base URL is missing or malformed. {cure} one like {example}.")
    if parts.username or parse_qs(parts.query, keep_blank_values=True).keys() - {"api-version"}:
        raise ModelError(
            "The base URL holds a login, or a query other than Azure's api-version. "
            f"If that is a key, put it in {'the Key field' if IN_BROWSER else 'TOOLLAB_API_KEY'}."
        )
    for other, preset in PROVIDERS.items():
        theirs = preset.key_variable and urlsplit(preset.base_url).hostname == parts.hostname
        if theirs and key_owner not in ("", other):
            raise ModelError(
                f"That URL is {other}'s, and would be sent your {key_owner} key. "
                f"Choose the provider {other}."
            )
