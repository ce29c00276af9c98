"""`course marks`: marking by hand, in a workbook that assistants can divide."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from agentlib.languages import say
from autograde import CourseError, files
from autograde.notebook.lesson import lesson_among
from autograde.views.screen import section, tell
from course.commands.declaring import LESSON, Argument, command, flag
from course.commands.loading import quickly

if TYPE_CHECKING:
    from autograde.classroom.folder import Classroom
    from autograde.classroom.mark_book import MarkBook
    from autograde.grading.hand_marks import HandMarks
    from autograde.scores.settling import Settled


@command(
    "marks",
    "직접 채점할 답을 엑셀 파일로 내보내고, 채운 파일을 읽습니다",
    "write the answers that wait for a mark to a workbook, or read one back",
    LESSON,
    Argument("sheets", "채운 파일(.xlsx나 CSV)", "filled in; .xlsx or CSV", metavar="FILE", nargs="*", type=Path),
    Argument(
        "--all",
        "모든 학생의 모든 문제를 내보냅니다. 지필 시험이나 이의 신청에 씁니다",
        "write every exercise of every student, for a paper exam or an appeal",
        dest="everything",
        action="store_true",
    ),
    flag(
        "--overwrite",
        "이미 저장된 점수와 의견도 바꿉니다. none이라고 적은 칸은 취소합니다",
        "replace marks and comments that are stored; a cell that says none takes one back",
    ),
)
def marks(lesson: str, sheets: list[Path], everything: bool, overwrite: bool) -> int:
    if overwrite and not sheets:
        raise CourseError(
            say(
                "--overwrite는 채운 파일을 읽을 때만 씁니다. 그 파일을 지정하세요.",
                "--overwrite is for reading a filled sheet. Name the file.",
            )
        )
    with quickly():
        from autograde.classroom.folder import class_around
        from autograde.classroom.gradebook import notebooks_by_assignment, open_gradebook
        from autograde.grading import hand_marks
        from autograde.lms.marked_rows import read_marked_rows
        from autograde.transaction import finish_with_feedback, renew_reports
        from autograde.views import summary

    classroom = class_around(Path.cwd())
    with open_gradebook(classroom) as gradebook:
        notebooks = notebooks_by_assignment(gradebook)
    name = lesson if lesson in notebooks else lesson_among(sorted(notebooks), lesson)
    rows = [row for path in sheets for row in read_marked_rows(path)]
    hand_marks.require_this_assignment(name, list(notebooks), rows)
    with _open(classroom, name, notebooks[name]) as book:
        if not sheets:
            return _write(book, everything)
        found = hand_marks.judge(book, rows, overwrite)
        hand_marks.store(book, found)
        book.sheets.read = sorted({*book.sheets.read, *map(_digest, sheets)})
        book.save([])
        if book.ledger:
            settled = finish_with_feedback(book.ledger)
            lines = [*summary.changes(book.ledger, settled), *_stored(found), *_left(found, settled)]
        else:
            book.notebooks[0].gradebook.commit()
            lines = _stored(found)
    lines += renew_reports(book.ledger) if book.ledger else []
    problems = [settled.problem] if book.ledger else []
    if count := len(found.refused):
        lines += [say(f"저장하지 않음 ({count}):", f"Not stored ({count}):"), *(f"  {line}" for line in found.refused)]
        problems.append(
            say(
                f"{count}행을 저장하지 않았습니다. 그 행을 고친 뒤 파일을 다시 읽으세요.",
                f"{count} row(s) were not stored. Correct them, and read the file again.",
            )
        )
    return tell(lines, " ".join(filter(None, problems)))


@contextmanager
def _open(classroom: "Classroom", name: str, notebooks: list[str]) -> Iterator["MarkBook"]:
    from autograde.classroom.gradebook import LessonGradebook, open_gradebook
    from autograde.classroom.ledger import require_points
    from autograde.classroom.mark_book import MarkBook, MarkedNotebook
    from autograde.transaction import open_ledger
    from autograde.views.outline import outline_of

    if name in notebooks:
        with open_ledger(classroom, name) as ledger:
            require_points(name, ledger.gradebook.points)
            yield MarkBook(classroom, name, [MarkedNotebook(ledger.gradebook, outline_of(classroom, name))], ledger)
        return
    with classroom.locked(), open_gradebook(classroom) as gradebook:
        parts = [
            MarkedNotebook(
                LessonGradebook(gradebook, name, notebook),
                outline_of(classroom, name, notebook),
                f"{notebook}/" if len(notebooks) > 1 else "",
            )
            for notebook in notebooks
        ]
        require_points(name, {cell: most for part in parts for cell, most in part.gradebook.points.items()})
        yield MarkBook(classroom, name, parts, None)


def _write(book: "MarkBook", everything: bool) -> int:
    from autograde.classroom import pasting
    from autograde.transaction import finish
    from autograde.views.marks_sheet import marks_workbook, sheet_path
    from autograde.views.score_csv import require_writable

    path, answers = sheet_path(book.classroom, book.name), book.to_mark(everything)
    shown = path.relative_to(book.classroom.root).as_posix()
    read_it = pasting.command("marks", book.ledger.short_name if book.ledger else book.name, shown)
    require_writable(path)
    lines = _set_aside(book, path, shown, read_it) if path.exists() else []
    data = marks_workbook(book, answers, with_stored=everything)
    book.save(answers)
    finish(book.ledger, reporting=False) if book.ledger else book.notebooks[0].gradebook.commit()
    files.write_whole(path, data)
    if answers:
        lines += [
            say(
                f"{shown}에 답 {len(answers)}개를 적었습니다. 채점 기준은 rubric 시트에 있습니다.",
                f"Wrote {len(answers)} answer(s) to {shown}, with the rubric on its second tab.",
            ),
            say("mark와 comment 열을 채운 뒤:", "Fill in mark and comment, then:"),
            f"  {read_it}",
        ]
    elif everything:
        lines.append(
            say(
                "이 수업에는 아직 학생이 없습니다. course grade에 --roster로 명단을 주세요.",
                "The class has no students yet. Give course grade a --roster.",
            )
        )
    else:
        lines.append(
            say(
                "채점을 기다리는 답이 없습니다. 모든 학생의 모든 문제를 내보내려면 --all을 쓰세요.",
                "No answer waits for a mark. --all writes every exercise of every student.",
            )
        )
    return tell(lines)


def _set_aside(book: "MarkBook", path: Path, shown: str, read_it: str) -> list[str]:
    """Raises if the workbook that is there has marks that were never read. Otherwise it keeps a copy."""
    from autograde.grading.hand_marks import judge
    from autograde.lms.marked_rows import read_marked_rows

    rows, digest = read_marked_rows(path), _digest(path)
    found = judge(book, rows)
    if (found.marks or found.comments or found.refused) and digest not in book.sheets.read:
        raise CourseError(
            say(
                f"{shown}에 아직 읽지 않은 점수나 의견이 있어 덮어쓰지 않았습니다. 파일을 다른 곳으로 옮기거나 먼저 읽으세요: {read_it}",
                f"{shown} holds marks or comments that have not been read, so it was left as it is. Move it away, or read it first: {read_it}",
            )
        )
    copy = f"replaced/marks/{digest[:8]}-{path.name}"
    files.write_whole(book.classroom.root / copy, path.read_bytes())
    return [say(f"이전 파일은 {copy}에 있습니다.", f"The earlier workbook is now {copy}.")] if rows else []


def _stored(found: "HandMarks") -> list[str]:
    from autograde.lms.tables import as_number

    replaced = [
        f"{answer.student}, {answer.name}: {as_number(answer.mark)} → {as_number(mark) or 'none'}"
        for answer, mark in found.marks.items()
        if answer.mark not in (None, mark)
    ]
    stored = say(
        f"점수 {len(found.marks)}개와 의견 {len(found.comments)}개를 저장했습니다.",
        f"Stored {len(found.marks)} mark(s) and {len(found.comments)} comment(s).",
    )
    known = say(f" 점수 {found.known}개는 이미 저장되어 있습니다.", f" {found.known} mark(s) were stored already.")
    return [*section(say("바꾼 점수", "Marks replaced"), replaced), stored + (known if found.known else "")]


def _left(found: "HandMarks", settled: "Settled") -> list[str]:
    marked = {answer.student.id for answer in found.marks}
    unscored = [str(s.student) for s in settled.standings if s.student.id in marked and s.status == "unreadable"]
    heading = say(
        "파일을 읽을 수 없어, 모든 문제를 채점해야 점수가 나오는 학생",
        "With an unreadable file, and so no score until every exercise is marked",
    )
    count = sum(standing.unmarked for standing in settled.standings)
    waiting = say(f"답 {count}개가 아직 채점을 기다립니다.", f"{count} answer(s) still wait for a mark.")
    return [*section(heading, unscored), *([waiting] if count else [])]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
