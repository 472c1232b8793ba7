"""Running lesson 23's agent as its user does, with a scripted model on the strict server."""

import os
import subprocess
import sys

from samples import completion, entry

from toollab.course.exercises.agent_guards import FOLDER
from toollab.text import dumps


def write_project(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def script(*calls, last=None):
    """The replies of a model that makes these calls, one at a time, and then ends."""
    replies = [completion(entry(f"call0000{n}", x, dumps(y))) for n, (x, y) in enumerate(calls)]
    return [*replies, last or completion(content="Done.")]


def run(folder, *words, typed="", **variables):
    """Run a program in this folder, where it cannot import toollab."""
    settings = {"PYTHONUTF8": "1", "TMPDIR": str(folder.parent), "OPENAI_API_KEY": "sk-not-for-it"}
    start = (
        "import runpy, sys; sys.modules['toollab'] = None; sys.argv.pop(0); "
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    return subprocess.run(
        [sys.executable, "-c", start, *map(str, words)],
        cwd=folder,
        input=typed,
        env=os.environ | settings | variables,
        capture_output=True,
        encoding="utf-8",
    )


def run_agent_on(project, server, typed="y\n" * 20, file=FOLDER / "agent.py", **variables):
    words = [file, ".", "Fix", "--model", "m", "--url", server.url]
    return run(project, *words, typed=typed, **variables)


def results_sent(server):
    """The results in the last request, without those of the worked example."""
    results = (x for x in server.requests[-1]["messages"] if x["role"] == "tool")
    return [x["content"] for x in results if not x["tool_call_id"].startswith("example")]
