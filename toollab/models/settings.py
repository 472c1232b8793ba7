"""The one setting that goes live, from the environment or the lesson folder's `.env`."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values, set_key

from toollab.errors import ModelError
from toollab.models.providers import ALIASES

CHOICE = ("TOOLLAB_PROVIDER", "TOOLLAB_MODEL", "TOOLLAB_BASE_URL")


@dataclass(frozen=True)
class Settings:
    provider: str
    model: str
    base_url: str
    variables: dict[str, str] = field(repr=False)  # keys are among them


def provider_name(text: str) -> str:
    name = text.strip().lower()
    return ALIASES.get(name, name)


def read_settings(folder: Path = Path()) -> Settings:
    try:
        saved = _filled(dotenv_values(folder / ".env", encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ModelError(f"{folder / '.env'} is not UTF-8 text. Save it again as UTF-8.") from None
    given = _filled(dict(os.environ))
    chosen = {provider_name(x["TOOLLAB_PROVIDER"]) for x in (saved, given) if CHOICE[0] in x}
    if len(chosen) > 1:  # the file's model, URL and key were meant for another provider
        saved = {name: value for name, value in saved.items() if not name.startswith("TOOLLAB_")}
    variables = saved | given
    provider, model, base_url = (variables.get(name, "") for name in CHOICE)
    provider = provider_name(provider) or ("custom" if base_url else "recorded")
    return Settings(provider, model, base_url, variables)


def write_settings(folder: Path, provider: str, model: str = "", base_url: str = "") -> None:
    """Change the choice of model, and keep the rest of the file."""
    path = folder / ".env"
    path.touch(mode=0o600)
    path.write_text(path.read_text(encoding="utf-8-sig"), encoding="utf-8")
    for name, value in zip(CHOICE, (provider, model, base_url), strict=True):
        set_key(path, name, value, quote_mode="auto")


def _filled(variables: dict[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}
