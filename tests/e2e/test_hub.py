"""The shipped hub, over HTTPS and with real accounts. `.ci/hub` runs these, in order."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2
import psutil
import pytest
from browser import button, chromium, run_all
from browser import wait_until as wait_in_page
from hub_room import GROUP, HUB, Learner, certificate, running_hub, script, wait_until
from playwright.sync_api import expect
from samples import ROOT, completion, entry
from strict_server import StrictServer

from toollab.cli import main

pytestmark = pytest.mark.hub
EXAMPLE = ROOT / "docs/example-lessons"


def shared_model(body):
    if body.get("tools"):
        return completion(entry("a", "get_current_time", "{}"))
    return completion(content="From the room's model.")


@pytest.fixture(scope="module")
def hub():
    with StrictServer() as server, tempfile.TemporaryDirectory() as public:
        server.policy = shared_model
        Path(public).chmod(0o755)
        settings = {
            "TOOLLAB_PROVIDER": "custom",
            "TOOLLAB_MODEL": "shared",
            "TOOLLAB_BASE_URL": server.url,
            "TOOLLAB_RECORDED_FIRST": "1",
            "TOOLLAB_HUB_LANGUAGE": "zh",
            "TOOLLAB_HUB_LESSONS": str(shutil.copytree(EXAMPLE, Path(public, "own"))),
        }
        with running_hub(2, settings) as running:
            for learner in running.room:
                learner.open_lab()
                learner.do_lesson()
            yield running


def home_of(learner):
    return Path(f"~{learner.name}").expanduser()


def processes_of(learner):
    return [x for x in psutil.process_iter(["username"]) if x.info["username"] == learner.name]


def test_it_speaks_only_https(hub):
    with pytest.raises(httpx2.TransportError):
        httpx2.get(f"{hub.url.replace('https', 'http')}/hub/login", trust_env=False)


def test_nobody_signs_in_as_another_or_reads_their_files(hub):
    me, other = hub.room
    for password in (me.password, "", "password"):
        assert Learner(hub, other.name, password).sign_in().status_code == 403
    for token in (me.token(me.home), me.token("/hub/")):
        for path in ("api/contents", "files/progress.json"):
            reply = me.web.get(f"{other.home}{path}", headers={"X-XSRFToken": token})
            assert reply.status_code == 403
    for private in (home_of(other) / "toollab-lessons/progress.json", f"{hub.state}/cookie_secret"):
        assert Path(private).exists()
        me.run(f"import pytest\nwith pytest.raises(PermissionError): open({str(private)!r})")
    me.run("assert get_ipython().kernel.parent.transport == 'ipc'")


def test_the_shared_model_is_behind_the_recordings_until_a_learner_chooses(hub):
    me, other = hub.room
    ask = "assert Chat(connect()).ask({!r}, {}).steps[-1].source == {!r}"
    me.run(ask.format("What time is it in Shanghai?", "[get_current_time]", "recorded"))
    me.run(ask.format("My own question", "[]", "live"))
    command = "import subprocess; assert subprocess.call({!r}.split()) == {}\n"
    me.run(command.format("toollab model recorded", 0) + "assert connect().live is None")
    other.run(ask.format("My own question", "[]", "live"))
    me.run(command.format("toollab model --recorded-first", 0) + ask.format("Mine", "[]", "live"))


def test_in_a_browser_nothing_covers_the_lesson_or_offers_a_download(hub):
    me = hub.room[0]
    with chromium() as browser:
        page = browser.new_page(ignore_https_errors=True, viewport={"width": 1280, "height": 2400})
        page.goto(hub.url)
        page.get_by_label("Username").fill(me.name)
        page.get_by_label("Password").fill(me.password)
        page.get_by_role("button", name="Sign in").click()
        run_all(page)
        expect(page.get_by_role("link", name="A tool for the library")).to_be_visible()
        offer = page.locator(".tl-widget")
        button(offer, "接入实时模型").click()
        expect(offer.get_by_label("本服务器共享的模型")).to_be_checked()
        expect(offer).not_to_contain_text("在本机运行")
        expect(page.get_by_text("Jupyter news")).to_have_count(0)

        frames = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda x: frames.append(x)))
        page.goto(f"{hub.url}{me.home}lab/workspaces/terminal")
        page.locator('.jp-LauncherCard[title="Start a new terminal session"]').click()
        wait_in_page(page, lambda: any(f"{me.name}@" in str(frame) for frame in frames))  # a prompt
        page.locator(".xterm-screen").click()
        page.keyboard.type("toollab --help && touch found\n")  # the hub has no terminal itself
        wait_in_page(page, (home_of(me) / "found").exists)


def test_the_instructor_sees_the_room_from_the_homes(hub, capsys):
    assert main(["progress", *(str(home_of(learner)) for learner in hub.room)]) == 0
    heading, *rows = capsys.readouterr().out.splitlines()
    assert heading.split()[-3:] == ["30", "solved", "learner"]
    assert [row.split()[-2:] for row in rows[:2]] == [["3", one.name] for one in hub.room]


def test_leaving_the_group_ends_the_session_and_keeps_the_work(hub):
    me, other = hub.room
    subprocess.run(["gpasswd", "--delete", other.name, GROUP], check=True)
    wait_until(lambda: not processes_of(other))
    wait_until(lambda: other.web.get("/hub/home").url.path == "/hub/login")
    assert other.web.get(f"/hub/spawn/{other.name}").url.path == "/hub/login"
    assert Learner(hub, other.name, other.password).sign_in().status_code == 403
    assert (home_of(other) / "toollab-lessons/progress.json").exists()
    me.run("assert True")


def test_a_learner_is_removed_while_their_server_runs(hub):
    me = hub.room[0]
    home = home_of(me)
    assert processes_of(me)
    assert "Nobody was removed" in script("remove_learners", me.name, "daemon").stderr
    removed = script("remove_learners", me.name)
    try:
        assert removed.returncode == 0, removed.stderr
        assert subprocess.run(["id", me.name], capture_output=True).returncode
        assert (home / "toollab-lessons/progress.json").exists()
        assert home.owner() == "root"
        assert "Nobody was added" in script("add_learners", me.name).stderr
    finally:
        shutil.rmtree(home)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"TOOLLAB_HUB_URL": "https://127.0.0.1:1"}, "set TOOLLAB_HUB_CERT and TOOLLAB_HUB_KEY"),
        ({"TOOLLAB_HUB_CERT": "a.pem", "TOOLLAB_HUB_KEY": "b.pem"}, "There is no file a.pem"),
        ({"TOOLLAB_HUB_LESSONS": "/typo"}, "There is no folder /typo"),
        ({"TOOLLAB_HUB_LESSONS": "private/own"}, "learners cannot read"),
        ({"TOOLLAB_HUB_LANGUAGE": "cn; id"}, "There is no language 'cn; id'"),
        ({"TOOLLAB_PROVIDER": "olama"}, "There is no provider 'olama'"),
        ({"TOOLLAB_BASE_URL": "gpu-box:8000"}, "The base URL is missing or malformed"),
        ({"TOOLLAB_HUB_CERT": "cert.pem", "TOOLLAB_HUB_KEY": "private/key.pem"}, "not the key of"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, said):
    shutil.copytree(EXAMPLE, tmp_path / "private/own").parent.chmod(0o700)
    certificate(tmp_path)
    certificate(tmp_path / "private")
    env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLLAB_")}
    env |= {"TOOLLAB_HUB_STATE": str(tmp_path)} | settings
    command = [sys.executable, "-m", "jupyterhub", "-f", HUB / "jupyterhub_config.py"]
    done = subprocess.run(
        command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert said in done.stderr
