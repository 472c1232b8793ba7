"""The one setting that goes live, from the environment or the lesson folder's `.env`."""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values, set_key
from pydantic import TypeAdapter

from toollab.errors import ModelError
from toollab.files import replace_file
from toollab.models.providers import ALIASES

CHOICE = ("TOOLLAB_PROVIDER", "TOOLLAB_MODEL", "TOOLLAB_BASE_URL")
RECORDED_FIRST = "TOOLLAB_RECORDED_FIRST"


@dataclass(frozen=True)
class Settings:
    provider: str
    model: str
    base_url: str
    variables: dict[str, str] = field(repr=False)  # keys are among them

    @property
    def replays(self) -> bool:
        """Whether recordings answer what they can, alone or before a live model."""
        if self.provider == "recorded":
            return True
        switch = self.variables.get(RECORDED_FIRST, "0")
        try:
            return TypeAdapter(bool).validate_python(switch)
        except ValueError:
            raise ModelError(f"{RECORDED_FIRST} must be 1 or 0, not {switch!r}.") from None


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


def write_settings(
    folder: Path,
    provider: str,
    model: str = "",
    base_url: str = "",
    *,
    recorded_first: bool = False,
    keys: dict[str, str] | None = None,
) -> None:
    """Change the choice of model, and keep the rest of the file."""
    changes = dict(zip(CHOICE, (provider, model, base_url), strict=True))
    changes |= {RECORDED_FIRST: "1" if recorded_first else "0"} | (keys or {})
    path = folder / ".env"
    path.touch(mode=0o600)
    if keys:
        path.chmod(0o600)
    # Changed all at once: an open lesson may read it at any moment, and half a choice could send
    # one server's key to another.
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, ".env")
        draft.write_text(path.read_text(encoding="utf-8-sig"), encoding="utf-8")
        for name, value in changes.items():
            set_key(draft, name, value, quote_mode="auto")
        replace_file(path, draft.read_bytes())


def overriding_variable() -> str | None:
    """A variable of the environment that wins over whatever `write_settings` chooses."""
    return next((name for name in (*CHOICE, RECORDED_FIRST) if os.environ.get(name)), None)


def _filled(variables: dict[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}
