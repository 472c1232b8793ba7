"""A `tool_choice` for one request. Many servers ignore a wrong one, and some a right one."""

from collections.abc import Collection

from toollab.jsontext import Json, clip
from toollab.models import Reply
from toollab.tools import Tool


def check_choice(options: Json, offered: Collection[str]) -> None:
    """Raise a ValueError if it tries to name a tool, and does not name one that is on offer."""
    choice = options.get("tool_choice")
    name = choice.name if isinstance(choice, Tool) else choice
    if isinstance(name, str) and name not in ("auto", "none", "required", "any"):
        raise ValueError(
            'tool_choice is "auto", "none" or "required". To force one tool, write '
            f'{{"type": "function", "function": {{"name": "{clip(name, 80)}"}}}}.'
        )
    if (name := _named(choice)) is not None and name not in offered:
        listed = ", ".join(offered) or "(none)"
        raise ValueError(f"tool_choice names {clip(name, 80)!r}. The tools are: {listed}.")


def ignored_choice_notes(options: Json, reply: Reply) -> tuple[str, ...]:
    """A note if a call was forced, and did not come."""
    choice, called = options.get("tool_choice"), [call.name for call in reply.calls]
    if (name := _named(choice)) and name not in called:
        return (f"tool_choice forced {name}, and it was not called. Some servers ignore that.",)
    if choice in ("required", "any") and not called:
        return ("tool_choice forced a call, and none came. Some servers ignore that.",)
    return ()


def _named(choice: object) -> str | None:
    match choice:
        case {"function": {"name": str(name)}} | {"type": "function", "name": str(name)}:
            return name
    return None
