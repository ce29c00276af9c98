"""Question families for lesson 20: when a coroutine runs, and reading a server's list to its end."""

import ast
import inspect
from contextlib import suppress

from autograde.questions import Mistake, choice, family, writing

RUNS_WHEN_CALLED = Mistake(
    "runs_when_called",
    ko=("비동기 함수가 호출하자마자 실행된다고 보았습니다.", "`await` 없이 호출하면 무엇이 나오나요?"),
    en=("You ran an async function as soon as it was called.", "What does a call with no `await` give?"),
)
LATE_AWAIT_MISSED = Mistake(
    "late_await_missed",
    ko=("나중에 `await`한 코루틴을 실행하지 않았습니다.", "코루틴은 이름에 담아 두었다가 나중에 기다릴 수도 있습니다."),
    en=("You left out a coroutine that is awaited later.", "A coroutine can be kept under a name, and awaited afterwards."),
)
COROUTINE_OR_VALUE = Mistake(
    "coroutine_or_value",
    ko=("코루틴과 그 결과를 혼동했습니다.", "`if`가 보는 이름에는 코루틴이 들어 있나요, `await`가 내준 값이 들어 있나요?"),
    en=("You mixed up a coroutine and its result.", "Does the name in the `if` hold a coroutine, or the value that `await` gave?"),
)
FALSY_CURSOR = Mistake(
    "falsy_cursor",
    ko=("거짓 같은 커서를 목록의 끝으로 봅니다.", "커서는 서버만 아는 값입니다. 끝을 뜻하는 값은 하나뿐입니다."),
    en=("A falsy cursor is taken for the end of the list.", "Only the server understands a cursor. Just one value means the end."),
)
FIRST_PAGE_ONLY = Mistake(
    "first_page_only",
    ko=("첫 페이지만 읽습니다.", "`next_cursor`가 `None`이 아니면 무엇이 남아 있나요?"),
    en=("Only the first page is read.", "What is left while `next_cursor` is not `None`?"),
)
EMPTY_PAGE_ENDS = Mistake(
    "empty_page_ends",
    ko=("빈 페이지에서 읽기를 멈춥니다.", "끝인지는 도구의 수가 아니라 커서가 알려 줍니다."),
    en=("It stops reading at an empty page.", "It is the cursor that marks the end, not the number of tools."),
)


