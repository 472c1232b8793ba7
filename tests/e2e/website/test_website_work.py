"""A learner's work in the browser edition. `.ci/browser` runs these."""

import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser import IMPORTS, button, menu, wait_until
from edition import (
    GONE,
    NOTEBOOK,
    ROOM,
    bar,
    choose_a_live_model,
    command,
    everything_stored,
    link,
    notebook_in,
    open_lesson,
    run_all,
    run_new_cell,
    set_source,
    static_files,
    text_of,
    wait_for_python,
    wait_until_saved,
)
from playwright.sync_api import expect
from samples import completion, entry
from turns import LONDON, TYPED_IN_TURNS, take_turns

from toollab.cli import main
from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.authoring.variations import filled_in
from toollab.course.copies import fingerprint
from toollab.course.folder import LessonFolder
from toollab.course.lesson_files import read_lesson, write_lesson

pytestmark = pytest.mark.edition
FIRST, PLAYGROUND = "00_first_tool_call.ipynb", "playground.ipynb"
KEY = "sk-never-stored-0123456789"


def solve_the_first_exercise(tab):
    cells = filled_in(notebook_in(tab)).cells
    place = next(n for n, cell in enumerate(cells) if "exercise" in cell.metadata.get("tags", ()))
    set_source(tab, place, cells[place].source + "  # mine")
    assert "✓ Right." in text_of(run_all(tab).cells[place])
    wait_until_saved(tab)
    return place


def download(tab, folder):
    with tab.expect_download() as arriving:
        button(bar(tab), "Download my work").click()
    shutil.unpack_archive(arriving.value.path(), folder, "zip")
    return folder / "toollab-lessons"


@pytest.mark.parametrize("host", ["127.0.0.1", ROOM])
def test_step_solve_reload_and_take_the_work_away(tab, site, host, unset, capsys):
    site = site.replace("127.0.0.1", host)
    tab.goto(f"{site}/notebooks/00_first_tool_call.html")
    tab.get_by_role("link", name="Run this lesson").click()
    expect(bar(tab)).to_contain_text("Loading Python")
    wait_for_python(tab)
    place = solve_the_first_exercise(tab)
    stepper = tab.locator(".tl-widget:not(.tl-predict)").first
    for cards in (2, 3, 4):
        button(stepper, "Step").click()
        expect(stepper.locator(".tl-card")).to_have_count(cards)
    expect(stepper.locator(".tl-card").last).to_contain_text("7:30 AM on July 15, 2026 in London")

    tab.reload()
    wait_for_python(tab)
    assert "✓ Right." in text_of(notebook_in(tab).cells[place])
    expect(tab.get_by_role("button", name="Run the lesson to here").first).to_be_visible()
    assert "model not found" not in tab.content()
    tab.goto(f"{site}/run/lab/index.html")
    wait_for_python(tab)
    assert "Your first tool call (20 min): 1 of 3" in text_of(run_all(tab).cells[1])

    command(tab, "docmanager:open", path="14_mcp.ipynb")
    expect(tab.locator("blockquote", has_text="cells cannot run")).to_be_visible()
    command(tab, "docmanager:save")
    folder = download(tab, unset)
    assert main(["start", "--no-launch", str(folder)]) == 0
    assert main(["progress", str(folder), "--csv"]) == 0
    printed = capsys.readouterr().out
    assert "(0 files added" in printed
    assert "has changed" not in printed
    assert json.loads((folder / "progress.json").read_text())["exercises"]["who-does-what"][
        "solved"
    ]
    mine = read_lesson(folder / FIRST)
    assert [x.id for x in mine.cells] == [
        x.id for x in read_lesson(shipped_lessons() / FIRST).cells
    ]
    assert mine.metadata.kernelspec.name == "python3"
    assert "# mine" in (folder / FIRST).read_text(encoding="utf-8")
    for name in ("start_here.ipynb", "14_mcp.ipynb", "images/loop.svg"):
        assert fingerprint(folder / name) == fingerprint(shipped_lessons() / name)


