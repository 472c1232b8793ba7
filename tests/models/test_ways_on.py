"""A server that is down, or is asked at the wrong address, gets a cure that the reader can use."""

import httpx2
import pytest
from processes import free_port

from toollab import Chat, ModelError, connect
from toollab.cli import main
from toollab.models.failures import Server, model_error_for

NO_V1 = "does not end in /v1"


def failure_of(model):
    with pytest.raises(ModelError) as caught:
        Chat(model).ask("Not recorded.")
    return str(caught.value)


@pytest.mark.parametrize(
    ("path", "status", "body", "is_suggested"),
    [
        ("", 404, "404 page not found", True),
        ("/", 404, {"detail": "Not Found"}, True),
        ("/api", 405, {"detail": "Method Not Allowed"}, True),
        ("/v1", 404, "404 page not found", False),
        ("/v1/", 404, "404 page not found", False),
        ("", 404, {"error": "model not found"}, False),
    ],
)
def test_a_url_without_v1(server, path, status, body, is_suggested):
    server.replies = [lambda handler: handler.send(status, body)]
    said = failure_of(connect(base_url=server.url.removesuffix("/v1") + path))
    assert (NO_V1 in said) == is_suggested


def test_the_command_suggests_v1_too(unset, server, capsys):
    (unset / ".toollab").mkdir()
    server.replies = [lambda handler: handler.send(404, "404 page not found")]
    assert main(["model", "m", "--url", server.url.removesuffix("/v1")]) == 1
    assert NO_V1 in capsys.readouterr().err


def test_a_providers_own_url_needs_no_v1():
    assert not Server("gemini", httpx2.URL(connect("gemini", api_key="k").client.base_url)).lacks_v1


@pytest.mark.parametrize("recorded_first", ["0", "1"])
@pytest.mark.parametrize("provider", ["ollama", "vllm", ""])
def test_a_hubs_learner_is_sent_to_the_instructor(unset, monkeypatch, provider, recorded_first):
    monkeypatch.setenv("TOOLLAB_SHARED_SERVER", "1")
    monkeypatch.setenv("TOOLLAB_DEFAULT_PROVIDER", provider)
    monkeypatch.setenv("TOOLLAB_DEFAULT_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    monkeypatch.setenv("TOOLLAB_DEFAULT_RECORDED_FIRST", recorded_first)
    said = failure_of(connect())
    assert "only your instructor" in said
    assert "`" not in said
    another = f"http://127.0.0.1:{free_port()}/v1"
    assert "only your instructor" in failure_of(connect("ollama", base_url=another))
    assert "instructor" not in failure_of(connect(base_url=another))


@pytest.mark.parametrize("error", [httpx2.ConnectError("refused"), httpx2.ConnectTimeout("late")])
def test_nobody_is_told_to_start_another_computers_ollama(error):
    said = str(model_error_for(error, Server("ollama", httpx2.URL("http://laptop.test/v1/"))))
    assert "such as your instructor" in said
    assert "`" not in said
