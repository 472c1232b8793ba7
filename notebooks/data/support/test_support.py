"""From the lesson folder: pytest my_support"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from toollab import call, connect, recording, scripted
from toollab.course import Shop

from .app import make_app

REPLIES = Path(__file__).with_name("replies.jsonl")


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def client(shop):
    live = connect() if os.environ.get("RECORD") else None
    with TestClient(make_app(recording(REPLIES, live), shop)) as client:
        yield client


def last_event(response):
    event = json.loads(response.text.splitlines()[-1])
    assert "error" not in event, event["error"]
    return event


def ask_for_a_refund(client):
    return last_event(client.post("/s1/say", json={"message": "Refund the headphones."}))


def test_nothing_is_refunded_before_the_decision(client, shop):
    assert json.loads(ask_for_a_refund(client)["arguments"]) == {"order_id": "H774"}
    assert shop.changes() == {}


@pytest.mark.parametrize(("allow", "changes"), [(True, {"H774": "refunded"}), (False, {})])
def test_the_decision_holds(client, shop, allow, changes):
    decision = {"call_id": ask_for_a_refund(client)["call_id"], "allow": allow}
    assert "answer" in last_event(client.post("/s1/decide", json=decision))
    assert shop.changes() == changes


def test_only_one_of_many_clicks_counts(client):
    decision = {"call_id": ask_for_a_refund(client)["call_id"], "allow": True}
    with ThreadPoolExecutor() as pool:
        clicks = pool.map(lambda _: client.post("/s1/decide", json=decision), range(4))
    assert sorted(click.status_code for click in clicks) == [200, 409, 409, 409]


def test_the_caller_hears_of_a_refund_even_if_the_model_then_fails(shop):
    one_reply = scripted(call("refund_order", {"order_id": "H774"}))
    with TestClient(make_app(one_reply, shop)) as client:
        decision = {"call_id": ask_for_a_refund(client)["call_id"], "allow": True}
        ending = json.loads(client.post("/s1/decide", json=decision).text.splitlines()[-1])
    assert "error" in ending
    assert [one["result"] for one in ending["done"]] == ["Order H774 (headphones) is refunded."]