@pytest.mark.mishap
def test_work_outlives_a_newer_build_and_a_fresh_start(tab, built, unset):
    shutil.copytree(built / "run", unset / "run")
    with static_files(unset) as server:
        site = f"http://127.0.0.1:{server.server_port}"
        open_lesson(tab, site, FIRST)
        place = solve_the_first_exercise(tab)
        newer = read_lesson(unset / "run/files" / FIRST)
        newer.cells[0].source += "\n\nA newer build."
        newer.metadata.toollab.fingerprint = "newer"
        write_lesson(unset / "run/files" / FIRST, newer)
        (unset / "run/course/lessons.json").write_text(json.dumps({FIRST: "newer"}))
        tab.reload()
        expect(bar(tab)).to_contain_text("This lesson has a newer version")
        assert "# mine" in notebook_in(tab).cells[place].source
        button(bar(tab), "Start afresh").dblclick()
        expect(bar(tab)).to_contain_text("00-yours-1.ipynb")
        button(bar(tab), "Start afresh").click()  # with nothing new to keep
        expect(button(bar(tab), "Start afresh")).not_to_have_attribute("aria-busy", "true")
        expect(bar(tab)).to_contain_text("00-yours-1.ipynb")
        assert copies(tab) == ["00-yours-1.ipynb"]
        assert "A newer build." in notebook_in(tab).cells[0].source
        assert "Not attempted" in text_of(run_all(tab).cells[place])
        folder = download(tab, unset)
    assert "# mine" in (folder / "00-yours-1.ipynb").read_text(encoding="utf-8")
    assert "who-does-what" in (folder / "progress.json").read_text()
    assert [name.name for name in LessonFolder(folder).outdated()] == [FIRST]


@pytest.mark.mishap
def test_three_kernels_share_their_files_byte_for_byte(tab, site):
    files = {"a/b/notes.txt": "雨\r\n".encode(), "x.bin": bytes(range(256)), "c.json": b'{"n":1.0}'}
    files |= {"log.jsonl": b"{}\n", "empty.txt": b"", "latin.csv": b"caf\xe9", "二 #1.py": b"x = 1"}
    start = f"from pathlib import Path\nfiles = {files!r}\n"
    same = f"{start}[name for name in files if Path(name).read_bytes() != files[name]]"
    open_lesson(tab, site, PLAYGROUND)
    write = "Path('a/b').mkdir(parents=True)\nfor x in files: Path(x).write_bytes(files[x])"
    assert run_new_cell(tab, start + write) == ""
    for name in ("01_define_by_hand.ipynb", "30_library.ipynb"):
        command(tab, "docmanager:open", path=name)
        wait_for_python(tab)
        assert run_new_cell(tab, same) == "[]"
    run_new_cell(tab, "import shutil; shutil.rmtree('a')")
    command(tab, "docmanager:open", path=PLAYGROUND)
    assert run_new_cell(tab, "Path('a').exists(), Path('x.bin').exists()") == "(False, True)"


def test_an_instructors_lesson_runs_and_is_on_the_start_page(tab, site):
    open_lesson(tab, site, "30_library.ipynb")
    set_source(tab, 3, 'late_fee = lambda days: 2 * max(0, days)\ncheck("late-fee", late_fee)')
    assert "✓ Right." in text_of(run_all(tab).cells[3])
    expect(tab.locator(".tl-widget .tl-card")).to_contain_text("My book is 3 days late.")
    assert "A tool for the library" in run_new_cell(
        tab, "from toollab.course.overview import overview; overview()"
    )


OWN_CELLS = {
    "import threading; threading.Thread(target=print).start()": "This needs a thread",
    "import subprocess; subprocess.run(['ls'])": "This needs a process",
    "import uvicorn": "This needs the package uvicorn",
    "from toollab.course import serve\nwith serve(None): pass": "This needs a socket",
    "from toollab.labs import connect_mcp; connect_mcp(['x'], allow=[])": "This needs a process",
    "from toollab.course import check\n"
    "def join_pieces(pieces): threading.Thread(target=print).start()\n"
    "check('join-the-pieces', join_pieces)": "Not checked. This needs a thread",
    "import asyncio; from toollab import tool\n"
    "@tool(timeout=1, description='Wait.')\n"
    "async def wait(seconds: float): await asyncio.sleep(seconds); return 'woke'\n"
    "print(*(wait.run({'seconds': x}).content for x in (0.01, 600)))": "woke Error: The tool timed",
}


def test_a_learners_own_cell_says_what_it_needs(tab, site):
    open_lesson(tab, site, PLAYGROUND)
    for source, start in OWN_CELLS.items():
        assert run_new_cell(tab, source).startswith(start)


def test_the_inspector_an_edit_and_the_models_seat(tab, site):
    open_lesson(tab, site, PLAYGROUND)
    run_new_cell(tab, f"{IMPORTS}Inspector(get_weather)")
    inspector = tab.locator(".tl-widget").last
    inspector.get_by_label("Strict mode").check()
    expect(inspector).to_contain_text('"strict": true')
    inspector.get_by_label("city").fill("Chengdu")
    expect(inspector.get_by_label("As JSON")).to_have_value('{"city": "Chengdu"}')
    button(inspector, "Run the tool").click()
    expect(inspector).to_contain_text("celsius")

    model = "scripted(call('get_weather', {'city': 'Beijing'}))"
    run_new_cell(tab, f"Stepper(Chat({model}).start('Go on.', tools=[get_weather]))")
    stepper = tab.locator(".tl-widget", has_text="Go on.")
    button(stepper, "Step").click()
    expect(stepper.locator(".tl-card")).to_have_count(2)
    button(stepper, "Edit…").click()
    expect(stepper.get_by_label("To", exact=True)).to_have_value('{"city": "Beijing"}')
    stepper.get_by_label("To", exact=True).fill('{"city": "深圳"}')
    button(stepper, "Continue on a fork").click()
    button(stepper, "Run to end").click()
    stepper.get_by_label("Your words").fill("Mine.")
    button(stepper, "Send as the model").click()
    expect(stepper.locator(".tl-card").last).to_contain_text("Mine.written by you")
    expect(stepper).to_contain_text("get_weather(city='深圳')")


