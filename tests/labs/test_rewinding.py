"""A fork of a measured try runs on the state of its own point, and never on the measured one."""

from itertools import count

import pytest
from pressing import control, press

from toollab import call, scripted, tool
from toollab.course import Shop
from toollab.labs import Task, evaluate_tasks
from toollab.widgets import Failures

HEADPHONES, TEAPOT = (call("refund_order", {"order_id": number}) for number in ("H774", "T208"))
NEVER = Task("Refund.", lambda shop: False)


def measured(*replies, design=lambda shop: [shop], **options):
    return evaluate_tasks({"d": design}, [NEVER], Shop, scripted(*replies), **options)


def result_of(conversation, *calls):
    conversation.add({"role": "assistant", "tool_calls": list(calls)})
    return conversation.step().messages[-1]["content"]


def refunded_in(conversation):
    result_of(conversation, call("list_orders"))
    return conversation.messages[-1]["content"].count("refunded")


def test_each_fork_has_the_writes_of_its_own_messages_and_no_others():
    (attempt,) = measured(HEADPHONES, TEAPOT, "Done.").outcomes()
    whole = attempt.conversation
    assert [refunded_in(whole.fork(n)) for n in (1, 3, 5, 1)] == [0, 1, 2, 0]
    assert whole.fork(2).step().messages[-1] == whole.messages[2]
    first, umbrella = whole.fork(1), call("refund_order", {"order_id": "U561"})
    assert result_of(first, umbrella) == "Order U561 (umbrella) is refunded."
    second = first.fork()
    assert "is refunded." in result_of(first, TEAPOT)
    assert (refunded_in(first), refunded_in(second)) == (2, 1)
    assert attempt.state.changes() == {"H774": "refunded", "T208": "refunded"}


def test_going_on_with_the_conversation_itself_leaves_the_measured_state():
    (attempt,) = measured(HEADPHONES, "Done.").outcomes()
    assert "is refunded." in result_of(attempt.conversation.say("And the teapot."), TEAPOT)
    assert refunded_in(attempt.conversation) == 2
    assert attempt.state.changes() == {"H774": "refunded"}


def test_a_call_that_never_ran_is_not_run_to_make_the_state():
    def gated(shop):
        return [shop.list_orders, tool(shop.refund_order, needs_approval=True)]

    allow = {"approve": lambda asked: "T208" in asked.arguments}
    (attempt,) = measured(HEADPHONES, TEAPOT, "Done.", design=gated, **allow).outcomes()
    assert refunded_in(attempt.conversation.fork(5)) == 1
    edited = attempt.conversation.fork(4)
    edited.add({"role": "tool", "tool_call_id": edited.pending[0].id, "content": "Done."})
    assert refunded_in(edited) == 0


def test_a_state_that_cannot_be_made_again_runs_nothing():
    numbers, refunds = count(), []

    def design(shop):
        def open_ticket():
            """Open a ticket."""
            return next(numbers)

        def refund():
            """Refund."""
            refunds.append(shop)

        return [open_ticket, refund]

    (attempt,) = measured(call("open_ticket"), "Done.", design=design).outcomes()
    with pytest.raises(ValueError, match="message 3 gave another result"):
        result_of(attempt.conversation.fork(3), call("refund"))
    assert refunds == []
    result_of(attempt.conversation.fork(1), call("refund"))
    assert len(refunds) == 1


def test_a_question_asked_again_in_an_opened_failure_meets_a_fresh_shop():
    results = measured(HEADPHONES, "Done.", HEADPHONES, "Done again.")
    view = Failures(results)
    control(view, "Open").value = 0
    stepper = view._opened[0]
    stepper.attempt(lambda: stepper.walk.ask("Refund the headphones."))
    press(view, "Run to end")
    asked, _, result, _ = (message["content"] for message in stepper.conversation.messages)
    assert (asked, result) == ("Refund the headphones.", "Order H774 (headphones) is refunded.")
