"""A small coding agent. It needs only the `openai` package.

    python agent.py FOLDER "What to do" --model NAME --url http://127.0.0.1:11434/v1

It works in a scratch copy of FOLDER, and prints what it changed there. If the server needs a key,
put that in AGENT_API_KEY. Running the tests runs the model's code, with all of your rights.
"""

import argparse
import difflib
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import openai

SYSTEM = (
    "You fix bugs in a small Python project. Use one tool at a time. Read a file before you edit "
    "it. After an edit, run the tests. When they pass, say what you changed in one sentence."
)
EXAMPLE = [  # a small model follows an example much better than it follows a rule
    ("read_file", {"path": "shapes.py"}, "def area(side):\n    return side * 2"),
    ("edit_file", {"path": "shapes.py", "old": "side * 2", "new": "side**2"}, "Edited shapes.py."),
    ("run_tests", {}, "OK"),
]
NEEDS_APPROVAL = {"edit_file", "run_tests"}
PAGE = 40  # lines
MAX_RESULT = 6000  # characters
MAX_FILES = 2000
TEST_SECONDS = 60
NOT_SOURCE = re.compile(r"\..*|__pycache__|node_modules|venv")  # .env and .git among them


def inside(root, path):
    place = (root / path).resolve()
    if Path(path).anchor or not place.is_relative_to(root):
        raise ValueError(f"{path} is not a path inside the project.")
    return place


def page_of(text, start):
    lines = text.splitlines()
    if start < 1 or start > max(len(lines), 1):
        raise ValueError(f"start must be from 1 to {len(lines)}.")
    page = lines[start - 1 : start - 1 + PAGE]
    if start + PAGE <= len(lines):
        page.append(f"[There is more. Read on with start={start + PAGE}.]")
    return "\n".join(page)


def replace_once(text, old, new):
    if not old or old not in text:
        raise ValueError("old is not in the file. Read the file, and copy the text exactly.")
    if text.find(old) != text.rfind(old):
        raise ValueError("old is in the file more than once. Add the lines around it.")
    return text.replace(old, new)


def answer_call(tools, name, arguments, approve):
    if name not in tools:
        return f"Error: there is no {name}. The tools are {', '.join(tools)}."
    try:
        values = json.loads(arguments)
        if name in NEEDS_APPROVAL and approve(name, values) is not True:
            return "Error: the user declined this call."
        return tools[name](**values)
    except Exception as error:
        return f"Error: {error}"


def run_agent(ask, answer, task, max_rounds, max_tokens):
    messages, spent = [{"role": "user", "content": task}], 0
    for _ in range(max_rounds):
        reply = ask(messages)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        spent += reply.usage.total_tokens if reply.usage else 0
        if spent >= max_tokens:
            break
        messages.append(message)
        for call in message.tool_calls:
            result = answer(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    raise RuntimeError("The budget is spent.")


class Project:
    """The tools. A method's docstring is what the model is told of it."""

    def __init__(self, root):
        self.root = Path(root).resolve()
        methods = [self.list_files, self.search, self.read_file, self.edit_file, self.run_tests]
        self.tools = {method.__name__: method for method in methods}

    def list_files(self):
        """List the project's files."""
        return "\n".join(files_in(self.root))

    def search(self, text: str):
        """Find the lines that hold this exact text, in every file."""
        found = [
            f"{name}:{number}: {line.strip()}"
            for name in files_in(self.root)
            for number, line in enumerate(lines_of(self.root / name), 1)
            if text in line
        ]
        return "\n".join(found) or "No line holds that text."

    def read_file(self, path: str, start: int = 1):
        """Read one page of a file. start is the number of the first line."""
        return page_of(self.find(path).read_text(encoding="utf-8"), start).removesuffix("\n")

    def edit_file(self, path: str, old: str, new: str):
        """Replace old with new in a file. old must be text that is in the file exactly once."""
        file = self.find(path)
        text = file.read_bytes().decode()
        if "\r\n" in text:  # Windows' line ends, which the model is not shown
            old, new = (re.sub("\r?\n", "\r\n", part) for part in (old, new))
        file.write_bytes(replace_once(text, old, new).encode())
        return f"Edited {path}. Now call run_tests."

    def run_tests(self):
        """Run the project's tests, and report the failures."""
        no_keys = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        ran = subprocess.run(
            [sys.executable, "-B", "-X", "utf8", "-m", "unittest"],
            cwd=self.root,
            env=no_keys,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TEST_SECONDS,
        )
        report = ran.stderr.decode(errors="replace")
        if "\nRan 0 tests" in report:
            return "No tests were found."
        return (
            "\n".join(re.findall(r"(?m)^(?:FAIL|ERROR|OK|[\w.]*Error)[^\r\n]*", report)) or report
        )

    def find(self, path):
        file = inside(self.root, path)
        if not file.is_file():
            raise ValueError(f"There is no file {path}. Call list_files to see what there is.")
        return file


def files_in(root):
    """The names of the source files, without any that a link leads out to."""
    names = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not NOT_SOURCE.fullmatch(name)]
        for file in (Path(folder, name) for name in files if not NOT_SOURCE.fullmatch(name)):
            if file.is_file() and file.resolve().is_relative_to(root.resolve()):
                names.append(file.relative_to(root).as_posix())
        if len(names) > MAX_FILES:
            raise ValueError(f"The project has over {MAX_FILES} files. Choose a smaller folder.")
    return sorted(names)