@pytest.mark.mishap
def test_it_says_when_python_does_not_load(tab, built, unset):
    shutil.copytree(built / "run", unset / "run", ignore=shutil.ignore_patterns("packages.bin"))
    with static_files(unset) as server:
        tab.goto(link(f"http://127.0.0.1:{server.server_port}", FIRST))
        expect(bar(tab)).to_contain_text("Python did not load (packages.bin: 404)")


class Provider(BaseHTTPRequestHandler):
    """Allows web pages only under /open, and only with the two headers that a request needs."""

    def do_OPTIONS(self, body=b""):
        self.send_response(200)
        if self.path.startswith("/open"):
            self.send_header("Access-Control-Allow-Origin", "*")
            self.send_header("Access-Control-Allow-Headers", "authorization, content-type")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.keys.append(self.headers["Authorization"])
        asked = entry("a", "get_current_time", '{"timezone": "Africa/Nairobi"}')
        self.do_OPTIONS(json.dumps(completion(asked)).encode())


@contextmanager
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.keys = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", server.keys
        server.shutdown()


def test_a_live_model_goes_behind_the_recordings_and_its_key_is_not_stored(tab, site, unset):
    ask = "from toollab import *; Chat(connect()).start('My own.').step().steps[-1].source"
    with provider() as (url, keys):
        open_lesson(tab, site, "start_here.ipynb")
        run_all(tab)
        form = tab.locator(".tl-widget").last
        choose_a_live_model(form, "A server, by its URL", f"{url}/shut/v1", "big", KEY)
        expect(form).to_contain_text(f"allows requests from pages at {site.rsplit('/', 2)[0]}")
        form.get_by_label("URL", exact=True).fill(f"{url}/open/v1")
        button(form, "Use it").click()
        expect(form).to_contain_text("The live model is ready")
        command(tab, "docmanager:open", path=PLAYGROUND)
        wait_for_python(tab)
        assert run_new_cell(tab, ask) == "'live'"
        assert keys == [f"Bearer {KEY}"] * 2
        in_an_async_tool = """@tool
async def delegate():
    "Ask another model."
    return Chat(connect()).start("My own.").step().steps[-1].source
delegate.run({}).content"""
        assert run_new_cell(tab, in_an_async_tool) == "'live'"
        wait_until_saved(tab)
        stored = everything_stored(tab)
        assert "My own." in stored
        assert KEY not in stored
        assert not (download(tab, unset) / ".env").exists()
        tab.reload()
        wait_for_python(tab)
        assert "NoReplyError" in run_new_cell(tab, ask)


def stored(tab):
    everything = """async () => {
      const files = {};
      const storage = await jupyterapp.serviceManager.contents.defaultDrive.storage;
      await storage.iterate((file, path) => void (files[path] = JSON.stringify(file.content)));
      return files;
    }"""
    return tab.evaluate(everything)


def copies(tab):
    return [name for name in stored(tab) if "-yours-" in name]


def test_two_tabs_that_take_turns_lose_nothing_and_make_no_copies(tab, site):
    open_lesson(tab, site, PLAYGROUND)
    run_new_cell(tab, f"{IMPORTS}{LONDON}")
    tabs = [tab, tab.context.new_page()]
    open_lesson(tabs[1], site, PLAYGROUND)
    tabs[1].evaluate(f"{NOTEBOOK}.content.scrollToItem({NOTEBOOK}.model.cells.length - 1)")
    take_turns(tabs, leave=wait_until_saved)
    wait_until(tab, lambda: TYPED_IN_TURNS in stored(tab)[PLAYGROUND])
    assert copies(tab) == []
    for page in tabs:
        expect(page.locator(".jp-Dialog, .jp-Notification-Toast-info")).to_have_count(0)


@pytest.mark.mishap
def test_a_double_click_on_the_bar_counts_once(tab, site):
    open_lesson(tab, site, FIRST)
    downloads = []
    tab.on("download", lambda download: downloads.append(download))
    button(bar(tab), "Download my work").dblclick()
    expect(bar(tab)).to_contain_text("Your work is in")
    button(bar(tab), "简体中文").dblclick(delay=150)
    expect(tab.get_by_role("heading", name="你的第一次工具调用")).to_be_visible()
    button(bar(tab), "English").dblclick(delay=150)
    button(bar(tab), "Start afresh").dblclick()
    expect(bar(tab)).to_contain_text("There was no work in it to keep.")
    assert (copies(tab), len(downloads)) == ([], 1)


