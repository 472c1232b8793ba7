"""The command line: which words run which function. Only the chosen one is imported."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from toollab.cli.platforms import PLATFORMS, PYTHONS
from toollab.errors import ExplainedError
from toollab.text import printable

COMMANDS = {  # each is the function of its name, in this module of toollab.cli
    "start": ("lessons", "Copy the lessons to a folder of your own, and open them in JupyterLab."),
    "model": ("model", "Set up a live model and prove it, or go back to recorded replies."),
    "record": ("authoring", "Run lessons against their live models, and keep the replies."),
    "refresh": ("authoring", "Run lessons on recorded replies, and save their outputs."),
    "doctor": ("doctor", "Check the kernel, widgets, lessons and model. It is safe to share."),
    "update": ("lessons", "Get fresh copies of outdated and spoiled files. Yours are kept."),
    "reset": ("lessons", "Get a fresh copy of a lesson and its files. Yours are kept."),
    "solutions": ("lessons", "Write the lessons with their solutions filled in, to a new folder."),
    "site": ("site", "Build a website on which the lessons can be read, and run in a browser."),
    "progress": ("progress", "Show who has solved what, and the commonest mistakes."),
    "grade": ("grade", "Run lesson 24's suite on learners' files. This runs their code."),
    "bundle": ("bundle", "Write wheels (by default for this machine) and lessons for a USB stick."),
}
IN_A_LESSON_FOLDER = ("model", "record", "refresh", "doctor", "update", "reset")
WITH_OWN_LESSONS = ("start", "update", "reset", "solutions", "site", "progress", "bundle")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = vars(_parser().parse_args(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may not have every character
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run(options.pop("command"), options)
    except (ExplainedError, OSError, ValueError) as error:
        print(printable(f"toollab: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run(command: str, options: dict[str, object]) -> int:
    from toollab.library_internals import import_jsonschema

    import_jsonschema()  # before nbformat does, the slow way
    module, _ = COMMANDS[command]
    return getattr(import_module(f"toollab.cli.{module}"), command)(**options) or 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("toollab", description="A course on LLM tool calling.")
    choices = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    commands = {
        name: choices.add_parser(name, help=summary, description=summary)
        for name, (_, summary) in COMMANDS.items()
    }
    for name in IN_A_LESSON_FOLDER:
        add = commands[name].add_argument
        add("--folder", type=Path, help="the lesson folder, if you are not in it or beside it")
    for name in WITH_OWN_LESSONS:
        add = commands[name].add_argument
        add("--lessons", type=Path, metavar="FOLDER", help="add an instructor's own lessons")

    for name in ("start", "solutions", "bundle"):
        add = commands[name].add_argument
        add("--language", metavar="CODE", help="such as zh, for Simplified Chinese, or en")

    add = commands["start"].add_argument
    add("folder", nargs="?", type=Path, help="where the lessons go (default: toollab-lessons)")
    add("--no-launch", action="store_true", help="only copy the lessons")
    add("--no-browser", action="store_true", help="print JupyterLab's address; open no browser")
    add("--port", type=int, help="JupyterLab's port")

    add = commands["model"].add_argument
    add("name", nargs="?", help="an Ollama model, smollm2, or recorded")
    add("--provider", help="a provider other than Ollama, such as deepseek or vllm")
    add("--url", help="the base URL of any OpenAI-compatible server")
    add("--key", action="store_true", help="ask for this server's key, and save it in .env")
    add("--weights", type=Path, help="for smollm2: a folder that already holds its files")
    add("--recorded-first", action="store_true", help="replay what is recorded; ask it the rest")
    add("--stop", action="store_true", help="stop the Ollama that toollab started")

    for name in ("record", "refresh"):
        add = commands[name].add_argument
        add("names", nargs="*", metavar="LESSON", help="such as 03 (default: all)")

    add = commands["reset"].add_argument
    add(
        "names",
        nargs="+",
        metavar="LESSON",
        help="such as 03, or one file, such as data/handbook.json",
    )
    commands["solutions"].add_argument("folder", type=Path)

    add = commands["site"].add_argument
    add("folder", type=Path, nargs="?", default=Path("site"))
    add("--readable-only", action="store_true", help="download nothing, and run no lesson there")
    add(
        "--model",
        type=Path,
        metavar="FILE",
        help="a GGUF file, for the model that runs in the page",
    )

    add = commands["progress"].add_argument
    learners = "a lesson folder, a home or a progress file, or a folder of those"
    add("folders", nargs="+", type=Path, metavar="FOLDER", help=learners)
    add("--csv", action="store_true", help="print CSV")
    add("--output", type=Path, metavar="FILE", help="write CSV to a file, for a spreadsheet")

    add = commands["grade"].add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="an assistant.py, or its lesson folder")

    add = commands["bundle"].add_argument
    add("folder", type=Path)
    add("--platform", nargs="+", action="extend", choices=PLATFORMS, dest="platforms")
    add("--python", nargs="+", action="extend", choices=PYTHONS, dest="pythons")
    return parser
