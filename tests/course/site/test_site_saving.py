"""On the site one tab at a time writes a lesson, and whatever a student does, no typing is lost."""

import json
import zipfile

import pytest
from built_site import FIRST
from jupyterlab_pages import NO_KERNEL, PATIENCE_MS, bring_in, code_cell, run_alone, saved, wait_for_kernel
from support import cell, load

from autograde.files import as_json

PATH = f"{FIRST}/{FIRST}.ipynb"
WATCH_FOR_DIALOGS = """new MutationObserver(() => document.querySelector(".jp-Dialog") && sawDialog(document.querySelector(".jp-Dialog").innerText))
    .observe(document, { childList: true, subtree: true })"""
HOLD_THE_JOBS_REPLY = """() => {
    const allowed = new Promise(resolve => (window.letThrough = resolve));
    window.Worker = class extends Worker {
        set onmessage(hear) {
            super.onmessage = reply => (window.hasReplied = true) && allowed.then(() => hear(reply));
        }
    };
}"""

# No write can end before the page is left.
STALL_THE_DRIVE = """async () => {
    const { STORAGE } = await import("../../static/drive.js");
    indexedDB.open(STORAGE).onsuccess = ({ target }) => {
        const store = target.result.transaction("files", "readwrite").objectStore("files");
        const again = () => (store.get("").onsuccess = again);
        again();
    };
}"""


class Tabs:
    """The tabs of one browser."""

    def __init__(self, context, address):
        self.context, self.address, self.dialogs = context, address, []
        context.set_default_timeout(PATIENCE_MS)
        context.expose_function("sawDialog", lambda text: self.dialogs.append(text))
        context.add_init_script(WATCH_FOR_DIALOGS)
        context.add_init_script(NO_KERNEL)
        context.on("dialog", lambda leaving: leaving.accept())
        self.front = self.open("en/index.html")

    def open(self, address):
        page = self.context.new_page()
        page.goto(self.address + address)
        return page

    def lesson(self, language="en"):
        return self.open(f"app/notebooks/index.html?path={PATH}&lang={language}")

    def stored(self):
        """Each notebook's first answer, by its path."""
        records = self.front.evaluate("import('../static/drive.js').then(drive => drive.readFiles())")
        return {
            record["path"]: "".join(cell(record["content"], "make_message")["source"])
            for record in records
            if record["path"].endswith(".ipynb")
        }

    def copies(self):
        return [answer for path, answer in self.stored().items() if path.startswith("backups/")]


@pytest.fixture
def tabs(chromium, host):
    kind, options = chromium
    with kind.launch(**options) as browser:
        tabs = Tabs(browser.new_context(viewport={"width": 1200, "height": 900}), host.address)
        yield tabs
        assert [text for text in tabs.dialogs if "Rename" not in text] == []


def writing(page):
    page.locator("#course-saved").wait_for()
    return page


def type_in(page, text, **options):
    code_cell(writing(page), "def make_message").locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type(text, **options)


def answer_in(page):
    return code_cell(writing(page), "def make_message").locator(".cm-content").inner_text()


def take_over(page, label="Continue in this tab"):
    page.get_by_role("button", name=label).click()
    return writing(page.locator("#course-message").wait_for(state="detached") or page)


def in_files(page, action, *arguments):
    """What JupyterLite's menus and file list call. Returns the error, if there is one."""
    return page.evaluate(
        "([action, given]) => jupyterapp.serviceManager.contents[action](...given).then(() => null, error => error.message)",
        [action, arguments],
    )


def test_a_second_and_third_tab_are_told_and_take_over_with_nothing_lost(tabs):
    type_in(first := tabs.lesson(), " # one")
    second = tabs.lesson()
    second.get_by_text("is open in another tab").wait_for()
    second.keyboard.type("a b \n")
    first.keyboard.type(" two")
    type_in(take_over(second), " 셋")
    first.get_by_text("All that you wrote here was saved").wait_for()
    first.keyboard.type(" unseen \n")
    type_in(take_over(first), " four")
    second.get_by_text("now open in another tab").wait_for()
    third = tabs.lesson("ko")
    third.get_by_role("button", name="이 탭에서 계속하기").wait_for()
    first.keyboard.type(" five")
    first.close()
    tabs.front.evaluate(
        "path => import('../static/tabs.js').then(tabs => tabs.claim(path, {}).then(tabs.catchUp))", PATH
    )
    assert {*tabs.stored()} == {PATH} and tabs.stored()[PATH].endswith("# one two 셋 four five")


def test_typing_on_a_slow_computer_is_all_saved(tabs):
    page, words = writing(tabs.lesson()), " # " + "one more word " * 8
    code_cell(page, "def make_message")
    tabs.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 6})
    page.evaluate(
        """() => {
            const sign = document.getElementById("course-saved");
            window.shown = new Set();
            new MutationObserver(() => shown.add(sign.textContent)).observe(sign, { childList: true });
        }"""
    )
    for half in (words, "end"):
        type_in(page, half, delay=40)
        page.keyboard.press("ControlOrMeta+s")
        page.evaluate("for (const _ of 'abc') jupyterapp.shell.currentWidget.context.save()")
    saved(page, f"{words}end")
    assert tabs.stored()[PATH].endswith(f"{words}end") and tabs.copies() == []
    assert page.evaluate("[...shown]") == ["Saving…", "✓ Saved in this browser"]


