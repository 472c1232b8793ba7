"""The widgets' behaviour, through their buttons. test_jupyterlab.py drives the real page."""

from functools import partial
from typing import Literal

import pytest
from pressing import control, press, text, visible
from samples import TOOLS, completion, double, ping, results

from toollab import Chat, Tool, ToolDefinition, call, connect, scripted, tool
from toollab.labs import evaluate
from toollab.widgets import Failures, Inspector, Stepper

HOSTILE = '<img src=x onerror="alert(1)">'


def stepper(*replies, tools=TOOLS, question="go", **options):
    return Stepper(Chat(scripted(*replies), **options).start(question, tools=tools))


def test_back_and_reset_never_run_a_tool_again():
    runs = []
    view = stepper(
        call("f"), "done", tools=[tool(lambda: runs.append(1), name="f", description="d")]
    )
    press(view, "Step", "Step", "Back")
    assert "Done." not in text(view)
    assert "runs nothing" in text(view)
    press(view, "Step", "Reset", "Run to end")
    assert runs == [1]
    assert view.conversation.answer == "done"
    assert control(view, "Step").disabled


def test_the_request_marks_only_what_is_new():
    view = stepper(call("ping"), "done")
    press(view, "Run to end")
    control(view, "Request and reply").value = True
    new = text(view).partition("<ins>")[2].partition("</ins>")[0]
    assert "pong" in new
    assert "&quot;go&quot;" not in new


def test_editing_continues_on_a_fork():
    view = stepper(call("double", {"n": 2}), "done")
    original = view.conversation
    press(view, "Step", "Step", "Edit…")
    control(view, "Change").index = 1
    control(view, "To").value = '{"n": 21}'
    press(view, "Continue on a fork", "Step", "Edit…")
    assert results(view.conversation) == ["42"]
    control(view, "To").value = "mine"
    press(view, "Continue on a fork")
    assert results(view.conversation) == ["mine"]
    assert results(original) == ["4"]
    control(view, "Showing").value = "Original"
    assert view.conversation is original


def test_a_blank_question_is_refused_and_the_editor_stays_open():
    view = stepper()
    press(view, "Edit…")
    control(view, "To").value = ""
    press(view, "Continue on a fork")
    assert "blank" in text(view)
    assert control(view, "To")


def test_an_unrecorded_request_offers_the_seat_which_hides_what_only_we_see():
    def leak():
        print("printed")
        raise RuntimeError("hunter2")

    view = Stepper(Chat(connect()).start("Never recorded", tools=[tool(leak, description="d")]))
    press(view, "Run to end")
    control(view, "Your move").value = "leak"
    press(view, "Send as the model", "Step")
    assert "hunter2" in text(view)
    assert "Traceback" in text(view)
    press(view, "Take the model's seat")
    assert "RuntimeError" in text(view)
    assert "hunter2" not in text(view)
    assert "printed" not in text(view)
    control(view, "Your words").value = "Sorry."
    press(view, "Send as the model")
    assert view.conversation.answer == "Sorry."
    assert "written by you" in text(view)


@pytest.mark.parametrize(("button", "said"), [("Allow", "pong"), ("Deny", "declined")])
def test_run_to_end_stops_for_approval(button, said):
    view = stepper(call("ping"), "done", tools=[tool(ping, needs_approval=True)])
    press(view, "Run to end")
    assert not results(view.conversation)
    assert control(view, "Step").disabled
    press(view, button)
    assert said in results(view.conversation)[0]


def test_errors_appear_in_the_widget_and_the_step_can_be_retried():
    view = stepper({"error": {"message": "Overloaded"}}, "done")
    press(view, "Step")
    assert "Overloaded" in text(view)
    assert "tl-busy" not in view._dom_classes
    press(view, "Step")
    assert "Overloaded" not in text(view)
    assert view.conversation.done


def test_a_live_reply_shows_as_busy_and_then_arrives(server):
    server.replies = [completion(content="hello")]
    view = Stepper(Chat(connect(base_url=server.url), stream=True).start("go"))
    painted = []
    for part in visible(view):
        part.observe(lambda change: painted.append(str(change.new)), "value")
    press(view, "Step")
    assert "is thinking" in painted[0]
    assert "Model is writing" in painted[1]


