"""The assistant of docs/other-frameworks.md, installed and run as that page says."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from samples import ROOT, completion, entry

pytestmark = pytest.mark.frameworks
PAGE = (ROOT / "docs/other-frameworks.md").read_text(encoding="utf-8")
SHARED, *PARTS = re.findall(r"```py\n(.*?)```", PAGE, re.DOTALL)
INSTALLS = re.findall(r"^pip install (.*)", PAGE, re.MULTILINE)
REPLIES = [
    completion(entry("a", "get_order", '{"order_id": "U561"}'), finish="tool_calls"),
    completion(entry("b", "refund_order", '{"order_id": "U561"}'), finish="tool_calls"),
    completion(content="That is all."),
]


@pytest.fixture(scope="module", params=list(zip(INSTALLS, PARTS, strict=True)), ids=INSTALLS)
def program(request, tmp_path_factory):
    (packages, part), folder = request.param, tmp_path_factory.mktemp("framework")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder, *shlex.split(packages)], check=True)
    return [folder / "bin/python", "-c", f"{SHARED}{part}print(ORDERS['U561'])"]


@pytest.mark.parametrize(("typed", "status"), [("y", "refunded"), ("n", "delivered")])
def test_only_a_yes_refunds(program, server, typed, status):
    head = {"object": "chat.completion", "created": 1, "model": "scripted"}
    server.replies = [head | {"id": f"r{n}"} | reply for n, reply in enumerate(REPLIES)]
    settings = os.environ | {"ASSISTANT_URL": server.url}
    ran = subprocess.run(program, input=typed, env=settings, capture_output=True, text=True)
    assert ran.stdout.endswith(f"That is all.\n{status}\n"), ran.stderr
    assert re.findall(r"Allow (\w+)", ran.stdout) == ["refund_order"]
    looked, decided = (x["content"] for x in server.requests[-1]["messages"] if x["role"] == "tool")
    assert looked == "delivered"
    assert (decided == "Order U561 is refunded.") == (typed == "y")
