"""A small helper for learning tool calling: the model only asks; your program decides and acts.

Start with `tool`, `connect` and `Chat`. In a notebook, `Chat?` shows what each one takes.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toollab.connecting import connect
    from toollab.errors import (
        DefinitionError,
        ModelError,
        NoAnswerError,
        NoReplyError,
        RoundLimitError,
        ToolError,
    )
    from toollab.loop import Chat, Conversation, Step
    from toollab.models import Model, ToolCall, call, recording, scripted
    from toollab.tools import Tool, ToolDefinition, ToolResult, tool, tools_from

__all__ = [
    "Chat",
    "Conversation",
    "DefinitionError",
    "Model",
    "ModelError",
    "NoAnswerError",
    "NoReplyError",
    "RoundLimitError",
    "Step",
    "Tool",
    "ToolCall",
    "ToolDefinition",
    "ToolError",
    "ToolResult",
    "call",
    "connect",
    "recording",
    "scripted",
    "tool",
    "tools_from",
]
_PARTS = ("errors", "tools", "models", "loop", "connecting")


def __getattr__(name: str) -> object:
    """Import a name at its first use, so that `toollab --help` does not wait for pydantic."""
    if name in _PARTS:
        return import_module(f"toollab.{name}")
    if name in __all__:
        for part in _PARTS:
            module = import_module(f"toollab.{part}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'toollab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
