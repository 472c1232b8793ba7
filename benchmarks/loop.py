"""toollab's loop as a ratio to a hand-written SDK loop, against a mock."""

import asyncio
import gc
import itertools
import json
import multiprocessing
import socket
import statistics
import threading
import time
import tracemalloc
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import httpx2
import openai

from toollab import Chat, Model, connect, tool


def double(n: int):
    """Double a number. Use when the user asks for twice something."""
    return 2 * n


async def double_async(n: int):
    """Double a number. Use when the user asks for twice something."""
    return 2 * n


def replies(rounds):
    """One call in each of `rounds` replies, then an answer, over and over."""
    for turn in itertools.cycle([*range(1, rounds + 1), 0]):
        function = {"name": "double_0", "arguments": '{"n": 2}'}
        calls = [{"id": f"call_{turn}", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None}
        message |= {"tool_calls": calls} if turn else {"content": "4"}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
        yield {"id": "x", "choices": [choice], "usage": usage}


def mock_client(rounds, is_async=False):
    """It never parses a request."""
    coming = replies(rounds)

    def reply(request):
        return httpx2.Response(200, json=next(coming))

    if is_async:
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(reply), trust_env=False)
        return openai.AsyncOpenAI(api_key="none", http_client=http)
    http = httpx2.Client(transport=httpx2.MockTransport(reply), trust_env=False)
    return openai.OpenAI(api_key="none", http_client=http)


def serve_replies(listener, delay):
    """The same mock behind a socket, which takes `delay` seconds over each reply."""
    call, answer = itertools.islice(replies(rounds=1), 2)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

        def do_POST(self):
            has_result = b"tool_call_id" in self.rfile.read(int(self.headers["Content-Length"]))
            body = json.dumps(answer if has_result else call).encode()
            if delay:
                time.sleep(delay)
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    while True:
        threading.Thread(target=Handler, args=[*listener.accept(), None], daemon=True).start()


@contextmanager
def clients_over_a_socket(delay=0):
    """The bare SDK's async client and a Model, for a mock in another process."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        fork = multiprocessing.get_context("fork")
        server = fork.Process(target=serve_replies, args=[listener, delay], daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        http = openai.DefaultAsyncHttpxClient(trust_env=False)  # with the SDK's own limits
        client = openai.AsyncOpenAI(api_key="none", base_url=url, http_client=http)
        yield client, connect(base_url=url, model="m")
        server.terminate()


def by_hand(client, definitions, functions):
    messages = [{"role": "user", "content": "Go."}]
    while True:
        reply = client.chat.completions.create(model="m", messages=messages, tools=definitions)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            value = functions[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(value)})


async def by_hand_async(client, definitions):
    messages = [{"role": "user", "content": "Go."}]
    while True:
        create = client.chat.completions.create
        message = (await create(model="m", messages=messages, tools=definitions)).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            value = await double_async(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(value)})


def compare(title, rounds, tool_count, repeats):
    tools = [tool(double, name=f"double_{n}") for n in range(tool_count)]
    definitions, functions = (
        [one.definition.to_openai() for one in tools],
        {one.name: double for one in tools},
    )
    client = mock_client(rounds)
    chat = Chat(Model(client, "m"), max_rounds=rounds + 1)
    loops = [lambda: by_hand(client, definitions, functions), lambda: chat.ask("Go.", tools).answer]
    times = [[], []]
    for _ in range(repeats + 1):  # by turns, so that both feel the same machine
        for loop, taken in zip(loops, times, strict=True):
            started = time.perf_counter()
            assert loop() == "4"
            taken.append(1000 * (time.perf_counter() - started))
    report(title, times)


def async_loops(client, model):
    tools = [tool(double_async, name="double_0")]
    chat, definitions = Chat(model), [tools[0].entry]

    async def with_toollab():
        return (await chat.start("Go.", tools).run_async()).answer

    return lambda: by_hand_async(client, definitions), with_toollab


async def compare_async(title, client, model, repeats):
    loops, times = async_loops(client, model), [[], []]
    for _ in range(repeats + 1):
        for loop, taken in zip(loops, times, strict=True):
            started = time.perf_counter()
            assert await loop() == "4"
            taken.append(1000 * (time.perf_counter() - started))
    report(title, times)


async def compare_many(title, client, model, count, repeats):
    """The CPU time of many conversations at once, which spend their time waiting for a model."""
    loops, times = async_loops(client, model), [[], []]
    for _ in range(repeats + 1):
        for loop, taken in zip(loops, times, strict=True):
            started = time.process_time()
            assert await asyncio.gather(*(loop() for _ in range(count))) == ["4"] * count
            taken.append(1000 * (time.process_time() - started))
    report(title, times)


def report(title, times):
    plain, ours = (statistics.median(taken[1:]) for taken in times)
    ratio = statistics.median(b / a for a, b in zip(times[0][1:], times[1][1:], strict=True))
    print(f"{title:22} by hand {plain:8.2f} ms   toollab {ours:8.2f} ms   {ratio:.2f}x")


def memory(rounds):
    chat = Chat(Model(mock_client(rounds), "m"), max_rounds=rounds + 1)
    tools = [tool(double, name="double_0")]
    tracemalloc.start()
    conversation = chat.ask("Go.", tools)
    gc.collect()
    held, count = tracemalloc.get_traced_memory()[0], len(conversation.steps)
    tracemalloc.stop()
    print(f"{count:4} messages hold {held / 1000:.0f} kB, {held / count:.0f} bytes each")


compare("One tool round", rounds=1, tool_count=1, repeats=500)
compare("100 rounds", rounds=100, tool_count=1, repeats=30)
compare("100 tools, one round", rounds=1, tool_count=100, repeats=100)
mocks = mock_client(1, is_async=True), Model(mock_client(1), "m")
asyncio.run(compare_async("Async, in process", *mocks, repeats=500))
with clients_over_a_socket() as clients:
    asyncio.run(compare_async("Async, over a socket", *clients, repeats=500))
with clients_over_a_socket(delay=3) as clients:
    asyncio.run(compare_many("300 at once, in CPU", *clients, count=300, repeats=3))
for rounds in (25, 50, 100):
    memory(rounds)
