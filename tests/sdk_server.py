"""An MCP server written with the SDK alone. With a port it serves HTTP, and otherwise stdio."""

import os
import sys
import time

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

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
async def hang():
    await anyio.sleep(600)


@server.tool()
async def freeze():
    time.sleep(600)  # blocks the whole server, which then cannot even notice a closed pipe


@server.tool()
def die():
    os._exit(1)


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
