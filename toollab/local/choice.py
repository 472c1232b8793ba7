"""Choosing a live model: get it, prove it, and only then save the setting."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from toollab.errors import CommandError
from toollab.local.install import install, url_for, usual_url
from toollab.local.ollama import Ollama
from toollab.local.progress import Progress, Report
from toollab.local.proof import prove
from toollab.models.connect import go_live
from toollab.models.names import SHORT_NAMES
from toollab.models.providers import PROVIDERS
from toollab.models.settings import (
    CHOICE,
    Settings,
    defaults,
    is_shared_server,
    provider_name,
    read_settings,
    write_settings,
)
from toollab.runtime import IN_BROWSER

OWN_SERVER_KEY = "TOOLLAB_API_KEY"


@dataclass(frozen=True)
class Choice:
    """A live model, as the command or the button was asked for it."""

    provider: str
    model: str = ""  # empty for the provider's default, and so is the URL
    url: str = ""
    key: str | None = field(default=None, repr=False)  # None where nobody was asked for one
    weights: Path | None = None
    recorded_first: bool = False


def shared_choice() -> Choice | None:
    """The live model that a hub runs for everyone, if it runs one."""
    provider, model, url = (defaults().get(name, "") for name in CHOICE)
    provider = provider_name(provider) or ("custom" if url else "recorded")
    return None if provider == "recorded" else Choice(provider, model, url, recorded_first=True)


def set_up(choice: Choice, lessons: Path, report: Report) -> str:
    """Return a sentence about the call that proved the model."""
    before = read_settings(lessons)
    keys, model, url = _keys_to_save(choice, before), choice.model, choice.url
    is_ollama = choice.provider == "ollama" and not IN_BROWSER  # a page can only ask one
    if is_ollama:
        model = SHORT_NAMES.get(model, model)
        if not url and not is_shared_server() and (found := url_for(model)) != usual_url():
            url = found
    settings = Settings(choice.provider, model, url, before.variables | keys)
    live = go_live(choice.provider, settings)
    if is_ollama and is_shared_server():
        _check_it_is_served(Ollama(str(live.client.base_url)), live.name)
    elif is_ollama:
        name = install(Ollama(str(live.client.base_url)), live.name, choice.weights, report)
        live = go_live(choice.provider, replace(settings, model=name))
    report(Progress(f"Asking {live.name} for a tool call…"))
    proof = prove(live)
    write_settings(
        lessons, choice.provider, live.name, url, recorded_first=choice.recorded_first, keys=keys
    )
    return proof


def _check_it_is_served(server: Ollama, model: str) -> None:
    if not (server.version() and server.has(model)):
        raise CommandError(
            f"No Ollama at {server.url} serves {model}, and nothing is downloaded on a shared "
            "server. Ask your instructor, or use a provider with a key of your own."
        )


def key_variable(provider: str) -> str:
    """The setting that holds this provider's key."""
    return PROVIDERS[provider].key_variable or OWN_SERVER_KEY


def _keys_to_save(choice: Choice, before: Settings) -> dict[str, str]:
    if choice.key is None:
        return {}
    variable, key = key_variable(choice.provider), choice.key.strip()
    if os.environ.get(variable):
        if key and key != os.environ[variable].strip():
            raise CommandError(
                f"{variable} is set in your environment, and would win over the key that you "
                "typed. Leave the key blank to use that one, or unset it and start again."
            )
        return {}
    saved = before.variables.get(variable, "")
    is_same_server = (before.provider, before.base_url) == (choice.provider, choice.url)
    if key == saved or (not key and (variable != OWN_SERVER_KEY or is_same_server)):
        return {}
    # The old key is kept, under a name that is never sent anywhere.
    return {variable: key} | ({f"EARLIER_{variable}": saved} if saved else {})
