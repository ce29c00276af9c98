"""A Korean beginner's way through lesson 08's second exercise, which is the same installed and on the site."""

from jupyterlab_pages import add_cell, jump_to, run_alone, run_cell
from playwright.sync_api import expect

WRONG = """def number_of(node):
    if isinstance(node, ast.Constant):
        return node.value
    raise ValueError("숫자가 아닙니다")"""
# How each row of the answer begins, in order.
ORDER = ["import ast", "def number_of", "if isinstance", "return", "raise"]
ROWS = """rows => rows.map(row => [...row.querySelectorAll(".code > div")]
    .map(line => " ".repeat(parseInt(line.style.getPropertyValue("--indent"))) + line.textContent).join("\\n"))"""


def go_from_a_wrong_answer_to_a_pass(page):
    """The set-up has run."""
    jump_to(page, "given_parse")
    run_cell(page, "def parse")
    jump_to(page, "numbers")
    run_cell(page, "def number_of", typing=WRONG)
    failed = run_cell(page, "checks.numbers")
    failed.get_by_text("이 예를 한 단계씩 따라가기").click()
    for _ in range(int(failed.locator("input[type=range]").get_attribute("max"))):
        if "조건이 참" in failed.locator(".says").inner_text():
            break
        failed.get_by_role("button", name="다음").click()
    expect(failed.locator(".at")).to_have_text("return node.value")
    for _ in range(2):
        run_cell(page, "checks.numbers")
    failed.get_by_text('agentlib.stuck("numbers")').wait_for()

    add_cell(page, "checks.numbers", 'agentlib.stuck("numbers")')
    asking = run_alone(page, "agentlib.stuck(")
    rows, check = asking.locator(".rows > li"), asking.get_by_role("button", name="순서 확인")
    check.click()
    asking.get_by_text("모범 답안과 다릅니다").wait_for()
    *others, last = (rows.filter(has_text=start) for start in ORDER)
    # By mouse, by keyboard and by button.
    last.locator(".grip").drag_to(check)
    expect(rows.last).to_contain_text(ORDER[-1])
    for row in reversed(others):
        row.locator(".up").focus()
        for _ in ORDER:
            page.keyboard.press("ArrowUp")
    last.locator(".up").click()
    last.locator(".down").click()
    check.click()
    asking.get_by_text("맞는 순서입니다").wait_for()
    answer = "\n".join(rows.evaluate_all(ROWS))
    run_alone(page, "agentlib.stuck(").get_by_text("모범 답안 (1/").wait_for()

    jump_to(page, "numbers")
    run_cell(page, "def number_of", typing=answer)
    run_cell(page, "checks.numbers").get_by_text("✓").wait_for()
