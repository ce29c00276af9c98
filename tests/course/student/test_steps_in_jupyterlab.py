"""The player in real JupyterLab, whose command mode takes keys and whose sanitiser drops scripts."""

import nbformat
from jupyterlab_pages import run_cell, save, wait_for_kernel
from playwright.sync_api import expect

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


def test_steps_turn_by_mouse_and_keyboard_and_stay_readable_untrusted(serve, page_in_browser, tmp_path):
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=list(map(nbformat.v4.new_code_cell, CELLS)),
            metadata={"kernelspec": {"name": "python3", "display_name": "Python"}},
        ),
        tmp_path / "a.ipynb",
    )
    with serve("jupyterlab", cwd=tmp_path) as address:
        page = page_in_browser()
        page.goto(f"{address}/lab/tree/a.ipynb?token=test")
        wait_for_kernel(page)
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
        changed = nbformat.read(tmp_path / "a.ipynb", 4)
        changed.cells[0].source += "\n"
        nbformat.write(changed, tmp_path / "b.ipynb")
        page.goto(f"{address}/lab/tree/b.ipynb?reset")
        listed = page.locator(".agentlib-steps:visible").first
        listed.get_by_text("셀을 다시 실행하면").wait_for()
        expect(listed.locator("li")).to_have_count(8)
        assert "notes → 1: 14" in listed.inner_text() and "{" not in listed.inner_text()
        assert listed.locator("img, button").count() == 0
