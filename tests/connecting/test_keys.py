"""A key goes only to the server that it was given for, and none is lost."""

import warnings
from importlib import import_module
from pathlib import Path

import pytest
from samples import completion, entry

from toollab import Chat, ModelError, connect
from toollab.cli import main

NONE = "no-key-needed"


@pytest.fixture
def choose(unset, server, monkeypatch):
    """Runs `toollab model` for the server under this path, and gives the key that it got."""
    (unset / ".toollab").mkdir()
    server.policy = lambda body: completion(entry("a", "get_current_time", "{}"))

    def chosen(path, *more, typed=None):
        monkeypatch.setattr(import_module("toollab.cli.model"), "getpass", lambda prompt: typed)
        asks = [] if typed is None else ["--key"]
        with warnings.catch_warnings(action="error"):
            assert main(["model", "m", "--url", f"{server.url}/{path}", *more, *asks]) == 0
        sent = server.headers[-1]["authorization"].removeprefix("Bearer ")
        assert connect().client.api_key == sent
        return sent

    return chosen


@pytest.mark.parametrize("more", [[], ["--provider", "vllm"]])
@pytest.mark.parametrize("between", [[], ["model", "recorded"]])
@pytest.mark.parametrize("place", ["the file", "the environment", "the prompt"])
def test_a_key_stays_with_its_server(choose, monkeypatch, place, between, more):
    if place == "the file":
        Path(".env").write_text("TOOLLAB_API_KEY=key-of-a")
    elif place == "the environment":
        monkeypatch.setenv("TOOLLAB_API_KEY", "key-of-a")
    assert choose("a", typed="key-of-a" if place == "the prompt" else None) == "key-of-a"
    assert not between or main(between) == 0
    assert choose("b", *more) == NONE
    assert choose("c", *more, typed="key-of-c") == "key-of-c"
    assert [choose(path) for path in ("a/", "b", "c")] == ["key-of-a", NONE, "key-of-c"]
    assert ("key-of-a" in Path(".env").read_text()) == (place != "the environment")


def test_a_file_from_an_earlier_release(choose, server, monkeypatch):
    Path(".env").write_text(
        f"TOOLLAB_PROVIDER=custom\nTOOLLAB_BASE_URL='{server.url}/a'\n"
        "TOOLLAB_API_KEY='key-of-a'\nEARLIER_TOOLLAB_API_KEY='older'\n"
    )
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TOOLLAB_BASE_URL", f"{server.url}/b")
        assert connect().client.api_key == NONE
    with monkeypatch.context() as once:
        once.setenv("TOOLLAB_API_KEY", "key-of-b")
        assert choose("b") == "key-of-b"
    assert choose("a") == "key-of-a"
    assert "older" in Path(".env").read_text()


def test_a_key_beside_a_url_in_the_environment_is_for_that_url(choose, server, monkeypatch):
    monkeypatch.setenv("TOOLLAB_BASE_URL", f"{server.url}/a")
    monkeypatch.setenv("TOOLLAB_API_KEY", "key-of-a")
    assert main(["model", "m", "--url", f"{server.url}/b"]) == 0
    assert server.headers[0]["authorization"] == f"Bearer {NONE}"
    assert connect().client.api_key == "key-of-a"


@pytest.mark.parametrize("more", [[], ["--provider", "groq"]])
def test_every_key_that_is_replaced_is_kept(choose, more):
    keys = [f"key-{number}" for number in range(6)]
    assert [
        choose(path, *more, typed=key) for path, key in zip("aaabab", keys, strict=True)
    ] == keys
    assert [key for key in keys if key not in Path(".env").read_text()] == []


def test_a_new_server_that_wants_a_key_is_told_how_and_changes_nothing(choose, server, capsys):
    choose("a", typed="key-of-a")
    before = Path(".env").read_text()
    server.policy = lambda body: lambda handler: handler.send(401, {"error": "Who are you?"})
    assert main(["model", "m", "--url", f"{server.url}/b"]) == 1
    assert "add --key" in capsys.readouterr().err
    assert Path(".env").read_text() == before


