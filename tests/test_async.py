"""`run_async` and `step_async`. Events order the moves, so no test depends on a time."""

import asyncio
import threading
from contextvars import ContextVar

import pytest
from samples import TOOLS, completion, converse, entry, results

from toollab import Chat, ModelError, call, connect, scripted, tool
from toollab.loop.calls import DECLINED, INTERRUPTED
from toollab.tools.running import in_thread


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
