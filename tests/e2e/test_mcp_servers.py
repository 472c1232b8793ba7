"""Against MCP servers that we did not write. `.ci/mcp` installs them."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from samples import completion

from toollab import Chat, DefinitionError, connect, tool
from toollab.labs import connect_mcp, review

pytestmark = pytest.mark.mcp_servers
SERVERS = {
    "time": ["mcp-server-time"],
    "git": ["mcp-server-git", "--repository", "."],
    "filesystem": ["mcp-server-filesystem", "."],
    "everything": ["mcp-server-everything", "stdio"],
}


@pytest.fixture(autouse=True)
def repository(unset):
    (unset / "a.txt").write_text("深圳", encoding="utf-8")
    subprocess.run(["git", "init", "--quiet"], check=True)


@contextmanager
def every_tool(name):
    with connect_mcp(SERVERS[name], allow=[]) as listing:
        available = listing.available
    with connect_mcp(SERVERS[name], allow=available) as connection:
        assert len(connection.tools) == len(available) > 1
        yield {found.name: found for found in connection.tools}


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("name", SERVERS)
def test_every_tool_can_be_offered_and_reviewed(server, name, api):
    server.policy = lambda _: completion(content="done")
    chat = Chat(connect(base_url=server.url, api=api))
    with every_tool(name) as tools:
        assert chat.ask("go", tools=tools.values()).answer == "done"
        assert {finding.tool for finding in review(tools.values())} <= set(tools)
        for found in tools.values():
            try:
                strict = tool(found, strict=True)
            except DefinitionError as error:
                assert "strict mode cannot express" in str(error)
            else:
                assert chat.ask("go", tools=[strict]).answer == "done"


def test_time():
    with every_tool("time") as tools:
        clock = tools["get_current_time"]
        assert json.loads(clock.run({"timezone": "Asia/Tokyo"}).content)["timezone"] == "Asia/Tokyo"
        assert "Nowhere" in clock.run({"timezone": "Nowhere"}).content
        assert "'timezone' is missing" in clock.run({}).content


def test_git(unset):
    with every_tool("git") as tools:
        assert "a.txt" in tools["git_status"].run({"repo_path": str(unset)}).content


def test_filesystem(unset):
    with every_tool("filesystem") as tools:
        read = tools["read_text_file"]
        assert read.run({"path": str(unset / "a.txt")}).content == "深圳"
        assert "no such file" in read.run({"path": str(unset / "b.txt")}).content


def test_everything():
    with every_tool("everything") as tools:
        assert "This is a plaintext resource" in tools["get-resource-reference"].run().content
        assert tools["get-resource-links"].run({"count": 2}).content.count("demo://") == 2
        assert "image/png" in tools["get-tiny-image"].run().content
        weather = tools["get-structured-content"].run({"location": "Chicago"}).content
        assert "temperature" in json.loads(weather)
