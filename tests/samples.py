"""Small tools and replies that many tests share."""

from toollab import Chat, scripted, tool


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


def converse(*replies, tools=TOOLS, **options):
    return Chat(scripted(*replies, "done"), **options).ask("go", tools=tools)


def results(conversation):
    return [message["content"] for message in conversation.messages if message["role"] == "tool"]
