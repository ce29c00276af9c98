"""What each run of `agentlib.stuck` shows: first something to work out, and then the answer, a piece more each time."""

import builtins
import sys
from html import escape
from typing import Any

from agentlib.checking import Mistake
from agentlib.languages import language, say
from agentlib.machinery.steps.drawing import draw
from agentlib.machinery.steps.snippet import record
from agentlib.pictures.canvas import BLUE
from agentlib.pictures.cards import card, code_block, sentence
from autograde import CourseError
from autograde.notebook import names
from autograde.notebook.answer_key import Portion, Solution, shuffled
from course.student.puzzle import puzzle

# As HTML, and as text.
Shown = tuple[str, str]


def step_of(answer: Solution, title: str, asked_before: int, notebook: dict[str, Any]) -> Shown:
    """`notebook` has the learner's names, which a prediction's code may need."""
    has_opening = bool(answer.puzzles or answer.runs)
    if has_opening and not asked_before:
        parts = _puzzles(answer) if answer.puzzles else _runs(answer, notebook)
        ko = "그래도 막히면 이 셀을 다시 실행하세요. 답을 조금씩 보여 줍니다."
        parts.append(_said(ko, "Still stuck? Run this cell again for the answer, a little at a time."))
    else:
        parts = _pieces(answer, min(asked_before + (not has_opening), len(answer.pieces)))
    return card(BLUE, title, *(html for html, _ in parts)), "\n".join([title, *(text for _, text in parts if text)])


def _said(ko: str, en: str) -> Shown:
    return sentence(say(ko, en)), say(ko, en)


def _code(text: str) -> Shown:
    return code_block(escape(text.strip("\n"))), text.strip("\n")


def _folded(label: str, html: str) -> str:
    summary = f'<summary style="cursor:pointer;padding:3px 0">{sentence(label)}</summary>'
    return f'<details class="agentlib-fold">{summary}{html}</details>'


def _puzzles(answer: Solution) -> list[Shown]:
    ko = "모범 답안의 코드를 섞어 놓았습니다. 순서대로 놓아 보세요. 들여쓰기는 이미 맞습니다."
    parts = [_said(ko, "Here is the model answer, shuffled. Put it in order. The indents are already right.")]
    for number, rows in enumerate(answer.puzzles, 1):
        if (count := len(answer.puzzles)) > 1:
            parts.append(_said(f"{count}개 묶음 중 {number}번째", f"Part {number} of {count}"))
        listed = (f"{place:>2}  " + row.replace("\n", "\n    ") for place, row in enumerate(shuffled(rows), 1))
        parts.append((puzzle(rows), "\n".join(listed)))
    return parts


def _runs(answer: Solution, notebook: dict[str, Any]) -> list[Shown]:
    ko = "문제의 코드를 한 단계씩 따라가 보세요. 넘기기 전에 무엇이 바뀔지 먼저 말해 보세요."
    parts = [_said(ko, "Step through the task's code. Before each step, say what you expect to change.")]
    for label, code in answer.runs.items():
        if missing := ", ".join(sorted(names.used(code) - notebook.keys() - vars(builtins).keys())):
            raise CourseError(
                say(
                    f"문제의 코드에 필요한 이름(`{missing}`)이 아직 없습니다. 이 문제 위의 셀을 모두 실행한 뒤 이 셀을 다시 실행하세요.",
                    f"The task's code needs `{missing}`, which is not defined yet. Run the cells above the exercise, and then this one.",
                )
            )
        try:
            html, text = draw(record(code, notebook))
        except SyntaxError:  # An instructor's task may only sketch its code.
            html, text = _code(code)
        parts.append((_folded(f"`{label}`", html), f"{label}\n{text}") if label else (html, text))
    return parts


def _pieces(answer: Solution, count: int) -> list[Shown]:
    total = len(answer.pieces)
    parts = [_said(f"모범 답안 ({count}/{total})", f"The model answer ({count} of {total})")]
    if answer.kind == "written":
        ko = "여러 답 가운데 하나일 뿐입니다. 채점 기준의 어느 항목에 답하는지 살펴보고, 자기 예와 자기 말로 쓰세요."
        en = "It is one answer among many. See which point of the rubric each part meets, and then use your own example and words."
        parts.append(_said(ko, en))
    for piece in answer.pieces[:count]:
        quoted = f'<div style="white-space:pre-wrap;border-left:3px solid #8888;padding-left:8px">{sentence(piece.text)}</div>'
        parts.append((quoted, piece.text) if answer.kind == "written" else _code(piece.text))
        parts += [(sentence(reason), f"  → {reason}") for reason in _reasons(piece)]
    if count < total:
        ko = "여기서부터 직접 이어 보세요. 더 보려면 이 셀을 다시 실행하세요."
        parts.append(_said(ko, "Try to go on from here yourself. For more, run this cell again."))
    elif answer.kind != "written":
        ko = "여기까지가 답 전체입니다. 답 셀에 직접 입력하고 검사를 실행하세요."
        parts.append(_said(ko, "That is the whole answer. Type it into the answer cell, and run the check."))
        html, text = _code(answer.text)
        parts.append((_folded(say("한꺼번에 보기", "All in one piece"), html), text))
    if answer.puzzles:
        again = "".join(html for html, _ in _puzzles(answer))
        parts.append((_folded(say("섞인 코드 다시 보기", "The shuffled code again"), again), ""))
    return parts


def _reasons(piece: Portion) -> list[str]:
    """For a choice, the lesson's checks already say what is wrong with the others."""
    declared = vars(sys.modules["checks"]).values() if "checks" in sys.modules else []
    mistakes = {value.name: value for value in declared if isinstance(value, Mistake)}
    reasons = [piece.reason.get(language()) or next(iter(piece.reason.values()))] if piece.reason else []
    for value, name in piece.ruled_out.items():
        if mistake := mistakes.get(name):
            why = " ".join(say(mistake.ko, mistake.en))
            reasons.append(say(f"답이 `{value}`였다면: {why}", f"If you said `{value}`: {why}"))
    return reasons
