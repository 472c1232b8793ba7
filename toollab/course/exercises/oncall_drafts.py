"""Lesson 24's solution as it stands after each stage, so that one gives no later one away."""

import ast

from toollab.connecting.course_recordings import shipped_lessons

FOLDER = shipped_lessons() / "data/oncall"

ROLL_BACK = '''\
def roll_back(api, service):
    """Roll a service back to its previous version. Use when asked to roll back or revert."""
    path = path_of(api, service)  # this tool writes nothing: it prepares what `decide` will do
    live, target = versions_of(api, path)
    change = f"{service} from {live['version']} to {target['version']}"
    return {"confirm": f"Roll back {change}?", "change": change, "path": path}'''
WRITE = """\
def write(api, user, turn):
    api.post(f"{turn['path']}/rollbacks", json={"actor": user}).raise_for_status()
    return {"answer": f"Rolled back {turn['change']}.", "rolled_back": True}"""
GOOD_CALLS = """\
def good_calls(service):
    call = ("diagnose", {"service": service})
    return {"health": [call], "log": [call], "rollback": []}"""
ASK = """\
def ask(client, model, api, user, question):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": question}]
    for _ in range(MAX_ROUNDS):
        message = next_message(client, model, messages)
        if not message.tool_calls:
            return {"answer": message.content or "The model gave no answer. Please ask again."}
        messages.append(message)
        for call in message.tool_calls:
            result = result_of(api, call.function)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return {"answer": f"The model had no answer after {MAX_ROUNDS} rounds."}"""
RESULT_OF = """\
def result_of(api, function):
    try:
        return TOOLS[function.name](api, **json.loads(function.arguments))
    except ToolError as error:
        return f"Error: {error}\""""
GET = """\
def get(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()"""
ERRORS = """\
def errors_in_the_log(api, path):
    page = get(api, f"{path}/logs", level="ERROR")
    return [f"ERROR in its log: {one['message']}" for one in page["items"]]"""

# For each stage, how its file differs from the next one's. A key is how a statement starts.
DRAFTS = {
    4: {"def roll_back(": ROLL_BACK, "def write(": WRITE, "import uuid": ""},
    3: {
        **dict.fromkeys(
            ["def versions_of(", "def roll_back(", "def is_on_call(", "def write("], ""
        ),
        "TOOLS =": 'TOOLS = {"diagnose": diagnose}',
        "def ask(": ASK,
        "def decide(": "def decide(client, model, api, user, turn, approved): ...",
        "def good_calls(": GOOD_CALLS,
    },
    2: {"def result_of(": RESULT_OF},
    1: {
        **dict.fromkeys(["import time", "import httpx2", "MAX_LINES", "TRIES", "def send("], ""),
        "def get(": GET,
        "def errors_in_the_log(": ERRORS,
    },
}


def solution_after(stage: int) -> str:
    """A whole file that passes this stage and those before it."""
    text = (FOLDER / "solution.py").read_text(encoding="utf-8")
    for changes in (DRAFTS[later] for later in DRAFTS if later >= stage):
        for start, draft in changes.items():
            text = _with_statement(text, start, draft)
    return text.strip()


def _with_statement(text: str, start: str, draft: str) -> str:
    lines = text.splitlines()
    (old,) = (one for one in ast.parse(text).body if lines[one.lineno - 1].startswith(start))
    above, below = lines[: old.lineno - 1], lines[old.end_lineno :]
    while not draft and not above[-1] and not below[0]:  # take its blank lines with it
        above.pop()
    return "\n".join([*above, *draft.splitlines(), *below])
