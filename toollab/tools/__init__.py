"""Function -> definition, and arguments -> result. No network and no display."""

from toollab.tools.decorator import Offered, by_name, tool, tools_from
from toollab.tools.result import ToolResult
from toollab.tools.tool import Tool, ToolDefinition

__all__ = ["Offered", "Tool", "ToolDefinition", "ToolResult", "by_name", "tool", "tools_from"]
