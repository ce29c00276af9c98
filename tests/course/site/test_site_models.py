"""Real models from the site, in Chromium: a chatbot's pasted replies, and live mode against a server of our own."""

import time

import httpx2
from built_site import FIRST
from jupyterlab_pages import in_kernel, only_cells, open_on_site, run_alone
from model_server import KEY, model_server
from support import SOLUTIONS

from agentlib import failure
from agentlib.machinery.by_hand import LEAST_SECONDS_WAITED
from agentlib.offline.simulation import Simulation
from autograde.authoring.pipeline import graded_template

ASKING = "print('Got:', run_agent(agentlib.client(by_hand=True), sample.question, tools, run_tool).text)"
SAYING = "client.messages.create(**asked).content[-1].text"


def paste(page, text):
    """Through the clipboard, so that the browser does to line breaks what it really does."""
    # A box that has been answered stays for a moment.
    page.wait_for_function(
        "[...document.querySelectorAll('.jp-Stdin-input')].some(box => box.offsetParent && !box.value)"
    )
    page.locator(".jp-Stdin-input:visible").click()
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")
    page.keyboard.press("Enter")


def test_both_ways_to_a_real_model(page_in_browser, host):
    """On one page, since loading the SDK is most of the cost."""
    page = page_in_browser(permissions=["clipboard-read", "clipboard-write"])
    open_on_site(page, host.address, FIRST)
    in_kernel(page, "from agentlib import shop\nagentlib.client()")
    a_pasted_conversation_drives_the_loop_of_lesson_12_and_run_all_does_not_wait(page)
    live_mode_has_a_hidden_key_a_meter_a_cap_and_its_sentences(page, host)


def a_pasted_conversation_drives_the_loop_of_lesson_12_and_run_all_does_not_wait(page):
    lesson = graded_template(SOLUTIONS, "12_agent_loop")
    [given] = [cell["source"] for cell in lesson.editions["en"] if cell["id"] == "given_tools"]
    only_cells(page, given, lesson.solutions["run_agent"], ASKING)
    # A page that is busy between two cells must not make the second look as if it were run by itself.
    page.evaluate(
        """() => {
            window.busy = setInterval(() => { for (const until = Date.now() + 600; Date.now() < until; ); }, 0);
            jupyterapp.commands.execute("notebook:run-all-cells");
        }"""
    )
    page.get_by_text("Got: The refund fee is 10%").wait_for()
    page.evaluate("clearInterval(busy)")
    page.get_by_text("run this cell by itself").wait_for()
    cell = run_alone(page, "by_hand=True")
    cell.get_by_role("button", name="Copy for a chatbot").click()
    cell.get_by_text("Copied").wait_for()
    paste(page, page.evaluate("navigator.clipboard.readText()"))
    cell.get_by_text("That is the request itself").wait_for()
    paste(page, "Let me look.\n\n```text\nCALL search_docs(query=“refund fee”)\n```\nSend me the result.")
    cell.get_by_text("Request 2").wait_for()
    # A browser ends the service worker that the box waits through, while the learner is away at the chatbot.
    # Chromium itself asks again once.
    tools = page.context.new_cdp_session(page)
    tools.send("ServiceWorker.enable")
    for ended in range(2):
        page.wait_for_timeout(LEAST_SECONDS_WAITED * 1000)
        tools.send("ServiceWorker.stopAllWorkers")
        cell.locator(".jp-OutputArea-stdin-item[hidden]").nth(ended).wait_for(state="attached")
    paste(page, '```\nCALL calculate(expression="50000 * 0.1")\nCALL search_docs(query="shipping")\n```')
    cell.get_by_text("Request 3").wait_for()
    cell.get_by_role("button", name="Copy for a chatbot").last.click()
    cell.get_by_text("Copied").nth(1).wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "10%" in copied and 'RESULT calculate(expression="50000 * 0.1"):\n5000' in copied
    paste(page, "The fee is\n5,000 won.")
    cell.get_by_text("Got: The fee is 5,000 won.").wait_for()
    cell.locator(".jp-Stdin-input:visible").wait_for(state="detached")


def live_mode_has_a_hidden_key_a_meter_a_cap_and_its_sentences(page, host):
    elsewhere = []
    here = (host.address.partition("/class")[0], "blob:", "data:")
    page.context.on("request", lambda request: request.url.startswith(here) or elsewhere.append(request.url))
    with model_server() as server:
        in_kernel(page, f"import os\nos.environ['ANTHROPIC_BASE_URL'] = '{server.address}'")
        in_kernel(page, "asked = dict(model=agentlib.MODEL, max_tokens=9, messages=[dict(role='user', content='Hi')])")
        assert "There is no API key: run this again" in in_kernel(page, "agentlib.client(live=True)")[1]
        only_cells(page, "client = agentlib.client(live=True, max_retries=0)")
        cell = run_alone(page, "live=True")
        assert cell.locator(".jp-Stdin-input").get_attribute("type") == "password"
        paste(page, KEY)
        cell.get_by_text("0 tokens so far").wait_for()
        assert (elsewhere, server.preflights, server.seen) == ([], [], [])

        shown = in_kernel(page, SAYING)[1]
        assert "from the server" in shown and "8 tokens so far" in shown and "Warning" not in shown
        assert KEY in server.seen[0][0] and "anthropic-dangerous-direct-browser-access" in server.preflights[0]
        streaming = "with client.messages.stream(**asked) as stream:\n    print(list(stream.text_stream))"
        assert "['from the ser', 'ver']" in in_kernel(page, streaming)[1]
        awaiting = "(await agentlib.async_client(live=True).messages.create(**asked)).content[-1].text"
        assert "24 tokens so far" in in_kernel(page, awaiting)[1]
        # As in a browser without JSPI.
        in_kernel(page, "import httpx2_jsfetch as fetch\nusual, fetch.can_run_sync = fetch.can_run_sync, lambda: False")
        assert "32 tokens so far" in in_kernel(page, streaming)[1]
        in_kernel(page, "fetch.can_run_sync = usual")
        # The SDK's limit on connecting must not end a reply that takes longer.
        server.simulation = Simulation(lambda request: time.sleep(0.3) or "at last")
        hasty = "import httpx2\nclient.messages.create(**asked, timeout=httpx2.Timeout(60, connect=0.05)).content"
        assert "at last" in in_kernel(page, hasty)[1]

        server.simulation = Simulation(lambda request: failure(401))
        assert "✗ The API refused this key" in in_kernel(page, SAYING)[1]
        server.trouble = "drop"
        assert "failed or was lost" in in_kernel(page, SAYING)[1]
        server.trouble = "silence"
        assert "said nothing" in in_kernel(page, f"os.environ['AGENTLIB_WAIT_SECONDS'] = '1'\n{SAYING}")[1]
        server.pages["/v1/messages"] = httpx2.Response(200, html="<h1>Sign in</h1>")
        assert "not a model's reply" in in_kernel(page, f"del os.environ['AGENTLIB_WAIT_SECONDS']\n{SAYING}")[1]
        assert "spending cap" in in_kernel(page, f"agentlib.set_spending_cap(0)\n{SAYING}")[1]
    assert all(url.startswith(server.address) for url in elsewhere)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    stored = str(page.context.storage_state(indexed_db=True))
    assert "tokens so far" in stored and KEY not in stored
