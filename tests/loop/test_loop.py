import dataclasses
import gc
import json
import pickle
import sqlite3
import sys
import threading
import tracemalloc

import pytest
from samples import TOOLS, converse, double, ping, results
from strict_server import check_chat

from toollab import Chat, DefinitionError, ToolError, call, scripted, tool
from toollab.loop.calls import INTERRUPTED


def named(name, function, **options):
    return tool(function, name=name, description="d", **options)


def test_each_step_appends_one_message():
    model = scripted([call("ping"), call("double", {"n": 2})], "done")
    conversation = Chat(model, system="Be brief.").start("go", tools=TOOLS)
    seen = []
    while not conversation.done:
        seen.append((len(conversation.messages), [x.name for x in conversation.pending]))
        conversation.step()
    assert seen == [(2, []), (3, ["ping", "double"]), (4, ["double"]), (5, [])]
    assert [x.source for x in conversation.steps][2:] == [
        "scripted",
        "program",
        "program",
        "scripted",
    ]
    with pytest.raises(ValueError, match="say"):
        conversation.step()


def test_what_is_read_is_a_copy_and_forks_are_independent():
    conversation = converse(call("ping"))
    before = conversation.messages
    conversation.messages[1]["tool_calls"].clear()
    conversation.next_request()["tools"][0].clear()
    conversation.steps[3].request["messages"][0].clear()
    fork = conversation.fork(1).add({"role": "assistant", "content": "mine"})
    assert conversation.messages == before
    assert conversation.next_request()["tools"][0] == ping.entry
    assert (fork.answer, fork.steps[1].source) == ("mine", "you")
    assert conversation.fork(2).steps[1].request["messages"] == before[:1]


@pytest.mark.parametrize(
    ("length", "message", "words"),
    [
        (2, {"role": "user", "content": "hi"}, "pending"),
        (2, {"role": "tool", "tool_call_id": "other", "content": "x"}, "No call is waiting"),
        (3, {"role": "tool", "tool_call_id": "call_1", "content": "x"}, "No call is waiting"),
        (2, {"role": "tool", "tool_call_id": "call_1", "content": {}}, "text"),
        (4, {"role": "assistant", "content": "x"}, "must follow"),
        (1, {"role": "assistant", "tool_calls": []}, "text"),
        (1, {"role": "assistant", "content": "x", "tool_calls": [3]}, "tool_calls"),
        (1, {"role": "system", "content": "x"}, "first"),
        (4, {"role": "user", "content": " "}, "blank"),
    ],
)
def test_add_refuses_what_would_make_a_request_invalid(length, message, words):
    conversation = converse(call("ping")).fork(length)
    with pytest.raises(ValueError, match=words):
        conversation.add(message)
    assert len(conversation.messages) == length


def test_tools_add_to_the_defaults_and_clashes_are_refused():
    chat = Chat(scripted(), default_tools=[ping])
    assert list(chat.start("go", tools=[double, ping]).tools) == ["ping", "double"]
    with pytest.raises(DefinitionError, match="Two tools are named 'ping'"):
        chat.start("go", tools=[tool(double, name="ping")])
    with pytest.raises(DefinitionError, match="in a list"):
        chat.start("go", tools=double)


def test_request_options_go_into_each_request_when_they_can():
    options = {"tool_choice": "auto", "enable_thinking": False}
    assert (
        converse(call("ping"), request_options=options).steps[3].request.items() >= options.items()
    )
    assert "tool_choice" not in converse(tools=[], request_options=options).steps[1].request


def test_return_direct():
    direct = tool(double, return_direct=True)
    conversation = converse(call("double"), call("double", {"n": 2}), tools=[direct])
    assert conversation.answer == "4"
    assert len(conversation.messages) == 5
    assert converse([call("double", {"n": 2}), call("ping")], tools=[direct, ping]).answer == "done"


@pytest.mark.parametrize(
    ("approve", "approved", "runs"),
    [
        (None, None, False),
        (None, True, True),
        (lambda call: call.name == "ping", None, True),
        (lambda _: True, False, False),
    ],
)
def test_approval(approve, approved, runs):
    chat = Chat(scripted(call("ping")), approve=approve)
    conversation = chat.start("go", tools=[tool(ping, needs_approval=True)]).step()
    assert conversation.pending[0].needs_approval
    said = results(conversation.step(approved))[0]
    assert said == "pong" if runs else "declined" in said


def test_tools_run_in_the_callers_thread_and_still_print(capsys):
    db = sqlite3.connect(":memory:")
    stdout = sys.stdout
    query = named("query", lambda: print("hi") or db.execute("select 7").fetchone(), read_only=True)
    step = converse(call("query"), tools=[query]).steps[2]
    assert (step.result.content, step.result.printed) == ("[7]", "hi\n")
    assert capsys.readouterr().out == "hi\n"
    assert sys.stdout is stdout
    db.close()


