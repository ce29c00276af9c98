"""Real JupyterLab, Notebook 7 and Formgrader, in real Chromium."""

import shutil

import pytest
from jupyterlab_pages import add_cell, code_cell, run_alone, run_cell, save, wait_for_kernel
from support import LESSON, SOLUTIONS, cell, course, load

from autograde.authoring.sample import Submissions
from autograde.files import as_json
from autograde.notebook.cells import fingerprint
from course.student.work import Work

OTHER = "01_dict_vs_class"
ANSWER = """class Agent:
    def __init__(self, name, history=None):
        self.history = list(history or [])

    def add_message(self, role, content):
        self.history.append({"role": role, "content": content})
        return len(self.history)"""


def test_a_korean_beginner_needs_no_terminal_and_loses_nothing(serve, page_in_browser, room, new_room, tmp_path):
    work, hand_in = tmp_path / "내 과제", 'agentlib.hand_in(student="007")'
    course("start", work, "--lang", "ko", "--no-open", cwd=tmp_path)
    saved = work / LESSON / f"{LESSON}.ipynb"
    older = load(saved)
    older["cells"][0]["source"] = "# 03. 예전 판"
    older["cells"][0]["metadata"]["released"] = fingerprint("# 03. 예전 판")
    saved.write_bytes(as_json(older))
    with serve("course", "start", work, cwd=tmp_path) as address:
        page = page_in_browser()
        page.goto(f"{address}/lab/tree/{LESSON}/{LESSON}.ipynb?token=test")
        page.locator(".jp-Notebook h1", has_text="예전 판").wait_for()
        wait_for_kernel(page)
        run_cell(page, "agentlib.setup")
        run_cell(page, "def add_message")
        run_cell(page, "checks.own_history").get_by_text("○ 아직 ").wait_for()
        run_cell(
            page, "def add_message", typing=ANSWER.replace("list(history or [])", "history").replace("=None", "=[]")
        )
        run_cell(page, "checks.own_history").get_by_text("✗ 두 에이전트가 대화 기록 하나를").wait_for()
        slip = run_cell(page, "def add_message", typing=ANSWER.replace('"role"', "“role”"))
        slip.get_by_text("영문 입력 상태에서").wait_for()
        assert "SyntaxError" in slip.inner_text()
        loop = run_cell(page, "def add_message", typing="# def add_message\ni = 0\nwhile i < 3:\n    print(i)")
        loop.get_by_text("출력이 끝없이").wait_for()
        assert len(loop.inner_text()) < 500
        run_cell(page, "def add_message", typing=ANSWER.replace("len(self.history)", "0"))
        wrong = run_cell(page, "checks.own_history")
        wrong.get_by_text("기대한 값").wait_for()
        assert wrong.locator("[data-mime-type$=stderr]").count() == 0
        run_cell(page, "def add_message", typing=ANSWER)
        run_cell(page, "checks.own_history").get_by_text("✓ 에이전트마다").wait_for()
        save(page)

        add_cell(page, "checks.own_history", "agentlib.update()")
        run_alone(page, "agentlib.update()")
        page.get_by_text("열려 있는 노트북에도 반영했습니다").wait_for()
        assert "list(history or [])" in code_cell(page, "def add_message").text_content()

        with page.expect_download() as download:
            run_alone(page, "agentlib.hand_in", typing=hand_in).get_by_role("link", name=f"007_{LESSON}.ipynb").click()
        download.value.save_as(tmp_path / "upload.ipynb")
        page.close()
    assert cell(load(saved), "own_history")["source"] == ANSWER
    by_nbgrader = new_room()
    by_nbgrader.submit("minji", saved.read_bytes())
    by_nbgrader.nbgrader("autograde", LESSON)
    assert {name: score for (_, name), (score, _) in by_nbgrader.scores().items() if score} == {"own_history_test": 3}
    assert course("update", cwd=work) == "이미 최신입니다.\n"
    assert "남의 대화가 보인다" in load(saved)["cells"][0]["source"]
    room.course("grade", "3", tmp_path / "upload.ipynb")
    assert room.outcomes() == {"007": ("graded", "3")}


