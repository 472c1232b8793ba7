"""A room on the shipped hub, on loopback: sign in, do lesson 00 together, and check the walls.

Run it as root on a disposable machine, from an environment that other users can read. It makes
system accounts, and removes them again. Usage: room.py [LEARNERS]
"""

import json
import os
import pwd
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
from websocket import create_connection

from toollab.course.execute import read_lesson
from toollab.course.solutions import filled_in
from toollab.models.recordings import shipped_lessons

HUB = Path(__file__).parents[1] / "hub"
URL, GROUP = "http://127.0.0.1:18000", "toollab-load"
LESSON = filled_in(read_lesson(shipped_lessons() / "00_first_tool_call.ipynb"))


class Learner:
    def __init__(self, name, password):
        self.name, self.password = name, password
        self.web = httpx2.Client(base_url=URL, follow_redirects=True, trust_env=False, timeout=600)

    def token(self, path):
        return next(
            one.value for one in self.web.cookies.jar if one.name == "_xsrf" and one.path == path
        )

    def sign_in(self):
        self.web.get("/hub/login")
        form = {"username": self.name, "password": self.password, "_xsrf": self.token("/hub/")}
        return self.web.post("/hub/login", data=form)

    def open_lab(self):
        self.sign_in().raise_for_status()
        for _ in range(600):
            if self.web.get(f"/hub/spawn/{self.name}").url.path.startswith("/user/"):
                self.home = f"/user/{self.name}/"
                self.web.headers["X-XSRFToken"] = self.token(self.home)
                return
            time.sleep(2)
        raise TimeoutError("the server never started")

    def start_kernel(self):
        self.web.get(f"{self.home}api/contents/00_first_tool_call.ipynb").raise_for_status()
        beside_lesson = {"name": "python3", "path": "00_first_tool_call.ipynb"}
        kernel = self.web.post(f"{self.home}api/kernels", json=beside_lesson).json()["id"]
        mine = [one for one in self.web.cookies.jar if self.home.startswith(one.path)]
        self.socket = create_connection(
            f"ws{URL[4:]}{self.home}api/kernels/{kernel}/channels?_xsrf={self.token(self.home)}",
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


def together(title, action, room):
    gate = threading.Barrier(len(room))

    def timed(learner):
        gate.wait()
        started = time.perf_counter()
        action(learner)
        return time.perf_counter() - started

    with ThreadPoolExecutor(len(room)) as pool:
        futures = [pool.submit(timed, learner) for learner in room]
    failures = [future.exception() for future in futures if future.exception()]
    assert not failures, f"{title}: {len(failures)} failed, such as {failures[0]!r}"
    times = [future.result() for future in futures]
    print(f"{title}: 0 failed; median {statistics.median(times):.1f} s, last {max(times):.1f} s")


def check_walls(me, other, state):
    for password in (me.password, "", "password"):
        assert Learner(other.name, password).sign_in().status_code == 403
    for token in (me.token(me.home), me.token("/hub/")):
        for path in ("api/contents", "files/progress.json"):
            reply = me.web.get(f"{other.home}{path}", headers={"X-XSRFToken": token})
            assert reply.status_code == 403, reply
    theirs = f"{pwd.getpwnam(other.name).pw_dir}/toollab-lessons/progress.json"
    assert Path(theirs).exists()
    for private in (theirs, f"{state}/cookie_secret"):
        me.run(f"import pytest\nwith pytest.raises(PermissionError): open({private!r})")
    me.run("assert get_ipython().kernel.parent.transport == 'ipc'")
    subprocess.run(["gpasswd", "--delete", other.name, GROUP], check=True, capture_output=True)
    assert Learner(other.name, other.password).sign_in().status_code == 403
    print("Walls: no sign-in as another or from outside the group, and no reading their files.")


def measure(room, state):
    for _ in range(120):
        try:
            room[0].web.get("/hub/health").raise_for_status()
            break
        except httpx2.HTTPError:
            time.sleep(0.5)
    together("Sign in and start JupyterLab", Learner.open_lab, room)
    together("Start a kernel and run lesson 00", Learner.do_lesson, room)
    ask = 'chat.ask("What time is it in Shanghai?", tools=[get_current_time])'
    together("Run one more cell", lambda learner: learner.run(ask), room)
    sizes = [learner.megabytes() for learner in room]
    print(f"Memory (PSS): median {statistics.median(sizes):.0f} MB, {sum(sizes):.0f} MB in all")
    check_walls(room[0], room[1], state)


def main(count):
    names = [f"{GROUP}-{number}" for number in range(count)]
    with tempfile.TemporaryDirectory() as state, tempfile.NamedTemporaryFile(delete=False) as log:
        env = os.environ | {
            "TOOLLAB_HUB_URL": URL,
            "TOOLLAB_HUB_GROUP": GROUP,
            "TOOLLAB_HUB_STATE": state,
        }
        slips = subprocess.check_output(
            [sys.executable, HUB / "add_learners.py", *names], env=env, text=True
        )
        command = [sys.executable, "-m", "jupyterhub", "-f", HUB / "jupyterhub_config.py"]
        hub = subprocess.Popen(command, env=env, cwd=state, stdout=log, stderr=log)
        print(f"{count} learners. The hub's log is {log.name}.")
        try:
            measure([Learner(*slip.split()) for slip in slips.splitlines()], state)
        finally:
            hub.terminate()
            hub.wait()
            for name in names:
                subprocess.run(["pkill", "-KILL", "-u", name])
                subprocess.run(["userdel", "--force", "--remove", name], capture_output=True)
            subprocess.run(["groupdel", GROUP])


main(int(sys.argv[1]) if sys.argv[1:] else 30)
