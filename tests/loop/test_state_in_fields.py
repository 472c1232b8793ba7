"""What the loop decides rests on fields. Files that had only sentences get them as they open."""

import asyncio
import json
from dataclasses import dataclass

import pytest
from samples import ROOT, as_format_3, completion, converse, results

from toollab import Chat, NoAnswerError, ToolError, call, connect, scripted, tool
from toollab.loop.retries import REPEATED

# Two timeouts, a held-back retry, a declined call, and four odd replies, saved in format 3.
MISHAPS = ROOT / "tests/stored/conversation-3-mishaps.json"
KINDS = ["unknown_outcome", "unknown_outcome", "repeated", "declined", ""]
FLAGS = [("cut_off",), ("filtered",), ("refusal",), ("logprobs_refused",)]


def paying(paid):
    @tool(description="d")
    def pay(yuan: int):
        paid.append(yuan)

    return pay


def reworded(saved):
    """The same conversation, with none of our sentences left in it."""
    for message, step in zip(saved["messages"], saved["steps"], strict=True):
        step["notes"] = []
        if step["result"]:
            message["content"] = step["result"]["content"] = "出错了。"
    return saved


@pytest.fixture(params=["format 3", "format 4", "reworded"])
def mishaps(request):
    if request.param == "format 3":
        return json.loads(MISHAPS.read_bytes())
    saved = json.loads(MISHAPS.with_name("conversation-4.json").read_bytes())
    return reworded(saved) if request.param == "reworded" else saved


def test_each_step_has_its_fields(mishaps):
    steps = Chat(scripted()).from_dict(mishaps).steps
    assert [step.result.error_kind for step in steps if step.result] == KINDS
    assert [step.flags for step in steps if step.flags] == FLAGS
    assert steps[-1].logprobs_refused


def test_only_the_retry_that_has_had_no_warning_is_held_back(mishaps):
    paid, again = [], [call("pay", {"yuan": yuan}) for yuan in (5, 6)]
    opened = Chat(scripted("done")).from_dict(mishaps, [paying(paid)]).say("Again.")
    opened.add({"role": "assistant", "tool_calls": again}).step().step()
    assert (results(opened)[-2:], paid) == ([REPEATED.content, "Done."], [6])


@pytest.mark.parametrize(("length", "words"), [(12, "content filter"), (14, "refused to answer")])
def test_a_hopeless_answer_is_not_asked_for_again(mishaps, length, words):
    @dataclass
    class Answer:
        yuan: int

    opened = Chat(scripted()).from_dict(mishaps, answer_type=Answer).fork(length)
    with pytest.raises(NoAnswerError, match=words):
        opened.step()


def test_an_older_file_loses_nothing():
    assert as_format_3(Chat(scripted()).load(MISHAPS).to_dict()) == json.loads(MISHAPS.read_bytes())


def test_a_cut_prompt_is_known_in_an_older_file(server):
    usage = {"prompt_tokens": 4096, "completion_tokens": 2}
    server.replies = [completion(content="Yes.") | {"usage": usage}]
    chat = Chat(connect(base_url=server.url))
    assert chat.from_dict(as_format_3(chat.ask("Go.").to_dict())).steps[1].flags == ("prompt_cut",)


@pytest.mark.parametrize("is_reopened", [False, True])
def test_a_tool_that_only_uses_our_words_sets_off_no_guard(is_reopened):
    tries = []

    @tool(description="d")
    def pay():
        tries.append(1)
        raise ToolError("Nothing was paid. An earlier order may still take effect.")

    chat = Chat(scripted(call("pay"), call("pay"), "done"), default_tools=[pay])
    first = chat.start("go").step().step()
    (chat.from_dict(first.to_dict()) if is_reopened else first).run()
    assert tries == [1, 1]


def test_a_timeout_is_guarded_even_if_its_words_are_cut():
    async def pay():
        await asyncio.Event().wait()

    slow = tool(pay, description="d", timeout=0.01)
    steps = converse(call("pay"), call("pay"), tools=[slow], max_result_chars=60).steps
    assert [step.result.error_kind for step in steps if step.result] == KINDS[1:3]
