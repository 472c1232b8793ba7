"""toollab's loop as a ratio to a hand-written SDK loop, against a mock in this process."""

import asyncio
import gc
import json
import statistics
import time
import tracemalloc

import httpx2
import openai

from toollab import Chat, Model, tool


def double(n: int):
    """Double a number. Use when the user asks for twice something."""
    return 2 * n


async def double_async(n: int):
    """Double a number. Use when the user asks for twice something."""
    return 2 * n


def mock_client(rounds, is_async=False):
    """Asks for one call in each of `rounds` replies, then answers. It never parses a request."""
    state = {"round": 0}

    def reply(request):
        state["round"] = turn = (state["round"] + 1) % (rounds + 1)
        function = {"name": "double_0", "arguments": '{"n": 2}'}
        calls = [{"id": f"call_{turn}", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None}
        message |= {"tool_calls": calls} if turn else {"content": "4"}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
        return httpx2.Response(200, json={"id": "x", "choices": [choice], "usage": usage})

    if is_async:
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(reply), trust_env=False)
        return openai.AsyncOpenAI(api_key="none", http_client=http)
    http = httpx2.Client(transport=httpx2.MockTransport(reply), trust_env=False)
    return openai.OpenAI(api_key="none", http_client=http)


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


async def compare_async(title, rounds, repeats):
    tools = [tool(double_async, name="double_0")]
    client, definitions = mock_client(rounds, is_async=True), [tools[0].entry]
    chat = Chat(Model(mock_client(rounds), "m"), max_rounds=rounds + 1)

    async def with_toollab():
        return (await chat.start("Go.", tools).run_async()).answer

    loops, times = [lambda: by_hand_async(client, definitions), with_toollab], [[], []]
    for _ in range(repeats + 1):
        for loop, taken in zip(loops, times, strict=True):
            started = time.perf_counter()
            assert await loop() == "4"
            taken.append(1000 * (time.perf_counter() - started))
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
asyncio.run(compare_async("One round, async", rounds=1, repeats=500))
for rounds in (25, 50, 100):
    memory(rounds)
