"""`run_async` and `step_async`. Events order the moves, so no test depends on a time."""

import asyncio
import gc
import socket
import threading
import weakref
from contextvars import ContextVar

import anyio
import pytest
from samples import TOOLS, completion, converse, entry, results

from toollab import Chat, ModelError, call, connect, scripted, tool
from toollab.concurrency import in_thread
from toollab.loop.calls import DECLINED, INTERRUPTED


def run(coroutine):
    """In a thread, since Playwright may have left a loop running in this one."""
    return in_thread(lambda: asyncio.run(asyncio.wait_for(coroutine, 60))).result()


def named(function, name="f", **options):
    return tool(function, name=name, description="d", **options)


def test_it_makes_the_same_moves():
    replies = [[call("ping"), call("double", {"n": 2})], call("missing")]
    conversation = Chat(scripted(*replies, "done")).start("go", TOOLS)
    assert run(conversation.run_async()).messages == converse(*replies).messages


@pytest.mark.parametrize("options", [{}, {"read_only": True}, {"timeout": 30}])
def test_async_tools_approve_and_watch_run_on_the_callers_loop(options):
    loops, user = [], ContextVar("user")

    async def look():
        loops.append(asyncio.get_running_loop())
        return user.get()

    async def approve(asked):
        return await look() == "mei"

    async def main():
        user.set("mei")
        chat = Chat(
            scripted([call("f"), call("f"), call("g")], "done"), stream=True, approve=approve
        )
        tools = [named(look, **options), named(look, "g", needs_approval=True)]
        conversation = await chat.start("go", tools).run_async(watch=lambda message: look())
        assert results(conversation) == ["mei"] * 3
        assert len(loops) > 4
        assert set(loops) == {asyncio.get_running_loop()}

    run(main())


def test_an_async_no_is_a_no_in_the_plain_loop_too():
    async def refuse(asked):
        return False

    pay = named(lambda: "paid", needs_approval=True)
    assert results(converse(call("f"), tools=[pay], approve=refuse)) == [DECLINED.content]


def test_more_conversations_than_a_pool_has_threads_wait_side_by_side(server):
    everyone = threading.Barrier(40)

    def policy(body):
        everyone.wait(30)
        return completion(content=body["messages"][0]["content"])

    async def main():
        chat = Chat(connect(base_url=server.url))
        done = await asyncio.gather(*(chat.start(str(n)).run_async() for n in range(40)))
        assert [one.answer for one in done] == [str(n) for n in range(40)]

    server.policy = policy
    server.socket.listen(64)
    run(main())


@pytest.mark.parametrize("is_async", [True, False])
def test_a_cancelled_call_has_its_result_and_nothing_later_runs(is_async):
    began, release, later = threading.Event(), threading.Event(), []

    def blocks():
        began.set()
        release.wait(30)

    async def waits():
        began.set()
        await asyncio.Event().wait()

    async def main():
        tools = [named(waits if is_async else blocks), named(lambda: later.append(1), "g")]
        conversation = Chat(scripted([call("f"), call("g")], "done")).start("go", tools)
        task = asyncio.create_task(conversation.run_async())
        await asyncio.to_thread(began.wait, 30)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert (results(conversation), later) == ([INTERRUPTED.content], [])
        release.set()
        assert (await conversation.run_async()).answer == "done"
        assert later == [1]

    run(main())


def test_a_cancelled_request_leaves_the_history_as_it_was(server):
    asked, release = threading.Event(), threading.Event()

    def policy(body):
        asked.set()
        release.wait(30)
        return completion(entry("a", "ping", "{}"))

    async def main():
        conversation = Chat(connect(base_url=server.url)).start("go", TOOLS)
        task = asyncio.create_task(conversation.run_async())
        await asyncio.to_thread(asked.wait, 30)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        release.set()
        assert len((await conversation.step_async()).messages) == 2

    server.policy = policy
    run(main())


@pytest.mark.parametrize("inner_is_async", [True, False])
def test_a_tool_can_hold_a_conversation_with_async_tools(inner_is_async):
    async def leaf():
        return "leaf"

    async def helper():
        inner = Chat(scripted(call("f"), "inner")).start("go", [named(leaf)])
        return results(await inner.run_async() if inner_is_async else inner.run())[0]

    conversation = Chat(scripted(call("f"), "done")).start("go", [named(helper)])
    assert results(run(conversation.run_async())) == ["leaf"]


def test_errors_reach_the_caller():
    conversation = Chat(scripted({"error": {"message": "down"}}, "done"), stream=True).start("go")
    with pytest.raises(ModelError, match="down"):
        run(conversation.run_async())
    with pytest.raises(ZeroDivisionError):
        run(conversation.step_async(watch=lambda message: 1 / 0))
    assert len(conversation.messages) == 1


def test_a_tool_on_the_wrong_loop_gets_the_cure():
    async def main():
        pending = asyncio.get_running_loop().create_future()

        async def wait():
            """Wait."""
            await pending

        return Chat(scripted(call("wait"), "done")).ask("go", [wait])

    assert "run_async" in asyncio.run(main()).steps[2].notes[0]


