"""Named mistakes, and how a failed check reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from agentlib.languages import say

if TYPE_CHECKING:
    from agentlib.machinery.steps.recording import Recording


@dataclass(frozen=True)
class Mistake:
    """In each language: what went wrong, then a nudge that does not give the answer.

    Neither mentions an input, so both can be shown when a hidden test fails.
    One that is written in one language is the same in both editions.
    """

    name: str
    ko: tuple[str, str] = ("", "")
    en: tuple[str, str] = ("", "")

    def __post_init__(self) -> None:
        ko, en = ((said, "") if isinstance(said, str) else said for said in (self.ko, self.en))
        object.__setattr__(self, "ko", ko if any(ko) else en)
        object.__setattr__(self, "en", en if any(en) else ko)


class Compared(str):
    """An entry of an example that sets what was expected beside what came. As a string, it is the plain form."""

    subject: str
    expected: str
    actual: str

    @classmethod
    def of(cls, subject: str, expected: str, actual: str) -> "Compared":
        wanted, got = say("기대한 값", "expected") + f" {expected}", say("실제 값", "got") + f" {actual}"
        line = f"{subject}    {wanted}    {got}"
        made = cls(line if len(line) <= 90 else f"{subject}\n    {wanted}\n    {got}")
        made.subject, made.expected, made.actual = subject, str(expected), str(actual)
        return made


class Remark(str):
    """An entry of an example that is a sentence, not code."""


class Fact(NamedTuple):
    """A sentence, and the lines of the learner's that it is about."""

    sentence: str
    lines: Sequence[str] = ()


class CheckFailed(AssertionError):
    """`str()` is the mistake alone, for graders. The notebook also shows the example."""

    mark = "✗"
    # The exception behind the failure, if there was one.
    error: BaseException | None = None
    # The run of the example, if someone is there to step through it.
    steps: "Recording | None" = None
    # What is certain about the learner's code. It is shown before the nudge, which is only likely.
    facts: Sequence[Fact] = ()

    def __init__(self, mistake: Mistake, example: Sequence[str] = ()) -> None:
        self.mistake = mistake
        self.example = list(example)
        self.what, self.nudge = say(mistake.ko, mistake.en)
        super().__init__(f"[{mistake.name}] {self.what}\n{self.nudge}")

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of a traceback through library code.
        example = [f"    {line}" for entry in self.example for line in entry.splitlines()]
        facts = [line for fact in self.facts for line in [f"  {fact.sentence}", *(f"    {x}" for x in fact.lines)]]
        return [f"{self.mark} {self.what}", *example, *facts, f"  {self.nudge}"]


class HiddenTestFailed(CheckFailed):
    """Its example is for the instructor: feedback leaves it out."""


class NotAttempted(CheckFailed):
    mark = "○"

    def _render_traceback_(self) -> list[str]:
        return [f"{self.mark} {self.what} {self.nudge}"]


NO_CODE = Mistake(
    "not_attempted",
    ko=("아직 풀지 않았습니다.", "`raise NotImplementedError()`를 지우고 코드를 쓴 뒤, 그 셀을 실행하세요."),
    en=("Not attempted yet.", "Replace `raise NotImplementedError()` with your code, and run that cell."),
)
STOPS_AT_RAISE = Mistake(
    "not_attempted",
    ko=("아직 `raise NotImplementedError()`에서 멈춥니다.", "그 자리에 코드를 쓰세요. 이미 썼다면 그 줄만 지우세요."),
    en=(
        "It still stops at `raise NotImplementedError()`.",
        "Put your code in its place, or if you have written it, delete that line.",
    ),
)
LEFT_RAISE = Mistake(
    "raise_left_in",
    ko=("코드는 썼지만 `raise NotImplementedError()`가 남아 있습니다.", "그 줄을 지우고 답 셀을 다시 실행하세요."),
    en=(
        "You have written code, but `raise NotImplementedError()` is still there.",
        "Delete that line, and run the answer cell again.",
    ),
)
NO_ANSWER = Mistake(
    "not_attempted",
    ko=("아직 풀지 않았습니다.", "`...` 자리에 답을 쓴 뒤, 그 셀을 실행하세요."),
    en=("Not attempted yet.", "Replace each `...` with your answer, and run that cell."),
)
CRASHED = Mistake(
    "crashed",
    ko=(
        "코드를 실행하다가 오류가 났습니다.",
        "오류가 난 줄에서 각 이름에 어떤 값이 들어 있는지 출력해 보세요.",
    ),
    en=("Your code raised an error.", "Print what each name holds on the line where it happened."),
)
ENDLESS_LOOP = Mistake(
    "endless_loop",
    ko=("코드가 끝나지 않아 검사를 멈췄습니다.", "한 바퀴 돌 때마다 무엇이 달라져야 반복이 끝날까요?"),
    en=(
        "Your code did not end, so the check stopped it.",
        "What must change on each pass for the loop to end?",
    ),
)
PRINTED = Mistake(
    "printed_not_returned",
    ko=(
        "값을 반환하지 않고 출력했습니다.",
        "`print`는 화면에 보여 줄 뿐입니다. 호출한 쪽은 `None`을 받습니다.",
    ),
    en=("The value was printed, not returned.", "`print` only shows a value. The caller still gets `None`."),
)
NO_RETURN = Mistake(
    "no_return",
    ko=("호출한 결과가 `None`입니다.", "이 경우에 코드가 지나가는 길은 `return`으로 끝나나요?"),
    en=("The call gave back `None`.", "Does the path that your code takes here end in a `return`?"),
)
NO_SELF = Mistake(
    "no_self",
    ko=("메서드에 `self`를 받을 자리가 없습니다.", "파이썬은 점 앞의 객체를 첫 번째 인자로 넘깁니다."),
    en=(
        "A method has no place for `self`.",
        "Python passes the object before the dot as the first argument.",
    ),
)
MISSPELT_INIT = Mistake(
    "misspelt_init",
    ko=(
        "파이썬이 초기화 메서드를 찾지 못했습니다.",
        "철자와 들여쓰기를 보세요. 밑줄은 앞뒤에 두 개씩입니다.",
    ),
    en=(
        "Python found no initialiser.",
        "Check its spelling and indentation. It has two underscores on each side.",
    ),
)
OUTSIDE_CLASS = Mistake(
    "outside_class",
    ko=("메서드가 클래스 밖에 있습니다.", "그 `def` 줄과 본문을 모두 네 칸 더 들여 쓰고, 답 셀을 다시 실행하세요."),
    en=(
        "A method stands outside its class.",
        "Indent that `def` and its body by four more spaces, and run the answer cell again.",
    ),
)
WRONG_SHAPE = Mistake(
    "wrong_shape",
    ko=("답의 형태가 문제에서 요구한 것과 다릅니다.", "자료형과 이름을 문제의 설명과 비교해 보세요."),
    en=(
        "Your answer does not have the shape that the task asks for.",
        "Compare its types and names with the task.",
    ),
)
