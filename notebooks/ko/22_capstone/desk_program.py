"""Writes the notebook's desk into output/ as a program with tests, and runs them from there."""

import ast
import inspect
import io
import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import agentlib
from agentlib import say, settings
from agentlib.exporting import CannotExport, Listing, is_literal_for, run_pytest, write_unless_edited
from agentlib.languages import set_language


def takes_any_tools(Desk: type) -> bool:
    """The first release's starting code had neither parameter, and answers built on it are still right."""
    return {"tools", "system"} <= inspect.signature(Desk).parameters.keys()


PROGRAM = '''"""{title}"""

{imports}

set_language("{language}")

CUSTOMER = "minji"


{definitions}


def ask_person(name, args):
    try:
        answer = input(f"{{name}} {{args}}  {question} [y/N] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes", "네", "예")


def sendable(messages):
    """{why_sendable}"""
    turns = [(message["role"], blocks_of(message["content"])) for message in plain(messages)]
    answered = [block.get("tool_use_id") for role, blocks in turns for block in blocks]
    questions = [number for number, (role, blocks) in enumerate(turns) if role == "user" and blocks and blocks[0]["type"] != "tool_result"]
    kept = []
    for number, (role, blocks) in enumerate(turns):
        blocks = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        blocks = [block for block in blocks if block["type"] != "tool_use" or block["id"] in answered]
        # {why_no_thinking}
        if number < max(questions, default=0):
            blocks = [block for block in blocks if block["type"] not in ("thinking", "redacted_thinking")]
        # {why_go_on}
        if role == "user" and not blocks:
            blocks = [{{"type": "text", "text": "{go_on}"}}]
        if blocks:
            kept.append({{"role": role, "content": blocks}})
    return kept


def mend_request(request, send):
    """{why_middleware}"""
    return send(request.copy(body={{**request.json, "messages": sendable(request.json["messages"])}}))


def main():
    # {why_utf8}
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stderr.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(description=__doc__)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--live", action="store_true", help="{live_help}")
    model.add_argument("--local", metavar="MODEL", default="", help="{local_help}")
    options = parser.parse_args()
    os.environ["AGENTLIB_LOCAL"] = options.local
    live = options.live or bool(options.local)
    try:
        # {why_no_retries}
        client = agentlib.client(live=live, max_retries=0).with_middleware(mend_request)
        if not live or must_stay_offline():
            print("{offline}")
        print("{how_to_leave}")
        orders = shop.Orders()
        # {how_to_change}
        desk = Desk(client, shop_tools(orders), {approve})
        chat(desk, input)
    except anthropic.AnthropicError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
    print()


if __name__ == "__main__":
    main()
'''
PROGRAM_IMPORTS = ["import argparse", "import os", "import sys", "import anthropic", "import agentlib", "from agentlib import shop", "from agentlib.blocks import blocks_of, plain", "from agentlib.languages import set_language", "from agentlib.settings import must_stay_offline"]
TESTS = '''"""{title}"""

{imports}


@pytest.fixture(name="Desk")
def desk_class():
    """{fixture}"""
    return refund_desk.Desk


@pytest.fixture(autouse=True)
def stay_offline(monkeypatch):
    """{why_offline}"""
    monkeypatch.setenv("AGENTLIB_OFFLINE", "1")


{definitions}
'''


class DeskListing(Listing):
    def statement(self, name, value):
        if {"checks", "story", __name__} & {str(getattr(value, key, None)) for key in ("__name__", "__module__")}:
            raise CannotExport(say("`checks`는 노트북 밖으로 가져갈 수 없습니다. 답에서 빼고 다시 실행하세요.", "`checks` cannot leave the notebook. Take it out of your answers, and run this again."))
        if is_literal_for(repr(value), value):
            return ast.Pass(), f"{name} = {value!r}"
        return super().statement(name, value)

    def fill(self, template, imports, **words):
        return template.format(imports=self.head(imports), definitions=self.body(), **words)


