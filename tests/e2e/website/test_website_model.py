"""The model in the page, on real wllama and a tiny file. tests/e2e/live has the real model."""

import json
import re

import pytest
from browser import button, wait_until
from edition import (
    NOTEBOOK,
    ROOM,
    bar,
    command,
    loopback_only,
    new_tab,
    notebook_in,
    open_lesson,
    run_all,
    run_new_cell,
    start_new_cell,
    text_of,
    wait_for_python,
)
from page_model import DOWNLOAD, READY, get_the_model, open_the_form, site_with, stop_button
from playwright.sync_api import expect
from tiny_model import tiny_model

pytestmark = pytest.mark.edition
SLOW = {"timeout": 60_000}
EMPTY, HELLO = "playground.ipynb", "Hello from the page."
ASK = 'from toollab import Chat, connect; Chat(connect()).ask("my own words")'
MISS = "No reply to this request was recorded"
CALL = [
    "<tool_call>",
    '[{"name": "get_current_time", ',
    '"arguments": {"timezone": "Europe/Oslo"}}]',
]


@pytest.fixture
def file(tmp_path):
    def write(content, name="tiny.gguf"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture
def server(built, file):
    with site_with(built, file(tiny_model())) as serving:
        yield serving


def test_it_asks_first_and_then_answers_through_every_interface(tab, server):
    asked = []
    tab.context.on("request", lambda request: asked.append(request.url))
    open_lesson(tab, server.site, "00_first_tool_call.ipynb")
    run_all(tab)
    stepper = tab.locator(".tl-widget:not(.tl-predict)").first
    stepper.get_by_label("Your question").fill("what time is it in oslo")
    button(stepper, "Ask").click()
    button(stepper, "Run to end").click()
    button(stepper, "Get a live model").click()
    expect(stepper.get_by_role("radio").first).to_be_checked()
    expect(stepper.get_by_role("radio").first).to_have_accessible_name(re.compile("^In this page"))
    expect(stepper).to_contain_text("tiny: 1 MB, from 127.0.0.1")
    assert not [url for url in asked if "wllama" in url or url.endswith(".gguf")]
    button(stepper, DOWNLOAD).click()
    expect(stepper.locator(".tl-card").last).to_contain_text(HELLO, **SLOW)
    expect(stepper.locator(".tl-card").last).to_contain_text("live: tiny")

    ways = """from toollab import call, scripted

user = [{"role": "user", "content": "mine"}]
create = connect("page").client.chat.completions.create
print(chat.ask("What time is it in Shanghai?").steps[-1].source)
print(Chat(model, stream=True).ask("mine").answer)
print(model.client.chat.completions.create(model="any", messages=user).choices[0].message.content)
print(model.client.responses.create(model="any", input="mine").output_text)
print([x.choices[0].delta.content for x in create(model="tiny", messages=user, stream=True)][1:3])
chances = Chat(model, request_options={"logprobs": True, "top_logprobs": 2})
print(chances.ask("mine", tools=[get_current_time]).steps[-1].tokens[1].text)

@tool
async def delegate(task: str):
    "Hand a task to another model."
    return chat.ask(task).answer

asking = Chat(scripted(call("delegate", {"task": "mine"}), "Done."))
print(asking.ask("Go.", tools=[delegate]).messages[2]["content"])"""
    assert run_new_cell(tab, ways).splitlines() == [
        *("recorded", HELLO),
        *(["[not recorded, so this reply is live: tiny]", HELLO] * 2),
        *("['Hello', ' from']", " from", HELLO),
    ]
    refused = {
        'chat.ask("long " * 2000)': "RefusedError: The prompt does not fit in the 4,096 tokens",
        'create(model="tiny", messages=user, n=2)': "could not answer this request: Field 'n'",
        'create(model="other", messages=user)': "does not hold the model other",
        'create(model="tiny", messages=[{"role": "user", "content": [{"type": "image_url", '
        '"image_url": {"url": "data:,"}}]}])': "reads only text",
    }
    for code, words in refused.items():
        assert words in run_new_cell(tab, code)
    assert HELLO in run_new_cell(tab, ASK)


def test_it_serves_go_on_tokens_a_measurement_and_the_project(tab, server):
    open_lesson(tab, server.site, EMPTY)
    assert MISS in run_new_cell(tab, ASK)
    stepper = get_the_model(tab, ready=HELLO)
    expect(stepper.locator(".tl-card").last).to_contain_text("live: tiny")
    tokens = """from toollab.widgets import Tokens
Tokens(Chat(connect(), request_options={"logprobs": True, "top_logprobs": 3}).ask("mine"))"""
    run_new_cell(tab, tokens)
    expect(tab.locator(".jp-OutputArea").last).to_contain_text("live: tiny")
    expect(tab.locator(".jp-OutputArea").last.get_by_text("Hello").first).to_be_visible()
    measure = """from toollab.course import get_weather
from toollab.labs import evaluate
evaluate({"mine": [get_weather]}, [("Is it wet?", "get_weather"), ("Hi!", None)], connect())"""
    assert "tiny" in run_new_cell(tab, measure)
    project = """from pathlib import Path
from data.oncall.score import score
mine = Path("data/oncall/solution.py").read_text().replace("temperature=0", "temperature=0.1")
Path("mine.py").write_text(mine)
score("mine.py", connect().client, connect().name)"""
    assert run_new_cell(tab, project).count(HELLO) == 6


def test_a_file_on_a_stick_makes_calls_over_plain_http_and_is_kept_until_it_is_removed(
    tab, server, file
):
    site = server.site.replace("127.0.0.1", ROOM)
    open_lesson(tab, site, EMPTY)
    form = open_the_form(tab)
    expect(form).to_contain_text("only one CPU thread")
    whole = tiny_model([*CALL, "</tool_call>"])
    for broken in (b"<html>Sign in to the network</html>", whole[: len(whole) // 2]):
        form.get_by_label("Or use a GGUF file").set_input_files(file(broken, f"{len(broken)}.gguf"))
        expect(form).to_contain_text(f"{len(broken)} is damaged, or is not a GGUF file", **SLOW)
    form.get_by_label("Or use a GGUF file").set_input_files(file(whole, "<b>Stick.GGUF"))
    expect(form).to_contain_text("<b>Stick is loaded in this page", **SLOW)

    open_lesson(tab, site, "start_here.ipynb")  # another visit, and another lesson
    clock = """from toollab import Chat, connect
from toollab.course import get_current_time
Chat(connect()).start("mine", tools=[get_current_time]).step().step()"""
    shown = run_new_cell(tab, clock)
    assert "live: <b>Stick" in shown
    assert '"timezone": "Europe/Oslo"}' in shown.splitlines()[-1]
    form = open_the_form(tab)
    expect(form).to_contain_text("This browser holds <b>Stick (1 MB), so nothing is downloaded.")
    button(form, "Remove the model").click()
    expect(form).to_contain_text("This will download")
    assert MISS in run_new_cell(tab, ASK)
    assert server.downloads == 0


def test_it_shows_how_far_it_is_and_stop_keeps_the_kernel(tab, built, file):
    with site_with(built, file(tiny_model(endless=True, hidden=2**16))) as server:
        open_lesson(tab, server.site, EMPTY)
        get_the_model(tab)
    run_new_cell(tab, "from toollab import Chat, connect; from toollab.widgets import Stepper")
    run_new_cell(tab, 'chat = Chat(connect(), request_options={"max_tokens": 4000})')
    start_new_cell(tab, 'kept = chat.start("word " * 500); kept.run()')
    expect(bar(tab)).to_contain_text(
        re.compile(r"reading the prompt\.\s*\d+ of \d+ tokens"), **SLOW
    )
    command(tab, "notebook:interrupt-kernel")
    wait_until(tab, lambda: text_of(notebook_in(tab).cells[-1]) == "You stopped the model.")
    assert run_new_cell(tab, "len(kept.messages)") == "1"

    run_new_cell(tab, 'Stepper(chat.start("mine"))')
    stepper = tab.locator(".tl-widget").last
    button(stepper, "Step").click()
    expect(bar(tab)).to_contain_text(
        re.compile(r"writing its reply\.\s*Tokens so far: \d+"), **SLOW
    )
    stop_button(tab).click()
    expect(stepper).to_contain_text("You can go on from here.")
    expect(bar(tab)).to_contain_text("Your work lives in this browser")
    hurried = 'Chat(connect("page", timeout=0.2)).ask("mine")'
    assert run_new_cell(tab, hurried).startswith("TimedOutError: The model timed out.")


def test_it_reads_the_tools_while_the_learner_types(tab, server):
    open_lesson(tab, server.site, EMPTY)
    get_the_model(tab)
    stepper = """from toollab import Chat, connect
from toollab.course import get_current_time
from toollab.widgets import Stepper
(shown := Stepper(Chat(connect()).start("What time is it in London?", tools=[get_current_time])))"""
    run_new_cell(tab, stepper)
    stepper = tab.locator(".tl-widget").last
    stepper.get_by_label("Your question").fill("what time is it in oslo")
    tab.wait_for_timeout(3000)  # nothing on the page shows this reading
    button(stepper, "Ask").click()
    button(stepper, "Step").click()
    expect(stepper).to_contain_text(HELLO, **SLOW)
    usage = json.loads(
        run_new_cell(
            tab, 'import json; print(json.dumps(shown.conversation.steps[-1].reply["usage"]))'
        )
    )
    assert usage["prompt_tokens"] > 500
    assert usage["prompt_tokens"] - usage["prompt_tokens_details"]["cached_tokens"] < 30


@pytest.mark.mishap
@pytest.mark.parametrize("host", ["127.0.0.1", ROOM])
def test_two_tabs_download_it_once(tab, server, host):
    server.may_go_on.clear()
    tabs, forms = [], []
    for lesson in (EMPTY, "start_here.ipynb"):
        tabs.append(page := tab.context.new_page() if tabs else tab)
        open_lesson(page, server.site.replace("127.0.0.1", host), lesson)
        forms.append(open_the_form(page))
        button(forms[-1], DOWNLOAD).click()
        expect(stop_button(page)).to_be_visible(**SLOW)
    expect(bar(tabs[0])).to_contain_text("1 of 1 MB")
    expect(bar(tabs[1])).to_contain_text("Another tab is getting the model")
    tab.evaluate(f"{NOTEBOOK}.context.save()")  # which does not wait for the download
    server.may_go_on.set()
    for form in forms:
        expect(form).to_contain_text(READY, **SLOW)
    assert server.downloads == 1
    button(form := open_the_form(tabs[1]), "Remove the model").click()
    expect(form).to_contain_text("This will download")
    assert MISS in run_new_cell(tab, ASK)


@pytest.mark.mishap
def test_a_download_can_be_stopped_and_a_failed_one_is_explained(tab, server):
    open_lesson(tab, server.site, EMPTY)
    run_new_cell(tab, "work = 'kept'")
    form = open_the_form(tab)
    server.may_go_on.clear()
    button(form, DOWNLOAD).click()
    expect(bar(tab)).to_contain_text("Downloading the model from 127.0.0.1", **SLOW)
    stop_button(tab).click()
    expect(form).to_contain_text("Stopped.")
    server.cuts = True
    server.may_go_on.set()
    button(form, DOWNLOAD).click()
    expect(form).to_contain_text(re.compile(r"The download from 127.0.0.1:\d+ failed"), **SLOW)
    server.cuts = False
    assert MISS in run_new_cell(tab, ASK)
    button(form, DOWNLOAD).click()
    expect(form).to_contain_text(READY, **SLOW)
    assert run_new_cell(tab, "work") == "'kept'"


@pytest.mark.mishap
@pytest.mark.parametrize("host", ["127.0.0.1", ROOM])
def test_full_storage_is_explained_and_work_is_still_saved(tab, built, file, host):
    with site_with(built, file(tiny_model(hidden=2**16))) as server:
        site = server.site.replace("127.0.0.1", host)
        limit = {"origin": site, "quotaSize": 20e6}
        tab.context.new_cdp_session(tab).send("Storage.overrideQuotaForOrigin", limit)
        open_lesson(tab, site, EMPTY)
        form = open_the_form(tab)
        button(form, DOWNLOAD).click()
        expect(form).to_contain_text("This browser has no room for the model's 51 MB", **SLOW)
        run_new_cell(tab, "open('mine.txt', 'w').write('kept')")
        tab.reload()
        wait_for_python(tab)
        assert run_new_cell(tab, "open('mine.txt').read()") == "'kept'"


@pytest.mark.mishap
def test_too_little_memory_is_explained_and_the_file_is_kept(built, file):
    large = file(tiny_model(hidden=2**19))  # 400 MB, in a browser that gives a program 300
    with site_with(built, large) as server, new_tab("--js-flags=--wasm-max-mem-pages=4800") as tab:
        open_lesson(tab, server.site, EMPTY)
        form = open_the_form(tab)
        button(form, DOWNLOAD).click()
        expect(form).to_contain_text("There is too little memory for the model", **SLOW)
        assert MISS in run_new_cell(tab, ASK)
        expect(open_the_form(tab)).to_contain_text("so nothing is downloaded")


@pytest.mark.mishap
def test_a_browser_that_cannot_run_it_says_so_before_any_download(tab, server):
    tab.add_init_script("delete WebAssembly.Suspending")
    open_lesson(tab, server.site, EMPTY)
    form = open_the_form(tab)
    expect(form).to_contain_text("This browser cannot run a model.")
    expect(button(form, DOWNLOAD)).to_be_hidden()
    form.get_by_label("A server, by its URL").check()
    expect(button(form, "Use it")).to_be_visible()


@pytest.mark.mishap
def test_a_site_with_no_model_gets_the_makers_file_and_nothing_else_from_them(built, server):
    with site_with(built, None) as bare, loopback_only() as browser:
        context, elsewhere = browser.new_context(service_workers="block"), []

        def redirect(route):  # as the hub does, but to a stand-in
            elsewhere.append(route.request.url)
            headers = {"Location": f"{server.site}/model.gguf", "Access-Control-Allow-Origin": "*"}
            route.fulfill(status=302, headers=headers)

        context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), redirect)
        open_lesson(tab := context.new_page(), bare.site, EMPTY)
        form = open_the_form(tab)
        expect(form).to_contain_text("1,060 MB, from huggingface.co")
        assert not elsewhere
        button(form, DOWNLOAD).click()
        expect(form).to_contain_text(READY, **SLOW)
        assert "live: smollm2-1.7b-instruct-q4_k_m" in run_new_cell(tab, ASK)
    assert elsewhere == [
        "https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF/resolve/main/"
        "smollm2-1.7b-instruct-q4_k_m.gguf"
    ]