def log_after(code):
    """Nothing here really waits, so one `send` runs it all, with no event loop to clash with a notebook's."""
    names = {}
    with suppress(StopIteration):
        eval(compile(code, "<question>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names).send(None)
    for value in names.values():
        if inspect.iscoroutine(value):
            value.close()
    return names["log"]


@family(ko="코루틴이 실행되는 때", en="When a coroutine runs", minutes=3)
def when_a_coroutine_runs(rng):
    items = dict(zip("abc", rng.sample(["mug", "pen", "hat", "bag"], 3), strict=True))
    late = rng.choice("ab")
    at_once = rng.choice([name for name in "bc" if name > late])
    [never] = [name for name in items if name not in (late, at_once)]
    is_kept = rng.random() < 0.5
    holds_value = rng.random() < 0.5
    tested = (late if is_kept else at_once) if holds_value else (never if is_kept else late)
    condition = rng.choice(["{}", "not {}", "{} == 0"]).format(tested)
    lines = [f'{name} = {"await " * (name == at_once)}stock("{item}")' for name, item in items.items()]
    code = "\n".join([
        "log = []\n\nasync def stock(item):\n    log.append(item)\n    return 0\n",
        *lines,
        f"{late} = await {late}" if is_kept else f"await {late}",
        f'log.append("sell" if {condition} else "wait")',
    ])

    *ran, verdict = log_after(code)
    other_verdict = "wait" if verdict == "sell" else "sell"
    mistake, other_ran = rng.choice([(RUNS_WHEN_CALLED, list(items.values())), (LATE_AWAIT_MISSED, [items[at_once]])])
    logs = {"right": [*ran, verdict], "value": [*ran, other_verdict], "order": [*other_ran, verdict], "both": [*other_ran, other_verdict]}
    holds_ko, holds_en = ("결과인 0이 들어 있고, 0은 거짓 같은 값", "the result, 0, which is falsy") if holds_value else ("코루틴이 그대로 들어 있고, 코루틴은 0과 같지 않은 참 같은 값", "the coroutine itself, which is truthy and does not equal 0")
    return choice(
        rng,
        task=("노트북 셀에서 이 코드를 실행하고 나면 `log`는 무엇일까요?", "After this code has run in a notebook cell, what is `log`?"),
        code=code,
        options={key: (f"`{log}`".replace("'", '"'),) * 2 for key, log in logs.items()},
        right="right",
        wrong={"value": COROUTINE_OR_VALUE, "order": mistake, "both": mistake},
        explanation=(
            f"코루틴은 `await`할 때 실행되므로 `{items[at_once]}`, `{items[late]}` 순서이고, `{items[never]}` 조회는 끝내 실행되지 않습니다. `{tested}`에는 {holds_ko}입니다.",
            f"A coroutine runs when it is awaited, so `{items[at_once]}` comes before `{items[late]}`, and `{items[never]}` never runs. `{tested}` holds {holds_en}.",
        ),
    )


# Which names are picked: the test, and its words.
PICKS = [
    ("name in names", "`names`에 있는", "are in `names`"),
    ("name not in names", "`names`에 없는", "are not in `names`"),
    ("any(name.startswith(each) for each in names)", "`names`의 문자열 중 하나로 시작하는", "start with any of the strings in `names`"),
    ('name.split(".")[0] in names', "첫 번째 점의 앞부분(점이 없으면 이름 전체)이 `names`에 있는", "have their first part in `names` (the part before the first dot, or the whole name if it has no dot)"),
]
# When it has enough, what it returns, and its words.
HARVESTS = [
    ("", '[name.replace(".", "_") for name in found]',
     "고른 이름을 서버가 준 순서대로 담은 리스트를 반환합니다. 고를 때는 서버가 준 이름 그대로 비교하고, 고른 뒤에 이름에 든 점을 모두 밑줄로 바꿉니다. 같은 이름이 두 번 나오면 두 번 담습니다.",
     "It returns a list of the picked names, in the order in which the server gives them. A name is picked just as the server spells it, and only then is each dot turned into an underscore. A name that comes twice is listed twice."),
    (" or len(found) >= 2", "found[:2]",
     "고른 이름을 서버가 준 순서대로 처음 두 개까지만 담은 리스트를 반환합니다. 같은 이름이 두 번 나오면 두 개로 칩니다.",
     "It returns a list of the first two picked names (or fewer, if there are not two), in the order in which the server gives them. A name that comes twice counts as two."),
    ("", "sorted(set(found))", "고른 이름을 중복 없이 정렬한 리스트를 반환합니다.", "It returns a sorted list of the picked names, with no repeats."),
    (" or found", "found[0] if found else None",
     "고른 이름 가운데 서버가 가장 먼저 준 것을 반환합니다. 고른 이름이 없으면 `None`을 반환합니다.",
     "It returns the picked name that the server gives first, or `None` if no name is picked."),
    ("", "found[-1] if found else None",
     "고른 이름 가운데 서버가 가장 나중에 준 것을 반환합니다. 고른 이름이 없으면 `None`을 반환합니다.",
     "It returns the picked name that the server gives last, or `None` if no name is picked."),
    ("", "max(found, key=len) if found else None",
     "고른 이름 가운데 가장 긴 것을 반환합니다. 길이가 같으면 서버가 먼저 준 것이고, 고른 이름이 없으면 `None`입니다.",
     "It returns the longest picked name. Of equally long ones, that is the one that the server gives first. If no name is picked, it returns `None`."),
    ("", "len(found) - len(set(found))",
     "고른 이름이 되풀이된 횟수를 모두 더해 반환합니다. 처음 나온 것은 세지 않으므로, 세 번 나온 이름은 두 번으로 칩니다.",
     "It returns how many times a picked name repeats one that came before. A name that comes three times counts as two repeats."),
]


@family(ko="마지막 페이지까지", en="To the last page", minutes=7)
def to_the_last_page(rng):
    test, test_ko, test_en = rng.choice(PICKS)
    enough, result, result_ko, result_en = rng.choice(HARVESTS)
    asking_ko, asking_en = (
        ("같은 페이지를 두 번 요청하지 않습니다. 반환할 값이 정해지면 다음 페이지는 요청하지 않습니다.", "The function never asks for a page twice. Once it has found all that it will return, it asks for no further page.")
        if enough
        else ("모든 페이지를 한 번씩만 요청합니다.", "The function asks for every page, exactly once.")
    )

    def code(ended="page.next_cursor is None"):
        return f"""
            def pick_offered(server, names):
                found = []
                page = server.list_tools()
                while True:
                    found += [name for name in page.tools if {test}]
                    if {ended}{enough}:
                        return {result}
                    page = server.list_tools(page.next_cursor)
        """

    def call(names, *pages):
        """A page is its cursor, then its tools."""
        following = [*(cursor for cursor, *_ in pages[1:]), None]
        rows = [f"{cursor!r}: ToolPage({tools}, {after!r})" for (cursor, *tools), after in zip(pages, following, strict=True)]
        listed = ",\n                  ".join(rows)
        return f"stub = PagedStub({{{listed}}})\npick_offered(stub, {names}), stub.asked".replace("'", '"')

    return writing(
        task=(
            f"""
            `PagedStub`은 `await`가 필요 없는 MCP 서버의 모형입니다. `list_tools()`는 첫 페이지를, `list_tools(cursor)`는 그 커서의 페이지를 주고, `asked`는 요청받은 횟수입니다. 페이지의 `tools`는 도구 이름의 리스트이고, `next_cursor`는 다음 페이지의 커서입니다. 이런 서버와 이름의 리스트를 받는 `pick_offered(server, names)`를 완성하세요.

            - 서버의 도구 이름 가운데 {test_ko} 것을 고릅니다. {result_ko}
            - `next_cursor`가 `None`인 페이지만 마지막 페이지입니다. 그 밖의 값은 무엇이든 커서이고, 도구가 하나도 없는 페이지도 있을 수 있습니다.
            - {asking_ko}
            """,
            f"""
            `PagedStub` imitates an MCP server, with no need for `await`. `list_tools()` gives the first page, `list_tools(cursor)` gives that cursor's page, and `asked` counts the requests. A page's `tools` is a list of tool names, and its `next_cursor` is the cursor of the next page. Write `pick_offered(server, names)`, which takes such a server and a list of names.

            - The function picks the server's tool names that {test_en}. {result_en}
            - A page is the last only if its `next_cursor` is `None`. Any other value is a cursor, and a page may have no tools.
            - {asking_en}
            """,
        ),
        given="""
            from dataclasses import dataclass

            @dataclass
            class ToolPage:
                tools: list
                next_cursor: str

            class PagedStub:
                def __init__(self, pages):
                    self.pages, self.asked = pages, 0

                def list_tools(self, cursor=None):
                    self.asked += 1
                    return self.pages[cursor]
        """,
        starter="def pick_offered(server, names):\n    raise NotImplementedError()",
        answer=code(),
        examples=[
            call(["tax", "a.b", "c"], (None, "tax", "pay", "a.b", "c.d"), ("p2", "tax", "pay")),
            call(["fee"], (None,), ("", "fee", "pay"), ("p3", "fee", "pay"), ("p4",)),
        ],
        hidden=[
            [
                call(["m.n.o", "b", "z"], (None, "m.n.o", "x.y.z"), ("k", "x.y.z", "b", "a"), ("c", "m.n.o", "d"), ("e", "b", "a")),
                call(["z"], (None,)),
                call(["c", "b", "a", "z"], (None, "b", "y"), ("k", "a", "c", "x", "w"), ("m", "b", "y")),
                call(["a", "z"], (None, "a"), ("k", "a")),
                call(["z"], (None, "a"), ("k", "b")),
                *(call([name], (None, "a"), ("k", "b")) for name in "ab"),
                call(["b", "bc.d"], (None, "ab", "x.b", "ab"), ("k", "bc.d", "bc.d"), ("m", "b.x.y", "b", "b.x.y", "b", "b", "ab"), ("n", "bcdefg", "x.b.z.y")),
                call(["b", "c"], (None, "b", "x"), ("k", "c", "y")),
                call(["a.b", "c_d"], (None, "a_b", "a.b", "c.d"), ("k", "c_d", "a_b")),
                call(["b", ".c."], (None, "B", ".b", ".c."), ("k", "b.", "b", "B")),
            ],
            [
                call(["c.d", "b", "z"], (None,), (7,), (3, "c.d", "e.f"), (1, "b", "a"), (9, "b", "a")),
                call(["b", "z"], (None,), (0, "b", "a"), ("", "a", "b")),
            ],
        ],
        wrong=[
            (FALSY_CURSOR, code("not page.next_cursor")),
            (FIRST_PAGE_ONLY, code("True")),
            (EMPTY_PAGE_ENDS, code("page.next_cursor is None or not page.tools")),
        ],
        explanation=(
            f'커서는 받은 그대로 돌려보냅니다. `0`이나 `""`도 커서일 수 있으므로 멈추는 조건은 `page.next_cursor is None{enough}`입니다. 그때의 답은 `{result}`입니다.',
            f'Send each cursor back as it came. Even `0` or `""` can be one, so the test for stopping is `page.next_cursor is None{enough}`. The answer is then `{result}`.',
        ),
    )