def export(namespace, folder="output"):
    """Write the desk and every `test_...` function of `namespace` to two files in `folder`."""
    program = DeskListing(namespace)
    for name in ("Desk", "shop_tools", "chat", "test_no_pays_nothing", "test_yes_pays_that_order"):
        if name not in namespace:
            raise CannotExport(say(f"`{name}` 이름이 아직 없습니다. 위의 셀을 모두 실행하고 다시 실행하세요.", f"There is no `{name}` yet. Run the cells above, and then this one."))
        if not name.startswith("test_"):
            program.add(name)
    program.add("validated")
    tests = DeskListing(namespace, elsewhere=dict.fromkeys(program.definitions, "refund_desk"))
    tests.seen.add("Desk")
    for name, value in list(namespace.items()):
        if name.startswith("test_") and inspect.isfunction(value):
            tests.add(name)
    files = {
        "refund_desk.py": program.fill(
            PROGRAM,
            PROGRAM_IMPORTS,
            language=agentlib.language(),
            title=say("터미널에서 대화하는 환불 창구.", "A refund desk to chat with in a terminal."),
            # The first release's notebook has no `validated`.
            approve="validated(orders, CUSTOMER, ask_person)" if "validated" in namespace else "ask_person",
            how_to_change=say("다른 일을 맡기려면 그 일의 함수들과 tools=, system=을 넘기세요.", "For another job, pass its functions, with tools= and system=."),
            question=say("승인할까요?", "Approve?"),
            why_sendable=say("API가 보내 놓고도 돌려받지는 않는 것(빈 텍스트, 결과 없는 호출, 지난 thinking)을 뺀 대화.", "The conversation without what the API sends but will not take back: blank text, unanswered calls and old thinking."),
            why_no_thinking=say("thinking 블록은 그 앞의 모든 내용에 묶여 있는데, 끝난 대화는 잘렸을 수 있습니다.", "A thinking block is tied to all before it, and finished turns may have been cut."),
            why_go_on=say("tool_use로 끝난 응답에 호출이 없으면 돌려줄 결과도 없습니다.", "A reply that stops with tool_use and makes no call leaves no results to send."),
            go_on=say("도구 호출이 오지 않았습니다. 계속하세요.", "No tool call arrived. Please go on."),
            why_middleware=say("Desk를 어떻게 썼든, SDK는 모든 요청을 이 함수에 먼저 넘깁니다.", "The SDK passes every request through here, however Desk is written."),
            why_utf8=say("Windows에서는 파이프와 파일의 기본 인코딩이 UTF-8이 아닐 수 있습니다.", "On Windows, a pipe or a file may not be UTF-8 by default."),
            why_no_retries=say("재시도는 Desk가 하므로 SDK의 재시도는 끕니다.", "Desk does the retrying, so the SDK's own retries are off."),
            live_help=say("실제 API를 씁니다. 요금이 듭니다.", "use the real API, which costs money"),
            local_help=say("이 컴퓨터의 Ollama나 llama.cpp 모델을 씁니다. 무료입니다.", "use a model that Ollama or llama.cpp serves here, for free"),
            offline=say("오프라인: Claude가 아니라 시뮬레이션이 답합니다.", "Offline: a simulation answers, not Claude."),
            how_to_leave=say("질문을 입력하세요. 끝내려면 Ctrl+C를 누르세요.", "Type a question. Press Ctrl+C to leave."),
        ),
        "test_refund_desk.py": tests.fill(
            TESTS,
            ["import pytest", "import refund_desk"],
            title=say("refund_desk.py의 테스트. 실행: python -m pytest", "Tests for refund_desk.py. Run them with: python -m pytest"),
            why_offline=say("테스트는 실제 모델을 부르지 않습니다.", "No test reaches a real model."),
            fixture=say("pytest는 매개변수 이름이 Desk인 테스트에 이 값을 넘깁니다.", "pytest passes this to any test that has a parameter named Desk."),
        ),
    }
    Path(folder).mkdir(exist_ok=True)
    for name, text in files.items():
        print(write_unless_edited(Path(folder, name), text, "22_capstone"))
    # Without a file of its own, pytest would take the settings of a project in a folder above.
    if not Path(folder, "pytest.ini").exists():
        Path(folder, "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
    if not takes_any_tools(namespace["Desk"]):
        print(
            say(
                "이 Desk는 쇼핑몰 전용입니다. 다른 일도 맡기려면 초기화 메서드에 tools=None, system=None을 더하고, 값을 받았을 때는 그 값을 요청에 담으세요.",
                "This Desk can serve only the shop. For other jobs, add tools=None and system=None to its initialiser, and send them in each request when they are given.",
            )
        )


def exported(name: str, folder: str) -> Path:
    path = Path(folder, name)
    if not path.exists():
        raise CannotExport(say(f"{path} 파일이 아직 없습니다. `checks.export` 셀을 먼저 실행하세요.", f"There is no {path} yet. Run the `checks.export` cell first."))
    return path.resolve()


@contextmanager
def kept_apart() -> Iterator[None]:
    """A browser has no other process to run the files in, so this one is put back as it was."""
    language = agentlib.language()
    try:
        # Cached bytecode can hide an edit that was made within the same second.
        with settings.offline_only(), patch.dict(os.environ), patch.object(sys, "path", list(sys.path)), patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        set_language(language)
        for name in ("refund_desk", "test_refund_desk"):
            sys.modules.pop(name, None)


def execute(path: Path, name: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = str(path)
    with kept_apart():
        sys.modules["refund_desk"] = module
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def load_program(folder: str = "output") -> ModuleType:
    """Like `import refund_desk`, but it reads the file afresh each time."""
    return execute(exported("refund_desk.py", folder), "refund_desk")


def run_program(lines: Sequence[str], folder: str = "output") -> None:
    """Run the program offline, as if someone typed `lines` and then ended the input."""
    path, waiting = exported("refund_desk.py", folder), [lines] if isinstance(lines, str) else list(lines)
    # The program reconfigures its streams, which a notebook's do not allow.
    keyboard, screen = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="\n") for _ in range(2))

    def type_line(prompt: str = "") -> str:
        print(prompt, end="")
        if not waiting:
            raise EOFError
        print(waiting[0])
        return str(waiting.pop(0))

    try:
        with patch.multiple(sys, argv=[str(path)], stdin=keyboard, stdout=screen, stderr=screen), patch("builtins.input", type_line):
            execute(path, "__main__")
    except SystemExit as stopped:
        print(stopped.code or "", file=screen)
    finally:
        screen.seek(0)
        print(screen.read().rstrip())


