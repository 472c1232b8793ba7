"""The CPU time of a whole process, as a ratio to a bare SDK script that makes one tool round."""

import compileall
import resource
import statistics
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import toollab

RUNS = 15

MOCK = """
import json, httpx2, openai

def reply(request):
    call = {"id": "a", "type": "function", "function": {"name": "double", "arguments": '{"n": 2}'}}
    is_first = len(json.loads(request.content)["messages"]) == 1
    message = {"role": "assistant"} | ({"tool_calls": [call]} if is_first else {"content": "4"})
    return httpx2.Response(200, json={"choices": [{"message": message, "finish_reason": "stop"}]})

http = httpx2.Client(transport=httpx2.MockTransport(reply), trust_env=False)
client = openai.OpenAI(api_key="none", http_client=http)

def double(n: int):
    "Double a number."
    return 2 * n
"""
BY_HAND = """
schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
tools = [{"type": "function", "function": {"name": "double", "parameters": schema}}]
messages = [{"role": "user", "content": "Go."}]
while True:
    completion = client.chat.completions.create(model="m", messages=messages, tools=tools)
    message = completion.choices[0].message
    if not message.tool_calls:
        break
    messages.append(message.to_dict())
    for call in message.tool_calls:
        result = json.dumps(double(**json.loads(call.function.arguments)))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
assert message.content == "4"
"""
OURS = """
from toollab import Chat, Model
assert Chat(Model(client, "m")).ask("Go.", tools=[double]).messages[2]["content"] == "4"
"""
RECORDED = """
from toollab import Chat, connect
from toollab.course import get_current_time
assert Chat(connect("recorded")).ask("What time is it in Shanghai?", [get_current_time]).done
"""
PROGRAMS = {
    "A bare SDK round": ["-c", MOCK + BY_HAND],
    "The same round in toollab": ["-c", MOCK + OURS],
    "A recorded round, with the course": ["-c", RECORDED],
    "toollab --help": ["-m", "toollab", "--help"],
}


def cpu_seconds(arguments, folder):
    def so_far():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    before = so_far()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return so_far() - before


assert find_spec("jupyterlab"), "measure in the full install, which slows jsonschema's import"
compileall.compile_dir(Path(toollab.__file__).parent, quiet=1)  # as pip does on installing
with tempfile.TemporaryDirectory() as empty:  # by turns, so that all feel the same machine
    runs = [[cpu_seconds(program, empty) for program in PROGRAMS.values()] for _ in range(RUNS)]
for place, title in enumerate(PROGRAMS):
    seconds = statistics.median(run[place] for run in runs)
    ratio = statistics.median(run[place] / run[0] for run in runs)
    print(f"{title:34} {seconds:5.2f} s   {ratio:.2f}x")