def lines_of(file):
    return file.read_bytes().decode(errors="replace").split("\n") if file.exists() else []


def define(tool):
    """The tool's entry in a request, from its signature."""
    parameters = inspect.signature(tool).parameters.values()
    types = {str: "string", int: "integer"}
    schema = {
        "type": "object",
        "properties": {one.name: {"type": types[one.annotation]} for one in parameters},
        "required": [one.name for one in parameters if one.default is one.empty],
    }
    function = {"name": tool.__name__, "description": tool.__doc__, "parameters": schema}
    return {"type": "function", "function": function}


def opening():
    """The system prompt, and the example as an earlier task."""
    task = "In another project, area in shapes.py gives 6 for a side of 3. Fix it."
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": task}]
    for number, (name, values, result) in enumerate(EXAMPLE):
        function = {"name": name, "arguments": json.dumps(values)}
        call = {"id": f"example0{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return [*messages, {"role": "assistant", "content": "area now squares the side."}]


def work(client, model, root, task, approve, max_rounds=12, max_tokens=50_000, temperature=0):
    """Do the task in the folder `root`, and return the model's last words."""
    tools = Project(root).tools
    entries = [define(tool) for tool in tools.values()]

    def ask(messages):
        reply = client.chat.completions.create(
            model=model, messages=opening() + messages, tools=entries, temperature=temperature
        )
        if not getattr(reply, "choices", None):  # some servers put an error inside a 200
            raise RuntimeError(f"The server sent no reply: {getattr(reply, 'error', reply)}")
        if reply.choices[0].finish_reason == "length":
            raise RuntimeError("The reply was cut off at the server's limit on tokens.")
        return reply

    def answer(name, arguments):
        result = answer_call(tools, name, arguments or "{}", approve)
        if len(result) > MAX_RESULT:
            result = f"{result[:MAX_RESULT]}\n[Cut here. Search, or read from a later line.]"
        say(f"> {name} {arguments}\n{result}\n")
        return result

    return run_agent(ask, answer, task, max_rounds, max_tokens)


def scratch_copy(project, root):
    """Copy the project's source files into the folder `root`."""
    for name in files_in(project):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(project / name, root / name)


def changes(project, root):
    """How the copy differs from the project, as a diff."""
    lines = []
    for name in sorted({*files_in(project), *files_in(root)}):
        before, after = lines_of(project / name), lines_of(root / name)
        lines += difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
    return "\n".join(line.removesuffix("\r") for line in lines) or "No file was changed."


def say(text):
    """A model's text could hold codes that move the cursor, and hide what you are to approve."""
    print("".join(x if x.isprintable() or x in "\n\t" else ascii(x)[1:-1] for x in text))


def ask_the_user(name, values):
    warning = " This runs the model's code on your computer." if name == "run_tests" else ""
    say(f"The model wants to call {name} with {values!r}.{warning}")
    try:
        return input("Allow it? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def main():
    parser = argparse.ArgumentParser(description="Fix a bug, in a scratch copy of a project.")
    parser.add_argument("project", type=Path)
    parser.add_argument("task")
    parser.add_argument("--model", required=True)
    parser.add_argument("--url", default="http://127.0.0.1:11434/v1", help="default: Ollama's")
    parser.add_argument("--no-temperature", action="store_true", help="for a model that takes none")
    given = parser.parse_args()
    temperature = openai.omit if given.no_temperature else 0
    if not given.project.is_dir():
        parser.error(f"{given.project} is not a folder.")
    sys.stdout.reconfigure(errors="backslashreplace")
    # With no key at all, the SDK would send OPENAI_API_KEY to whichever server this is.
    client = openai.OpenAI(base_url=given.url, api_key=os.environ.get("AGENT_API_KEY") or "none")
    root, trouble = Path(tempfile.mkdtemp(prefix="agent-")), None
    try:
        scratch_copy(given.project, root)
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    try:
        answer = work(client, given.model, root, given.task, ask_the_user, temperature=temperature)
        say(answer or "")
    except openai.APIConnectionError:
        trouble = f"Stopped: {given.url} does not answer. Is the server running?"
    except (Exception, KeyboardInterrupt) as error:  # whatever happened, show what was changed
        trouble = f"Stopped by {error!r}"
    say(f"\n{changes(given.project, root)}\n\nYour project is as it was. The copy is in {root}")
    sys.exit(trouble)


if __name__ == "__main__":
    main()
