"""The shipped hub over HTTPS on loopback, with real accounts, for its tests and its benchmark.

It needs root, a disposable machine, and an environment that other users can read.
"""

import json
import os
import ssl
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import psutil
from processes import free_port, wait_for_port
from samples import ROOT
from websocket import create_connection

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.authoring.variations import filled_in
from toollab.course.lesson_files import read_lesson

HUB = ROOT / "hub"
COMMAND = [sys.executable, "-m", "jupyterhub", "-f", HUB / "jupyterhub_config.py"]
GROUP = "toollab-test"
LESSON = filled_in(read_lesson(shipped_lessons() / "00_first_tool_call.ipynb"))


class Learner:
    def __init__(self, hub, name, password):
        self.hub, self.name, self.password = hub, name, password
        self.web = httpx2.Client(
            base_url=hub.url, verify=hub.trust, follow_redirects=True, trust_env=False, timeout=600
        )

    def token(self, path):
        return next(
            one.value for one in self.web.cookies.jar if one.name == "_xsrf" and one.path == path
        )

    def sign_in(self):
        self.web.get("/hub/login")
        form = {"username": self.name, "password": self.password, "_xsrf": self.token("/hub/")}
        return self.web.post("/hub/login", data=form)

    def open_lab(self):
        self.web.cookies.clear()
        self.web.headers.pop("X-XSRFToken", None)
        self.sign_in().raise_for_status()
        for _ in range(600):
            if self.web.get(f"/hub/spawn/{self.name}").url.path.startswith("/user/"):
                self.home = f"/user/{self.name}/"
                self.web.headers["X-XSRFToken"] = self.token(self.home)
                return
            time.sleep(2)
        raise TimeoutError("the server never started")

    def stop_server(self):
        token = {"X-XSRFToken": self.token("/hub/")}
        self.web.delete(f"/hub/api/users/{self.name}/server", headers=token).raise_for_status()

    def start_kernel(self):
        self.web.get(f"{self.home}api/contents/00_first_tool_call.ipynb").raise_for_status()
        beside_lesson = {"name": "python3", "path": "00_first_tool_call.ipynb"}
        kernel = self.web.post(f"{self.home}api/kernels", json=beside_lesson).json()["id"]
        mine = [one for one in self.web.cookies.jar if self.home.startswith(one.path)]
        self.socket = create_connection(
            f"wss{self.hub.url[5:]}{self.home}api/kernels/{kernel}/channels"
            f"?_xsrf={self.token(self.home)}",
            sslopt={"context": self.hub.trust},
            cookie="; ".join(f"{one.name}={one.value}" for one in mine),
            timeout=600,
        )

    def run(self, code):
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
        request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
        self.socket.send(json.dumps(request | {"content": {"code": code, "silent": False}}))
        while True:
            message = json.loads(self.socket.recv())
            if message["msg_type"] == "execute_reply":
                assert message["content"]["status"] == "ok", message["content"]
                return

    def do_lesson(self):
        self.start_kernel()
        for cell in LESSON.cells:
            if cell.cell_type == "code":
                self.run(cell.source)
        kept = self.web.get(f"{self.home}api/contents/progress.json").json()["content"]
        assert [one["solved"] for one in json.loads(kept)["exercises"].values()] == [True] * 3

    def megabytes(self):
        owned = [
            one for one in psutil.process_iter(["username"]) if one.info["username"] == self.name
        ]
        return sum(process.memory_full_info().pss for process in owned) / 1e6


def script(name, *arguments):
    env = os.environ | {"TOOLLAB_HUB_GROUP": GROUP}
    command = [sys.executable, HUB / f"{name}.py", *arguments]
    return subprocess.run(command, env=env, text=True, capture_output=True)


def certificate(folder):
    files = {"TOOLLAB_HUB_CERT": f"{folder}/cert.pem", "TOOLLAB_HUB_KEY": f"{folder}/key.pem"}
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=room"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-out", files["TOOLLAB_HUB_CERT"], "-keyout", files["TOOLLAB_HUB_KEY"]]
    subprocess.run(command, check=True, capture_output=True)
    return files


def start_hub(hub):
    with Path(hub.state, "log").open("a") as log:
        hub.process = subprocess.Popen(COMMAND, env=hub.env, cwd=hub.state, stdout=log, stderr=log)
    wait_for_port(hub.port, hub.process)
    wait_until(lambda: hub.room[0].web.get("/hub/health").is_success)


@contextmanager
def running_hub(learners, settings=None):
    names, port = [f"{GROUP}-{number}" for number in range(learners)], free_port()
    with tempfile.TemporaryDirectory() as state:
        hub = SimpleNamespace(url=f"https://127.0.0.1:{port}", port=port, state=state)
        env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLLAB_")}
        env |= {"TOOLLAB_HUB_URL": hub.url, "TOOLLAB_HUB_GROUP": GROUP, "TOOLLAB_HUB_STATE": state}
        hub.env = env | certificate(state) | (settings or {})
        hub.trust = ssl.create_default_context(cafile=hub.env["TOOLLAB_HUB_CERT"])
        added = script("add_learners", *names)
        assert added.returncode == 0, added.stderr
        hub.room = [Learner(hub, *slip.split()) for slip in added.stdout.splitlines()]
        try:
            start_hub(hub)
            yield hub
        except BaseException:
            print(Path(state, "log").read_text()[-5000:])
            raise
        finally:
            hub.process.terminate()
            hub.process.wait()
            for name in names:
                script("remove_learners", "--delete-work", name)
            subprocess.run(["groupdel", GROUP])


def wait_until(holds):
    for _ in range(120):
        if holds():
            return
        time.sleep(0.5)
    raise AssertionError("it never happened")
