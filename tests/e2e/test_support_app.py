"""Lesson 20's app, through the faults that someone who copies it would meet."""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from toollab import call, scripted
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course import Shop, import_again, own_copy
from toollab.course.exercises.trials import requests_to

REFUND = call("refund_order", {"order_id": "H774"}, id="r1")
ALLOW = {"call_id": "r1", "allow": True}
PAID = {"call": "refund_order", "result": "Order H774 (headphones) is refunded."}
CRASH = f"""
import os, sys
from fastapi.testclient import TestClient
from toollab import scripted
from toollab.course import Shop
from my_support.app import make_app
shop, model = Shop(), scripted({REFUND})
with TestClient(make_app(model, shop, "sessions.db")) as client:
    client.post("/s1/say", json={{"message": "Refund."}})
    target, name = (shop, "_move") if sys.argv[1] == "paying" else (model, "ask")
    setattr(target, name, lambda *_: os._exit(9))
    client.post("/s1/decide", json={ALLOW})
"""


@pytest.fixture
def app(unset, monkeypatch):
    own_copy(str(shipped_lessons() / "data/support"), "my_support")
    monkeypatch.syspath_prepend(unset)
    return import_again("my_support.app")


def events(response):
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.splitlines()]


def say(client, message="Refund."):
    return client.post("/s1/say", json={"message": message})


def test_every_request_has_the_orders_as_they_are_now(app):
    model = scripted(REFUND, "Refunded.", "Yes.")
    with TestClient(app.make_app(model, Shop())) as client:
        say(client)
        client.post("/s1/decide", json=ALLOW)
        say(client, "Is it done?")
    prompts = [request["messages"][0]["content"] for request in requests_to(model)]
    assert [text.count('"refunded"') for text in prompts] == [0, 1, 1]


def test_only_new_text_is_streamed_and_after_what_was_done(app):
    answer = "It is done, done, done, and the money is on its way."
    with TestClient(app.make_app(scripted(REFUND, answer), Shop())) as client:
        say(client)
        done, *pieces, last = events(client.post("/s1/decide", json=ALLOW))
    assert done == PAID
    assert len(pieces) > 1
    assert "".join(piece["text"] for piece in pieces) == last["answer"] == answer


def test_a_model_that_fails_after_allow_hides_nothing_and_spoils_nothing(app, monkeypatch):
    model = scripted(REFUND, "Yes.")
    with TestClient(app.make_app(model, Shop())) as client:
        say(client)
        with monkeypatch.context() as patch:
            patch.setattr(model, "ask", lambda *_: 1 / 0)
            told = events(client.post("/s1/decide", json=ALLOW))
        assert told == [PAID, {"error": "The assistant cannot answer that now.", "done": [PAID]}]
        assert client.post("/s1/decide", json=ALLOW).status_code == 409
        assert client.get("/s1").json()["results"] == [PAID["result"]]
        assert events(say(client, "Is it done?"))[-1]["answer"] == "Yes."


def test_an_unanswered_message_leaves_no_trace(app, monkeypatch):
    model = scripted("Hello.", "Bye.")
    with TestClient(app.make_app(model, Shop())) as client:
        for message in ("Hi.", "Goodbye."):
            with monkeypatch.context() as patch:
                patch.setattr(model, "ask", lambda *_: 1 / 0)
                assert "error" in events(say(client, "Poison."))[-1]
            say(client, message)
    sent = [message["content"] for message in requests_to(model)[-1]["messages"][1:]]
    assert sent == ["Hi.", "Hello.", "Goodbye."]


def test_only_true_allows_a_call(app):
    shop = Shop()
    with TestClient(app.make_app(scripted(REFUND), shop)) as client:
        say(client)
        for word in ("no", "yes", 1, None):
            assert client.post("/s1/decide", json=ALLOW | {"allow": word}).status_code == 422
    assert shop.changes() == {}


def test_each_of_two_refunds_in_one_reply_waits_for_its_own_click(app):
    shop, teapot = Shop(), call("refund_order", {"order_id": "T208"}, id="r2")
    with TestClient(app.make_app(scripted([REFUND, teapot], "One is done."), shop)) as client:
        say(client)
        assert events(client.post("/s1/decide", json=ALLOW))[-1]["call_id"] == "r2"
        assert client.get("/s1").json()["call_id"] == "r2"
        client.post("/s1/decide", json={"call_id": "r2", "allow": False})
    assert shop.changes() == {"H774": "refunded"}


@pytest.mark.parametrize(("during", "words"), [("paying", "may have run"), ("asking", "refunded")])
def test_after_a_crash_the_session_comes_back_and_nothing_is_paid_again(
    app, monkeypatch, during, words
):
    assert subprocess.run([sys.executable, "-c", CRASH, during]).returncode == 9
    shop, later = Shop(), time.time() + app.sessions.LEASE_SECONDS
    with TestClient(app.make_app(scripted("Hello."), shop, "sessions.db")) as client:
        monkeypatch.setattr(time, "time", lambda: later)
        assert words in client.get("/s1").json()["results"][0]
        assert "not waiting" in client.post("/s1/decide", json=ALLOW).text
        assert events(say(client, "Hi."))[-1]["answer"] == "Hello."
    assert shop.changes() == ({"H774": "refunded"} if during == "asking" else {})