OPEN_NOTEBOOK = "path => [...jupyterapp.shell.widgets('main')].find(widget => widget.context?.path.endsWith(path))"


def on_screen(page, name, id, source=None):
    """The source of a cell in an open notebook, after typing `source` there. None if there is no such cell."""
    return page.evaluate(
        f"""([name, id, source]) => {{
            const cell = [...({OPEN_NOTEBOOK})(name).context.model.cells].find(cell => cell.id === id)?.sharedModel;
            if (source !== null) cell.setSource(source);
            return cell?.getSource();
        }}""",
        [f"{name}.ipynb", id, source],
    )


@pytest.fixture
def lab(serve, page_in_browser, tmp_path):
    """JupyterLab with two lessons open, and its work folder."""
    with serve("course", "start", tmp_path / "work", "--lang", "en", cwd=tmp_path) as address:
        page = page_in_browser()
        page.goto(f"{address}/lab/tree/{OTHER}/{OTHER}.ipynb?token=test")
        page.locator(".jp-Notebook h1", has_text="01.").wait_for()
        page.evaluate(
            "path => void jupyterapp.commands.execute('docmanager:open', { path })", f"{LESSON}/{LESSON}.ipynb"
        )
        page.locator(".jp-Notebook h1", has_text="03.").wait_for()
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        run_cell(page, "agentlib.setup").get_by_text("[1]").wait_for()
        yield page, Work(tmp_path / "work")
        assert page.locator(".jp-Dialog").count() == 0
        page.close()


def test_update_and_restore_act_on_what_is_on_the_screen(lab, lesson03, tmp_path):
    page, work = lab
    on_screen(page, LESSON, "masked", "typed = 'never run'")
    on_screen(page, OTHER, "make_message", "typed = 'in another tab'")
    page.evaluate(
        """() => {
            const { sharedModel } = jupyterapp.shell.currentWidget.context.model;
            sharedModel.deleteCell(sharedModel.cells.findIndex(cell => cell.id === "masked_test"));
        }"""
    )
    assert "a terminal sees only the saved files" in course("update", cwd=work.root)
    add_cell(page, "agentlib.setup", "agentlib.update('ko')")
    run_alone(page, "agentlib.update(")
    page.get_by_text("The open notebooks now show this").wait_for()
    assert "masked_test: this cell was not there" in code_cell(page, "agentlib.update(").inner_text()
    assert "checks.masked" in on_screen(page, LESSON, "masked_test")
    for lesson, id, typed in [(LESSON, "masked", "never run"), (OTHER, "make_message", "in another tab")]:
        assert typed in on_screen(page, lesson, id) and typed in cell(load(work.notebook(lesson)), id)["source"]
    assert "딕셔너리" in on_screen(page, OTHER, load(work.notebook(OTHER))["cells"][0]["id"])

    (work.root / "mine.ipynb").write_bytes(as_json(lesson03.notebook({"own_history": "brought = 1"})))
    on_screen(page, LESSON, "masked", "typed = 'later'")
    run_alone(page, "agentlib.update(", typing="agentlib.restore('mine.ipynb')")
    code_cell(page, "agentlib.restore(")
    page.locator(".jp-OutputArea", has_text="Brought in: 03").get_by_text("now show this").wait_for()
    assert [on_screen(page, LESSON, id) for id in ("masked", "own_history")] == ["typed = 'later'", "brought = 1"]


def typing_during(work, module, function):
    """Code that holds a step of a command until the test has typed, and removed the file `busy`."""
    return f"""import pathlib, time, course.student.{module} as module
def held(*arguments, real=module.{function}):
    busy = pathlib.Path({str(work.root / "busy")!r})
    busy.touch()
    while busy.exists(): time.sleep(0.1)
    module.{function} = real
    return real(*arguments)
module.{function} = held
"""


