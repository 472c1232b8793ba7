"""A learner who does lesson 00 in Chinese, in JupyterLab or in the browser edition."""

from browser import OVERFLOWS, button
from playwright.sync_api import expect


def ask_with_an_input_method(page, stepper):
    box, keyboard = stepper.get_by_label("你的问题"), page.context.new_cdp_session(page)
    box.click()
    for spelled in ("d", "dong", "dongjing"):
        end = len(spelled)
        keyboard.send(
            "Input.imeSetComposition", {"text": spelled, "selectionStart": end, "selectionEnd": end}
        )
        page.wait_for_timeout(200)  # the kernel's echo must not break the word
    enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", enter | {"type": "rawKeyDown"})
    keyboard.send("Input.insertText", {"text": "东京"})
    # Some browsers and input methods let the key's character through too.
    keyboard.send("Input.dispatchKeyEvent", {"type": "char", "key": "Enter", "text": "\r"})
    page.wait_for_timeout(1500)
    expect(box).to_have_value("东京")
    expect(stepper.get_by_label("当前分支")).to_be_hidden()

    page.keyboard.insert_text("现在几点？")
    page.keyboard.press("Enter")
    expect(stepper.locator(".tl-card")).to_have_text(["1. 用户提问东京现在几点？"])


def use_the_stepper(page, stepper):
    expect(stepper).to_contain_text("下一步：模型收到问题和 1 个工具定义")
    ask_with_an_input_method(page, stepper)
    for title in ("2. 模型请求工具", "3. 程序运行了工具", "4. 模型回答"):
        button(stepper, "单步").click()
        expect(stepper.locator(".tl-card").last).to_contain_text(title)
    expect(stepper).to_contain_text("录制：toollab-smollm2")
    assert not stepper.evaluate(OVERFLOWS)
    clipped = "(all) => all.filter((one) => one.scrollWidth > one.clientWidth).length"
    assert stepper.locator("button, label").evaluate_all(clipped) == 0
    assert stepper.evaluate("(part) => part.matches(':lang(zh-CN)')")
