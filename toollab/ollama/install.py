"""From nothing to a running Ollama that has the model: what it would download, and doing it."""

import os
from contextlib import suppress
from pathlib import Path

from toollab.connecting.course_recordings import SHORT_NAMES, SMOLLM2
from toollab.errors import CommandError
from toollab.language import tr
from toollab.models.providers import PROVIDERS
from toollab.ollama import program, smollm2
from toollab.ollama.server import CONTEXT_TOKENS, Ollama, Progress, Report

DEFAULT_MODEL = PROVIDERS["ollama"].model


def usual_url() -> str:
    """Where Ollama listens unless it is told otherwise."""
    return PROVIDERS["ollama"].base_url


def url_for(model: str) -> str:
    """The usual server, unless the model must be converted and the user's Ollama cannot do it."""
    usual, own = Ollama(usual_url()), program.own_ollama()
    if model != SMOLLM2:
        return usual_url()
    if running := usual.version():
        is_able = usual.has(model) or program.server_can_convert(running)
    else:
        is_able = not own or program.can_convert(own)
    return usual_url() if is_able else program.PINNED_URL


def downloads(model: str) -> list[str]:
    """What `install` would fetch for the default model, or for SmolLM2. This fetches nothing."""
    server = Ollama(url_for(model))
    is_running = bool(server.version())
    if is_running and server.has(model):
        return []
    needs_program = model == SMOLLM2 or not is_running
    lines = []
    if needs_program and not _program_at_hand(server, to_convert=model == SMOLLM2):
        lines.append(
            tr(
                "Ollama {version}: about 25 MB, from conda-forge, and its index.",
                version=program.PINNED,
            )
        )
        lines.append(tr("py-rattler, which fetches that: about 30 MB, through pip."))
    unless = "" if is_running else tr(" If Ollama has it already, this is skipped.")
    size = tr("2.5 GB, from Ollama's registry.")
    if model == SMOLLM2:
        size = tr(
            "3.4 GB, from Hugging Face. It becomes 1.1 GB, and needs 12 GB of disk meanwhile."
        )
    return [*lines, tr("{name}: {detail}", name=model, detail=size + unless)]


def install(server: Ollama, model: str, weights: Path | None, report: Report) -> str:
    """Return the name to ask for, which differs if the model needed a larger context."""
    if weights:
        smollm2.check_weights(weights)
    if not server.version():
        _refuse_remote(server)
        _start(server, _program(server, report), report)
    if server.has(model) and not weights:
        report(Progress(tr("Ollama already has {model}.", model=model)))
    elif model == SMOLLM2:
        if not program.server_can_convert(version := server.version() or ""):
            raise CommandError(
                f"Ollama {version} at {server.url} is too new to convert SmolLM2, so nothing was "
                f"downloaded. Leave out the URL, and Ollama {program.PINNED} is used for it."
            )
        smollm2.build(server, _program(server, report, to_convert=True), weights, report)
    else:
        server.pull(model, report)
    return _with_enough_context(server, model, report)


def revive(server: Ollama, report: Report) -> None:
    """Start a stopped Ollama again. This downloads nothing."""
    if server.version():
        return
    _refuse_remote(server)
    if not (found := _program_at_hand(server)):
        raise CommandError("Ollama is not installed. `toollab model` fetches it.")
    _start(server, found, report)


def _refuse_remote(server: Ollama) -> None:
    if not server.can_be_started_here:
        raise CommandError(
            f"No Ollama answers at {server.url}. Start it there, or tell whoever runs it."
        )


def _start(server: Ollama, found: str, report: Report) -> None:
    report(
        Progress(
            tr("Starting Ollama at {url}. It runs until `toollab model --stop`.", url=server.url)
        )
    )
    program.start(server, found)


def _program_at_hand(server: Ollama, to_convert: bool = False) -> str | None:
    own = None if server == Ollama(program.PINNED_URL) else program.own_ollama()
    if own and (not to_convert or program.can_convert(own)):
        return own
    return program.fetched_ollama()


def _program(server: Ollama, report: Report, to_convert: bool = False) -> str:
    if found := _program_at_hand(server, to_convert):
        return found
    report(
        Progress(
            tr(
                "Fetching Ollama {version} from conda-forge, into {folder}.",
                version=program.PINNED,
                folder=program.cache(),
            )
        )
    )
    return program.pinned_ollama()


def _with_enough_context(server: Ollama, model: str, report: Report) -> str:
    """A server that we did not start, or the model's own recipe, may have set a small one."""
    if "OLLAMA_CONTEXT_LENGTH" in os.environ:  # the user knows their memory better than we do
        return model
    report(Progress(tr("Loading {model}.", model=model)))
    with suppress(CommandError, LookupError):  # if it cannot even load, the proof says why
        given, most = server.contexts(model)
        wanted = min(CONTEXT_TOKENS, most)
        if given < wanted:
            is_ours = model in SHORT_NAMES.values()
            name = model if is_ours else f"{model}{'-' if ':' in model else ':'}toollab"
            server.copy_with_context(model, name, wanted)
            report(
                Progress(
                    tr(
                        "{model} has a context of {wanted:,} tokens, in place of {given:,}.",
                        model=name,
                        wanted=wanted,
                        given=given,
                    )
                )
            )
            return name
    return model
