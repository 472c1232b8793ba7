"""This part turns a function into a definition, and a model's arguments into a result."""

from toollab.tools.decorator import Offered, tool, tools_by_name, tools_from
from toollab.tools.definition import ToolDefinition
from toollab.tools.result import ToolResult
from toollab.tools.tool import Tool

__all__ = ["Offered", "Tool", "ToolDefinition", "ToolResult", "tools_by_name", "tool", "tools_from"]