def test_adjacent_reads_meet_and_writes_keep_their_place():
    both, log = threading.Barrier(2, timeout=20), []

    def read(n: int):
        both.wait()
        print(n)
        log.append("read")
        return n

    tools = [
        named("read", read, read_only=True, thread_safe=True),
        named("write", lambda: log.append("write")),
    ]
    reads = [call("read", {"n": n}) for n in range(4)]
    model = scripted([*reads[:2], call("write"), *reads[2:]], "done")
    conversation = Chat(model).start("go", tools=tools).step().step()
    assert log == ["read", "read"]
    assert results(conversation) == ["0"]
    assert results(conversation.fork().step()) == ["0", "1"]
    assert results(conversation.run()) == ["0", "1", "Done.", "2", "3"]
    assert log == ["read", "read", "write", "read", "read"]
    assert [x.result.printed for x in conversation.steps[2:4]] == ["0\n", "1\n"]


def test_a_read_that_needs_approval_does_not_run_early():
    ran = []
    gated = named(
        "gated", lambda: ran.append(1), read_only=True, thread_safe=True, needs_approval=True
    )
    converse(
        [call("ping"), call("gated")], tools=[tool(ping, read_only=True, thread_safe=True), gated]
    )
    assert not ran


def test_timeout():
    release = threading.Event()
    hang = named("hang", lambda: release.wait(), timeout=0.05)
    assert "timed out" in results(converse(call("hang"), tools=[hang]))[0]
    release.set()

    def own_timeout():
        raise TimeoutError("secret")

    assert named("f", own_timeout, timeout=20).run().content == "Error: f failed with TimeoutError."


def test_exit_and_tool_error_are_results():
    def refuse():
        raise ToolError("Try 2.")

    tools = [named("refuse", refuse), named("leave", lambda: sys.exit(1))]
    said = results(converse([call("refuse"), call("leave")], tools=tools))
    assert said == ["Error: Try 2.", "Error: leave failed with SystemExit."]


def test_an_interrupted_write_is_answered_and_never_run_again():
    ran = []

    def write(n: int):
        ran.append(n)
        if n == 1:
            raise KeyboardInterrupt

    model = scripted([call("write", {"n": n}) for n in range(3)], "done")
    conversation = Chat(model).start("go", tools=[named("write", write)])
    with pytest.raises(KeyboardInterrupt):
        conversation.run()
    assert results(conversation.run()) == ["Done.", INTERRUPTED.content, "Done."]
    assert ran == [0, 1, 2]
    check_chat(conversation.steps[-1].request)


def test_an_interrupt_while_asking_for_approval_leaves_the_call_pending():
    def approve(_):
        raise KeyboardInterrupt

    chat = Chat(scripted(call("ping")), approve=approve)
    conversation = chat.start("go", tools=[tool(ping, needs_approval=True)])
    with pytest.raises(KeyboardInterrupt):
        conversation.run()
    assert results(conversation.step(True)) == ["pong"]


def test_memory_grows_in_line_with_the_messages(tmp_path):
    def held(rounds):
        tracemalloc.start()
        conversation = converse(*[call("ping")] * rounds, max_rounds=1000)
        conversation.chat.model = None  # the script keeps every request, for the exercise checks
        gc.collect()
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        conversation.save(tmp_path / "saved.json")
        return size, (tmp_path / "saved.json").stat().st_size

    held(2)
    small, large = held(15), held(60)
    assert large[0] < 5 * small[0]
    assert large[1] < 5 * small[1]


def test_offering_a_tools_result_says_to_drop_the_brackets():
    with pytest.raises(DefinitionError, match="without brackets"):
        Chat(scripted()).start("Go", tools=[ping()])


@pytest.mark.usefixtures("unset")
def test_a_step_is_plain_data():
    steps = converse(call("ping")).steps
    fields = json.loads(json.dumps([dataclasses.asdict(step) for step in steps]))
    assert list(fields[1]) == [
        "source",
        "model",
        "reply",
        "calls",
        "repairs",
        "notes",
        "usage",
        "seconds",
        "result",
        "sent",
        "flags",
    ]
    assert fields[2]["result"]["content"] == "pong"
    assert pickle.loads(pickle.dumps(steps[3])).request == steps[3].request


@pytest.mark.usefixtures("unset")
def test_a_forks_tools_are_its_own():
    conversation = converse()
    conversation.fork().tools.clear()
    assert list(conversation.tools.values()) == TOOLS
