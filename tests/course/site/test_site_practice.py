"""A learner practises on the site, across a reload and a moved clock, and brings in a history from elsewhere."""

import json
import re
from datetime import datetime

from built_site import FIRST
from jupyterlab_pages import bring_in, in_kernel, open_on_site, run_alone, run_cell, saved, wait_for_kernel
from playwright.sync_api import expect
from support import LESSON

from course.student.asking import Posed
from course.student.history import History
from course.student.restore import pack
from course.student.work import Work

# The page and its kernel have a clock each, and Playwright's own moves only the page's.
MOVE_THE_CLOCK = """days => {
    const Real = Date, now = () => Real.now() + days * 86_400_000;
    globalThis.Date = class extends Real {
        constructor(...given) { super(...(given.length ? given : [now()])); }
        static now = now;
    };
}"""
HISTORY = """async () => {
    const { bytesOf, readFiles } = await import("../static/drive.js");
    return (await readFiles("practice-history")).map(file => new TextDecoder().decode(bytesOf(file)));
}"""
SOURCES = "jupyterapp.shell.currentWidget.context.model.sharedModel.cells.map(cell => cell.getSource())"


def test_a_learner_practises_across_a_reload_and_a_moved_clock(page_in_browser, host, tmp_path):
    def added_below(text):
        page.wait_for_function(
            f"text => {SOURCES}.some((source, at, all) => all[at - 1] === text && source.includes('check_practice'))",
            arg=text,
        )
        sources = page.evaluate(SOURCES)
        source = sources[sources.index(text) + 1]
        return source, Posed.named(re.search(r'check_practice\("(.+?)"', source)[1])

    open_on_site(page := page_in_browser(), host.address, LESSON)
    run_cell(page, "agentlib.setup").get_by_text("[1]").wait_for()
    run_alone(page, "agentlib.warm_up(1)").get_by_text("Warm-up 1:").wait_for()
    source, first = added_below("agentlib.warm_up(1)")
    assert first.family.lesson == FIRST
    solved = source.replace(first.question.starter, first.question.answer)
    expect(run_alone(page, first.id, typing=solved)).to_contain_text("next turn: in 2 days")
    saved(page, "in 2 days")

    page.reload()
    wait_for_kernel(page)
    # The cell still knows its question, though not even the set-up has run.
    expect(run_cell(page, first.id)).to_contain_text("Only your first try counts")
    for place in [page, *page.workers]:
        place.evaluate(MOVE_THE_CLOCK, 3)
    run_alone(page, "agentlib.warm_up(2)", typing="agentlib.practice()")
    source, second = added_below("agentlib.practice()")
    expect(page.get_by_text("This topic is due again.")).to_be_attached()
    assert second.family.name == first.family.name and second.seed != first.seed
    solved = source.replace(second.question.starter, second.question.answer)
    expect(run_alone(page, second.id, typing=solved)).to_contain_text(re.compile(r"next turn: in \d\d days"))
    saved(page, "That is right.")

    # Another tab, or the file list, may delete what this kernel has seen, as it does a history's files.
    assert in_kernel(page, "import os; os.mkdir('seen')")[0] == "ok"
    page.evaluate("path => jupyterapp.serviceManager.contents.delete(path)", f"{LESSON}/seen")
    run_cell(page, "agentlib.practice()", typing="print(os.path.exists('seen'), os.mkdir('seen'), os.listdir('seen'))")
    page.get_by_text("False None []").wait_for()

    page.goto(f"{host.address}en/{LESSON}.html")
    page.get_by_text("Warm-up 1:").wait_for()
    # These are the files that my-work.zip is made of.
    [stored] = page.evaluate(HISTORY)
    earlier, later = (datetime.fromisoformat(json.loads(line)["at"]) for line in stored.splitlines())
    assert (later - earlier).days == 3

    page.goto(f"{host.address}en/index.html")
    expect(page.locator("#practised")).to_have_text("2 of 2 right at the first try.")
    (home := Work(tmp_path / "home")).remember(language="en")
    for event in ("missed", "passed"):
        History(home.root).add(event, LESSON, family="any", seed=1)
    [file] = (home.root / "practice-history").iterdir()
    file.write_bytes(file.read_bytes() + stored.encode())
    (tmp_path / "my-work.zip").write_bytes(pack(home))
    bring_in(page, tmp_path / "my-work.zip")
    expect(page.locator("#practised")).to_have_text("2 of 3 right at the first try.")
    expect(page.locator(".practised:not(:empty)")).to_have_text(["Practice 2/2", "Practice 0/1"])
