"""Which message may come next. Keeping to this is what keeps every request valid."""

from toollab.jsontext import Json, plain_copy
from toollab.loop.step import History
from toollab.models import ToolCall


def since(role: str, history: History) -> History:
    """What follows the last message with this role."""
    places = (i for i in reversed(range(len(history))) if history[i][0]["role"] == role)
    return history[next(places, -1) + 1 :]


def unanswered(history: History) -> list[ToolCall]:
    answered = set()
    for message, step in reversed(history):
        if message["role"] != "tool":
            return [call for call in step.calls if call.id not in answered]
        answered.add(message["tool_call_id"])
    return []


def checked_copy(message: Json) -> Json:
    match message:
        case {"role": "user" | "system", "content": str(text)} if text.strip():
            return plain_copy({"role": message["role"], "content": text})
        case {"role": "assistant", "tool_calls": calls} if calls:
            if all(isinstance(call, dict) and "function" in call for call in calls):
                return plain_copy(message)
        case {"role": "tool", "tool_call_id": str(), "content": str()}:
            return plain_copy(message)
        case {"role": "assistant", "content": str()}:
            return plain_copy(message)
    raise ValueError(
        "A message needs a role (user, assistant or tool) and text as its content. A question "
        "cannot be blank, a tool result needs a tool_call_id, and an assistant may give tool_calls."
    )


def check_order(message: Json, history: History) -> None:
    role, waiting = message["role"], [call.id for call in unanswered(history)]
    if role == "tool":
        if message["tool_call_id"] not in waiting:
            listed = ", ".join(waiting) or "none"
            raise ValueError(f"No call is waiting with that tool_call_id. Waiting: {listed}.")
    elif waiting:
        raise ValueError(f"Calls are pending ({', '.join(waiting)}). Step, or add their results.")
    elif role == "system" and history:
        raise ValueError("A system message can only come first.")
    elif role == "assistant" and (not history or history[-1][0]["role"] not in ("user", "tool")):
        raise ValueError("An assistant message must follow a question or a tool result.")
