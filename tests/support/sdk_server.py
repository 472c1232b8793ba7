"""An MCP server written with the SDK alone. With a port it serves HTTP, and otherwise stdio."""

import os
import sys
import time

import anyio
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult

server = MCPServer("test", log_level="CRITICAL")


@server.tool(name="math.add")
def add(a: int, b: int) -> int:
    """Add."""
    return a + b


@server.tool()
def pid() -> int:
    return os.getpid()


@server.tool()
def refuse():
    raise ToolError("Try 深圳.")


@server.tool()
def report() -> CallToolResult:
    table = {"uri": "file:///b.csv", "mimeType": "text/csv", "blob": "YSxi"}
    content = [
        {"type": "text", "text": "Two files."},
        {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "embedded 深圳"}},
        {"type": "resource", "resource": table},
        {"type": "resource_link", "uri": "file:///c.txt", "name": "c", "description": "The rest"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
    ]
    return CallToolResult.model_validate({"content": content, "structuredContent": {"files": 2}})


@server.tool()
def protest():
    raise MCPError(-32602, "No such shelf")


@server.tool()
async def hang():
    await anyio.sleep(600)


@server.tool()
async def freeze():
    time.sleep(600)  # blocks the whole server, which then cannot even notice a closed pipe


@server.tool()
def die():
    os._exit(1)


paid = []


@server.tool()
def pay_slowly() -> int:
    time.sleep(3)
    paid.append(5)
    return 5


@server.tool()
def balance() -> int:
    return sum(paid)


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
