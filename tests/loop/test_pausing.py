"""A conversation that outlives a request: pausing, dicts, options for one request, and totals."""

import asyncio
import json
from enum import Enum

import pytest
from pressing import text
from samples import TOOLS, completion, converse, entry, ping, results

from toollab import Chat, RoundLimitError, call, connect, scripted, tool
from toollab.widgets import Stepper

FORCED = {"tool_choice": {"type": "function", "function": {"name": "ping"}}}


def gated(runs):
    return tool(lambda: runs.append(1), name="pay", description="d", needs_approval=True)


@pytest.mark.parametrize(("allow", "ran"), [(True, [1]), (False, [])])
def test_a_pause_declines_nothing_and_goes_on_from_a_dict(allow, ran):
    runs = []
    chat = Chat(scripted([call("ping"), call("pay")], "done"), default_tools=[ping, gated(runs)])
    paused = chat.start("go").run(pause=True).run(pause=True)
    assert (results(paused), [asked.name for asked in paused.pending]) == (["pong"], ["pay"])
    opened = chat.from_dict(json.loads(json.dumps(paused.to_dict())))
    assert opened.step(allow).run(pause=True).answer == "done"
    assert runs == ran


def test_a_pause_wins_over_approve():
    runs = []
    chat = Chat(scripted(call("pay")), approve=lambda asked: True)
    assert chat.start("go", [gated(runs)]).run(pause=True).pending
    assert runs == []


def test_nobody_is_asked_about_a_call_that_cannot_run():
    cut = completion(entry("a", "pay", "{}"), finish="length")
    assert Chat(scripted(cut, "done")).start("go", [gated([])]).run(pause=True).done


def test_run_shows_each_streamed_reply():
    seen = []
    chat = Chat(scripted(call("ping"), "a longer answer"), stream=True)
    chat.start("go", TOOLS).run(watch=lambda message: seen.append(message.get("content")))
    assert {"a longer", "a longer answer"} <= set(seen)


def test_a_dict_is_what_save_writes_and_shares_nothing(tmp_path):
    conversation = converse(call("ping"))
    conversation.save(tmp_path / "saved.json")
    data = conversation.to_dict()
    assert data == json.loads((tmp_path / "saved.json").read_bytes())
    assert data["format"] == 4
    opened = conversation.chat.from_dict(data, TOOLS)
    data["messages"][1]["tool_calls"][0]["id"] = "changed"
    assert opened.messages == conversation.messages


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (json.dumps, "json.loads"),
        (lambda data: data["messages"], "from_messages"),
        (lambda data: {}, "is not a saved conversation"),
        (lambda data: data | {"format": 99}, "Upgrade toollab"),
        (lambda data: data | {"steps": []}, "damaged"),
    ],
)
def test_a_bad_dict_names_its_cause(change, words):
    conversation = converse()
    with pytest.raises(ValueError, match=words):
        conversation.chat.from_dict(change(conversation.to_dict()))


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_options_go_into_one_request_only(server, api):
    server.replies = [completion(entry("a", "ping", "{}")), completion(content="done")]
    chat = Chat(connect(base_url=server.url, api=api), request_options={"top_p": 0.5})
    conversation = chat.start("go", TOOLS).step(options=FORCED).run()
    assert ["tool_choice" in sent for sent in server.requests] == [True, False]
    assert [sent["top_p"] for sent in server.requests] == [0.5, 0.5]
    opened = chat.from_dict(conversation.to_dict(), TOOLS)
    assert [step.request for step in opened.steps if step.request] == server.requests


def test_options_are_not_dropped_in_silence():
    conversation = Chat(scripted(call("ping"))).start("go", TOOLS).step()
    with pytest.raises(ValueError, match="sends no request"):
        conversation.step(options=FORCED)
    assert conversation.pending


def test_a_tool_forced_in_every_round_is_named_as_the_cause():
    with pytest.raises(RoundLimitError, match=r"step\(options="):
        converse(call("ping"), max_rounds=1, request_options=FORCED)


@pytest.mark.parametrize(
    ("details", "more"),
    [
        ({}, {}),
        (
            {"prompt_tokens_details": None, "completion_tokens_details": {"reasoning_tokens": "x"}},
            {},
        ),
        ({"prompt_tokens_details": {"cached_tokens": 4}}, {"cached_tokens": 8}),
        ({"prompt_cache_hit_tokens": 4}, {"cached_tokens": 8}),
        ({"completion_tokens_details": {"reasoning_tokens": 1}}, {"reasoning_tokens": 2}),
    ],
)
def test_usage_adds_up_what_the_server_gave(details, more):
    billed = completion(entry("a", "ping", "{}"))
    billed["usage"] = {"prompt_tokens": 10, "completion_tokens": 3} | details
    conversation = converse(billed, billed)
    wanted = {"prompt_tokens": 20, "completion_tokens": 6, "total_tokens": 26} | more
    assert conversation.usage == conversation.chat.from_dict(conversation.to_dict()).usage == wanted
    assert conversation.steps[1].usage == {
        "prompt_tokens": 10,
        "completion_tokens": 3,
        "total_tokens": 13,
    }
    assert conversation.fork(1).usage["total_tokens"] == 0