def test_text_stays_text_everywhere():
    schema = {"type": "object", "properties": {HOSTILE: {"description": HOSTILE}}}
    definition = ToolDefinition(name="f", description=HOSTILE, input_schema=schema)
    hostile = Tool(definition, lambda **_: print(HOSTILE) or HOSTILE)
    calls = [call("f", {HOSTILE: HOSTILE}, id=HOSTILE), call(HOSTILE, HOSTILE)]
    view, inspector = stepper(calls, HOSTILE, tools=[hostile], question=HOSTILE), Inspector(hostile)
    control(view, "Request and reply").value = True
    pages = []
    for label in ["Step", "Step", "Step", "Take the model's seat", "Cancel", "Step"]:
        press(view, label)
        pages += [text(view), view.static_html()]
    press(inspector, "Run the tool")
    measured = evaluate({HOSTILE: [hostile]}, [(HOSTILE, "f")], scripted(HOSTILE))
    pages += [text(inspector), measured._repr_html_(), text(Failures(measured))]
    assert all("&lt;img" in page and "<img" not in page for page in pages)


def test_the_static_form_has_no_time_and_no_traceback():
    view = stepper(call("f"), "done", tools=[tool(lambda: 1 / 0, name="f", description="d")])
    press(view, "Run to end")
    static = view._repr_mimebundle_()["text/html"]
    assert " ms" in text(view)
    assert " ms" not in static
    assert "Traceback" not in static


def test_the_inspector_runs_its_form():
    def order(item: str, size: Literal["S", "L"], count: int = 1, gift: bool = False):
        """Order."""
        return [item, size, count, gift]

    view = Inspector(order)
    assert "count: int = 1," in text(view)
    assert "← optional" in text(view)
    control(view, "item").value, control(view, "size").label = "12", '"L"'
    control(view, "Strict mode").value = True
    assert (
        control(view, "As JSON").value == '{"item": "12", "size": "L", "count": null, "gift": null}'
    )
    press(view, "Run the tool")
    assert "[&quot;12&quot;, &quot;L&quot;, 1, false]" in text(view)
    control(view, "count").value = "many"
    press(view, "Run the tool")
    assert "but must be an integer" in text(view)


def test_the_inspector_explains_a_refusal_of_strict_mode_and_shows_findings():
    def count(items: dict[str, int]):
        """Count."""

    view = Inspector(count)
    control(view, "Strict mode").value = True
    assert "open keys" in text(view)
    assert "no-when" in text(view)


def test_the_inspector_hides_a_bound_key():
    def search(query: str, key: str):
        """Search."""

    assert "k3y" not in text(Inspector(partial(search, key="k3y")))


def test_a_failing_question_opens_in_the_stepper():
    measured = evaluate({"v": [ping, double]}, [("Twice 2?", "double")], scripted(call("ping")))
    view = Failures(measured)
    control(view, "Open").index = 1
    press(view, "Step")
    assert "pong" in text(view)
    assert not results(measured.failures()[0].conversation)


def test_the_seat_offers_blanks_of_the_right_type():
    def book(city: str, nights: int, pets: bool, guests: list[str], price: float | None): ...

    view = Stepper(Chat(scripted()).start("Go", tools=[tool(book, description="d")]))
    press(view, "Take the model's seat")
    control(view, "Your move").value = "book"
    blanks = '{"city": "", "nights": 0, "pets": false, "guests": [], "price": 0}'
    assert control(view, "Arguments").value == blanks


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning": HOSTILE},
        {"reasoning_content": HOSTILE},
        {"reasoning_details": [{"type": "reasoning.text", "text": HOSTILE}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": HOSTILE}]}]},
    ],
)
def test_reasoning_is_folded_and_stays_text(fields):
    view = stepper(completion(**fields))
    press(view, "Step")
    assert "<details><summary>Reasoning</summary><p>&lt;img" in text(view)


def test_the_total_of_tokens_follows_the_cursor():
    usage = {"prompt_tokens": 1000, "completion_tokens": 5, "prompt_cache_hit_tokens": 9}
    view = stepper(*(completion(x) | {"usage": usage} for x in [call("ping")] * 2), "done")
    assert "Tokens so far" not in text(view)
    press(view, "Run to end")
    assert "Tokens so far: 2,010 = 2,000 in (18 cached) + 10 out" in text(view)
    press(view, "Back", "Back", "Back")
    assert "Tokens so far: 1,005 " in text(view)