def test_typing_during_a_command_is_kept_and_a_copy_is_not_handed_in(lab):
    page, work = lab

    def type_when_busy(source):
        for _ in range(1200):
            if (work.root / "busy").exists():
                break
            page.wait_for_timeout(100)
        on_screen(page, LESSON, "masked", source)
        (work.root / "busy").unlink()

    add_cell(page, "agentlib.setup", typing_during(work, "update", "update") + "agentlib.update('ko')")
    run_alone(page, "def held")
    type_when_busy("typed = 'meanwhile'")
    page.get_by_text("A notebook that you typed in meanwhile").wait_for()
    assert on_screen(page, LESSON, "masked") == "typed = 'meanwhile'"

    hand_in = "agentlib.hand_in(student='007')"
    asking = run_alone(page, "def held", typing=typing_during(work, "hand_in", "run_checks") + hand_in)
    type_when_busy("typed = 'during the checks'")
    asking.get_by_text("The notebook changed while it was being checked").wait_for()
    on_screen(page, LESSON, "masked", "typed = 'last'")
    run_alone(page, "def held", typing=f"{hand_in}  # again")
    page.get_by_text("The file to hand in is ready").wait_for()
    handed = load(work.root / "hand-in" / f"007_{LESSON}.ipynb")
    assert cell(handed, "masked")["source"] == "typed = 'last'" and "javascript" not in str(handed)

    shutil.copy(work.notebook(LESSON), work.root / "same.ipynb")
    page.evaluate("jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    shutil.copy(work.root / "same.ipynb", work.notebook(LESSON))
    run_alone(page, "# again").get_by_text("This notebook is mine.ipynb").wait_for()


def test_a_lesson_works_in_notebook_7(serve, page_in_browser, tmp_path):
    course("start", tmp_path / "work", "--no-open", "--lang", "en", cwd=tmp_path)
    with serve("notebook", cwd=tmp_path / "work") as address:
        page = page_in_browser()
        page.goto(f"{address}/notebooks/{LESSON}/{LESSON}.ipynb?token=test")
        wait_for_kernel(page)
        run_cell(page, "agentlib.setup")
        run_cell(page, "class LeakyAgent")
        run_cell(page, "show_names(minji").locator("svg text", has_text="shared by 3").first.wait_for()
        code_cell(page, "def masked").locator(".cm-content").click()
        page.keyboard.insert_text("  # never run")
        receipt = run_alone(page, "agentlib.hand_in", typing='agentlib.hand_in(student="007")')
        receipt.get_by_text("The file to hand in is ready").wait_for()
        assert "No save" not in receipt.inner_text()
        page.close()
    assert "# never run" in cell(load(tmp_path / "work" / "hand-in" / f"007_{LESSON}.ipynb"), "masked")["source"]


def test_a_written_answer_is_marked_in_formgrader_and_the_mark_stays(serve, page_in_browser, room):
    lesson = "09_rule_agent"
    room.submit(
        "007",
        Submissions(SOLUTIONS, lesson).notebook(
            {"rules_or_model": "Rules break. <img src=x onerror=\"document.title='run'\">"}
        ),
        lesson,
    )
    assert "1 written answer(s)" in room.course("grade", "9")
    [(submission,)] = room.sql("SELECT id FROM submitted_notebook")
    with serve("jupyterlab", cwd=room.root) as address:
        page = page_in_browser()
        page.goto(f"{address}/lab?token=test")
        page.goto(f"{address}/formgrader/submissions/{submission}/")
        page.get_by_text("Rules break. <img").wait_for()
        score = page.locator("input.score#rules_or_model")
        page.wait_for_function("window.formgrader && formgrader.grades && formgrader.grades.loaded")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            score.fill("2.5")
            score.blur()
        assert page.title() != "run"
        page.close()
    room.course("grade", "9")
    assert room.rows(lesson)["007"]["score"] == "2.5"
