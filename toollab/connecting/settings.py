"""Reading and writing the choice of model, in the environment and the lesson folder's `.env`."""

import os
import re
import tempfile
import warnings
from dataclasses import dataclass, field
from difflib import get_close_matches
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values, set_key
from dotenv.parser import Binding, parse_stream
from pydantic import TypeAdapter

from toollab.connecting.keys import filed, filed_key, implied_claim, key_changes, own_server
from toollab.errors import ModelError
from toollab.files import replace_file
from toollab.models.http import is_loopback
from toollab.models.providers import ALIASES, OWN_SERVER_KEY, PROVIDERS, provider_named

PROVIDER, BASE_URL = "TOOLLAB_PROVIDER", "TOOLLAB_BASE_URL"
CHOICE = (PROVIDER, "TOOLLAB_MODEL", BASE_URL)
RECORDED_FIRST = "TOOLLAB_RECORDED_FIRST"
OUR_NAMES = (*CHOICE, RECORDED_FIRST, OWN_SERVER_KEY)
SHARED_SERVER = "TOOLLAB_SHARED_SERVER"


@dataclass(frozen=True)
class Settings:
    """The choice of model, and the variables that it was read from."""

    provider: str
    model: str
    base_url: str
    file: Path
    variables: dict[str, str] = field(repr=False)  # keys are among them
    saved: dict[str, str] = field(repr=False)  # those of the file
    given: dict[str, str] = field(repr=False)  # those of the environment

    def source_of(self, key: str, variable: str, server: str) -> str:
        """Say which key is sent to this server, for an error that it is refused."""
        in_file = self.saved.get(variable) or filed_key(self.saved, server)
        if not key:
            return "No key was sent."
        if key != self.given.get(variable):
            return "The key that was sent is the one in the .env file." if key == in_file else ""
        sent = f"The key that was sent is {variable}, from the environment."
        if in_file in ("", key):
            return sent
        return f"{sent} To use the different one in the .env file, unset that and start again."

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
    """Return a provider's name as our table has it, however it was typed."""
    name = text.strip().lower()
    return ALIASES.get(name, name)


def read_settings(folder: Path = Path()) -> Settings:
    """Read the settings. The environment wins over the folder's `.env`, and that over a hub's."""
    file = folder / ".env"
    try:
        saved = _read_file(file)
    except UnicodeDecodeError:
        raise ModelError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    saved, given = _with_its_provider(saved), _with_its_provider(_filled(dict(os.environ)))
    saved = filed(saved | _implied_claim(saved), _server_in(saved))
    if len({place[PROVIDER] for place in (saved, given) if PROVIDER in place}) > 1:
        # The file's model, URL and key were meant for another provider.
        saved = {name: value for name, value in saved.items() if name not in OUR_NAMES}
    variables = saved | given
    if OWN_SERVER_KEY in given and PROVIDER in given:
        variables = filed(variables, _server_in(variables))
    if PROVIDER not in variables:
        variables = _with_its_provider(defaults()) | variables
    provider, model, base_url = (variables.get(name, "") for name in CHOICE)
    return Settings(provider or "recorded", model, base_url, file, variables, saved, given)


def _with_its_provider(place: dict[str, str]) -> dict[str, str]:
    """Add the provider that one place chooses, so that its URL never gets another's key.

    A URL is a server of your own if it has no provider beside it, or has a key of its own.
    """
    provider = provider_name(place.get(PROVIDER, ""))
    preset = provider_named(provider)
    has_another_key = OWN_SERVER_KEY in place and preset.key_variable and not preset.url_varies
    if place.get(BASE_URL) and (not provider or has_another_key):
        provider = "custom"
    return place | {PROVIDER: provider} if provider else place


def _server_in(place: dict[str, str]) -> str:
    return own_server(_with_its_provider(place).get(PROVIDER, ""), place.get(BASE_URL, ""))


def _implied_claim(saved: dict[str, str]) -> dict[str, str]:
    return implied_claim(saved, _server_in(saved), os.environ.get(OWN_SERVER_KEY, "").strip())


def defaults() -> dict[str, str]:
    """Return what a hub chose for its learners, in TOOLLAB_DEFAULT_PROVIDER and the like."""
    names = (*CHOICE, RECORDED_FIRST)
    return _filled({name: os.environ.get(name.replace("_", "_DEFAULT_", 1)) for name in names})


def is_shared_server() -> bool:
    """Return whether this is a hub, where no learner may download a model or start its server."""
    return SHARED_SERVER in os.environ


def is_the_instructors(provider: str, url: str) -> bool:
    """Return whether this server is the one that a hub shares, or an Ollama on the hub itself."""
    is_ollama_here = provider == "ollama" and is_loopback(url)
    is_the_default = own_server(provider, url) == _server_in(defaults()) != ""
    return is_shared_server() and (is_ollama_here or is_the_default)


def _read_file(path: Path) -> dict[str, str]:
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    for line in parse_stream(StringIO(text)):
        if problem := _problem_in(line):
            written = line.original.string  # never quoted, as it may hold a key
            blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
            where = f"Line {line.original.line + blank_lines} of {path.resolve()}"
            warnings.warn(f"{where} is ignored: {problem}", stacklevel=1)
    return _filled(dotenv_values(stream=StringIO(text)))


def _problem_in(line: Binding) -> str:
    if line.key is None and not line.error:  # blank, or a comment
        return ""
    if line.error or line.value is None or not re.fullmatch(r"[\w.-]+", line.key or "", re.ASCII):
        return "it is not a setting. Write NAME=value, with nothing before the name."
    keys = [provider.key_variable for provider in PROVIDERS.values() if provider.key_variable]
    name = line.key or ""
    if name in (*OUR_NAMES, *keys):
        return ""
    if name.upper() in keys:
        return f"write its name as {name.upper()}."
    near = get_close_matches(name.upper(), OUR_NAMES, n=1, cutoff=0.8)
    if near and name.upper().startswith("TOOL"):
        return f"there is no setting {name}. Did you mean {near[0]}?"
    return ""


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
    path = folder / ".env"
    saved = _read_file(path)
    if _server_in(saved | changes) != _server_in(changes):
        keys = {OWN_SERVER_KEY: ""} | (keys or {})  # or it would pass for the new URL's own key
    keys = key_changes(saved, _server_in(saved), _server_in(changes), keys or {})
    changes |= {RECORDED_FIRST: "1" if recorded_first else "0"} | _implied_claim(saved) | keys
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
    """Return a variable of the environment that wins over whatever `write_settings` chooses."""
    return next((name for name in (*CHOICE, RECORDED_FIRST) if os.environ.get(name)), None)


def _filled(variables: dict[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}
