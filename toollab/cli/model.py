"""`toollab model`: choose where replies come from."""

import io
import os
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from toollab import Chat, Model
from toollab.cli.launch import use_this_environment
from toollab.cli.places import nearby_lessons
from toollab.course import get_current_time
from toollab.course.folder import STATE
from toollab.errors import CommandError
from toollab.jsontext import clip
from toollab.models.connect import go_live
from toollab.models.local import SMOLLM2, Ollama
from toollab.models.providers import PROVIDERS
from toollab.models.settings import CHOICE, provider_name, read_settings, write_settings


def model(
    name: str | None,
    provider: str | None,
    url: str | None,
    weights: Path | None,
    folder: Path | None,
) -> None:
    """Set up a live model and prove it with a tool call, or go back to recorded replies."""
    folder = folder or nearby_lessons()
    folder.mkdir(parents=True, exist_ok=True)
    settings = read_settings(folder)
    if weights and name != "smollm2":
        raise CommandError("--weights goes with `toollab model smollm2`.")
    provider = provider_name(provider or ("custom" if url and name != "smollm2" else "ollama"))
    if "recorded" in (name, provider):
        write_settings(folder, "recorded")
    else:
        name = SMOLLM2 if (name, provider) == ("smollm2", "ollama") else name
        chosen = replace(settings, provider=provider, model=name or "", base_url=url or "")
        live = go_live(provider, chosen)
        if provider == "ollama":
            _install(live, weights, folder)
        print(f"Asking {live.name} for a tool call…")
        print(prove(live))
        write_settings(folder, provider, live.name, url or "")
    print(f"Saved in {folder / '.env'}. In an open lesson, restart the kernel and run it again.")
    if overriding := [variable for variable in CHOICE if os.environ.get(variable)]:
        print(f"But {overriding[0]} is set in your environment, and wins over that file. Unset it.")


def _install(live: Model, weights: Path | None, folder: Path) -> None:
    use_this_environment()  # conda puts Ollama beside Python
    server = Ollama(str(live.client.base_url))
    server.ensure_running(folder / STATE / "ollama.log")
    if server.has(live.name) and not weights:
        print(f"Ollama already has {live.name}.")
    elif live.name == SMOLLM2:
        server.build_smollm2(weights)
    else:
        server.pull(live.name)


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
    with redirect_stdout(io.StringIO()):
        result = conversation.step().steps[-1].result
    if not result or not result.python_call:
        raise CommandError(
            f"{model.name} made an unusable call: {clip(asked.name)} {clip(asked.arguments)}. "
            "Choose a model that is better at tools."
        )
    return f"{model.name} ({model.source}) called {result.python_call}."


def revive_local_server(folder: Path) -> None:
    settings = read_settings(folder)
    if settings.provider == "ollama" and "TOOLLAB_SHARED_SERVER" not in os.environ:
        server = Ollama(settings.base_url or PROVIDERS["ollama"].base_url)
        server.ensure_running(folder / STATE / "ollama.log")
