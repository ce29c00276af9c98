"""What the grader sends to a student's process, and what comes back."""

import ast
import marshal
import zlib
from dataclasses import dataclass, field
from types import CodeType
from typing import BinaryIO, Literal, NamedTuple

from autograde.notebook.verdict import Verdict

Role = Literal["course", "answer", "own", "test"]
# What the place where code runs can deny it.
Lack = Literal[
    "module", "file", "permission", "network", "file size", "disk", "memory", "magic", "input", "variable", "processes"
]
Stop = Literal["time", "asleep", "memory", "processes", "died", "tampered", "abandoned"]
# A cell's statements, and its last expression if it ends with one.
Compiled = tuple[CodeType, CodeType | None]


class Step(NamedTuple):
    """One cell to run. `names` are those that a course cell binds, an answer defines, or a test takes as answers."""

    source: str
    role: Role = "own"
    names: tuple[str, ...] = ()
    compiled: Compiled | None = None
    exercise: str = ""
    visible_lines: int = 0


@dataclass
class Error:
    name: str
    text: str
    lines: list[str]


@dataclass
class Response:
    """`lack` names what the surroundings denied the code, and `rebound` an answer that a later cell replaced."""

    printed: str = ""
    value: str | None = None
    error: Error | None = None
    verdict: Verdict | None = None
    lack: tuple[Lack, str] | None = None
    rebound: str = ""
    tampered: bool = False
    warned: str = ""

    @property
    def met_endless_loop(self) -> bool:
        return bool(self.verdict and self.verdict.mistake and self.verdict.mistake.name == "endless_loop")


@dataclass
class Run:
    """Both are keyed as the steps were."""

    replies: dict[int, Response] = field(default_factory=dict)
    stops: dict[int, Stop] = field(default_factory=dict)


@dataclass
class Hello:
    pid: int
    protections: list[str] = field(default_factory=list)
    problem: str = ""


def file_name(source: str) -> str:
    return f"<cell-{zlib.crc32(source.encode('utf-8', 'replace')):08x}>"


def compile_cell(source: str, flags: int = 0) -> Compiled:
    name = file_name(source)
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree = ast.parse(source, name)
    last = None
    if tree.body and isinstance(ending := tree.body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        tree.body.pop()
        last = compile(ast.Expression(ending.value), name, "eval", flags, dont_inherit=True)
    return compile(tree, name, "exec", flags, dont_inherit=True), last


def pack(request: str | tuple | None) -> bytes:
    """Requests are marshalled, to carry compiled code. Replies are not trusted, so they are lines of JSON."""
    data = marshal.dumps(request)
    return len(data).to_bytes(4, "big") + data


def unpack(stream: BinaryIO) -> str | tuple | None:
    """Raises EOFError once the grader has gone."""
    return marshal.loads(stream.read(int.from_bytes(stream.read(4), "big")))