Decision = Enum("Decision", "ALLOW DENY")
NOT_DECISIONS = [*Decision, (False, "over the limit"), {"approved": False}, [], "no", "yes", ""]


@pytest.mark.parametrize("given", [*NOT_DECISIONS, b"deny", 0, 1, bool, object()])
def test_what_is_neither_true_nor_false_raises_and_leaves_the_call_waiting(given):
    async def later(asked):
        return given

    runs = []
    for approve in (lambda asked: given, later):
        chat = Chat(scripted(call("pay")), default_tools=[gated(runs)], approve=approve)
        paused = chat.start("go").run(pause=True)
        for decision in (given, None):
            with pytest.raises(TypeError, match="True or False"):
                paused.step(decision)
            with pytest.raises(TypeError, match="True or False"):
                asyncio.run(paused.step_async(decision))
        assert (runs, len(paused.pending)) == ([], 1)


@pytest.mark.parametrize(("decision", "ran"), [(True, [1]), (False, []), (None, [])])
def test_only_true_allows(decision, ran):
    runs = []
    chat = Chat(scripted(call("pay"), "done"), approve=lambda asked: decision)
    assert chat.ask("go", [gated(runs)]).done
    assert runs == ran


def test_an_approve_that_is_no_function_allows_nothing():
    runs = []
    assert Chat(scripted(call("pay"), "done"), approve=False).ask("go", [gated(runs)]).done
    with pytest.raises(TypeError, match="must be a function"):
        Chat(scripted(call("pay")), approve=True).ask("go", [gated(runs)])
    assert runs == []


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("given", "total"),
    [
        ({"prompt_tokens": 30, "completion_tokens": 5, "total_tokens": 435}, 435),
        ({"prompt_tokens": 30, "completion_tokens": 5, "total_tokens": 0}, 35),
        ({"prompt_tokens": 30, "total_tokens": 435}, 435),
    ],
)
def test_the_servers_own_total_is_the_total(given, total, stream):
    conversation = converse(completion(content="Hi.") | {"usage": given}, stream=stream)
    saved = conversation.to_dict()
    del saved["steps"][1]["usage"]["total_tokens"]  # as format 2 has it
    for one in (conversation, conversation.chat.from_dict(saved | {"format": 2})):
        assert one.usage["total_tokens"] == one.steps[1].usage["total_tokens"] == total
    assert f"Tokens so far: {total} = " in text(Stepper(conversation))
    assert ("435 in all" in conversation._repr_html_()) == (total == 435)


def test_a_total_says_which_replies_it_leaves_out():
    billed = completion(entry("a", "ping", "{}")) | {"usage": {"total_tokens": 9}}
    assert "no count are left out: 1" in text(Stepper(converse(billed)))


@pytest.mark.parametrize(("limit", "notes"), [(3, 1), (4, 0)])
def test_a_result_that_is_cut_has_a_note(limit, notes):
    step = converse(call("ping"), max_result_chars=limit).steps[2]
    assert sum("max_result_chars" in note for note in step.notes) == notes
    assert step.result.content == "pong"


@pytest.mark.parametrize(
    ("choice", "cure"),
    [
        ("ping", '{"name": "ping"}'),
        (tool(ping), '{"name": "ping"}'),
        ({"type": "function", "function": {"name": "nope"}}, "names 'nope'"),
    ],
)
def test_a_choice_that_names_no_tool_on_offer_is_refused(choice, cure):
    with pytest.raises(ValueError, match=cure):
        Chat(scripted()).start("go", TOOLS).step(options={"tool_choice": choice})


@pytest.mark.parametrize("options", [FORCED, {"tool_choice": "required"}])
@pytest.mark.parametrize(("reply", "is_noted"), [("No.", True), (call("ping"), False)])
def test_a_choice_that_is_ignored_is_noted(options, reply, is_noted):
    notes = Chat(scripted(reply)).start("go", TOOLS).step(options=options).steps[-1].notes
    assert any("Some servers ignore" in note for note in notes) == is_noted