@pytest.mark.mishap
def test_typing_goes_on_through_another_tabs_save(tab, site):
    open_lesson(tab, site, FIRST)
    other = tab.context.new_page()
    open_lesson(other, site, FIRST)
    other.locator(".jp-CodeCell .cm-content").first.click()
    other.keyboard.press("Control+End")
    solve_the_first_exercise(tab)
    words = "  # typed slowly, across several saves"
    other.keyboard.type(words, delay=100)
    wait_until(other, lambda: words in stored(other)[FIRST])
    assert "# mine" in stored(other)[FIRST]
    assert copies(other) == []


@pytest.mark.parametrize("host", ["127.0.0.1", ROOM])
@pytest.mark.mishap
def test_two_saves_at_one_instant_keep_both(tab, site, host):
    site = site.replace("127.0.0.1", host)
    open_lesson(tab, site, FIRST)
    other = tab.context.new_page()
    open_lesson(other, site, FIRST)
    on_the_word = """(words) => {
      const { model, context } = jupyterapp.shell.currentWidget;
      window.listening = new BroadcastChannel("now");
      listening.onmessage = () => {
        model.cells.get(0).sharedModel.setSource(words);
        window.saved = context.save().then(() => true);
      };
    }"""
    versions = {tab: "The first tab's.", other: "The second tab's."}
    for page, words in versions.items():
        page.evaluate(on_the_word, words)
    # Straight after another save, when the file's date differs least.
    tab.evaluate(
        f"{NOTEBOOK}.context.save().then(() => new BroadcastChannel('now').postMessage(1))"
    )
    for page in versions:
        page.wait_for_function("window.saved")
    assert [words in " ".join(stored(tab).values()) for words in versions.values()] == [True] * 2


@pytest.mark.mishap
def test_slow_saves_raise_no_conflict_and_do_not_stall_the_next(tab, site):
    open_lesson(tab, site, FIRST)
    slowly = """() => {
      const { contents } = jupyterapp.serviceManager, save = contents.save.bind(contents);
      const wait = () => new Promise((resolve) => setTimeout(resolve, window.delay));
      contents.save = (...given) => wait().then(() => save(...given)).finally(wait);
      window.delay = 1500;
    }"""
    tab.evaluate(slowly)
    for number in range(5):
        set_source(tab, 0, f"Version {number}.")
        tab.keyboard.press("Control+s")
        tab.wait_for_timeout(700)
    tab.evaluate("window.delay = 0")
    set_source(tab, 0, "The last version.")
    wait_until(tab, lambda: "The last version." in stored(tab)[FIRST])
    assert list(stored(tab)) == [FIRST]
    expect(tab.locator(".jp-Dialog")).to_have_count(0)


@pytest.mark.mishap
def test_once_the_server_is_gone_work_goes_on_and_is_downloaded(tab, site, unset):
    open_lesson(tab, site, PLAYGROUND)
    run_new_cell(tab, "'An earlier visit.'")
    wait_until_saved(tab)
    open_lesson(tab, site, FIRST)
    run_new_cell(tab, "alive = 42")
    tab.context.route("**/*", lambda route: route.abort())
    solve_the_first_exercise(tab)
    menu(tab, "Kernel", "kernelmenu:restart")
    tab.locator(".jp-Dialog .jp-mod-accept").click()
    expect(bar(tab)).to_contain_text(GONE)
    assert run_new_cell(tab, "alive") == "42"

    tab.locator(".jp-DirListing-item", has_text="01_define_by_hand").dblclick()
    expect(tab.locator(".jp-Dialog")).to_contain_text(GONE)
    button(tab.locator(".jp-Dialog"), "Close").click()
    expect(tab.locator(".jp-NotebookPanel")).to_have_count(1)
    tab.locator(".jp-DirListing-item", has_text=PLAYGROUND).dblclick()
    expect(button(bar(tab), "Try again")).to_be_visible()
    expect(bar(tab)).to_contain_text(GONE)
    assert "An earlier visit." in notebook_in(tab).cells[-1].source

    folder = download(tab, unset)
    assert "# mine" in (folder / FIRST).read_text(encoding="utf-8")
    assert "who-does-what" in (folder / "progress.json").read_text()
    assert LessonFolder(folder).fill() == 0
    tab.context.unroute("**/*")
    button(bar(tab), "Try again").click()
    wait_for_python(tab)
    assert run_new_cell(tab, "6 * 7") == "42"
