"""A learner who has one notebook open in two tabs, and works in each in turn."""

from browser import button
from playwright.sync_api import expect

LONDON = 'Stepper(Chat(connect()).start("What time is it in London?", tools=[get_current_time]))'
TYPED_IN_TURNS = "# turn 3"


def take_turns(tabs, leave):
    """Each turn rewrites a stepper's cell, runs it, and takes a step or two."""
    for turn in range(4):
        page = tabs[turn % 2]
        page.bring_to_front()
        page.evaluate("dispatchEvent(new Event('focus'))")  # a headless page never loses the focus
        cell = page.locator(".jp-CodeCell", has_text="London?")
        if turn:
            expect(cell).to_contain_text(f"# turn {turn - 1}")
            expect(cell.locator(".tl-card:visible")).to_have_count(2 + (turn - 1) % 2)
        cell.locator(".cm-content").click()
        page.keyboard.press("Control+End")
        if turn:
            page.keyboard.press("Backspace")
        page.keyboard.type(str(turn) if turn else "  # turn 0")
        page.keyboard.press("Control+Enter")
        expect(cell.locator(".tl-card:visible")).to_have_count(1)
        for cards in range(2, 3 + turn % 2):
            button(cell, "Step").click()
            expect(cell.locator(".tl-card:visible")).to_have_count(cards)
        expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Idle")
        leave(page)
