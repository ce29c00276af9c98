import json
import re
import sys
import textwrap
from html import unescape
from types import SimpleNamespace

import pytest
from cells_in_process import run_as_cell
from IPython.core.events import EventManager, available_events
from support import ROOT, run

import agentlib
from agentlib.machinery import steps, watchdog
from agentlib.machinery.steps import block, recording

TAG = "</script><img src=x onerror=alert(1)><!--"
SHELL = SimpleNamespace(events=EventManager(None, available_events))


class Drawn:
    """What the player is given."""

    def __init__(self, html, text):
        self.html, self.text = html, text
        self.data = json.loads(re.search(r'<script type="application/json">(.*?)</script>', html)[1])
        self.steps = self.data["steps"]
        self.captions = [unescape(re.sub("<.*?>", "", step["says"])) for step in self.steps]
        self.lines = [self.data["code"][step["at"][0]].strip() for step in self.steps if step["kind"] == "line"]

    def part(self, index, name="narrow"):
        numbers = self.steps[index][name]
        return "".join(self.data["pieces"][number] for number in (numbers if name == "talk" else numbers[1]))

    def rows(self, index):
        return [unescape(row) for row in re.findall(r"<text[^>]*>(.*?)</text>", self.part(index))]

    def marked(self, index):
        return [unescape(row) for row in re.findall(r'fill="#f5c40055"/><text[^>]*>(.*?)</text>', self.part(index))]


@pytest.fixture
def drawn(monkeypatch):
    pictures = []
    monkeypatch.setattr(steps, "shows_html", lambda: True)
    monkeypatch.setattr(block, "show", lambda html, text: pictures.append(Drawn(html, text)))
    before = sys.gettrace()
    monkeypatch.setattr(block, "current_shell", lambda: SHELL)
    yield pictures
    assert SHELL.events.callbacks["post_run_cell"] == []
    assert sys.gettrace() is before


def stepped(body, before="", names=None):
    return run_as_cell(f"{before}\nwith agentlib.show_steps():\n{textwrap.indent(body, '    ')}\n", names)


def test_each_line_branch_change_and_print_is_a_step(drawn, capsys):
    body = "left = 2\nwhile left:\n    left -= 1\n    if left:\n        print('more', left)\ndone = [\n    left,\n]"
    stepped(body, names={"left": "from the cell's last run"})
    [picture] = drawn
    round = ["while left:", "left -= 1", "if left:"]
    assert picture.lines == ["left = 2", *round, "print('more', left)", *round, "while left:", "done = ["]
    assert [picture.marked(index) for index in range(4)] == [[], ["left: 2"], [], ["left: 1"]]
    assert picture.captions[4].startswith("The condition was true") and "was false" in picture.captions[-2]
    assert [step["printed"] for step in picture.steps[4:6]] == ["", "more 1\n"]
    assert capsys.readouterr().out == "more 1\n"
    assert "last run" not in picture.html and picture.captions[-1] == "The run has ended."


def test_a_list_on_the_class_is_drawn_once_and_seen_to_change(drawn):
    before = "class Agent:\n    history = []\n    def hear(self, text):\n        self.history.append(text)"
    stepped("a, b = Agent(), Agent()\na.hear('secret')", before)
    [picture] = drawn
    assert picture.captions[-2] == "Agent.hear() ends, and gives back None"
    assert picture.marked(-2) == ["0: 'secret'"]
    assert [row for row in picture.rows(-2) if "shared" in row] == ["list · shared by 3"]


def test_two_names_for_a_list_get_arrows_and_a_list_that_never_changes_is_written_out(drawn):
    stepped("a = [1]\nb = a\nc = [2]")
    assert drawn[0].rows(-1) == ["names", "a", "b", "c: [2]", "list · shared by 2", "0: 1"]


def test_every_call_of_a_recursion_has_its_own_names_and_a_deep_one_is_folded(drawn):
    stepped("down(9)", "def down(n):\n    return n and down(n - 1) + 1")
    [picture] = drawn
    deepest = next(index for index, step in enumerate(picture.steps) if step["kind"] == "return")
    rows = [row for row in picture.rows(deepest) if row != "down()"]
    assert rows == ["n: 9", "… 5 more calls", "n: 3", "n: 2", "n: 1", "n: 0"]
    assert [caption[-1] for caption in picture.captions if "gives back" in caption] == list("0123456789")
    assert not any(picture.marked(index) for index in range(deepest, len(picture.steps)))


