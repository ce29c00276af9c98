"""What a student does in JupyterLab, installed or on the site."""

from agentlib.machinery.kernel.runs import QUEUED_SECONDS

# For any one step, on a slow and busy computer.
PATIENCE_MS = 120_000
IN_FRONT = ".jp-NotebookPanel:not([style*='content-visibility: hidden'])"
# On the site, starting Python is half of a tab's cost, and saving does not wait for it.
NO_KERNEL = """if (!sessionStorage.wantsKernel) window.Worker = class extends Worker {
    constructor(address, options) {
        super(/kernel_worker/.test(address) ? "data:text/javascript," : address, options);
    }
}"""


def code_cell(page, text):
    """JupyterLab draws only the cells near the screen, so this scrolls until the cell is there."""
    found = page.locator(f"{IN_FRONT} .jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first
    for _ in range(400):
        if found.is_visible():
            found.scroll_into_view_if_needed()
            return found
        page.locator(f"{IN_FRONT} .jp-WindowedPanel-outer").last.evaluate(
            "panel => panel.scrollTop = panel.scrollTop + panel.clientHeight + 5 >= panel.scrollHeight ? 0 : panel.scrollTop + 500"
        )
        page.wait_for_timeout(100)
    raise AssertionError(f"no cell holds {text}")


def run_cell(page, text, typing=None):
    found = code_cell(page, text)
    found.locator(".cm-content").click()
    if typing:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(typing)
    page.keyboard.press("ControlOrMeta+Enter")
    return found


def wait_for_kernel(page):
    idle = page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle], .jp-NotebookKernelLogo img")
    idle.last.wait_for(state="attached")
    if "/app/notebooks/" in page.url:
        page.locator("#course-saved").wait_for()
        page.locator("#course-waiting").wait_for(state="detached")


def run_alone(page, text, typing=None):
    """As a person does: once the cell before has finished."""
    wait_for_kernel(page)
    page.wait_for_timeout(QUEUED_SECONDS * 1000 + 300)
    return run_cell(page, text, typing)


def only_cells(page, *sources):
    page.evaluate(
        """sources => {
            const cells = jupyterapp.shell.currentWidget.content.model.sharedModel, count = cells.cells.length;
            cells.insertCells(count, sources.map(source => ({ cell_type: "code", source })));
            cells.deleteCellRange(0, count);
        }""",
        list(sources),
    )


def jump_to(page, id):
    """Quicker than `code_cell`'s scrolling, in a long lesson."""
    page.evaluate(
        """id => {
            const { content } = jupyterapp.shell.currentWidget;
            return content.scrollToItem(content.widgets.findIndex(cell => cell.model.id === id), "center");
        }""",
        id,
    )


def add_cell(page, below, typing):
    code_cell(page, below).locator(".cm-content").click()
    page.keyboard.press("Escape")
    page.locator(f"{IN_FRONT} .jp-Notebook.jp-mod-commandMode").wait_for()
    page.keyboard.press("b")
    page.locator(f"{IN_FRONT} .jp-Cell.jp-mod-active .cm-content").filter(has_not_text=below).click()
    page.keyboard.insert_text(typing)


def save(page):
    """In installed JupyterLab."""
    with page.expect_response(lambda response: response.request.method == "PUT" and "/api/contents/" in response.url):
        page.keyboard.press("ControlOrMeta+s")


IN_THE_KERNEL = """async ([code, cellId]) => {
    const session = jupyterapp.shell.currentWidget.sessionContext;
    await session.ready;
    const future = session.session.kernel.requestExecute({ code }, true, { cellId }), shown = [];
    future.onIOPub = ({ content }) =>
        shown.push(content.text ?? content.data?.["text/plain"] ?? content.traceback?.join("\\n") ?? "");
    future.onStdin = ({ header }) => session.session.kernel.sendInputReply({ status: "ok", value: null }, header);
    const { content } = await future.done;
    return [content.status, shown.join("")];
}"""


def open_on_site(page, address, lesson, language="en"):
    page.goto(f"{address}app/notebooks/index.html?path={lesson}/{lesson}.ipynb&lang={language}")
    page.locator(".jp-Notebook h1").wait_for()
    wait_for_kernel(page)


def in_kernel(page, source, id="typed"):
    """On the site: "ok" or "error", and the text that a cell with this source would show. Nobody answers `input`."""
    return tuple(page.evaluate(IN_THE_KERNEL, [source, id]))


def saved(page, text):
    """Waits for the site to save by itself."""
    page.wait_for_function(
        """text => document.querySelector("#course-saved.saved")
            && jupyterapp.shell.currentWidget.context.model.toString().includes(text)""",
        arg=text,
    )


def bring_in(page, file):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Bring work in").click()
    chooser.value.set_files(file)
