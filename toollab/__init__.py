"""A small helper for learning tool calling: the model only asks; your program decides and acts."""

from toollab.errors import DefinitionError, ModelError, NoReplyError, RoundLimitError, ToolError
from toollab.loop import Chat, Conversation, Step
from toollab.models import Model, ToolCall, call, connect, scripted
from toollab.tools import Tool, ToolDefinition, ToolResult, tool, tools_from

__all__ = [
    "Chat",
    "Conversation",
    "DefinitionError",
    "Model",
    "ModelError",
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
    "scripted",
    "tool",
    "tools_from",
]
