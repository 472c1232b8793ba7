"""A notebook with each control that a widget has, and a learner who tries the keys in them."""

from browser import IMPORTS, button
from playwright.sync_api import expect

SET_UP = """import os, tempfile
from pathlib import Path
from toollab.labs import Question, evaluate
os.environ.pop("TOOLLAB_PROVIDER", None)
os.chdir(tempfile.mkdtemp())
chat = Chat(connect(), request_options={"logprobs": True, "top_logprobs": 5})
rain = chat.start("Is it raining in Shenzhen?", [get_weather]).step()
@tool(needs_approval=True, description="Pay.")
def pay(yuan: int, is_urgent: bool = False):
    return "Paid."
"""
WIDGETS = [
    'Stepper(chat.start("Not recorded."))',
    'Stepper(Chat(scripted(call("pay", {"yuan": 1}))).start("Pay.", [pay]).step())',
    "Stepper(rain)",
    "Inspector(pay)",
    'Tokens({("Rain",): rain, ("Rain", "Again"): rain, ("Other",): rain})',
    'Failures(evaluate({"a": [pay]}, [Question("Pay.", "pay")], scripted("No. " * 99)))',
    'check("first-tool", ...)',
]
CODE = IMPORTS + SET_UP + "\n".join(f"display({one})" for one in WIDGETS)
CONTROLS = ":is(.tl-widget, .tl) :is(button, input, select, textarea, summary, [tabindex='0'])"
KIND = "(x) => x.matches('input') ? x.type : x.role ?? x.localName"
KINDS = {"button", "checkbox", "div", "option", "password", "radio", "range", "select", "summary"}
KINDS |= {"text", "textarea"}


def open_every_panel(page):
    """The first stepper comes to a miss, where it has the seat and the live model's form."""
    widgets = page.locator(".tl-widget:not(.tl-widget *)")
    expect(widgets).to_have_count(6)
    missed, _, rain, *_ = widgets.all()
    button(rain, "Tokens").click()
    button(rain, "Edit…").click()
    expect(rain.get_by_label("To", exact=True)).to_be_visible()
    button(missed, "Step").click()
    button(missed, "Get a live model").click()
    missed.get_by_label("A provider, with my key").check()
    missed.get_by_label("Provider", exact=True).select_option("qwen")
    expect(missed.get_by_label("URL", exact=True)).to_be_visible()


def save_from_and_leave_each(page, after_a_change, one_of_each_kind=False):
    """`after_a_change(n)` is a context in which a change must get saved."""
    controls = page.locator(f"{CONTROLS}:visible:not(:disabled)").all()
    by_kind = {control.evaluate(KIND): control for control in controls}
    assert by_kind.keys() == KINDS
    for number, control in enumerate(by_kind.values() if one_of_each_kind else controls):
        with after_a_change(number):
            control.press("ControlOrMeta+s")
        expect(control).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.locator(".jp-Cell", has=page.locator(".tl-widget"))).to_be_focused()


def undo_in_each_text_box(page):
    """JupyterLab must leave that key to the box, or it would undo in the cell's own code."""
    page.evaluate("addEventListener('keydown', (event) => (window.lastKey = event), true)")
    boxes = ".tl-widget :is(textarea, [type=text], [type=password]):visible:enabled"
    for box in page.locator(boxes).all():
        box.press("ControlOrMeta+z")
        assert not page.evaluate("lastKey.defaultPrevented")
