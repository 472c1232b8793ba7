import asyncio
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from processes import free_port, wait_for_port
from samples import ROOT, converse, results

from toollab import DefinitionError, call
from toollab.course import serve
from toollab.labs import connect_mcp, mcp

COMMAND = [sys.executable, ROOT / "tests/support/sdk_server.py"]


@pytest.fixture(params=["stdio", "http"])
def address(request):
    before = psutil.Process().children(recursive=True)
    if request.param == "stdio":
        yield COMMAND
    else:
        port = free_port()
        with subprocess.Popen([*COMMAND, str(port)]) as process:
            try:
                wait_for_port(port, process)
                yield f"http://127.0.0.1:{port}/mcp"
            finally:
                process.kill()
    assert set(psutil.Process().children(recursive=True)) <= set(before)


def test_allowed_tools_work_in_the_loop_inside_a_running_event_loop(address, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")

    async def as_in_a_kernel():
        with connect_mcp(address, allow=["math.add", "refuse"]) as server:
            calls = [
                call("math_add", {"a": 1, "b": 2}),
                call("math_add"),
                call("refuse"),
                call("die"),
            ]
            return server, results(converse(calls, tools=server.tools))

    server, (added, missing, refused, unlisted) = asyncio.run(as_in_a_kernel())
    assert added == "3"
    assert "'a' is missing" in missing
    assert "no tool named 'die'" in unlisted
    assert refused.startswith("Error")
    assert "Try 深圳." in refused
    assert "no longer connected" in server.tools[1].run().content


def test_a_hanging_and_then_dead_server_gives_tool_errors(address):
    with connect_mcp(address, allow=["hang", "pid", "die"], timeout=2) as server:
        hang, pid, die = server.tools
        assert "did not answer in 2 seconds" in hang.run().content
        assert pid.run().content.isdigit()
        assert "server" in die.run().content
        assert "server" in pid.run().content


def test_a_frozen_server_is_still_stopped():
    with connect_mcp(COMMAND, allow=["pid", "freeze"], timeout=2) as server:
        pid = int(server.tools[0].run().content)
        assert server.tools[1].run().is_error
    assert not psutil.pid_exists(pid)


def test_a_connection_left_open_ends_with_python():
    opened = f"connect_mcp({list(map(str, COMMAND))}, allow=['pid'])"
    code = f"from toollab.labs import *\nprint({opened}.tools[0]())"
    assert not psutil.pid_exists(int(subprocess.check_output([sys.executable, "-c", code])))


def test_a_name_that_the_server_lacks(address):
    with pytest.raises(DefinitionError, match="no 'add'.*math.add"):
        connect_mcp(address, allow=["add"])


@pytest.mark.parametrize(
    ("server", "words"),
    [
        (["no-such-program"], "could not be reached"),
        ([sys.executable, "-c", "raise SystemExit('no config file')"], "no config file"),
        ("python server.py", "as a list"),
    ],
)
def test_a_server_that_does_not_start(server, words):
    with pytest.raises(DefinitionError, match=words):
        connect_mcp(server, allow=[])


def test_a_program_that_never_speaks_is_stopped(monkeypatch):
    monkeypatch.setattr(mcp, "SECONDS_TO_START", 1)
    before = psutil.Process().children()
    with pytest.raises(DefinitionError, match="did not answer"):
        connect_mcp([sys.executable, "-c", "import time; time.sleep(600)"], allow=[], timeout=1)
    assert set(psutil.Process().children()) <= set(before)


def test_no_text_or_data_is_lost_and_a_refusal_names_its_cause(address):
    with connect_mcp(address, allow=["report", "protest"]) as server:
        report, protest = (found.run().content for found in server.tools)
    assert report.splitlines() == [
        "Two files.",
        "[file:///a.txt]",
        "embedded 深圳",
        "[file:///b.csv]",
        "a,b",
        "[A link to c: file:///c.txt] The rest",
        "[image content (image/png) left out, as a result can hold only text]",
        '{"files": 2}',
    ]
    assert "No such shelf" in protest
    assert "-32602" in protest


def test_a_401_is_named_with_its_cure():
    app = FastAPI()
    app.post("/mcp")(lambda: Response(status_code=401))
    with serve(app) as url, pytest.raises(DefinitionError, match="HTTP 401.*headers="):
        connect_mcp(f"{url}/mcp", allow=[])


def test_no_call_starts_while_a_late_one_still_runs_on_the_server():
    with connect_mcp(COMMAND, allow=["pay_slowly", "balance"], timeout=2) as server:
        late, seen = results(converse([call("pay_slowly"), call("balance")], tools=server.tools))
    assert ("did not answer" in late, seen) == (True, "5")


@pytest.fixture
def bank():
    """A server with sessions, written with no SDK. Its list of tools has two pages."""
    app, state = FastAPI(), SimpleNamespace(session=0, paid=[], ending=None)
    receipt = {"type": "object", "required": ["receipt"]}
    pay = {"name": "pay", "inputSchema": {"type": "object"}, "outputSchema": receipt}

    @app.post("/mcp")
    def answer(message: dict, request: Request):
        method, params = message["method"], message.get("params") or {}
        if method == "initialize":
            state.session += 1
            info = {"protocolVersion": "2025-11-25", "serverInfo": {"name": "b", "version": "1"}}
            said = {"result": info | {"capabilities": {"tools": {}}}}
        elif request.headers.get("mcp-session-id") != str(state.session):
            return Response(status_code=404 if "mcp-session-id" in request.headers else 400)
        elif method == "tools/list":
            first = {"tools": [pay | {"name": "other"}], "nextCursor": ""}
            said = {"result": {"tools": [pay]} if params.get("cursor") == "" else first}
        elif method == "tools/call":
            state.paid.append(5)
            said = state.ending or {"result": {"content": [{"type": "text", "text": "Paid."}]}}
        else:
            return Response(status_code=202)
        headers = {"mcp-session-id": str(state.session)}
        return JSONResponse({"jsonrpc": "2.0", "id": message["id"]} | said, headers=headers)

    with serve(app) as url, connect_mcp(f"{url}/mcp", allow=["pay"]) as server:
        state.available, (state.pay,) = server.available, server.tools
        yield state


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (None, "Paid."),
        ({"result": {"content": [], "structuredContent": {"ticket": 7}}}, '{"ticket": 7}'),
        ({"result": {"content": 7}}, "may have taken effect"),
        (
            {"error": {"code": -32602, "message": "Output validation error"}},
            "may have taken effect",
        ),
    ],
)
def test_a_call_that_ran_is_never_said_to_be_refused(bank, ending, words):
    bank.ending = ending
    said = bank.pay.run().content
    assert (words in said, "refused" in said, bank.paid) == (True, False, [5])


def test_an_empty_cursor_is_followed_and_a_lost_session_is_started_again(bank):
    assert bank.available == ["other", "pay"]
    for _ in range(2):
        bank.session += 1
        assert bank.pay.run().content == "Paid."
    assert bank.paid == [5, 5]


def test_a_tool_that_stops_to_ask_is_not_said_to_have_maybe_run(address):
    names = ["pay_if_sure", "pay_after_asking", "balance", "pay_when_ready"]
    with connect_mcp(address, allow=names) as server:
        said = results(converse([call(name) for name in [*names, "balance"]], tools=server.tools))
    for refusal in said[:2]:
        assert refusal.startswith("Error: The tool stopped to ask for input")
        assert "taken effect" not in refusal
    assert "Pay 5?" in said[1]
    assert said[2:] == ["0", "Paid.", "5"]