def test_work_is_brought_in_and_taken_out_beside_an_open_lesson(tabs, site, tmp_path):
    other = load(site / "lessons" / "en" / PATH)
    cell(other, "make_message")["source"] = "from_home = 1"
    (tmp_path / "home.ipynb").write_bytes(as_json(other))
    type_in(page := tabs.lesson(), " # before")
    tabs.front.evaluate(HOLD_THE_JOBS_REPLY)
    bring_in(tabs.front, tmp_path / "home.ipynb")
    tabs.front.wait_for_function("window.hasReplied", polling=200)
    page.keyboard.type(" during")
    tabs.front.evaluate("letThrough()")
    tabs.front.get_by_text("Brought in: 01").wait_for()
    page.get_by_text("Reopened with what another tab brought in").wait_for()
    assert [copy[-15:] for copy in tabs.copies()] == ["# before during"]
    type_in(page, " after")
    with tabs.front.expect_download() as download:
        tabs.front.get_by_text("Download all my work").click()
    with zipfile.ZipFile(download.value.path()) as packed:
        notebook = str(json.loads(packed.read(PATH)))
    assert "# before during after" in notebook and "from_home = 1" in notebook


def test_what_a_tab_of_an_earlier_release_saves_is_kept_and_can_be_brought_back(tabs):
    type_in(page := tabs.lesson(), " # new tab")
    saved(page, "# new tab")
    # Such a tab knows nothing of locks.
    tabs.front.evaluate(
        """async path => {
            const { asJson, read, write } = await import("../static/drive.js");
            const replaces = await read(path);
            replaces.content.cells.find(cell => cell.id === "make_message").source = "old_tab = 1";
            await write([{ path, bytes: asJson(replaces.content), replaces }]);
        }""",
        PATH,
    )
    page.keyboard.type(" again")
    page.get_by_text("A version that was saved elsewhere is kept").wait_for()
    assert tabs.copies() == ["old_tab = 1"]
    tabs.front.reload()
    tabs.front.get_by_text("Earlier versions").click()
    tabs.front.get_by_role("button", name="Bring its answers back").click()
    page.get_by_text("Reopened with").wait_for()
    assert answer_in(page).endswith("# new tab again")
    assert "old_tab = 1" in page.evaluate("jupyterapp.shell.currentWidget.context.model.toString()")


def test_a_tab_that_cannot_save_says_so_and_keeps_its_typing_when_overruled(tabs):
    type_in(page := tabs.lesson(), " # ")
    page.evaluate(
        """() => {
            const { put } = IDBObjectStore.prototype;
            IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError") };
            window.freeSpace = () => void (IDBObjectStore.prototype.put = put);
        }"""
    )
    page.keyboard.type("precious")
    page.get_by_text("⚠ Not saved").wait_for()
    with page.expect_download() as download:
        page.evaluate("jupyterapp.commands.execute('docmanager:download')")
    assert cell(load(download.value.path()), "make_message")["source"].endswith("# precious")
    (second := tabs.lesson()).get_by_role("button", name="Continue in this tab").click()
    type_in(take_over(second, "Open it here anyway"), " # second")
    saved(second, "# second")
    page.evaluate("freeSpace()")
    page.get_by_text("What was not yet saved here is under").wait_for()
    assert tabs.stored()[PATH].endswith("# second") and [copy[-10:] for copy in tabs.copies()] == ["# precious"]


def test_renaming_deleting_and_uploading_lose_nothing(tabs):
    mine = f"{FIRST}/내 것.ipynb"
    type_in(page := tabs.lesson(), " # mine")
    files = tabs.open("app/tree/index.html")
    files.get_by_text(FIRST).wait_for()
    files.locator("#jp-NotebookLogo", has_text="Course").wait_for()
    for action in [("delete", FIRST), ("rename", PATH, mine), ("save", PATH, {"content": {}, "format": "json"})]:
        assert "is open in another tab" in in_files(files, *action)
    page.locator("#jp-title h1").click()
    page.locator(".jp-Dialog input").fill("내 것.ipynb")
    page.keyboard.press("Enter")
    page.get_by_text("counts for progress and hand-in").wait_for()
    page.locator(".jp-Dialog").wait_for(state="detached")
    page.evaluate(STALL_THE_DRIVE)
    type_in(page, " renamed")
    page.evaluate("sessionStorage.wantsKernel = 'yes'")
    page.reload()
    assert answer_in(page).endswith("# mine renamed")
    type_in(fresh := tabs.lesson(), " # fresh")
    wait_for_kernel(page)
    run_alone(page, "agentlib.hand_in", typing='agentlib.hand_in(student="7")').get_by_text("reads only").wait_for()
    assert "is open in another tab" in in_files(page, "rename", mine, PATH)
    fresh.close()
    while in_files(page, "rename", mine, PATH):
        page.wait_for_timeout(100)
    assert tabs.stored()[PATH].endswith("# mine renamed") and [copy[-7:] for copy in tabs.copies()] == ["# fresh"]
    page.close()
    while in_files(files, "delete", FIRST):
        files.wait_for_timeout(100)
    assert PATH not in tabs.stored() and tabs.copies()[-1].endswith("# mine renamed")
