"""A decision belongs to one call, and no copy of a conversation loses what guarded it."""

import json
from dataclasses import dataclass
from typing import Annotated

import pytest
from pressing import text
from pydantic import AfterValidator, Field
from samples import ROOT, TOOLS, as_format_3, completion, entry, ping, results

from toollab import Chat, call, scripted, tool
from toollab.widgets import Stepper

STORED = ROOT / "tests/stored"
REFUND = call("refund", {"yuan": 5})


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    def in_the_till(yuan):
        return {5: 5, 6: 6}[yuan]

    @tool(needs_approval=True, description="d")
    def refund(yuan: Annotated[int, Field(le=100), AfterValidator(in_the_till)] = 6):
        paid.append(yuan)

    return refund


@pytest.mark.parametrize("again", [True, False])
def test_a_decision_with_no_call_waiting_raises(refund, paid, again):
    paused = Chat(scripted(REFUND, REFUND)).start("go", [refund]).run(pause=True).step(True)
    for _ in range(2):
        with pytest.raises(ValueError, match="No call is waiting"):
            paused.step(approved=again)
    assert (paid, len(paused.messages)) == ([5], 3)


@pytest.mark.parametrize(
    "reply",
    [
        *(call("refund", one) for one in ({"yuan": 999}, {"yen": 5}, '{"yu', {"yuan": 7})),
        completion(entry("a", "refund", "{}"), finish="length"),
    ],
)
def test_nobody_is_asked_about_arguments_that_will_be_refused(refund, paid, reply):
    asked = []
    conversation = Chat(scripted(reply, "done"), approve=asked.append).start("go", [refund]).step()
    assert not conversation.pending[0].needs_approval
    assert "You decide" not in text(Stepper(conversation))
    assert conversation.run(pause=True).done
    assert "declined" not in results(conversation)[0]
    assert (asked, paid) == ([], [])


def test_a_call_is_checked_only_once_those_before_it_have_run(paid):
    def exists(order):
        return paid.index(order)

    @tool(needs_approval=True, description="d")
    def cancel(order: Annotated[str, AfterValidator(exists)]): ...

    place = tool(lambda: paid.append("A1"), name="place", description="d")
    model = scripted([call("place"), call("cancel", {"order": "A1"})])
    assert Chat(model).start("go", [place, cancel]).run(pause=True).pending[0].needs_approval


def paused_by(writer, chat, tools):
    asks = {"role": "assistant", "tool_calls": [REFUND | {"id": "a"}]}
    if writer == "a log":
        return chat.from_messages([{"role": "user", "content": "go"}, asks], tools)
    started = chat.start("go", tools)
    return started.add(asks) if writer == "you" else Chat(scripted(asks)).start("go", tools).step()


@pytest.mark.parametrize("writer", ["the model", "you", "a log"])
@pytest.mark.parametrize(
    ("given", "cure"),
    [(lambda one: [one.function], "needs_approval=True"), (lambda one: [], "tools=")],
)
@pytest.mark.filterwarnings("ignore:refund has no description")
def test_a_paused_call_moves_only_with_its_guarded_tool(refund, paid, writer, given, cure):
    chat = Chat(scripted("done"), approve=lambda asked: True)
    original = paused_by(writer, chat, [refund])
    opened = chat.from_dict(original.to_dict(), given(refund))
    again = chat.from_dict(opened.to_dict(), given(refund))
    for one in (opened, opened.fork(), again):
        for move in (one.run, lambda one=one: one.run(pause=True), lambda one=one: one.step(True)):
            with pytest.raises(ValueError, match=cure):
                move()
        assert (one.messages, one.pending) == (original.messages, original.pending)
    assert "The program stops here" in text(Stepper(opened))
    assert paid == []
    assert chat.from_dict(again.to_dict(), [refund]).run().done
    assert paid == [5]


def test_a_later_call_cannot_lose_its_approval_but_tools_can_change(refund):
    chat = Chat(scripted("Hi.", call("refund"), "done"))
    without = chat.from_dict(chat.ask("go", [refund]).to_dict(), [ping])
    assert "no tool named" in results(without.say("more").run())[0]
    with pytest.raises(ValueError, match="needs_approval=True"):
        chat.from_dict(without.to_dict(), [tool(refund, needs_approval=False)]).say("more").run()


def test_an_answer_is_not_taken_on_trust_without_its_type():
    @dataclass
    class Count:
        n: int

    chat = Chat(scripted('{"n": "x"}', '{"n": 2}'))
    rejected = chat.from_dict(chat.start("go", answer_type=Count).step().to_dict())
    assert (rejected.answer, rejected.done) == (None, False)
    with pytest.raises(ValueError, match="answer_type=Count"):
        rejected.run()
    accepted = chat.from_dict(chat.from_dict(rejected.to_dict(), answer_type=Count).run().to_dict())
    assert (accepted.answer, accepted.fork(2).answer) == ('{"n": 2}', None)
    with pytest.raises(ValueError, match="answer_type=Count"):
        accepted.say("more").run()


def test_a_call_in_a_file_of_format_1_is_not_used_up_without_its_tool():
    with pytest.raises(ValueError, match="call to ping is waiting"):
        Chat(scripted()).load(STORED / "conversation-1.json").step()


def test_a_file_of_format_3_opens_with_what_it_needs(refund):
    data = json.loads((STORED / "conversation-3.json").read_bytes())
    opened = Chat(scripted()).from_dict(data, [tool(refund, needs_approval=False)])
    assert as_format_3(opened.to_dict()) == data
    assert "needed approval" in opened.obstacle


@pytest.mark.parametrize(
    "reply",
    [
        completion(entry("a", "refund", '{"yu')),
        completion(entry("a", "refund", "[5]")),
        completion(entry("a", "refund", '{"yu'), finish="length"),
        completion(entry("a", "refund", ""), finish="length"),
        completion(entry("z", "ping", ""), entry("a", "refund", "{}"), finish="content_filter"),
    ],
)
def test_a_copy_of_the_messages_refuses_what_the_original_would(refund, paid, reply):
    tools = [*TOOLS, tool(refund, needs_approval=False)]
    original = Chat(scripted(reply, *["done"] * 4), default_tools=tools).start("go").step()
    chat, log = original.chat, json.loads(json.dumps(original.messages))
    imported = chat.from_messages(log)
    copies = [imported, chat.from_dict(imported.to_dict()), chat.start("go").add(log[1])]
    assert [results(one.run()) for one in copies] == [results(original.run())] * 3
    assert paid == []
    assert "not_to_run" not in str(imported.steps[-1].request)
    trimmed = Chat(scripted("done"), default_tools=tools).from_messages(original.messages[:2])
    assert results(trimmed.run()) == results(original)
    log[1]["tool_calls"][-1]["function"]["arguments"] = '{"yuan": 5}'
    Chat(scripted("done"), default_tools=tools).from_messages(log).run()
    assert paid == [5]
