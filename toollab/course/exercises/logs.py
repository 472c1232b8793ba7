"""Lists of messages for the judges that take one, and a short way to show them."""

from copy import deepcopy
from typing import Any

from toollab import call
from toollab.course.exercises.trials import Trial, try_call
from toollab.text import Json

SYSTEM = {"role": "system", "content": "Be brief."}


def user(text: str) -> Json:
    """A question."""
    return {"role": "user", "content": text}


def asks(*call_ids: str) -> Json:
    """A reply that holds a call with each id."""
    calls = [call("read_handbook", {"page": "returns"}, id=call_id) for call_id in call_ids]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def result(call_id: str, text: str = "30 days") -> Json:
    """The result of a call."""
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def answer(text: str) -> Json:
    """A reply in words."""
    return {"role": "assistant", "content": text}


def try_on_log(function: Any, log: list[Json], *arguments: object) -> tuple[Trial, list[Json]]:
    """Call the answer on a copy of the log. Returns the trial, and that copy as it was left."""
    given = deepcopy(log)
    tried = ", ".join([outline(log), *map(repr, arguments)])
    return try_call(function, given, *arguments, tried=tried).as_list(), given


def outline(log: Any) -> str:
    """Messages in a few words each. Anything else is shown as it is."""
    try:
        return f"[{', '.join(map(_in_short, log))}]"
    except (TypeError, KeyError, AttributeError):
        return repr(log)


def _in_short(message: Json) -> str:
    ids = [one["id"] for one in message.get("tool_calls") or []]
    if ids:
        return f"assistant calls {' and '.join(ids)}"
    whose = f" {message['tool_call_id']}" if "tool_call_id" in message else ""
    return f"{message['role']}{whose}: {message['content']}"
