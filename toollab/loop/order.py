"""Which message may come next. Keeping to this is what keeps every request valid."""

from toollab.jsontext import Json, clip, plain_copy
from toollab.loop.history import History


def checked_copy(message: Json) -> Json:
    """A copy of a message that can be sent, or a ValueError."""
    match message:
        case {"role": "user" | "system", "content": str(text)} if text.strip():
            return plain_copy({"role": message["role"], "content": text})
        case {"role": "user", "content": str()}:
            raise ValueError("A question cannot be blank.")
        case {"role": "system", "content": str()}:
            raise ValueError("A system prompt cannot be blank.")
        case {"role": "assistant", "tool_calls": calls} if calls:
            if all(isinstance(call, dict) and "function" in call for call in calls):
                return plain_copy(message)
        case {"role": "tool", "tool_call_id": str(), "content": str()}:
            return plain_copy(message)
        case {"role": "assistant", "content": str()}:
            return plain_copy(message)
    raise ValueError(
        "A message needs a role (user, assistant or tool) and text as its content. "
        "A tool result needs a tool_call_id, and an assistant may give tool_calls."
    )


def check_order(message: Json, history: History) -> None:
    """Raise a ValueError if this message cannot come next."""
    role, waiting = message["role"], [call.id for call in history.unanswered()]
    last_role = history.entries[-1].role if history.entries else None
    if role == "tool":
        if message["tool_call_id"] not in waiting:
            listed = ", ".join(waiting) or "none"
            raise ValueError(f"No call is waiting with that tool_call_id. Waiting: {listed}.")
    elif waiting:
        raise ValueError(f"Calls are pending ({', '.join(waiting)}). Step, or add their results.")
    elif role == "system" and last_role is not None:
        raise ValueError("A system message can only come first.")
    elif role == "assistant" and not _awaits_a_reply(last_role, history):
        raise ValueError("An assistant message must follow a question or a tool result.")


def _awaits_a_reply(last_role: str | None, history: History) -> bool:
    """An imported log may end in a system message that came after the question."""
    return last_role in ("user", "tool") or (last_role == "system" and history.has_a_question())


def fault_in_order(message: Json, history: History) -> str:
    """Why a server would refuse an imported message here. It allows more than `check_order`."""
    role, waiting = message["role"], [clip(call.id) for call in history.unanswered()]
    if role not in ("system", "user", "assistant", "tool"):
        return f"Its role is {clip(role, 40)!r}, and must be system, user, assistant or tool."
    if role != "tool":
        return f"It comes before the result of {', '.join(waiting)}." if waiting else ""
    if (call_id := clip(message["tool_call_id"])) not in waiting:
        listed = ", ".join(waiting) or "none"
        return f"It is a result for the id {call_id!r}, which is not waiting. Waiting: {listed}."
    return ""