@pytest.mark.parametrize("between", [[], ["model", "recorded"]])
def test_a_key_in_the_environment_belongs_to_the_url_in_the_file(
    choose, server, monkeypatch, between
):
    Path(".env").write_text(f"TOOLLAB_BASE_URL={server.url}/a")
    monkeypatch.setenv("TOOLLAB_API_KEY", "key-of-a")
    assert not between or main(between) == 0
    assert [choose("b"), choose("a")] == [NONE, "key-of-a"]


def put(variables, place, monkeypatch):
    for name, value in variables.items():
        if place == "shell":
            monkeypatch.setenv(name, value)
        else:
            with Path(".env").open("a") as file:
                file.write(f"{name}={value}\n")


DEEPSEEK = {"TOOLLAB_PROVIDER": "deepseek", "DEEPSEEK_API_KEY": "key-of-deepseek"}
ROOM = "http://127.0.0.1:9/v1/"
CLASS = {"TOOLLAB_BASE_URL": ROOM, "TOOLLAB_MODEL": "theirs", "TOOLLAB_API_KEY": "key-of-class"}


@pytest.mark.parametrize(
    ("file", "shell", "used"),
    [
        (DEEPSEEK, CLASS, (ROOM, "theirs", "key-of-class")),
        (CLASS, DEEPSEEK, ("https://api.deepseek.com", "deepseek-flash", "key-of-deepseek")),
        (DEEPSEEK | {"TOOLLAB_MODEL": "pro"}, {"TOOLLAB_BASE_URL": ROOM}, (ROOM, "default", NONE)),
        (DEEPSEEK | CLASS, {}, (ROOM, "theirs", "key-of-class")),
        ({}, DEEPSEEK | CLASS, (ROOM, "theirs", "key-of-class")),
        (DEEPSEEK, CLASS | {"TOOLLAB_PROVIDER": "deepseek"}, (ROOM, "theirs", "key-of-class")),
        (DEEPSEEK | {"TOOLLAB_BASE_URL": ROOM}, {}, (ROOM, "deepseek-flash", "key-of-deepseek")),
    ],
)
def test_each_server_gets_only_its_own_key(unset, monkeypatch, file, shell, used):
    put(file, "file", monkeypatch)
    put(shell, "shell", monkeypatch)
    model = connect()
    assert (str(model.client.base_url), model.name, model.client.api_key) == used
    assert connect("deepseek").client.api_key == "key-of-deepseek"


def test_a_key_with_no_server_does_not_displace_a_providers_at_another_url(choose):
    Path(".env").write_text("TOOLLAB_API_KEY=left-over\n")
    assert choose("a", "--provider", "groq", typed="key-of-groq") == "key-of-groq"
    assert "left-over" in Path(".env").read_text()


@pytest.mark.parametrize(
    ("provider", "variable"), [("groq", "GROQ_API_KEY"), ("vllm", "TOOLLAB_API_KEY")]
)
@pytest.mark.parametrize(
    ("file", "shell", "passed", "sent", "words"),
    [
        ("key-new", "key-old", None, "key-old", r"from the environment\. To use .*\.env .*unset"),
        ("", "key-old", None, "key-old", r"from the environment\.(?! To use)"),
        ("key-new", "", None, "key-new", r"sent is the one in the \.env file"),
        ("key-new", "key-old", "key-mine", "key-mine", "you passed as api_key"),
    ],
)
def test_a_refusal_says_which_key_was_sent(
    unset, server, monkeypatch, provider, variable, file, shell, passed, sent, words
):
    choice = {"TOOLLAB_PROVIDER": provider, "TOOLLAB_BASE_URL": server.url}
    put(choice | {variable: file}, "file", monkeypatch)
    put({variable: shell}, "shell", monkeypatch)
    server.policy = lambda body: lambda handler: handler.send(401, {"error": "Who are you?"})
    with pytest.raises(ModelError, match=words) as refused:
        Chat(connect(api_key=passed)).ask("Hello")
    assert server.headers[0]["authorization"] == f"Bearer {sent}"
    assert "key-" not in str(refused.value)