def test_a_refund_that_is_running_is_busy_and_not_in_doubt(app):
    shop, seen = Shop(), []
    with TestClient(api := app.make_app(scripted(REFUND, "Done."), shop)) as client:

        def slow_payment(*arguments):
            with pytest.raises(StopIteration) as ended:  # the route awaits nothing
                next(x for x in api.routes if x.name == "look").endpoint("s1").send(None)
            seen.append(ended.value.value)
            return Shop._move(shop, *arguments)

        shop._move = slow_payment
        say(client)
        client.post("/s1/decide", json=ALLOW)
        assert seen == [{"busy": True, "results": []}]
        after = client.get("/s1").json()
        assert (after["busy"], after["results"]) == (False, [PAID["result"]])
        assert client.get("/nobody").status_code == 404


def test_an_earlier_crash_is_still_told_while_a_later_turn_runs(app, monkeypatch):
    assert subprocess.run([sys.executable, "-c", CRASH, "paying"]).returncode == 9
    later = time.time() + app.sessions.LEASE_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    with TestClient(app.make_app(scripted("Hello."), Shop(), "sessions.db")) as client:
        say(client, "Hi.")
        with closing(app.sessions.open_database("sessions.db")) as db:
            app.sessions.Lease(db, "s1")
        assert client.get("/s1").json() == {"busy": True, "results": [app.IN_DOUBT]}


def test_a_restart_keeps_the_refund_with_the_sessions(app):
    results = []
    for session in ("s1", "s2"):
        with TestClient(app.make_app(scripted(REFUND, "Done."), Shop(), "sessions.db")) as client:
            client.post(f"/{session}/say", json={"message": "Refund."})
            results.append(events(client.post(f"/{session}/decide", json=ALLOW))[0]["result"])
    assert results == [PAID["result"], "Error: Order H774 is refunded, so it cannot be refunded."]


def test_stopping_the_server_in_mid_turn_frees_the_session_and_keeps_the_refund(app, monkeypatch):
    model, asked, stopped = scripted(REFUND), threading.Event(), threading.Event()

    async def stop_while_the_model_is_asked():
        api = app.make_app(model, Shop(), "sessions.db")
        route = {one.name: one.endpoint for one in api.routes}
        async with api.router.lifespan_context(api):
            [line async for line in (await route["say"]("s1", "Refund.")).body_iterator]
            monkeypatch.setattr(model.backend, "reply_to", lambda _: asked.set() or stopped.wait())
            await route["decide"]("s1", "r1", True)  # and the caller hangs up
            await asyncio.to_thread(asked.wait)
        stopped.set()

    asyncio.run(stop_while_the_model_is_asked())
    with TestClient(app.make_app(scripted("Hello."), Shop(), "sessions.db")) as client:
        assert client.get("/s1").json()["results"] == [PAID["result"]]
        assert events(say(client, "Hi."))[-1]["answer"] == "Hello."


def test_a_request_that_lost_its_lease_cannot_save_even_after_the_next_has_ended(app, monkeypatch):
    db = app.sessions.open_database(":memory:")
    slow, later = app.sessions.Lease(db, "s1"), time.time() + app.sessions.LEASE_SECONDS + 1
    with pytest.raises(app.sessions.BusyError):
        app.sessions.Lease(db, "s1")
    monkeypatch.setattr(time, "time", lambda: later)
    app.sessions.Lease(db, "s1").release()
    with pytest.raises(app.sessions.BusyError):
        slow.save(app.desk.make_chat(scripted(), Shop()).start("Hi."))
    assert app.sessions.read(db, "s1") is None
    db.close()


def test_an_edit_to_the_copy_is_run(app):
    desk = Path("my_support/desk.py")
    desk.write_text(desk.read_text().replace("one short sentence", "French"))
    assert "French" in import_again("my_support.app").desk.RULES


def test_a_copy_is_renewed_with_its_original_and_no_edit_is_lost(unset, capsys):
    original = shutil.copytree(shipped_lessons() / "data/support", unset / "original")
    own_copy("original", "mine")
    Path("mine/desk.py").write_text("# mine")
    own_copy("original", "mine")
    assert Path("mine/desk.py").read_text() == "# mine"
    for version in ("# 2", "# 3"):
        (original / "desk.py").write_text(version)
        own_copy("original", "mine")
        assert Path("mine/desk.py").read_text() == version
    assert [x.read_text() for x in unset.glob("mine_*/desk.py")] == ["# mine"]
    assert capsys.readouterr().out.count("kept as mine_earlier_1") == 1