def test_generators_comprehensions_lambdas_and_dataclasses(drawn):
    before = "from dataclasses import dataclass\ndef two():\n    yield 1\n    yield 2"
    body = "@dataclass\nclass Point:\n    x: int\nall = [Point(x) for x in two()]\nfirst = min(all, key=lambda p: p.x)"
    stepped(body, before)
    [picture] = drawn
    assert picture.lines == ["@dataclass", "all = [Point(x) for x in two()]", "yield 1", "yield 2", picture.lines[-1]]
    kinds = [step["kind"] for step in picture.steps if step["kind"] != "line"]
    assert kinds == ["call", "yield", "resume", "yield", "resume", "return", *["call", "return"] * 2, "end"]
    assert "1: Point(x=2)" in picture.rows(-1)


def test_a_coroutine_is_followed_across_its_waits(drawn):
    stepped("asyncio.run(slow())", "import asyncio\nasync def slow():\n    await asyncio.sleep(0)\n    return 1")
    assert [step["kind"] for step in drawn[0].steps] == [
        "line",
        "call",
        "line",
        "wait",
        "resume",
        "line",
        "return",
        "end",
    ]


def test_an_exception_is_drawn_and_then_raised(drawn):
    before = "def get(d):\n    return d['b']"
    with pytest.raises(KeyError, match="b"):
        stepped("try:\n    get({})\nexcept KeyError as error:\n    pass\nget({})\nnever = 1", before)
    [picture] = drawn
    assert picture.captions.count("This line raises KeyError: 'b'") == 3
    assert picture.captions[-1] == "The run stops here, with KeyError: 'b'"
    assert "error: KeyError('b')" in picture.rows(picture.captions.index("This line raises KeyError: 'b'") + 3)
    assert not any("gives back" in caption for caption in picture.captions)


def test_a_block_inside_a_function_or_inside_another_is_drawn_once(drawn):
    names = run_as_cell("def inner(n):\n    with agentlib.show_steps():\n        m = n + 1\n        return m")
    assert names["inner"](1) == 2
    assert drawn[0].rows(-1) == ["names", "n: 1", "m: 2"]
    stepped("inner(5)\nwith agentlib.show_steps(): k = inner(6)", names=names)
    assert len(drawn) == 2 and drawn[1].lines.count("m = n + 1") == 2 and "k: 7" in drawn[1].rows(-1)


def test_drawing_runs_none_of_the_learners_code_and_keeps_no_object_alive(drawn):
    hooks = ["repr", "str", "iter", "len", "eq", "getattribute", "getattr", "getitem", "bool"]
    methods = "".join(f"    def __{hook}__(self, *rest): ran.append('{hook}')\n" for hook in hooks)
    before = f"import ast, gc\nran = []\nclass Meta(type):\n    __hash__ = type.__hash__\n{methods}"
    for base in ["object", "list", "dict", "str", "int", "float", "tuple", "set", "Exception", "ast.Name"]:
        before += f"class Sly{base[-4:].title()}({base}, metaclass=Meta):\n{methods}"
        before += "    __init__ = lambda self: None\n    __class__ = __dict__ = size = property(lambda self: ran.append('property'))\n"
    before += "sly = [value for name, value in list(globals().items()) if name.startswith('Sly')]\n"
    before += "made = [type.__call__(kind) for kind in sly]\nmade.append(ast.Constant(made[0]))\n"
    before += "class Brief:\n    def __del__(self): gone.append(1)\ngone = []\nran.clear()\ngc.disable()"
    body = "for one in made:\n    talk = [{'role': 'user', 'content': [one]}]\nb = [Brief()]\nb = 0\nseen = len(gone)"
    names = stepped(body, before)
    names["gc"].enable()
    assert names["ran"] == [] and names["seen"] == 1
    assert drawn[0].captions[-1] == "The run has ended."


