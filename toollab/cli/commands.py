"""The command line: which words run which function."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from toollab.cli import authoring, bundle, doctor, lessons, model, progress, site
from toollab.course.folder import DEFAULT_FOLDER
from toollab.errors import ExplainedError


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may not have every character
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return options.pop("run")(**options) or 0
    except (ExplainedError, OSError, ValueError) as error:
        print(f"toollab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("toollab", description="A course on LLM tool calling.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[..., int | None], in_folder: bool = False) -> Callable[..., object]:
        sub = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        if in_folder:
            sub.add_argument("--folder", type=Path, help="the lesson folder, if it is not nearby")
        return sub.add_argument

    add = command(lessons.start)
    add("folder", nargs="?", type=Path, help=f"where the lessons go (default: {DEFAULT_FOLDER})")
    add("--no-launch", action="store_true", help="only copy the lessons")
    add("--no-browser", action="store_true", help="print JupyterLab's address; open no browser")
    add("--port", type=int, help="JupyterLab's port")

    add = command(model.model, in_folder=True)
    add("name", nargs="?", help="an Ollama model, smollm2, or recorded")
    add("--provider", help="a provider other than Ollama, such as deepseek or vllm")
    add("--url", help="the base URL of any OpenAI-compatible server")
    add("--weights", type=Path, help="for smollm2: a folder that already holds its files")
    add("--recorded-first", action="store_true", help="replay what is recorded; ask it the rest")
    add("--stop", action="store_true", help="stop the Ollama that toollab started")

    for run in (authoring.record, authoring.refresh):
        add = command(run, in_folder=True)
        add("names", nargs="*", metavar="LESSON", help="such as 03 (default: all)")

    command(doctor.doctor, in_folder=True)
    command(lessons.update, in_folder=True)
    command(lessons.reset, in_folder=True)("names", nargs="+", metavar="LESSON", help="such as 03")
    command(lessons.solutions)("folder", type=Path)
    command(site.site)("folder", type=Path, nargs="?", default=Path("site"))

    add = command(progress.progress)
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="a lesson folder or progress file")
    add("--csv", action="store_true", help="print CSV")
    add("--output", type=Path, metavar="FILE", help="write CSV to a file, for a spreadsheet")

    add = command(bundle.bundle)
    add("folder", type=Path)
    add("--platform", nargs="+", action="extend", choices=bundle.PLATFORMS, dest="platforms")
    add("--python", nargs="+", action="extend", choices=bundle.PYTHONS, dest="pythons")
    return parser
