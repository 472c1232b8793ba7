"""Small tools and replies that many tests share."""

import math
import os
from pathlib import Path

from toollab import Chat, Tool, ToolDefinition, scripted, tool

ROOT = Path(__file__).parents[2]


@tool
def ping():
    """Answer pong."""
    return "pong"


@tool
def double(n: int):
    """Double a number."""
    return 2 * n


@tool
def total(xs: list[int]):
    """Add numbers."""
    return sum(xs)


TOOLS = [ping, double, total]


def entry(call_id, name, arguments, **more):
    function = {"name": name, "arguments": arguments}
    return {"id": call_id, "type": "function", "function": function, **more}


def completion(*calls, content=None, finish="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    if calls:
        message["tool_calls"] = list(calls)
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def logprob(text, chance, others=None):
    listed = [{"token": x, "logprob": math.log(p)} for x, p in (others or {}).items()]
    return {"token": text, "logprob": math.log(chance), "top_logprobs": listed}


def with_tokens(*logprobs, calls=()):
    reply = completion(*calls, content=None if calls else "".join(x["token"] for x in logprobs))
    reply["choices"][0]["logprobs"] = {"content": list(logprobs)}
    return reply


def converse(*replies, tools=TOOLS, **options):
    return Chat(scripted(*replies, "done"), **options).ask("go", tools=tools)


def results(conversation):
    return [message["content"] for message in conversation.messages if message["role"] == "tool"]


def as_format_3(saved):
    """A saved conversation without the fields that format 4 added."""
    for step in saved["steps"]:
        del step["flags"]
        for result in filter(None, [step["result"], *step["ahead"].values()]):
            del result["error_kind"]
    return saved | {"format": 3}


def taking(kind, **options):
    received = []

    def function(value):
        """Take a value."""
        received.append(value)

    function.__annotations__ = {"value": kind}
    return tool(function, **options), received


def returning(value, **options):
    return tool(lambda: value, name="f", description="d", **options).run("{}")


def by_hand(schema, function):
    return Tool(ToolDefinition(name="f", description="d", input_schema=schema), function)


def fill_the_disk_after(writes, monkeypatch):
    left = iter(range(writes))

    def fsync(_):
        if next(left, None) is None:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