def test_huge_cyclic_and_odd_values_are_cut(drawn):
    body = "loop = []\nloop.append(loop)\nlong = list(range(10**6))\nlong.append('end')\nbig = 9**99999\n"
    stepped(body + "half = '\\ud800' * 10**6\ndeep = []\nfor _ in range(20): deep = [deep] * 50")
    rows = drawn[0].rows(-1)
    assert {"list · shared by 2", "1000000: 'end'", "(1000001 in all)", "big: <a huge int>"} <= set(rows)
    assert drawn[0].html.encode()


def test_a_long_run_is_cut_says_so_and_runs_to_its_end(drawn):
    assert stepped("total = 0\nfor n in range(5000):\n    total += n")["total"] == sum(range(5000))
    assert len(drawn[0].steps) == recording.MOST_STEPS
    assert f"only its first {recording.MOST_STEPS} steps" in drawn[0].html
    with pytest.raises(RecursionError):
        stepped("again()", "def again():\n    again()")
    assert "only its first" in drawn[1].text


def test_a_drawing_stays_under_a_megabyte(drawn):
    agentlib.setup("ko")
    before = "a, b, c, d = lists = [[] for _ in range(4)]\ndef stir(n):\n    for one in lists: one[:] = [f'{n}{id(one)}{i}<가>' * 9 for i in range(8)]"
    stepped("for n in range(100):\n    stir(n), a, b, c, d, lists[n % 4].pop()", before)
    assert 300_000 < len(json.dumps([drawn[0].html, drawn[0].text])) < 1_000_000
    assert f"처음 {len(drawn[0].steps)}단계만" in drawn[0].text and len(drawn[0].steps) < recording.MOST_STEPS


def test_an_endless_loop_is_still_stopped(drawn):
    watch = watchdog.keep_watch(0.3)
    try:
        with pytest.raises(watchdog.EndlessLoop):
            stepped("while True:\n    try: sum(range(9999))\n    except: pass")
    finally:
        watch.stop()
        SHELL.events.trigger("post_run_cell", None)
    assert "only its first" in drawn[0].text


def test_a_block_that_was_never_left_is_drawn_when_its_cell_ends(drawn):
    stream = sys.stdout
    names = run_as_cell("def stuck():\n    with agentlib.show_steps():\n        yield 1\nkept = stuck()\nnext(kept)")
    SHELL.events.trigger("post_run_cell", None)
    names["kept"].close()
    assert [picture.lines for picture in drawn] == [["yield 1"]] and sys.stdout is stream


def test_messages_are_a_conversation_that_grows_and_a_client_stays_shut(drawn):
    before = "client = agentlib.client([agentlib.reply(agentlib.call('add', a=1))])\nkey = 'sk-ant-api03-private'"
    body = "messages = [{'role': 'user', 'content': key}]\n"
    body += "response = client.messages.create(model=agentlib.MODEL, max_tokens=99, messages=messages)\n"
    stepped(body + "messages.append({'role': 'assistant', 'content': response.content})", before)
    [picture] = drawn
    assert len(picture.steps) == 4 and "2 messages" in picture.rows(-1)
    assert picture.part(-1, "talk").count('class="new"') == 1 and "call #1 →" in picture.part(-1, "talk")
    assert "private" not in picture.html and "api_key" not in picture.html


def test_values_and_code_stay_text(drawn):
    body = f"a = {{{TAG!r}: [{TAG!r}]}}\nb = [{{'role': {TAG!r}, 'content': {TAG!r}}}]\nprint({TAG!r})\nraise kind({TAG!r})"
    with pytest.raises(ValueError):
        stepped(body, f"kind = type({TAG!r}, (ValueError,), {{}})")
    assert "<img" not in drawn[0].html and "<!--" not in drawn[0].html and "&lt;img" in drawn[0].html
    assert drawn[0].html.count("</script>") == 2


def test_under_nbval_the_block_just_runs(drawn, monkeypatch):
    monkeypatch.setenv("PYTEST_CURRENT_TEST", "solutions/03/03.ipynb::Cell 0 (setup)")
    assert stepped("a = 1")["a"] == 1 and drawn == []


def test_without_a_notebook_the_block_just_runs_and_nothing_is_imported_for_it():
    probe = "import sys, agentlib\nwith agentlib.show_steps(): print([m for m in sys.modules if '.steps.' in m])"
    assert run(sys.executable, "-c", probe, cwd=ROOT).stdout.strip() == "[]"
