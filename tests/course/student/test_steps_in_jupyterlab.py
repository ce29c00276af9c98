"""The player and the shuffled lines in real JupyterLab, whose command mode takes keys and whose sanitiser drops scripts."""

import nbformat
from built_site import HARD
from jupyterlab_pages import IN_FRONT, jump_to, only_cells, run_cell, save
from playwright.sync_api import expect
from stuck_beginner import go_from_a_wrong_answer_to_a_pass

CELLS = [
    """import agentlib
from agentlib.checking import Trial, check, mistakes
agentlib.setup("ko")
doubles = check("", "")(lambda f: Trial(double=f).expect("double(3)", 6, mistakes.WRONG_SHAPE))""",
    """def double(n):
    if n > 5:
        n *= 2
    return n

with agentlib.show_steps():
    notes = ["<img src=x>"]
    notes.append(double(7))""",
    "doubles(double)",
]


def test_a_stuck_beginner_gets_to_a_pass(serve, page_in_browser, tmp_path):
    with serve("course", "start", tmp_path / "내 과제", "--lang", "ko", cwd=tmp_path) as address:
        page = page_in_browser()
        page.goto(f"{address}/?token=test")
        page.locator(".jp-Notebook h1", has_text="00.").wait_for()
        page.locator(".lm-MenuBar-itemLabel", has_text="파일").wait_for()
        open_beside(page, f"{HARD}/{HARD}.ipynb")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        jump_to(page, "surprises_test")
        run_cell(page, "checks.surprises").get_by_text("레슨 맨 위의 코드 셀부터").wait_for()
        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(1)")
        run_cell(page, "agentlib.setup")
        go_from_a_wrong_answer_to_a_pass(page)
        steps_turn_by_mouse_and_keyboard_and_stay_readable_untrusted(page, tmp_path / "내 과제" / HARD)
        page.close()


def open_beside(page, path):
    page.evaluate("path => jupyterapp.commands.execute('docmanager:open', { path }).then(tab => tab.revealed)", path)


def steps_turn_by_mouse_and_keyboard_and_stay_readable_untrusted(page, folder):
    only_cells(page, *CELLS)
    run_cell(page, "agentlib.setup")
    player = run_cell(page, "show_steps").locator(".agentlib-steps")
    player.get_by_role("button", name="다음").click()
    expect(player.locator(".at")).to_have_text("notes.append(double(7))")
    for key, count in [("ArrowRight", 3), ("Enter", 4), ("Space", 5), ("ArrowLeft", 4), ("End", 8)]:
        page.keyboard.press(key)
        expect(player.locator(".count")).to_have_text(f"{count} / 8")
    expect(player.locator("svg")).to_contain_text("0: '<img src=x>'1: 14")

    failed = run_cell(page, "doubles(double)")
    failed.get_by_text("한 번도 실행되지 않았습니다").wait_for()
    expect(failed.locator(".listing")).to_be_hidden()
    failed.locator("summary").focus()
    for key in ["Enter", "Tab", "ArrowRight", "ArrowRight", "ArrowRight"]:
        page.keyboard.press(key)
    expect(failed.locator(".says")).to_contain_text("조건이 거짓")
    save(page)

    # Any change from outside loses the notebook its signature.
    changed = nbformat.read(folder / f"{HARD}.ipynb", 4)
    changed.cells[0].source += "\n"
    nbformat.write(changed, folder / "b.ipynb")
    open_beside(page, f"{HARD}/b.ipynb")
    listed = page.locator(f"{IN_FRONT} .agentlib-steps:visible").first
    listed.get_by_text("셀을 다시 실행하면").wait_for()
    expect(listed.locator("li")).to_have_count(8)
    assert "notes → 1: 14" in listed.inner_text() and "{" not in listed.inner_text()
    assert listed.locator("img, button").count() == 0
