"""Async tools, reads side by side, interrupts and threads: each call runs once."""

import _thread
import asyncio
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import httpx2
import pytest
from fastapi import FastAPI
from samples import converse, results

from toollab import Chat, call, concurrency, scripted, tool
from toollab.course import serve
from toollab.loop.calls import INTERRUPTED

PATIENCE = 20


def named(name, function, **options):
    return tool(function, name=name, description="d", **options)


@pytest.mark.parametrize("options", [{}, {"read_only": True}, {"timeout": PATIENCE}])
def test_async_tools_can_share_a_client(options):
    app, client = FastAPI(), httpx2.AsyncClient(trust_env=False)
    app.get("/")(lambda: "pong")
    with serve(app) as url:

        async def fetch():
            return (await client.get(url)).json()

        tools = [named("fetch", fetch, **options)]
        conversation = converse([call("fetch")] * 2, call("fetch"), call("fetch"), tools=tools)
        assert results(conversation) == ["pong"] * 4


@pytest.mark.parametrize("options", [{}, {"read_only": True}, {"timeout": PATIENCE}])
def test_an_interrupt_cancels_async_tools(options):
    running = 3 if options.get("read_only") else 1
    begun, cancelled = [], threading.Semaphore(0)

    async def slow():
        begun.append(1)
        if len(begun) == running:
            _thread.interrupt_main()
        try:
            await asyncio.sleep(600)
        except asyncio.CancelledError:
            cancelled.release()
            raise

    model = scripted([call("slow")] * running, "done")
    conversation = Chat(model).start("go", tools=[named("slow", slow, **options)])
    with pytest.raises(KeyboardInterrupt):
        conversation.run()
    for _ in range(running):
        assert cancelled.acquire(timeout=PATIENCE)
    assert results(conversation.run()) == [INTERRUPTED.content] * running
    assert len(begun) == running


async def pong():
    return "pong"


def test_an_async_tool_can_hold_a_conversation_with_async_tools():
    async def delegate():
        return results(converse(call("pong"), tools=[named("pong", pong)]))[0]

    assert named("delegate", delegate, timeout=PATIENCE).run().content == "pong"


def test_an_async_tool_that_exits_or_blocks_does_not_stop_the_next(monkeypatch):
    release = threading.Event()

    async def leave():
        sys.exit(1)

    async def block():
        release.wait()

    monkeypatch.setattr(concurrency, "SECONDS_TO_RECOVER", 0.05)
    assert named("leave", leave).run().content == "Error: leave failed with SystemExit."
    assert "timed out" in named("block", block, timeout=0.3).run().content
    assert named("pong", pong, timeout=PATIENCE).run().content == "pong"
    release.set()


@pytest.mark.parametrize(
    "options", [{"read_only": True, "thread_safe": True}, {"timeout": PATIENCE}]
)
def test_sqlite_in_another_thread_is_explained_and_the_cure_works(options):
    def ask_twice(db):
        lock = threading.Lock()

        def query():
            with lock:
                return db.execute("select 7").fetchone()

        with closing(db):
            return converse([call("query")] * 2, tools=[named("query", query, **options)])

    failed = ask_twice(sqlite3.connect(":memory:"))
    assert "check_same_thread=False" in failed.steps[3].notes[0]
    assert "check_same_thread=False" in repr(failed)
    assert results(ask_twice(sqlite3.connect(":memory:", check_same_thread=False))) == ["[7]"] * 2


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("during", ["the first", "the wait"])
def test_an_interrupt_among_three_reads_runs_each_once(tmp_path, during, is_saved):
    ran, all_begun, release = [], threading.Barrier(3, timeout=PATIENCE), threading.Event()
    first_ended = threading.Event()

    def read(n: int):
        ran.append(n)
        all_begun.wait()
        if n == 0 and during == "the first":
            raise KeyboardInterrupt
        if n == 0:
            first_ended.set()
            return n
        if n == 1 and during == "the wait":
            first_ended.wait(PATIENCE)
            _thread.interrupt_main()
        release.wait(PATIENCE)
        return n

    model = scripted([call("read", {"n": n}) for n in range(3)], "done")
    chat = Chat(model, default_tools=[named("read", read, read_only=True, thread_safe=True)])
    conversation = chat.start("go")
    with pytest.raises(KeyboardInterrupt):
        conversation.run()
    if is_saved:
        conversation.save(tmp_path / "saved.json")
        conversation = chat.load(tmp_path / "saved.json")
    release.set()
    later = [INTERRUPTED.content] * 2 if is_saved else ["1", "2"]
    assert results(conversation.run())[1:] == later
    assert sorted(ran) == [0, 1, 2]


@pytest.mark.parametrize("move", ["run", "step"])
def test_two_threads_on_one_conversation_run_each_call_once(move):
    paid, both_inside = [], threading.Barrier(2)

    def pay():
        paid.append(1)
        try:
            both_inside.wait(timeout=0.2)
        except threading.BrokenBarrierError:
            return "alone"

    conversation = Chat(scripted(call("pay"), "done")).start("go", [named("pay", pay)]).step()
    with ThreadPoolExecutor() as pool:
        for moved in [pool.submit(getattr(conversation, move)) for _ in range(2)]:
            moved.result()
    assert (paid, results(conversation), conversation.answer) == ([1], ["alone"], "done")


@pytest.mark.parametrize("options", [{"read_only": True}, {"thread_safe": True}])
def test_a_blocking_read_stays_in_the_callers_thread(options):
    with closing(sqlite3.connect(":memory:")) as db:
        cursor = db.cursor()

        def query(n: int):
            return cursor.execute("select ?", [n]).fetchone()[0]

        tools = [named("pong", pong, read_only=True), named("query", query, **options)]
        asked = [call("pong"), *(call("query", {"n": n}) for n in range(20))]
        assert results(converse(asked, tools=tools)) == ["pong", *map(str, range(20))]


def test_async_reads_overlap_with_no_promise_about_threads():
    both = asyncio.Barrier(2)

    async def meet(place: str):
        await asyncio.wait_for(both.wait(), PATIENCE)
        return place

    tools = [partial(named("meet", meet, read_only=True), place="here")]
    assert results(converse([call("meet")] * 2, tools=tools)) == ["here"] * 2
