"""An MCP server's tools as ordinary Tools, through the official SDK."""

import atexit
import base64
import json
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, ExitStack, suppress
from functools import partial
from http.client import responses
from pathlib import Path
from typing import Any, Self

import anyio
from anyio.from_thread import start_blocking_portal

from toollab import DefinitionError, Tool, ToolDefinition, ToolError
from toollab.concurrency import in_thread, is_tracked, result_by
from toollab.errors import UnknownOutcomeError
from toollab.models.http import is_loopback
from toollab.runtime import PROCESS, SOCKET, require_computer
from toollab.text import Json, clip, dumps

SECONDS_TO_START = 30.0
SECONDS_TO_STOP = 15.0

NEEDS_INPUT = (
    "The tool stopped to ask for input, such as the user's confirmation, and this program cannot "
    "pass that on. So the call was not completed."
)
TEXT_KINDS = ("text/", "application/json", "application/xml")


def connect_mcp(
    server: str | Sequence[str | Path],
    *,
    allow: Sequence[str],
    timeout: float = 30.0,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
) -> "McpConnection":
    """Connect to a URL (streamable HTTP), or start a command given as a list (stdio).

        with connect_mcp([sys.executable, "server.py"], allow=["get_weather"]) as server:
            chat.ask("Is it raining in Chengdu?", tools=server.tools)

    Args:
        server: The URL, or the command.
        allow: The names of the tools to take. The connection's `available` names them all.
        timeout: The seconds that one call may take.
        env: More environment variables for a server that is started.
        headers: HTTP headers for a URL, such as Authorization.
    """
    if not server or (isinstance(server, str) and not server.startswith(("http://", "https://"))):
        raise DefinitionError('Give a URL, or a command as a list: [sys.executable, "server.py"].')
    if isinstance(allow, str):
        raise DefinitionError(f"allow takes a list of names: allow=[{allow!r}].")
    require_computer(SOCKET if isinstance(server, str) else PROCESS)
    connection = McpConnection(server, timeout, dict(env or {}), dict(headers or {}))
    try:
        connection._open(allow)
    except BaseException:
        connection.close()
        raise
    return connection


