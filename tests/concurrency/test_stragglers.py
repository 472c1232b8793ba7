"""A call that goes on after a timeout or a cancel. Events order the moves."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
from samples import results

from toollab import Chat, ToolError, call, scripted, tool
from toollab.concurrency import in_thread
from toollab.loop import retries
from toollab.loop.calls import INTERRUPTED

PAY, BALANCE = call("pay", {"yuan": 5}), call("balance")


@pytest.fixture
def bank(monkeypatch):
    """Its `pay` ends only once `release` is set."""
    began, release, paid = threading.Event(), threading.Event(), []

    @tool(description="d")
    def pay(yuan: int):
        began.set()
        release.wait(30)
        paid.append(yuan)

    balance = tool(lambda: sum(paid), name="balance", description="d", read_only=True)
    timed = [tool(pay, timeout=0.05), balance]
    monkeypatch.setattr(retries, "_running", {})
    yield SimpleNamespace(**locals())
    release.set()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(retries, "SECONDS_TO_WAIT", 0.05)


def cancelled(conversation, began):
    async def main():
        task = asyncio.create_task(conversation.run_async())
        await asyncio.to_thread(began.wait, 30)
        task.cancel()
        await asyncio.wait([task])

    in_thread(lambda: asyncio.run(main())).result()
    return conversation


@pytest.mark.parametrize("how", ["timeout", "cancel"])
def test_the_next_call_waits_for_it_and_a_retry_does_not_pay_twice(bank, how):
    chat = Chat(scripted([PAY, BALANCE], call("pay", '{"yuan":5}'), "done"))
    if how == "timeout":
        conversation = chat.start("go", bank.timed).step().step()
    else:
        conversation = cancelled(chat.start("go", [bank.pay, bank.balance]), bank.began)
    threading.Timer(0.1, bank.release.set).start()
    _, seen, retried = results(conversation.run())
    assert (seen, bank.paid) == ("5", [5])
    assert "may have taken effect" in retried


@pytest.mark.parametrize(
    "copy",
    [
        lambda one: one.chat.from_dict(one.to_dict()),
        lambda one: one.chat.from_messages(one.messages),
    ],
)
def test_a_retry_is_held_back_in_any_copy_and_nobody_is_asked_about_it(copy):
    paid, began = [], threading.Event()

    @tool(description="d", timeout=0.05, needs_approval=True)
    async def pay(yuan: int, note: str = "", to: str | None = None):
        paid.append(yuan)
        began.set()
        await asyncio.Event().wait()

    retry = call("pay", {"yuan": 5, "note": "", "to": None})
    chat = Chat(scripted(PAY, retry, call("pay", {"yuan": 6})), default_tools=[pay])
    timed_out = chat.start("go").step().step(approved=True)
    assert began.wait(30)
    paused = copy(timed_out).run(pause=True)
    assert "may have taken effect" in results(paused)[1]
    assert (paused.pending[0].arguments, paid) == ('{"yuan": 6}', [5])


def test_a_model_that_has_been_told_may_pay_again(bank):
    conversation = Chat(scripted(PAY, PAY, PAY, "done")).start("go", bank.timed).step().step()
    bank.release.set()
    conversation.tools["pay"] = bank.pay
    conversation.run()
    assert bank.paid == [5, 5]


@pytest.mark.parametrize(
    "copy",
    [
        lambda one: one,
        lambda one: one.fork(),
        lambda one: one.fork(2),
        lambda one: one.chat.from_dict(one.to_dict()),
        lambda one: one.chat.from_messages(one.messages),
    ],
)
def test_no_copy_starts_a_call_while_it_runs(bank, impatient, copy):
    chat = Chat(scripted([PAY, BALANCE, PAY], "done"), default_tools=bank.timed)
    later = results(copy(chat.start("go").step().step()).run())[1:]
    assert ["pay is still running" in said for said in later] == [True, True]
    other = Chat(scripted(BALANCE, "done")).ask("go", bank.timed)
    assert results(other) == ["0"]


def test_one_that_a_tool_leaves_behind_counts_too(bank, impatient):
    def delegate():
        return Chat(scripted(PAY, "done")).ask("go", bank.timed).answer

    tools = [tool(delegate, description="d"), bank.balance]
    conversation = Chat(scripted(call("delegate"), BALANCE, "done")).ask("go", tools)
    assert "delegate is still running" in results(conversation)[1]


def test_an_async_tool_is_waited_for_until_it_has_cleaned_up(bank):
    async def pay(yuan: int):
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.1)
            bank.paid.append(yuan)

    tools = [tool(pay, description="d", timeout=0.5), bank.balance]
    assert results(Chat(scripted([PAY, BALANCE], "done")).ask("go", tools))[1] == "5"


def test_a_read_that_may_overlap_holds_nothing_up(bank):
    tools = [tool(bank.timed[0], read_only=True, thread_safe=True), bank.balance]
    assert results(Chat(scripted(PAY, BALANCE, "done")).ask("go", tools))[1] == "0"


def test_a_call_that_is_saved_while_it_runs_does_not_run_again(bank):
    chat = Chat(scripted(PAY), default_tools=[tool(bank.pay, needs_approval=True)])
    paused = chat.start("go").run(pause=True)
    stepping = in_thread(lambda: paused.step(approved=True))
    bank.began.wait(30)
    opened = chat.from_dict(paused.to_dict())
    bank.release.set()
    stepping.result()
    assert not opened.pending[0].needs_approval
    assert (results(opened.step()), bank.paid) == ([INTERRUPTED.content], [5])


@pytest.mark.parametrize("how", ["returns", "raises"])
def test_a_tool_that_runs_one_which_times_out_is_not_repeated_blindly(bank, how):
    def checkout():
        said = bank.timed[0].run({"yuan": 5}).content
        bank.release.set()
        if how == "raises":
            raise ToolError(said)
        return said

    chat = Chat(scripted(call("checkout"), call("checkout"), "done"))
    conversation = chat.ask("go", [tool(checkout, description="d")])
    assert (results(conversation)[1], bank.paid) == (retries.REPEATED.content, [5])


def test_one_that_another_leaves_behind_during_the_wait_is_waited_for_too(bank, monkeypatch):
    is_waiting, wait_for = threading.Event(), retries.wait_for

    def noting(work, deadline):
        (bank.release if is_waiting.is_set() else is_waiting).set()
        return wait_for(work, deadline)

    def slow():
        is_waiting.wait(30)
        bank.timed[0].run({"yuan": 5})

    monkeypatch.setattr(retries, "wait_for", noting)
    tools = [tool(slow, description="d", timeout=0.05), bank.balance]
    assert results(Chat(scripted([call("slow"), BALANCE], "done")).ask("go", tools))[1] == "5"
