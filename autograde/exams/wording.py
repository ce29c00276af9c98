"""What a paper says. It names no family, and its code needs only Python."""

import ast
import re
import textwrap
from dataclasses import replace

from agentlib.languages import Phrase
from autograde.exams.exam import Exam, Slot
from autograde.questions.question import Example, Question

HEADING = re.compile(r"\s*## (?:문제|Question) (\d+)\b")
NOTHING_GIVEN = "pass"
HOW_TO_SIT = Phrase(
    """\
- 답은 문제마다 있는 답 셀에 쓰세요. `...`은 값으로 바꾸고, 코드는 완성하거나 고칩니다. 이름은 바꾸지 마세요.
- 파이썬만 있으면 됩니다. 문제끼리 같은 이름을 쓰기도 하니, 앞 문제로 돌아가면 그 문제의 첫 셀부터 다시 실행하세요.
- 코드는 예제와 다른 입력으로 채점합니다. 문제에 적힌 조건을 모두 지키세요. 부분 점수가 있는 문제도 있습니다.
- 답 셀은 모두 한 번씩 실행해서 오류가 없는지 확인하세요. 다 풀면 **저장한 뒤** 이 파일을 제출합니다.""",
    """\
- Write in each question's answer cell: put a value in place of each `...`, or complete or mend the code. Keep the names.
- You need only Python. Questions may use the same names, so when you go back to one, run it again from its first cell.
- Code is graded on other inputs than the examples, so do all that the task says. Some questions give partial credit.
- Run each answer cell once, to see that it has no error. Then **save**, and hand in this file.""",
)


def heading_of(slot: Slot) -> Phrase:
    points = f"{slot.points} point{'s' * (slot.points != 1)}"
    return Phrase(f"문제 {slot.number} ({slot.points}점)", f"Question {slot.number} ({points})")


def facts_of(exam: Exam) -> Phrase:
    count = len(exam.slots)
    return Phrase(
        f"{count}문제 · {exam.points}점 · {exam.minutes}분",
        f"{count} question{'s' * (count != 1)} · {exam.points} points · {exam.minutes} minutes",
    )


def cover_of(exam: Exam, version: str) -> Phrase:
    facts = facts_of(exam)
    return Phrase(
        f"# {exam.name}\n\n**시험지 {version}** · {facts.ko} · 시험 코드 {exam.code}\n\n{HOW_TO_SIT.ko}",
        f"# {exam.name}\n\n**Version {version}** · {facts.en} · exam code {exam.code}\n\n{HOW_TO_SIT.en}",
    )


def task_of(slot: Slot, question: Question) -> Phrase:
    """The examples have a cell of their own."""
    heading, bare = heading_of(slot), replace(question, examples=[])
    return Phrase(f"## {heading.ko}\n\n{bare.statement('ko')}", f"## {heading.en}\n\n{bare.statement('en')}")


def trial_of(question: Question) -> Phrase:
    if not question.examples:
        return Phrase("", "")
    examples = "\n\n".join(map(_printing, question.examples))
    return Phrase(
        f"# 예제입니다. 답 셀을 실행한 뒤 이 셀을 실행해서 → 뒤의 결과와 비교하세요.\n{examples}",
        f"# Examples. Run your answer, then this cell, and compare with what follows each →.\n{examples}",
    )


def _printing(example: Example) -> str:
    tree = ast.parse(source := example.expression.strip(), mode="eval").body
    # Without a comment, and in brackets if it is a tuple that has none.
    bare = ast.get_source_segment(source, tree)
    line = f"print(repr({f'({bare})' if isinstance(tree, ast.Tuple) else bare}))"
    if example.raises:
        tried = textwrap.indent(line, "    ")
        line = f'try:\n{tried}\nexcept Exception as error:\n    print("raise", type(error).__name__)'
    return f"{example.setup}\n{line}  # → {'raise ' * example.raises}{example.expected}".lstrip("\n")