class McpConnection:
    """Close it, or use `with`. `tools` are the allowed ones, and `available` names them all."""

    def __init__(
        self, server: str | Sequence[str | Path], timeout: float, env: Json, headers: Json
    ):
        self._server, self._timeout, self._env, self._headers = server, timeout, env, headers
        self.tools: list[Tool] = []
        self.available: list[str] = []
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._listed: Future[list[Any]] = Future()
        self._refused_with = 0  # the status of the last failed request, which the SDK does not keep
        # The SDK's session must begin and end in one task, so that task gets a loop of its own.
        self._closing, self._is_closed = ExitStack(), False
        self._portal = self._closing.enter_context(start_blocking_portal())
        self._session = self._portal.start_task_soon(self._hold_session)
        atexit.register(self.close)

    async def _hold_session(self) -> None:
        self._is_ready = anyio.Event()
        try:
            while True:
                async with AsyncExitStack() as stack:
                    self._client, self._is_lost = await self._new_client(stack), anyio.Event()
                    if not self._listed.done():
                        self._listed.set_result(await self._every_tool())
                    self._is_ready.set()
                    await self._is_lost.wait()
        finally:
            await self._portal.stop(cancel_remaining=True)  # or a call would wait on for it

    async def _new_client(self, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client
        from mcp.client.streamable_http import streamable_http_client

        transport: Any
        if isinstance(url := self._server, str):
            http = httpx2.AsyncClient(
                headers=self._headers,
                trust_env=not is_loopback(url),
                timeout=httpx2.Timeout(SECONDS_TO_START, read=None),  # `_call` limits the wait
                event_hooks={"response": [self._note_status]},
            )
            await stack.enter_async_context(http)
            transport = streamable_http_client(
                url, http_client=http, keep_open_on_network_error=True
            )
        else:
            command, *arguments = map(str, self._server)
            started = StdioServerParameters(command=command, args=arguments, env=self._env)
            transport = stdio_client(started, self._log)  # a kernel's stderr is no real file
        # The SDK checks a result once the tool has run, and would raise as if it had not.
        return await stack.enter_async_context(Client(transport, validate_tool_results=False))

    async def _every_tool(self) -> list[Any]:
        """Only a missing cursor ends the list, and an empty one does not. A repeat has no end."""
        listed: list[Any] = []
        cursor, asked = None, set[str | None]()
        while cursor not in asked:
            asked.add(cursor)
            page = await self._client.list_tools(cursor=cursor)
            listed, cursor = [*listed, *page.tools], page.next_cursor
        return listed

    async def _ask(self, name: str, arguments: Json) -> Any:
        from mcp import SessionNotFoundError

        await self._is_ready.wait()
        client = self._client
        try:
            return await _call_tool(client, name, arguments)
        except SessionNotFoundError:  # the call did not reach the tool, so it can be sent again
            if client is self._client and self._is_ready.is_set():
                self._is_ready = anyio.Event()
                self._is_lost.set()
            await self._is_ready.wait()
            return await _call_tool(self._client, name, arguments)

    async def _note_status(self, response: Any) -> None:
        if response.request.method == "POST":
            self._refused_with = response.status_code if response.status_code >= 300 else 0

    def _cause(self, error: BaseException) -> str:
        if not self._refused_with:
            return cause_of(error)
        status = f"HTTP {self._refused_with} {responses.get(self._refused_with, '')}".strip()
        return f"{status}: {cause_of(error)}"

    def _open(self, allow: Sequence[str]) -> None:
        either: list[Future[Any]] = [self._listed, self._session]
        wait(either, max(self._timeout, SECONDS_TO_START), "FIRST_COMPLETED")
        if not self._listed.done():
            raise DefinitionError(self._why_not_open())
        listed = {entry.name: entry for entry in self._listed.result()}
        self.available = list(listed)
        if missing := [name for name in allow if name not in listed]:
            raise DefinitionError(f"The server has no {missing[0]!r}. It has: {', '.join(listed)}.")
        self.tools = [self._as_tool(listed[name]) for name in dict.fromkeys(allow)]

    def _why_not_open(self) -> str:
        error = self._session.exception() if self._session.done() else None
        cause = self._cause(error) if error else "it did not answer"
        if self._refused_with in (401, 403):
            cure = 'Check the token that you give it: headers={"Authorization": "Bearer …"}.'
            return f"The MCP server refused to let us in ({cause}). {cure}"
        self._log.seek(0)
        return (
            f"The MCP server could not be reached ({cause}). Check its command or URL.\n"
            f"{self._log.read()[-1500:]}"
        ).strip()

    def _as_tool(self, entry: Any) -> Tool:
        # MCP allows dots and leading digits in a name, and model providers do not.
        name = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", entry.name)[:64]
        definition = ToolDefinition(
            name=name, description=entry.description or name, input_schema=entry.input_schema
        )
        return Tool(definition, lambda **arguments: self._call(entry.name, arguments))

    def _call(self, name: str, arguments: Json) -> str | None:
        if self._is_closed or self._session.done():
            raise ToolError("The tool's server is no longer connected.")
        answer = self._portal.start_task_soon(self._ask, name, arguments)
        too_late = partial(
            UnknownOutcomeError,
            f"The tool's server did not answer in {self._timeout} seconds. "
            "The call may still take effect.",
        )
        try:
            result = result_by(time.monotonic() + self._timeout, answer, too_late)
        except ToolError:
            raise
        except Exception as error:  # which does not tell whether it came before the work, or after
            raise UnknownOutcomeError(
                f"The tool's server gave no result: {clip(self._cause(error), 2000)}\n"
                "The call may have taken effect all the same."
            ) from error
        finally:
            if not is_tracked():  # a server may go on after a cancel, and never says when it ends
                answer.cancel()
        text = text_of_result(result)
        if result.is_error:
            raise ToolError(text or "The tool failed.")
        return text if text or result.content else None

    def close(self) -> None:
        """End the session, and stop the server if we started it."""
        self._is_closed = True
        with suppress(RuntimeError):  # the session has ended already
            self._session.cancel()
        wait([in_thread(self._closing.close)], SECONDS_TO_STOP)
        self._log.close()
        atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<MCP: {len(self.tools)} of the server's {len(self.available)} tools allowed>"


async def _call_tool(client: Any, name: str, arguments: Json) -> Any:
    """A tool may stop and ask for input. We declare no way to answer, so that ends the call."""
    from mcp import MCPError
    from mcp.types import MISSING_REQUIRED_CLIENT_CAPABILITY, InputRequiredResult

    try:
        result = await client.session.call_tool(name, arguments, allow_input_required=True)
    except MCPError as error:
        if error.code != MISSING_REQUIRED_CLIENT_CAPABILITY:
            raise
        raise ToolError(NEEDS_INPUT) from error
    if not isinstance(result, InputRequiredResult):
        return result
    if not result.input_requests:  # it only wants to be asked again
        return await client.call_tool(name, arguments, request_state=result.request_state)
    questions = (
        getattr(one.params, "message", one.method) for one in result.input_requests.values()
    )
    raise ToolError(f"{NEEDS_INPUT} It asked: {clip(' '.join(questions), 2000)}")


def text_of_result(result: Any) -> str:
    """All of a result's text and data. What is not text is named, and left out."""
    parts = [_text_of_part(part) for part in result.content]
    data = result.structured_content
    if data is not None and not _is_repeated(data, parts):
        parts.append(dumps(data))
    return "\n".join(parts)


def _text_of_part(part: Any) -> str:
    if part.type == "text":
        return str(part.text)
    if part.type == "resource_link":
        about = f" {part.description}" if part.description else ""
        return f"[A link to {part.name}: {part.uri}]{about}"
    if part.type == "resource":
        return _text_of_resource(part.resource)
    return f"[{part.type} content ({part.mime_type}) left out, as a result can hold only text]"


def _text_of_resource(resource: Any) -> str:
    text = getattr(resource, "text", None)
    if text is None and (resource.mime_type or "").startswith(TEXT_KINDS):
        with suppress(ValueError):
            text = base64.b64decode(resource.blob).decode()
    if text is None:
        return f"[{resource.uri} ({resource.mime_type}) left out, as a result can hold only text]"
    return f"[{resource.uri}]\n{text}"


def _is_repeated(data: Any, parts: list[str]) -> bool:
    """Servers usually give their data as text too, and the model should not pay for both."""
    whole, values = "\n".join(parts), [_json_or_text(part) for part in parts]
    forms = [data]
    if isinstance(data, dict) and len(data) == 1:  # a wrapper, such as {"result": 5}
        forms += data.values()
    said = [values, *values, *([parts, whole] if parts else [])]
    return bool(parts) and any(form in said for form in forms)


def _json_or_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def cause_of(error: BaseException) -> str:
    """The words of the error that began it all."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    words = str(error) or type(error).__name__
    if (code := getattr(error, "code", None)) is not None:  # a JSON-RPC error
        data = getattr(error, "data", None)
        words += f" (code {code}: {dumps(data)})" if data else f" (code {code})"
    return words
