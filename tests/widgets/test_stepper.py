"""The stepper and the inspector say what happened, and lose nothing that was typed."""

from typing import Literal

import pytest
from pressing import control, press, text, visible
from samples import TOOLS, results

from toollab import Chat, call, connect, scripted, tool
from toollab.course import draw_questions, get_current_time
from toollab.labs import evaluate
from toollab.widgets import Failures, Inspector, Stepper


def london():
    chat = Chat(connect())
    return Stepper(chat.start("What time is it in London?", tools=[get_current_time]))


def gated(runs, **options):
    cancel = tool(lambda: runs.append(1), name="cancel", description="d", needs_approval=True)
    return Chat(scripted(call("cancel"), "Done."), **options).start("Go.", tools=[cancel])


def answer_for_the_model(view, words):
    press(view, "Take the model's seat")
    control(view, "Your words").value = words
    press(view, "Send as the model")


def forks(view):
    return list(control(view, "Showing").options)


def test_the_seat_leaves_the_model_its_turn():
    view = london()
    answer_for_the_model(view, "Mine.")
    press(view, "Back")
    assert "You wrote the model&#x27;s reply" in text(view)
    press(view, "Reset", "Run to end")
    assert view.conversation.steps[-1].source == "recorded"
    control(view, "Try another").label = "What time is it in Paris?"
    answer_for_the_model(view, "Mine again.")
    control(view, "Showing").value = "Fork 2: What time is it in Paris?"
    assert len(view.conversation.messages) == 1


def test_several_turns_in_the_seat_are_one_fork():
    view = Stepper(Chat(scripted()).start("Go.", tools=TOOLS))
    press(view, "Take the model's seat")
    control(view, "Your move").value = "ping"
    press(view, "Send as the model", "Step")
    answer_for_the_model(view, "Pong.")
    assert forks(view) == ["Original", "Fork 1: you wrote message 2"]


def test_a_denial_is_told_and_can_be_allowed_on_a_fork():
    runs = []
    view = Stepper(original := gated(runs))
    press(view, "Step", "Deny", "Reset", "Step")
    assert "You declined cancel, so it did not run." in text(view)
    assert "runs cancel" not in text(view)
    press(view, "Allow on a fork")
    assert runs == [1]
    assert results(view.conversation) == ["Done."]
    assert "declined" in results(original)[0]
    press(view, "Back")
    assert "The call was allowed" in text(view)
    press(view, "Deny on a fork")
    assert runs == [1]


def two_refunds(paid):
    @tool(needs_approval=True, description="d")
    def refund(order: str):
        paid.append(order)

    calls = [call("refund", {"order": order}) for order in "AB"]
    return Stepper(Chat(scripted(calls, "Done.")).start("Go.", [refund]).step())


@pytest.mark.parametrize(("label", "ran"), [("Allow", ["A"]), ("Deny", [])])
def test_a_double_click_decides_one_call(label, ran):
    view = two_refunds(paid := [])
    on_screen = [control(view, name) for name in (label, label, "Allow", "Deny")]
    for button in on_screen:
        button.click()
    assert (paid, len(view.conversation.pending)) == (ran, 1)
    press(view, "Allow")
    assert paid == [*ran, "B"]


def test_a_late_click_does_not_reverse_another_calls_denial():
    view = two_refunds(paid := [])
    press(view, "Deny", "Deny", "Back", "Back")
    for_the_first = control(view, "Allow on a fork")
    press(view, "Step")
    for_the_first.click()
    assert paid == []


@pytest.mark.parametrize("approve", [None, lambda _: False])
def test_a_denial_by_the_program_is_not_called_yours(approve):
    view = Stepper(gated([], approve=approve).run())
    press(view, "Reset", "Step")
    assert "The call was declined, so cancel did not run." in text(view)


def test_a_result_that_no_tool_gave_is_not_said_to_have_run():
    view = Stepper(Chat(scripted(call("nothing"))).start("Go.", tools=TOOLS))
    press(view, "Step", "Step", "Back")
    assert "reports an error" in text(view)
    press(view, "Step", "Edit…", "Continue on a fork", "Back")
    assert "You wrote the result yourself" in text(view)


