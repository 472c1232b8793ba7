"""An MCP server written with the SDK alone. With a port it serves HTTP, and otherwise stdio."""

import os
import sys
import time
from typing import Annotated

import anyio
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult
from pydantic import BaseModel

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


class Sure(BaseModel):
    sure: bool


def ask_first() -> Elicit[Sure]:
    return Elicit("Pay 5?", Sure)


@server.tool()
def pay_if_sure(answer: Annotated[Sure, Resolve(ask_first)]):
    paid.append(5)


@server.tool()
def pay_after_asking() -> InputRequiredResult:
    asked = {"message": "Pay 5?", "requestedSchema": {"type": "object", "properties": {}}}
    requests = {"sure": {"method": "elicitation/create", "params": asked}}
    return InputRequiredResult.model_validate({"inputRequests": requests})


@server.tool()
def pay_when_ready(context: Context) -> CallToolResult | InputRequiredResult:
    if not context.request_state:
        return InputRequiredResult(request_state="ready")
    paid.append(5)
    return CallToolResult.model_validate({"content": [{"type": "text", "text": "Paid."}]})


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
