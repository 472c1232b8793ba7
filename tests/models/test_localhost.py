"""Windows takes two seconds to find that no one listens at ::1."""

import socket

import pytest
from samples import completion

from toollab import Chat, ModelError, connect
from toollab.ollama.server import Ollama


@pytest.fixture
def asked(monkeypatch, unset):
    hosts, look_up = [], socket.getaddrinfo

    def note(host, *rest, **options):
        hosts.append(host)
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", note)
    return hosts


def test_a_request_to_localhost_goes_straight_to_ipv4(server, asked):
    server.policy = lambda body: completion(content="Hello.")
    model = connect("ollama", model="m", base_url=server.url.replace("127.0.0.1", "localhost"))
    assert Chat(model).ask("Hi.").answer == "Hello."
    Ollama(server.url.replace("127.0.0.1", "localhost")).version()
    assert asked == ["127.0.0.1", "127.0.0.1"]


def test_localhost_is_still_looked_up_if_ipv4_refuses(asked):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://localhost:{closed.getsockname()[1]}/v1"
        with pytest.raises(ModelError):
            Chat(connect("vllm", base_url=url)).ask("Hi.")
    assert asked == ["127.0.0.1", "localhost"]