def test_only_the_first_request_is_called_that():
    view = Stepper(Chat(scripted(call("double", {"n": 2}), "8")).start("Go.", tools=TOOLS))
    control(view, "Request and reply").value = True
    assert "First request." in text(view)
    press(view, "Step", "Edit…")
    control(view, "To").value = '{"n": 4}'
    press(view, "Continue on a fork")
    for _ in range(2):
        press(view, "Step")
        assert "First request." not in text(view)
        assert "They start with message 2, which you wrote." in text(view)
        assert "Go." not in text(view).partition("<ins>")[2].partition("</ins>")[0]


@pytest.mark.parametrize("strict", [False, True])
def test_the_seat_starts_an_optional_argument_at_its_default(strict):
    def book(city: str, nights: int = 2, pets: bool = True, note: str | None = None):
        """Book."""
        return [nights, pets, note]

    view = Stepper(Chat(scripted()).start("Go.", tools=[tool(book, strict=strict)]))
    press(view, "Take the model's seat")
    control(view, "Your move").value = "book"
    assert '"nights": 2, "pets": true' in control(view, "Arguments").value
    press(view, "Send as the model", "Step")
    assert results(view.conversation) == ["[2, true, null]"]


def test_a_dropdown_wipes_no_typed_text():
    view = Stepper(Chat(scripted(call("double", {"n": 2}))).start("Go.", tools=TOOLS))
    press(view, "Take the model's seat")
    control(view, "Your words").value = "Half a thought"
    control(view, "Your move").value = "double"
    control(view, "Arguments").value = '{"n": 7'
    control(view, "Your move").value = ""
    assert control(view, "Your words").value == "Half a thought"
    control(view, "Your move").value = "double"
    assert control(view, "Arguments").value == '{"n": 7'
    press(view, "Cancel", "Step", "Edit…")
    control(view, "To").value = "mine"
    control(view, "Change").index = 0
    assert control(view, "To").value == "Go."
    control(view, "Change").index = 1
    assert control(view, "To").value == "mine"


def test_a_failure_that_is_opened_again_is_as_it_was_left():
    view = Failures(evaluate({"v": TOOLS}, [("Twice 2?", "double")], scripted("No.")))
    control(view, "Open").index = 1
    control(view, "Your question").value = "Typed"
    control(view, "Open").index = 0
    control(view, "Open").index = 1
    assert control(view, "Your question").value == "Typed"


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_question_gets_a_message_of_its_own(blank):
    view = london()
    press(view, "Edit…")
    control(view, "To").value = blank
    press(view, "Continue on a fork")
    assert "A question cannot be blank.</p>" in text(view)
    assert "tool_call_id" not in text(view)


def test_arrow_keys_can_pass_over_the_recorded_questions():
    view = london()
    press(view, "Run to end")
    choices = control(view, "Try another")
    for _ in range(3):
        choices.index += 1
    assert choices.index == 3
    assert forks(view) == ["Original", f"Fork 1: {choices.label}"]
    choices.index = 0
    assert view.conversation.done
    assert "Showing" not in [getattr(x, "description", "") for x in visible(view)]


def test_the_inspector_unticks_a_strict_mode_that_it_refused():
    def count(items: dict[str, int]):
        """Count."""

    view = Inspector(count)
    control(view, "Strict mode").value = True
    assert control(view, "Strict mode").value is False
    assert "open keys" in text(view)


def test_in_strict_mode_the_form_calls_no_field_optional():
    view = Inspector(draw_questions)
    assert control(view, "count").placeholder == "integer, optional"
    control(view, "Strict mode").value = True
    assert control(view, "count").placeholder == "integer, required; blank sends null"
    control(view, "Strict mode").value = False
    assert control(view, "count").placeholder == "integer, optional"


def order(item: str = "tea", size: Literal["S", "L"] = "S"):
    """Order."""
    return item


@pytest.mark.parametrize(
    ("label", "value"), [("item", "x"), ("size", '"L"'), ("As JSON", "{"), ("Strict mode", True)]
)
def test_a_result_goes_when_its_form_changes(label, value):
    view = Inspector(order)
    press(view, "Run the tool")
    assert "✓ Result" in text(view)
    control(view, label).value = value
    assert "✓ Result" not in text(view)


def test_the_form_keeps_json_that_was_typed():
    view = Inspector(order)
    typed = control(view, "As JSON")
    typed.value = '{"colour": "red"}'
    control(view, "size").value = '"L"'
    assert typed.value == '{"colour": "red", "size": "L"}'
    typed.value = '{"colour": '
    control(view, "size").value = '"S"'
    control(view, "Strict mode").value = True
    assert typed.value == '{"colour": '
