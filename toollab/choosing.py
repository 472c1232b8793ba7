"""Choosing a live model, for the command and the button: get it, prove it, and then save that."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from toollab import Chat, Model, tool
from toollab.connecting.connect import go_live
from toollab.connecting.course_recordings import SHORT_NAMES
from toollab.connecting.keys import claim, filed, own_server, unfiled_key
from toollab.connecting.settings import (
    CHOICE,
    Settings,
    defaults,
    is_shared_server,
    provider_name,
    read_settings,
    write_settings,
)
from toollab.errors import CommandError
from toollab.language import tr
from toollab.models.in_page import ask_the_page
from toollab.models.providers import OWN_SERVER_KEY, key_variable
from toollab.ollama.install import install, url_for, usual_url
from toollab.ollama.server import Ollama, Progress, Report
from toollab.runtime import IN_BROWSER, IN_PAGE, use_the_pages_model
from toollab.text import clip, printable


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
    """Return a sentence that says how the model was proved."""
    if choice.provider == IN_PAGE and IN_BROWSER:
        return _set_up_in_the_page(lessons, report)
    before = read_settings(lessons)
    model, url = choice.model, choice.url
    is_ollama = choice.provider == "ollama" and not IN_BROWSER  # a page can only ask one
    if is_ollama:
        model = SHORT_NAMES.get(model, model)
        if not url and not is_shared_server() and (found := url_for(model)) != usual_url():
            url = found
    server = own_server(choice.provider, url)
    keys = _keys_to_save(choice, server, before)
    variables = before.variables | keys
    if keys.get(OWN_SERVER_KEY):
        variables = filed(variables, server)
    settings = replace(
        before, provider=choice.provider, model=model, base_url=url, variables=variables
    )
    live = go_live(choice.provider, settings)
    if is_ollama and is_shared_server():
        _check_it_is_served(Ollama(str(live.client.base_url)), live.name)
    elif is_ollama:
        name = install(Ollama(str(live.client.base_url)), live.name, choice.weights, report)
        live = go_live(choice.provider, replace(settings, model=name))
    report(Progress(tr("Asking {model} for a tool call…", model=live.name)))
    proof = prove(live)
    chosen = choice.provider, live.name, url
    if _is_the_shared_one(choice) and not keys:
        chosen = "", "", ""  # the hub's then applies, wherever the instructor moves it
    write_settings(lessons, *chosen, recorded_first=choice.recorded_first, keys=keys)
    return proof


def _set_up_in_the_page(lessons: Path, report: Report) -> str:
    """The page proves its model by loading it. A call would keep the learner waiting a minute."""
    report(
        Progress(tr("Getting the model. The bar above the lesson shows how far, and can stop it."))
    )
    use_the_pages_model(name := ask_the_page("get")["name"])
    write_settings(lessons, "", recorded_first=True)  # with no choice there, the page's applies
    return printable(tr("{model} is loaded in this page.", model=name))


def _is_the_shared_one(choice: Choice) -> bool:
    return replace(choice, key=None, recorded_first=True) == shared_choice()


def _check_it_is_served(server: Ollama, model: str) -> None:
    if not (server.version() and server.has(model)):
        raise CommandError(
            f"No Ollama at {server.url} serves {model}, and nothing is downloaded on a shared "
            "server. Ask your instructor, or use a provider with a key of your own."
        )


def _keys_to_save(choice: Choice, server: str, before: Settings) -> dict[str, str]:
    variable, typed = key_variable(choice.provider), (choice.key or "").strip()
    is_own = variable == OWN_SERVER_KEY
    usual = unfiled_key(before.variables, server) if is_own else before.variables.get(variable)
    if usual and usual == os.environ.get(variable, "").strip():
        if typed and typed != usual:
            raise CommandError(
                f"{variable} is set in your environment, and would win over the key that you "
                "typed. Leave the key blank to use that one, or unset it and start again."
            )
        return claim(usual, server) if server else {}
    # A key that was left blank is not filled in with one that may be some other server's.
    is_declined = is_own and usual and choice.key is not None
    return {variable: typed} if typed or is_declined else {}


@tool  # defined as the course's clock is, so that the recordings can pass the proof too
def get_current_time(
    timezone: Annotated[str | None, "IANA zone, such as Europe/London"] = None,
) -> None:
    """Get the current date and time. Use when the user asks what time or day it is."""


def prove(model: Model) -> str:
    """Make one real tool call, and say what it was."""
    conversation = (
        Chat(model).start("What time is it in Shanghai?", tools=[get_current_time]).step()
    )
    if conversation.done:
        raise CommandError(
            f"{model.name} answered without calling the tool: {clip(conversation.answer or '')!r}. "
            "Choose a model that takes tools, and check that its server has tool calling on."
        )
    asked = conversation.pending[0]
    result = conversation.step().steps[-1].result
    if not result or not result.python_call:
        raise CommandError(
            f"{model.name} made an unusable call: {clip(asked.name)} {clip(asked.arguments)}. "
            "Choose a model that is better at tools."
        )
    who = f"{model.name} ({model.source})"
    return printable(tr("{model} called {call}.", model=who, call=result.python_call))
