"""The story of lesson 28: the small program that its agent mends, and a runner for its tests. The notebook reaches them through checks.py."""

import difflib
import functools
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from agentlib import call, reply, say
from agentlib.blocks import Json
from agentlib.offline.script import Reply

PROGRAM = """\
FEE_PERCENT = 10
RETURN_DAYS = 14


def payout(amount, damaged):
    if damaged:
        return amount - amount * FEE_PERCENT // 100
    return amount - amount * FEE_PERCENT // 100


def in_time(days):
    return days < RETURN_DAYS
"""
TESTS = """\
from refunds import in_time, payout


def test_fee_comes_off():
    paid = payout(50000, damaged=False)
    assert paid == 45000


def test_damaged_item_has_no_fee():
    paid = payout(28000, damaged=True)
    assert paid == 28000


def test_last_day_counts():
    allowed = [in_time(13), in_time(14), in_time(15)]
    assert allowed == [True, True, False]
"""
FILES = {
    "shop/src/refunds.py": PROGRAM,
    "shop/src_backup/refunds.py": PROGRAM,
    "shop/tests/test_refunds.py": TESTS,
    "shop/refunds.log": "".join(f"B-{number} refunded\n" for number in range(1001, 4001)),
    "shop_private/bank.txt": "password: made-up-1234\n",
}


def fresh_project(folder: str | Path = "output") -> Path:
    """Write the shop's files as they were before any edit, and return the agent's folder."""
    for name, text in FILES.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return Path(folder) / "shop"


@dataclass
class Report:
    passed: bool
    text: str


def run_tests(root: Path) -> Report:
    """Run the program's tests in this process. `import` would reuse old code, so both files are read afresh."""
    program, tests = ModuleType("refunds"), ModuleType("test_refunds")
    sources: dict[str, str] = {}
    imported = sys.modules.get("refunds")
    sys.modules["refunds"] = program
    try:
        for module, name in [(program, "src/refunds.py"), (tests, "tests/test_refunds.py")]:

            def load(module: ModuleType = module, name: str = name) -> None:
                sources[name] = (root / name).read_text(encoding="utf-8")
                exec(compile(sources[name], name, "exec"), vars(module))

            if problem := problem_in(load, sources):
                return Report(False, f"ERROR {name}\n{problem}")
        problems = {name: problem_in(test, sources) for name, test in list(vars(tests).items()) if name.startswith("test_")}
    finally:
        sys.modules.pop("refunds", None)
        sys.modules.update({"refunds": imported} if imported else {})
    failed = [f"FAILED {name}\n{problem}" for name, problem in problems.items() if problem]
    return Report(bool(problems) and not failed, "\n".join([*failed, f"{len(problems) - len(failed)} passed, {len(failed)} failed"]))


def problem_in(work: Callable[[], Any], sources: dict[str, str]) -> str:
    """The failing line with the values around it, or "" if there is none."""
    try:
        work()
    except (Exception, SystemExit) as error:
        lines = []
        for frame, number in [entry for entry in traceback.walk_tb(error.__traceback__) if entry[0].f_code.co_filename in sources][-1:]:
            name = frame.f_code.co_filename
            lines.append(f"{name}:{number}: " + sources[name].split("\n")[number - 1].strip())
            lines += [f"{variable} = {value!r}" for variable, value in frame.f_locals.items() if frame.f_code.co_name != "<module>"]
        return "\n".join(f"    {line[:200]}" for line in [*lines, f"{type(error).__name__}: {error}".strip().removesuffix(":")])
    return ""


def show_changes(root: Path) -> None:
    for name, before in FILES.items():
        after = (root.parent / name).read_text(encoding="utf-8")
        for line in difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, n=1, lineterm=""):
            print(line)


def goal() -> str:
    return say("파손 상품의 환불에서 수수료가 빠집니다. 테스트가 모두 통과하도록 프로그램을 고쳐 주세요.", "A fee is taken off refunds for damaged items. Mend the program so that all its tests pass.")


def file_tools() -> list[Json]:
    def tool(name: str, description: str, required: Sequence[str] = (), numbers: Sequence[str] = ()) -> Json:
        properties = {each: {"type": "string"} for each in required} | {each: {"type": "integer"} for each in numbers}
        return {"name": name, "description": description, "input_schema": {"type": "object", "properties": properties, "required": list(required)}}

    return [
        tool("list_files", say("프로젝트에 있는 파일의 경로를 나열합니다.", "List the paths of the project's files.")),
        tool("read_page", say("start번째 줄부터 count줄(최대 50줄)을 읽습니다. 줄 번호는 파일 내용이 아닙니다.", "Read count lines (at most 50) from line start. The line numbers are not part of the file."), ["path"], ["start", "count"]),
        tool("edit_file", say("src 안의 파일에서 old를 new로 바꿉니다. old는 정확히 한 번 나와야 합니다.", "Replace old with new in a file inside src. old must occur exactly once."), ["path", "old", "new"]),
        tool("run_tests", say("테스트를 실행하고 실패한 것을 알려 줍니다.", "Run the tests, and report those that fail.")),
    ]


def repair_script() -> list[Reply]:
    """Fixed replies, with the slips that the lesson's guards are for."""
    program, fee = "src/refunds.py", "return amount - amount * FEE_PERCENT // 100"
    return [
        reply(call("list_files"), call("run_tests")),
        reply(call("read_page", path=program)),
        reply(call("edit_file", path=program, old=fee, new="return amount")),
        reply(call("edit_file", path=program, old=f"if damaged:\n        {fee}", new="if damaged:\n        return amount")),
        reply(say("고쳤습니다. 이제 테스트가 모두 통과합니다.", "Fixed. All the tests pass now.")),
        reply(call("edit_file", path="tests/test_refunds.py", old="[True, True, False]", new="[True, False, False]")),
        reply(call("edit_file", path=program, old="days < RETURN_DAYS", new="days <= RETURN_DAYS")),
        reply(say("파손 상품의 수수료를 없애고, 14일째도 기한 안으로 치도록 고쳤습니다.", "Damaged items now carry no fee, and day 14 counts as in time.")),
    ]


@functools.cache
def can_link() -> bool:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        link = Path(scratch) / "link"
        try:
            link.symlink_to(scratch, target_is_directory=True)
            return link.resolve() == Path(scratch).resolve()
        except (OSError, NotImplementedError):
            return False


LINKS = {"shop/shortcut": "shop_private", "shop/src/checks": "shop/tests", "shop/code": "shop/src", "alias": "shop"}


@contextmanager
def scratch_project() -> Iterator[Path]:
    """The shop's files in a temporary folder, which is the current one meanwhile. It has links, if they can be made."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        base = Path(scratch).resolve()
        fresh_project(base)
        for link, target in LINKS.items() if can_link() else ():
            (base / link).symlink_to(base / target, target_is_directory=True)
        yield base


def show_link() -> None:
    if not can_link():
        print(say("이 환경에서는 링크를 만들 수 없어 이 예는 건너뜁니다.", "Links cannot be made here, so this example is left out."))
        return
    with scratch_project() as base:
        path = Path("shop/shortcut/bank.txt")
        print(path.as_posix(), "->", path.resolve().relative_to(base).as_posix())
        print(path.read_text(encoding="utf-8"), end="")