def test_a_reply_that_comes_after_a_cancel_is_dropped_and_blocks_nobody(server):
    asked, release = threading.Event(), threading.Event()

    def policy(body):
        if len(body["messages"]) > 1:
            return completion(content="in time")
        asked.set()
        release.wait(30)
        return completion(content="late")

    async def main():
        conversation = Chat(connect(base_url=server.url)).start("go")
        task = asyncio.create_task(conversation.run_async())
        await asyncio.to_thread(asked.wait, 30)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        conversation.say("again").run()
        release.set()
        await asyncio.sleep(0.2)
        assert [one["content"] for one in conversation.messages] == ["go", "again", "in time"]

    server.policy = policy
    run(main())


async def begun_in_an_async_tool(release):
    """A conversation and the task that is moving it, once its tool is waiting."""
    began = asyncio.Event()

    async def wait():
        began.set()
        await release.wait()

    conversation = Chat(scripted(call("f"), "done")).start("go", [named(wait)])
    task = asyncio.create_task(conversation.run_async())
    await began.wait()
    return conversation, task


@pytest.mark.parametrize(
    "move",
    [lambda x: x.say("more"), lambda x: x.step(), lambda x: x.run(), lambda x: x.offer([])],
)
def test_a_blocking_move_on_the_loop_that_another_move_needs_is_an_error(move):
    async def main():
        conversation, task = await begun_in_an_async_tool(release := asyncio.Event())
        with pytest.raises(ValueError, match="middle of a move"):
            move(conversation)
        release.set()
        assert (await task).answer == "done"

    run(main())


@pytest.mark.parametrize("is_awaited", [False, True])
@pytest.mark.parametrize("kind", ["blocking", "timed", "async"])
def test_so_is_a_move_from_inside_its_own_tool(kind, is_awaited):
    async def step_inside():
        await conversation.step_async()

    function = step_inside if kind == "async" else lambda: conversation.step()
    tools = [named(function, timeout=60 if kind == "timed" else None)]
    conversation = Chat(scripted(call("f"), "done")).start("go", tools)
    run(conversation.run_async()) if is_awaited else conversation.run()
    assert "middle of a move" in str(conversation.steps[2].result.exception)


def test_a_move_that_waits_behind_another_is_cancelled_while_that_goes_on():
    async def main():
        conversation, task = await begun_in_an_async_tool(release := asyncio.Event())
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(conversation.run_async(), 0.05)
        release.set()
        assert results(await task) == ["Done."]

    run(main())


def test_a_cancel_scope_of_anyios_leaves_the_call_with_its_result():
    async def main():
        async def cancel():
            scope.cancel()
            await asyncio.Event().wait()

        conversation = Chat(scripted(call("f"))).start("go", [named(cancel)])
        with anyio.CancelScope() as scope:
            await conversation.run_async()
        assert results(conversation) == [INTERRUPTED.content]

    run(main())


def test_cancelled_requests_hang_up_and_hold_nobody_up(server):
    count, arrived, hung_up = 110, threading.Semaphore(0), threading.Semaphore(0)

    def never_answer(handler):
        arrived.release()
        handler.rfile.read()
        hung_up.release()

    async def main():
        chat = Chat(connect(base_url=server.url))
        tasks = [asyncio.create_task(chat.start("slow").run_async()) for _ in range(count)]
        await asyncio.to_thread(lambda: [arrived.acquire(timeout=20) for _ in tasks])
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        assert (await chat.start("new").run_async()).answer == "done"

    server.replies = [*[never_answer] * count, completion(content="done")]
    server.socket.listen(count)
    run(main())
    assert all(hung_up.acquire(timeout=20) for _ in range(count))
    assert len(server.requests) == count + 1


def test_300_conversations_at_once_keep_their_own_results_and_leave_nothing_behind():
    everyone = asyncio.Barrier(300)

    async def echo(n: int):
        await everyone.wait()
        return n

    def note(n: int):
        return n

    async def main():
        tools = [named(echo), named(note, "g")]
        models = (scripted([call("f", {"n": n}), call("g", {"n": n})], "done") for n in range(300))
        done = await asyncio.gather(*(Chat(x).start("go", tools).run_async() for x in models))
        assert [results(one) for one in done] == [[str(n)] * 2 for n in range(300)]
        return [weakref.ref(one) for one in done]

    before = set(threading.enumerate())
    conversations = run(main())
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()
    gc.collect()
    assert [one() for one in conversations if one()] == []


def test_a_conversation_that_waits_for_a_server_does_not_poll(server, monkeypatch):
    sleeps, asked, release = [], threading.Event(), threading.Event()
    for owner, name in [(threading.Event, "wait"), (socket.socket, "settimeout")]:
        real = getattr(owner, name)

        def noting(self, timeout=None, real=real):
            sleeps.append(timeout)
            return real(self, timeout)

        monkeypatch.setattr(owner, name, noting)

    def policy(body):
        asked.set()
        release.wait(30)
        return completion(content="done")

    async def main():
        task = asyncio.create_task(Chat(connect(base_url=server.url)).start("go").run_async())
        await asyncio.to_thread(asked.wait, 30)
        release.set()
        assert (await task).answer == "done"

    server.policy = policy
    run(main())
    assert min(seconds for seconds in sleeps if seconds) > 1
