"""Function -> definition, and arguments -> result. No network and no display."""

from toollab.tools.decorator import tool
from toollab.tools.definition import ToolDefinition
from toollab.tools.offer import Offered, by_name, tools_from
from toollab.tools.result import ToolResult
from toollab.tools.tool import Tool

__all__ = ["Offered", "Tool", "ToolDefinition", "ToolResult", "by_name", "tool", "tools_from"]