def run_tests(folder: str = "output") -> None:
    path = exported("test_refund_desk.py", folder)
    with kept_apart():
        run_pytest(path)


def command_line(words: Sequence[str], search_path: str, powershell: bool) -> str:
    if not powershell:
        return (f"PYTHONPATH={shlex.quote(search_path)} " if search_path else "") + shlex.join(words)

    def quoted(word: str) -> str:
        # PowerShell ends a string at a curly quote too.
        return word if re.fullmatch(r"[a-z-]+", word) else "'" + re.sub("(['‘’])", r"\1\1", word) + "'"

    return (f"$env:PYTHONPATH = {quoted(search_path)}; " if search_path else "") + "& " + " ".join(map(quoted, words))


def terminal_commands(folder: str = "output") -> None:
    """Whole paths, so that neither the terminal's folder nor its own `python` matters."""
    program, tests = (str(exported(name, folder)) for name in ("refund_desk.py", "test_refund_desk.py"))
    if settings.IN_BROWSER:
        print(
            say(
                f"브라우저에는 터미널이 없으니, 파일 목록(파일 → Open… 메뉴)에 있는 이 레슨의 {folder} 폴더에서 두 .py 파일을 오른쪽 클릭으로 내려받아 강좌를 설치한 컴퓨터에서 실행하세요.",
                f"A browser has no terminal, so download the two .py files (choose File → Open…, and right-click them in this lesson's {folder} folder) and run them on a computer where the course is installed.",
            )
        )
        return
    # A course that is not installed was found through sys.path, which a new process does not inherit.
    course = str(Path(agentlib.__file__).resolve().parents[1])
    search_path = course if course in sys.path and "site-packages" not in course else ""
    powershell = sys.platform == "win32"
    shell = " (PowerShell)" if powershell else ""
    for title, words in {say("프로그램", "The program"): [program], say("테스트", "Its tests"): ["-m", "pytest", tests]}.items():
        print(f"{title}{shell}:\n{command_line([sys.executable, *words], search_path, powershell)}\n")
