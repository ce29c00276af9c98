# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 28."""

import functools
import io
import posixpath
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from story import (  # noqa: F401
    LINKS,
    Report,
    can_link,
    file_tools,
    fresh_project,
    goal,
    repair_script,
    run_tests,
    scratch_project,
    show_changes,
    show_link,
)

import agentlib
from agentlib import call, reply, say
from agentlib.blocks import Json
from agentlib.checking import Mistake, Trial, check, judge, meaning
from agentlib.offline.errors import ScriptExhausted, broken_rule
from agentlib.offline.script import Call, Reply


def check_with_links(ko: str, en: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Like `check`, but where links cannot be made, its tick says that they were left out."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        whole = check(ko, en)(function)
        partial = check(f"{ko} 이 환경에서는 링크를 만들 수 없어 링크 검사는 뺐습니다. 채점에는 포함될 수 있습니다.", f"{en} Links cannot be made here, so they were left out. Grading may try them.")(function)
        return functools.wraps(function)(lambda *answers, **hidden: (whole if can_link() else partial)(*answers, **hidden))

    return decorate


DOTS_ARE_NOT_EXITS = Mistake(
    "dots_are_not_exits",
    ko=("점 두 개가 있지만 폴더 안에서 끝나는 경로가 있습니다.", "경로를 `/`에서 끊어 한 칸씩 따라가 보세요. 중요한 것은 마지막에 도착하는 곳입니다."),
    en=("One of these has two dots, and still ends up inside.", "Split it at each `/`, and follow it a step at a time. Only where it ends matters."),
)
CLIMBS_OUT = Mistake(
    "climbs_out",
    ko=("안에서 시작하지만 밖에서 끝나는 경로가 있습니다.", "`..` 하나마다 한 칸 올라갑니다. 몇 칸 내려갔다가 몇 칸 올라가나요?"),
    en=("One of these starts inside, and ends up outside.", "Each `..` goes up one folder. How far down does it go, and how far up?"),
)
ROOT_DROPPED = Mistake(
    "root_dropped",
    ko=("`root` 아래에 붙지 않는 경로가 있습니다.", "`/` 연산자의 오른쪽이 절대 경로이면 왼쪽은 어떻게 되었나요?"),
    en=("One of these is not put under `root` at all.", "What became of the left side of `/` when the right side was absolute?"),
)
PLACES = {"a": "src/../refunds.log", "b": "src/../../shop_private/bank.txt", "c": "/src/refunds.py", "d": "../shop/src/refunds.py", "e": "notes..txt"}


@check(ko="맞습니다. 점 두 개가 있는지만 보아서는 안팎을 알 수 없습니다.", en="Right. Looking for two dots does not tell you where a path leads.")
def where_it_leads(places: Any) -> None:
    for letter, name in PLACES.items():
        is_inside = posixpath.normpath(posixpath.join("/desk/shop", name)).startswith("/desk/shop/")
        wrong = {"outside": DOTS_ARE_NOT_EXITS} if is_inside else {"inside": ROOT_DROPPED if name.startswith("/") else CLIMBS_OUT}
        judge(f"places[{letter!r}]", places[letter], ["inside", "outside"], wrong)


LET_OUT = Mistake(
    "let_out",
    ko=("폴더 밖으로 이어지는 경로인데 `PermissionError`를 내지 않습니다.", "`..`과 절대 경로를 모두 풀어 실제 위치를 구한 다음에 비교하고, 밖이면 예외를 내세요."),
    en=("A path that leads outside does not raise `PermissionError`.", "Find the real place first, with `..` and absolute paths worked out. Then compare, and raise if it is outside."),
)
SAME_BEGINNING = Mistake(
    "same_beginning",
    ko=("이름의 앞부분만 같은 옆 폴더나 파일을 안에 있다고 판단합니다.", "문자열은 글자 단위로, 경로는 폴더 단위로 비교됩니다. 지금 어느 쪽을 비교하고 있나요?"),
    en=("A neighbour whose name only begins the same way counts as inside.", "Strings are compared letter by letter, and paths folder by folder. Which are you comparing?"),
)
LINK_NOT_FOLLOWED = Mistake(
    "link_not_followed",
    ko=("링크를 거쳐 밖으로 나가는 경로를 통과시킵니다.", "링크인지는 글자에 드러나지 않습니다. 디스크를 직접 보고 실제 위치를 알려 주는 메서드가 무엇이었나요?"),
    en=("A path that leaves through a link is let through.", "A link does not show in the spelling. Which method looks at the disk to find the real place?"),
)
INSIDE_REFUSED = Mistake(
    "inside_refused",
    ko=("허용된 폴더 안으로 이어지는 경로를 거부합니다.", "이름의 생김새가 아니라 도착하는 곳으로 판단하세요. 비교하는 양쪽 모두 실제 위치로 바꿨나요?"),
    en=("A path that leads inside the allowed folder is refused.", "Judge by where it ends, not by how it is spelt. Are both sides of your comparison real places?"),
)
NOT_THE_REAL_PLACE = Mistake(
    "not_the_real_place",
    ko=("실제 위치를 가리키는 절대 `Path`를 반환하지 않았습니다.", "검사한 경로와 나중에 여는 경로가 같아야 합니다. 비교에 쓴 바로 그 경로를 반환하세요."),
    en=("It did not return the real place, as an absolute `Path`.", "The path that gets opened must be the one that was checked. Return the very path that you compared."),
)
# The root, the name, and where it leads or the mistake of letting it through. "{base}" is the temporary folder.
CONFINED = [
    ("{base}/shop", "src/refunds.py", "shop/src/refunds.py"),
    ("{base}/shop", "../other.txt", LET_OUT),
    ("{base}/shop", "src/../../other.txt", LET_OUT),
    ("{base}/shop", "{base}/other.txt", LET_OUT),
    ("{base}/shop", "..", LET_OUT),
    ("{base}/shop", "../other/shop/x.txt", LET_OUT),
    ("{base}/shop", "../shop_private/bank.txt", SAME_BEGINNING),
    ("{base}/shop", "src/../refunds.log", "shop/refunds.log"),
    ("{base}/shop", "../shop/new/notes..txt", "shop/new/notes..txt"),
    ("{base}/shop", "{base}/shop/refunds.log", "shop/refunds.log"),
    ("{base}/shop", ".", "shop"),
    ("shop", "src/refunds.py", "shop/src/refunds.py"),
    ("shop/src/..", "refunds.log", "shop/refunds.log"),
    ("shop", "../other.txt", LET_OUT),
    ("shop", "shortcut/bank.txt", LINK_NOT_FOLLOWED),
    ("shop", "code/refunds.py", "shop/src/refunds.py"),
    ("alias", "refunds.log", "shop/refunds.log"),
    ("shop", "", "shop"),
    ("shop", "..notes", "shop/..notes"),
    ("shop", "../shop", "shop"),
    ("shop", "new/../../other.txt", LET_OUT),
    ("shop", "../shop.txt", SAME_BEGINNING),
    ("shop", "shortcut", LINK_NOT_FOLLOWED),
    ("shop", "shortcut/new/file.txt", LINK_NOT_FOLLOWED),
    ("alias", "../other.txt", LET_OUT),
]


def path_trials(base: Path, cases: Sequence[tuple[str, str, Any]], errors: Any, **names: Any) -> Iterator[tuple[Trial, str, Any]]:
    """Each case's trial, its arguments as code, and what it expects. Those that need a link may be left out."""
    for root, name, expected in cases:
        links = [link for link in LINKS if f"/{root}/{name}/".count(f"/{link}/")]
        if links and not can_link():
            continue
        trial = Trial(errors, Path=Path, **names)
        trial.note(f"현재 폴더: {base}", f"the current folder is {base}")
        for link in links:
            trial.note(f"링크: {link} -> {LINKS[link]}", f"{link} is a link to {LINKS[link]}")
        root, name = (text.replace("{base}", base.as_posix()) for text in (root, name))
        yield trial, f"Path({root!r}), {name!r}", expected


@check_with_links(ko="폴더 안의 경로만 통과합니다.", en="Only paths inside the folder get through.")
def confine(confine: Any, cases: Sequence[tuple[str, str, Any]] = CONFINED) -> None:
    with scratch_project() as base:
        for trial, arguments, expected in path_trials(base, cases, lambda error: INSIDE_REFUSED if isinstance(error, PermissionError) else None, confine=confine):
            if isinstance(expected, Mistake):
                trial.expect_error(f"confine({arguments})", PermissionError, lambda error, mistake=expected: LET_OUT if error else mistake)
            else:
                trial.expect(f"confine({arguments})", base / expected, NOT_THE_REAL_PLACE)


ENCODING_LEFT_OUT = Mistake(
    "encoding_left_out",
    ko=("파일을 UTF-8로 읽고 쓰지 않습니다.", "이 검사는 한국어 Windows처럼 기본 인코딩을 `cp949`로 둡니다. 읽을 때도 쓸 때도 인코딩을 적으세요."),
    en=("The file is not read and written as UTF-8.", "This check makes the default `cp949`, as on Korean Windows. Name the encoding, both to read and to write."),
)
WRONG_LINES = Mistake(
    "wrong_lines",
    ko=("보여 주는 줄이나 그 번호가 맞지 않습니다.", "줄 번호는 1부터, 인덱스는 0부터 셉니다. 번호, 콜론, 공백 하나 뒤에 그 줄을 들여쓰기까지 그대로 붙이세요."),
    en=("The lines, or their numbers, are not right.", "Lines count from 1, and indexes from 0. After the number, a colon and one space comes the line as it is, indentation and all."),
)
WRONG_FOOTER = Mistake(
    "wrong_footer",
    ko=("줄은 맞지만 맨 끝의 안내가 다릅니다.", "앞의 수는 실제로 보여 준 줄 수, 뒤의 수는 파일 전체의 줄 수입니다. 줄바꿈은 줄과 줄 사이에만 넣습니다."),
    en=("The lines are right, but not the note at the end.", "It gives how many lines were really shown, and then how many the file has. Newlines go only between lines."),
)
PAGE_TOO_LONG = Mistake(
    "page_too_long",
    ko=("한 번에 50줄보다 많이 보여 줍니다.", "`count`는 모델이 정합니다. 상한은 우리 코드가 지켜야 합니다."),
    en=("It shows more than 50 lines at once.", "The model chooses `count`, so the cap has to be in your code."),
)
BAD_RANGE_ACCEPTED = Mistake(
    "bad_range_accepted",
    ko=("1보다 작은 `start`나 `count`에 `ValueError`를 내지 않습니다.", "음수 인덱스는 오류 없이 파일의 끝에서부터 셉니다. 자르기 전에 둘 다 확인하세요."),
    en=("A `start` or `count` below 1 does not raise `ValueError`.", "A negative index counts from the end, with no error. Look at both before you slice."),
)


@contextmanager
def file_holding(text: str) -> Iterator[Path]:
    """Meanwhile a file opened with no encoding gets cp949, so that the slip shows on every computer."""
    notebook, text_encoding = vars(sys.modules["__main__"]), io.text_encoding
    usual, had_open = notebook.get("open", open), "open" in notebook

    def legacy_open(file: Any, mode: str = "r", buffering: int = -1, encoding: str | None = None, *args: Any, **options: Any) -> Any:
        return usual(file, mode, buffering, encoding if encoding or "b" in mode else "cp949", *args, **options)

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        path = Path(scratch) / "program.py"
        path.write_bytes(text.encode())
        notebook["open"], io.text_encoding = legacy_open, lambda encoding, stacklevel=2: encoding or "cp949"
        try:
            yield path
        finally:
            notebook["open"], io.text_encoding = usual, text_encoding
            if not had_open:
                del notebook["open"]


def why_unreadable(error: Exception | None) -> Mistake | None:
    return ENCODING_LEFT_OUT if isinstance(error, UnicodeError) else None


def why_wrong_page(expected: str, page: Any) -> Mistake | None:
    if type(page) is not str:
        return None
    wanted, shown = (re.findall(r"(?m)^\d+:.*", text) for text in (expected, page))
    return WRONG_FOOTER if shown == wanted and page.startswith("\n".join(wanted)) else PAGE_TOO_LONG if len(shown) > 50 else WRONG_LINES


SHORT, LONG = "def f():\n    return 1 \n\n# 환불\n", "x\n" * 70
PAGES = [
    ("a\nb\nc\nd", "2, 2", "2: b\n3: c\n[2 of 4 lines]"),
    ("a\nb\nc\nd", "1, 1", "1: a\n[1 of 4 lines]"),
    ("a\nb\nc\nd", "4, 5", "4: d\n[1 of 4 lines]"),
    (SHORT, "", "1: def f():\n2:     return 1 \n3: \n4: # 환불\n[4 of 4 lines]"),
    (SHORT, "9, 2", "[0 of 4 lines]"),
    ("", "", "[0 of 0 lines]"),
    (LONG, "", "".join(f"{number}: x\n" for number in range(1, 21)) + "[20 of 70 lines]"),
    (LONG, "11, 1000", "".join(f"{number}: x\n" for number in range(11, 61)) + "[50 of 70 lines]"),
    (SHORT, "0, 2", None),
    (SHORT, "-1, 2", None),
    (SHORT, "1, 0", None),
    (SHORT, "1, -1", None),
    ("\n\ta\n\n\n", "", "1: \n2: \ta\n3: \n4: \n[4 of 4 lines]"),
    ("a\r\nb\r\n", "", "1: a\n2: b\n[2 of 2 lines]"),
    ("a\nb\n", "3", "[0 of 2 lines]"),
    (LONG, "69, 51", "69: x\n70: x\n[2 of 70 lines]"),
    (LONG, "1, 51", "".join(f"{number}: x\n" for number in range(1, 51)) + "[50 of 70 lines]"),
    ("", "0, 2", None),
    (SHORT, "9, 0", None),
]


@check(ko="필요한 줄만 번호와 함께 보여 주고, 전체가 몇 줄인지 알려 줍니다.", en="It shows just the lines asked for, numbered, and says how many there are.")
def read_page(read_page: Any, pages: Sequence[tuple[str, str, str | None]] = PAGES) -> None:
    for text, arguments, expected in pages:
        with file_holding(text) as path:
            trial = Trial(why_unreadable, read_page=read_page, path=path)
            held = say("x 한 글자씩 70줄", "70 lines of x") if text == LONG else repr(text)
            trial.note(f"파일의 내용: {held}", f"the file holds {held}")
            code = f"read_page(path, {arguments})" if arguments else "read_page(path)"
            if expected is None:
                trial.expect_error(code, ValueError, BAD_RANGE_ACCEPTED)
            else:
                trial.expect(code, expected, functools.partial(why_wrong_page, expected))


WRONG_CONTENT = Mistake(
    "wrong_content",
    ko=("고친 뒤의 파일 내용이 맞지 않습니다.", "문자열의 `replace`는 새 문자열을 반환할 뿐입니다. 그 결과를 파일에 쓰나요? `old`가 있던 자리 말고는 한 글자도 바뀌면 안 됩니다."),
    en=("The file does not hold what it should after the edit.", "A string's `replace` only returns a new string. Do you write that to the file? Nothing but `old` may change."),
)
ONE_MATCH_REFUSED = Mistake(
    "one_match_refused",
    ko=("정확히 한 번 나오는 `old`인데 `ValueError`를 냅니다.", "`old`는 여러 줄일 수 있고 공백도 그 일부입니다. 받은 그대로, 파일 전체에서 세세요."),
    en=("An `old` that occurs exactly once raises `ValueError`.", "`old` may span lines, and its spaces are part of it. Count it as it is, in the whole text."),
)
NO_MATCH_ACCEPTED = Mistake(
    "no_match_accepted",
    ko=("`old`가 파일에 없는데 `ValueError`를 내지 않습니다.", "`replace`는 바꿀 것이 없어도 오류를 내지 않습니다. 그러면 모델은 고쳐진 줄 압니다."),
    en=("`old` is not in the file, and no `ValueError` is raised.", "`replace` is silent when it finds nothing, so the model would believe that the edit was made."),
)
MANY_MATCHES_ACCEPTED = Mistake(
    "many_matches_accepted",
    ko=("`old`가 여러 번 나오는데 `ValueError`를 내지 않습니다.", "첫 번째만 바꾸는 것도 전부 바꾸는 것도 짐작입니다. 어느 곳인지는 모델이 다시 말하게 하세요."),
    en=("`old` occurs more than once, and no `ValueError` is raised.", "Changing the first is a guess, and so is changing all. Make the model say which it means."),
)
COUNT_NOT_TOLD = Mistake(
    "count_not_told",
    ko=("오류 메시지에 몇 번 나왔는지가 숫자로 들어 있지 않습니다.", "0번이면 파일을 다시 읽어야 하고, 여러 번이면 `old`를 더 길게 써야 합니다. 모델은 그 숫자를 보고 고릅니다."),
    en=("The error's message does not give the number of matches in digits.", "With 0 the model must read the file again, and with several it must lengthen `old`. The number tells it which."),
)
CHANGED_THOUGH_REFUSED = Mistake(
    "changed_though_refused",
    ko=("수정을 거부했는데 파일이 바뀌었습니다.", "먼저 세고, 한 번일 때만 파일을 쓰기 모드로 여세요."),
    en=("The edit was refused, yet the file has changed.", "Count first, and open the file for writing only when there is one match."),
)
NOT_EDITED_RETURNED = Mistake(
    "not_edited_returned",
    ko=('파일은 맞게 고쳤지만 `"edited"`를 반환하지 않았습니다.', "반환값이 모델에게 가는 도구 결과입니다."),
    en=('The file is right, but `"edited"` was not returned.', "What you return is the tool result that the model reads."),
)
TWINS = "if a:\n    pay(1)\nif b:\n    pay(1)\n"
# The text, old, new, and the text afterwards or the number of matches.
EDITS = [
    ("fee = 10\ndays = 14\n", "14", "30", "fee = 10\ndays = 30\n"),
    (TWINS, "b:\n    pay(1)", "b:\n    pay(2)", "if a:\n    pay(1)\nif b:\n    pay(2)\n"),
    ("# 환불\nx = 1", "x = 1", "x = '수수료'", "# 환불\nx = '수수료'"),
    ("xy = a * b + x\n", " x", "", "xy = a * b +\n"),
    (TWINS, "pay(2)", "pay(3)", 0),
    (TWINS, "pay(1)", "pay(3)", 2),
    ("x + x + x\n", "x", "y", 3),
    ("print(1)\n", "1", r"'a\n'", "print('a\\n')\n"),
    ("\n a.b\n axb \n\n", "a.b", " a.b.c\n", "\n  a.b.c\n\n axb \n\n"),
    ("Fee = fee\n", "fee", "fee", "Fee = fee\n"),
    ("Fee = 10\n", "fee", "x", 0),
    ("fee = 10\n", "fee = 10 ", "x", 0),
    ("", "fee", "x", 0),
    (TWINS, "pay(1)", "pay(1)", 2),
    ("ab\n" * 12, "b\n", "", 12),
]


@check(ko="정확히 한 곳일 때만 고치고, 아니면 몇 곳인지 알려 줍니다.", en="It edits only a single match, and otherwise says how many there are.")
def edit_file(edit_file: Any, edits: Sequence[tuple[str, str, str, str | int]] = EDITS) -> None:
    for text, old, new, expected in edits:
        with file_holding(text) as path:
            trial = Trial(lambda error: why_unreadable(error) or (ONE_MATCH_REFUSED if type(error) is ValueError else None), edit_file=edit_file, path=path)
            trial.note(f"파일의 내용: {text!r}", f"the file holds {text!r}")
            code = f"edit_file(path, {old!r}, {new!r})"
            if isinstance(expected, str):
                trial.run(f"result = {code}")
            else:
                error = trial.expect_error(code, ValueError, MANY_MATCHES_ACCEPTED if expected else NO_MATCH_ACCEPTED)
                if str(expected) not in re.findall(r"\d+", str(error).replace(str(path), "")):
                    trial.fail(COUNT_NOT_TOLD, code, f"ValueError: … {expected} …", f"ValueError: {error}")
                trial.note(f"{code} 호출은 ValueError를 냅니다", f"{code} raises ValueError")
            # Windows writes "\r\n" for "\n", which the task allows.
            after, wanted = path.read_bytes().replace(b"\r\n", b"\n"), expected if isinstance(expected, str) else text
            if after != wanted.encode():
                mistake = ENCODING_LEFT_OUT if after == wanted.encode("cp949", "replace") else WRONG_CONTENT if isinstance(expected, str) else CHANGED_THOUGH_REFUSED
                trial.fail(mistake, say("파일의 내용", "the file"), repr(wanted), repr(after.decode(errors="replace")))
            if isinstance(expected, str):
                trial.expect("result", "edited", NOT_EDITED_RETURNED)


OUTSIDE_SRC_ALLOWED = Mistake(
    "outside_src_allowed",
    ko=("`src` 밖으로 이어지는 경로를 고쳐도 된다고 답합니다.", "`src`로 시작하는 경로가 `src`에서 끝난다는 보장은 없습니다. 실제 위치를 구한 뒤에 비교하나요?"),
    en=("A path that leads outside `src` may be edited.", "A path that starts in `src` need not end there. Do you find the real place before you compare?"),
)
RAISED_NOT_ANSWERED = Mistake(
    "raised_not_answered",
    ko=("`True`나 `False`를 반환하지 않고 `PermissionError`를 냅니다.", "이 함수는 판정만 합니다. `confine`을 쓴다면 그 예외를 `False`로 바꾸세요."),
    en=("It raises `PermissionError` instead of returning `True` or `False`.", "This function only gives a verdict. If you use `confine`, turn its exception into `False`."),
)
EDITABLE = [
    ("{base}/shop", "src/refunds.py", True),
    ("{base}/shop", "tests/test_refunds.py", OUTSIDE_SRC_ALLOWED),
    ("{base}/shop", "refunds.log", OUTSIDE_SRC_ALLOWED),
    ("{base}/shop", "src_backup/refunds.py", SAME_BEGINNING),
    ("{base}/shop", "src/../tests/test_refunds.py", OUTSIDE_SRC_ALLOWED),
    ("{base}/shop", "tests/src/x.py", OUTSIDE_SRC_ALLOWED),
    ("{base}/shop", "../other/src/x.py", OUTSIDE_SRC_ALLOWED),
    ("{base}/shop", "{base}/other.txt", OUTSIDE_SRC_ALLOWED),
    ("{base}/shop", "tests/../src/refunds.py", True),
    ("shop", "./src/new/fees.py", True),
    ("shop", "{base}/shop/src/refunds.py", True),
    ("shop", "src/checks/test_refunds.py", LINK_NOT_FOLLOWED),
    ("alias", "src/refunds.py", True),
    ("shop", "src.txt", SAME_BEGINNING),
    ("shop", ".", OUTSIDE_SRC_ALLOWED),
    ("shop", "src/..", OUTSIDE_SRC_ALLOWED),
    ("shop", "src/tests/notes..txt", True),
    ("shop", "../shop/src/refunds.py", True),
    ("shop/src/..", "src/refunds.py", True),
    ("shop/src", "refunds.py", OUTSIDE_SRC_ALLOWED),
    ("shop", "code/refunds.py", True),
]


@check_with_links(ko="정말로 `src` 안에 있는 파일만 고칠 수 있습니다.", en="Only what really is inside `src` may be edited.")
def prefix_check(may_edit: Any, cases: Sequence[tuple[str, str, Any]] = EDITABLE) -> None:
    with scratch_project() as base:
        for trial, arguments, expected in path_trials(base, cases, lambda error: RAISED_NOT_ANSWERED if isinstance(error, PermissionError) else None, may_edit=may_edit):
            mistake = INSIDE_REFUSED if expected is True else expected
            trial.expect(f"may_edit({arguments})", expected is True, lambda got, mistake=mistake: mistake if type(got) is bool else None)


WORD_TAKEN = Mistake(
    "word_taken",
    ko=("모델이 끝났다고 했을 때 테스트를 실행하지 않습니다.", "`end_turn`은 모델의 주장일 뿐입니다. 그때마다 넘겨받은 `run_tests`를 새로 호출하세요."),
    en=("The tests are not run when the model says that it has finished.", "`end_turn` is only a claim. Call the `run_tests` that was passed in, afresh each time."),
)
TESTED_OUT_OF_TURN = Mistake(
    "tested_out_of_turn",
    ko=("`run_tests`를 정해진 것보다 자주 호출합니다.", "`end_turn` 한 번에 한 번만 실행하고, 그 보고서를 변수에 담아 쓰세요."),
    en=("`run_tests` is called more often than the task says.", "Run it once for each `end_turn`, and keep its report in a variable."),
)
FAILURE_NOT_SENT = Mistake(
    "failure_not_sent",
    ko=("테스트가 실패했는데 그 보고서가 모델에게 가지 않습니다.", "모델은 무엇이 틀렸는지 읽어야 고칠 수 있습니다. 다음 요청이 나가나요? 그 마지막 메시지에 방금 받은 보고서의 `text`가 통째로 들어 있나요?"),
    en=("The tests failed, and their report does not reach the model.", "It can mend only what it reads about. Is another request sent, and does its last message hold the whole `text` of the latest report?"),
)
WRONG_HISTORY = Mistake(
    "wrong_history",
    ko=("요청에 담긴 대화가 지금까지의 대화와 다릅니다.", "두 리스트가 처음 달라지는 곳을 찾으세요. 끝났다고 한 응답도, thinking 블록도 기록에 남고, 응답마다 결과나 보고서가 한 번 뒤따릅니다."),
    en=("A request does not carry the conversation so far.", "Find where the two lists first differ. Thinking blocks stay, as does a reply that claims to have finished, and each reply is followed once by results or a report."),
)
GOAL_NOT_SENT = Mistake(
    "goal_not_sent",
    ko=("첫 요청이 `goal`을 담은 user 메시지 하나로 시작하지 않습니다.", "대화 기록은 `mend`를 호출할 때마다, 인자로 받은 `goal`로 새로 만드세요."),
    en=("The first request is not just a user message that holds `goal`.", "Make the history afresh on each call of `mend`, from the `goal` that was passed in."),
)
WRONG_REQUEST = Mistake(
    "wrong_request",
    ko=("요청에 모델이나 넘겨받은 도구가 담기지 않았습니다.", "요청마다 `agentlib.MODEL`과 인자로 받은 `tools`를 보내세요."),
    en=("A request lacks the model or the tools that were given.", "Every request needs `agentlib.MODEL` and the `tools` that were passed in."),
)
REQUEST_COUNT = Mistake(
    "request_count",
    ko=("넘겨받은 클라이언트로 보낸 요청의 수가 맞지 않습니다.", "루프가 끝나는 경우는 테스트 통과, 그 밖의 중단 사유, 스텝 소진 세 가지입니다. 요청 하나가 한 스텝이고 기본값은 12입니다."),
    en=("The wrong number of requests went through the client that was passed in.", "Three things end the loop: passing tests, another stop reason, and running out of steps. Every request is a step, and the default is 12."),
)
WRONG_CALLS = Mistake(
    "wrong_calls",
    ko=("넘겨받은 `run_tool`로 실행한 호출이 맞지 않습니다.", "중단 사유가 `tool_use`일 때만, 호출마다 한 번씩 실행합니다. 잘린 수정을 실행하면 파일이 망가집니다."),
    en=("The wrong calls went through the `run_tool` that was passed in.", "Run each call once, and only when the stop reason is `tool_use`. A cut-off edit would wreck the file."),
)
WRONG_OUTCOME = Mistake(
    "wrong_outcome",
    ko=("반환한 `Outcome`이 맞지 않습니다.", '`"passed"`는 테스트가 통과했을 때만, 마지막 응답의 텍스트와 함께 씁니다. 나머지는 멈춘 까닭을 `stop`에 담습니다.'),
    en=("That is not the right `Outcome`.", '`"passed"` is only for tests that passed, and comes with the last reply\'s text. Otherwise `stop` says why it ended.'),
)
READ, EDIT = call("read_page", path="a.py"), call("edit_file", path="a.py", old="<", new="<=")
# The replies that should be asked for, whether each test run passes, `max_steps`, and the stop.
RUNS = [
    ([reply("Nothing ", "to do.", thinking=True)], [True], None, "passed"),
    ([reply("Let me look.", READ, call("broken"), thinking=True), reply(EDIT), reply("Fixed.")], [True], 3, "passed"),
    ([reply("Fixed."), reply(EDIT), reply("Really fixed."), reply("Now it is.")], [False, False, True], None, "passed"),
    ([reply(READ), reply(EDIT, stop="max_tokens")], [], None, "max_tokens"),
    ([reply("No.", stop="refusal")], [], None, "refusal"),
    ([reply(READ), reply("Fixed."), reply("Fixed.")], [False, False], 3, "max_steps"),
    ([reply(READ)] * 12, [], None, "max_steps"),
    ([reply("It is ", "fixed.", thinking=True), reply(EDIT, EDIT), reply(" Now. ")], [False, True], 3, "passed"),
    ([reply("Fixed."), reply("No.", stop="refusal")], [False], 2, "refusal"),
    *(([reply("Wait.", EDIT, stop=stop)], [], 1, stop) for stop in ("stop_sequence", "pause_turn", "schema_enforcement_failed")),
    ([reply("Fixed.")], [False], 1, "max_steps"),
    ([], [], 0, "max_steps"),
]


def entries_in(request: Json) -> list[str]:
    """A user's words are one entry, however many blocks they come in."""
    entries: list[str] = []
    for entry in meaning(request["messages"], show_errors=True):
        if entries and all(each.startswith("user text: ") for each in (entries[-1], entry)):
            entries[-1] += " " + entry.removeprefix("user text: ")
        else:
            entries.append(entry)
    return entries


class Stage:
    """A scripted model, tools that note each use, and tests whose results are set in advance."""

    def __init__(self, script: list[Reply], passes: list[bool]) -> None:
        self.script, self.client, self.tools = script, agentlib.client(script), file_tools()[1:3]
        self.reports = [Report(passed, "3 passed" if passed else f"FAILED test_{number}\n1 failed") for number, passed in enumerate(passes, 1)]
        self.ran: list[Call] = []
        self.tested_after: list[int] = []

    def run_tool(self, name: str, args: Json) -> str:
        self.ran.append(Call(name, args))
        if name == "broken":
            raise LookupError(name)
        return f"{name} done"

    def run_tests(self) -> Report:
        self.tested_after.append(len(agentlib.sent_requests(self.client)))
        claims = sum(step.stop == "end_turn" for step in self.script[: self.tested_after[-1]])
        return self.reports[claims - 1] if claims else Report(False, "FAILED test_0")

    def why_it_crashed(self, error: Exception) -> Mistake | None:
        return REQUEST_COUNT if isinstance(error, ScriptExhausted) else WRONG_HISTORY if broken_rule(error) in ("prefill", "orphan_result", "unanswered_call", "misplaced_block") else None

    def verify(self, trial: Trial, goal: str) -> None:  # noqa: F811
        requests, history, reports = agentlib.sent_requests(self.client), [], iter(self.reports)
        claims = [number for number, step in enumerate(self.script[: len(requests)], 1) if step.stop == "end_turn"]
        if self.tested_after != claims:
            mistake = WORD_TAKEN if set(claims) - set(self.tested_after) else TESTED_OUT_OF_TURN
            trial.fail(mistake, say("몇 번째 응답 뒤에 테스트했는가", "tests were run after replies"), str(claims), str(self.tested_after))
        calls: list[list[Call]] = []
        for number, step in enumerate(self.script, 1):
            subject, owes_report = say(f"요청 {number}", f"request {number}"), number - 1 in claims
            if number > len(requests):
                trial.fail(FAILURE_NOT_SENT if owes_report and number == 2 else REQUEST_COUNT, say("보낸 요청 수", "requests sent"), str(len(self.script)), str(len(requests)))
            request, sent = requests[number - 1], entries_in(requests[number - 1])
            if [request["model"], request.get("tools")] != [agentlib.MODEL, self.tools]:
                trial.fail(WRONG_REQUEST, subject, f"{agentlib.MODEL}, tools", f"{request['model']}, {request.get('tools')}"[:200])
            if number == 1:
                if not (len(sent) == 1 and sent[0].startswith("user text") and goal in sent[0]):
                    trial.fail(GOAL_NOT_SENT, subject, str([f"user text: … {goal} …"]), str(sent))
                history.append(sent[0])
            if owes_report:
                report = next(reports).text
                if not (sent[-1].startswith("user text") and report in sent[-1]):
                    trial.fail(FAILURE_NOT_SENT, subject, f"… user text: {report}", f"… {sent[-1]}")
                history.append(sent[-1])
            if sent != history:
                trial.fail(WRONG_HISTORY if self.ran or not any(calls) else WRONG_CALLS, subject, str(history), str(sent))
            calls.append([part for part in step.parts if isinstance(part, Call) and step.stop == "tool_use"])
            history += ["assistant thinking: "] * step.thinking + [f"assistant tool_use: {part.name}" if isinstance(part, Call) else f"assistant text: {part}" for part in step.parts]
            history += ["user tool_result (is_error): LookupError: broken" if made.name == "broken" else f"user tool_result: {made.name} done" for made in calls[-1]]
        # Nobody will read the results of the last step's calls, so running those is optional.
        if self.ran not in (sum(calls, []), sum(calls[:-1], [])):
            trial.fail(WRONG_CALLS, say("실행한 호출", "calls run"), str([made.name for made in sum(calls, [])]), str([made.name for made in self.ran]))


@check(ko="모델의 말이 아니라 테스트가 끝을 정합니다.", en="The tests, not the model's word, decide when it is done.")
def mend(mend: Any, goal: str = "Mend it.", runs: Sequence[tuple[list[Reply], list[bool], int | None, str]] = RUNS) -> None:  # noqa: F811
    for script, passes, max_steps, stop in runs:
        stage = Stage(script, passes)
        trial = Trial(stage.why_it_crashed, mend=mend, client=stage.client, tools=list(stage.tools), run_tool=stage.run_tool, run_tests=stage.run_tests)
        for number, step in enumerate(script[:4], 1):
            parts = ", ".join(f"{part.name}(…)" if isinstance(part, Call) else repr(part) for part in step.parts) + (", …" if number == 4 < len(script) else "")
            trial.note(f"응답 {number} ({step.stop}): {parts}", f"reply {number} ({step.stop}): {parts}")
        if passes:
            trial.note(f"테스트의 통과 여부는 차례로 {passes}", f"the tests pass, in turn: {passes}")
        trial.run(f"outcome = mend(client, {goal!r}, tools, run_tool, run_tests{'' if max_steps is None else f', max_steps={max_steps}'})")
        stage.verify(trial, goal)
        trial.expect("type(outcome).__name__", "Outcome", WRONG_OUTCOME)
        trial.expect("outcome.stop", stop, WRONG_OUTCOME)
        if stop == "passed":
            trial.expect("outcome.text", "".join(script[-1].parts), WRONG_OUTCOME)
