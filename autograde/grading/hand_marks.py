"""`course marks LESSON FILE`: stores the rows of a marks sheet that are certain, and says why not of the others."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from agentlib.languages import say
from autograde import CourseError, files
from autograde.classroom.gradebook import AutomaticScores
from autograde.classroom.mark_book import AnswerToMark, MarkBook
from autograde.classroom.record import ON_PAPER
from autograde.lms.directory import Directory, bare
from autograde.lms.headings import squeeze
from autograde.lms.marked_rows import MarkedRow, read_mark
from autograde.lms.tables import as_number, read_number, tidy
from autograde.notebook.cells import notebook_of
from autograde.notebook.lesson import notebook_path

TAKE_BACK = "none"
FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|ERROR!)")


class NotStored(Exception):
    def __init__(self, ko: str, en: str) -> None:
        super().__init__(say(ko, en))


@dataclass
class HandMarks:
    """What is new in some sheets. A mark of None, or an empty comment, takes the stored one back."""

    marks: dict[AnswerToMark, float | None] = field(default_factory=dict)
    comments: dict[AnswerToMark, str] = field(default_factory=dict)
    known: int = 0
    refused: list[str] = field(default_factory=list)

    def refuse(self, row: MarkedRow, reason: NotStored) -> None:
        self.refused.append(f"{row.place} ({', '.join(filter(None, [row.student[:40], row.exercise[:60]]))}): {reason}")


def judge(book: MarkBook, rows: list[MarkedRow], overwrite: bool = False) -> HandMarks:
    """Nothing is stored yet."""
    found, directory = HandMarks(), Directory(book.students.values())
    by_answer: dict[AnswerToMark, list[MarkedRow]] = defaultdict(list)
    for row in rows:
        try:
            answer = _answer_for(row, book, directory)
            _require_the_same_answer(row, answer, book, overwrite)
            _mark_in(row, answer, overwrite)
            by_answer[answer].append(row)
        except NotStored as reason:
            found.refuse(row, reason)
    # The tests of one exercise share its comment.
    commented: dict[tuple[str, str, str], list[tuple[MarkedRow, AnswerToMark, bool]]] = defaultdict(list)
    for answer, group in by_answer.items():
        is_seen = any(_is_seen(row, answer, book) for row in group)
        may_replace = overwrite or (answer.is_outlived and is_seen)
        try:
            _take_mark(found, answer, {_mark_in(row, answer, overwrite) for row in group if row.mark}, may_replace)
        except NotStored as reason:
            for row in group:
                found.refuse(row, reason)
            continue
        key = answer.student.id, answer.notebook.prefix, answer.exercise
        commented[key] += [(row, answer, may_replace) for row in group if row.comment]
    for (row, answer, may_replace), *others in filter(None, commented.values()):
        text = "\n".join(dict.fromkeys([row.comment, *(other.comment for other, _, _ in others)]))
        try:
            _take_comment(found, answer, "" if overwrite and text.lower() == TAKE_BACK else text, may_replace)
        except NotStored as reason:
            found.refuse(row, reason)
    return found


def store(book: MarkBook, found: HandMarks) -> None:
    """As Formgrader does. The caller commits."""
    new = {answer.student.id for answer in [*found.marks, *found.comments] if not answer.grade}
    if ledger := book.ledger:
        ledger.gradebook.store({id: AutomaticScores(dict.fromkeys(ledger.gradebook.points)) for id in new})
        for answer, mark in found.marks.items():
            _note_paper(book, answer, mark)
    else:
        book.notebooks[0].gradebook.add_empty_submissions(new)
    for notebook in book.notebooks:
        notebook.gradebook.store_by_hand(
            {(each.student.id, each.cell): mark for each, mark in found.marks.items() if each.notebook is notebook},
            {
                (each.student.id, each.exercise): text
                for each, text in found.comments.items()
                if each.notebook is notebook
            },
        )


def require_this_assignment(name: str, others: list[str], rows: list[MarkedRow]) -> None:
    """Two exams may have the same exercises, and a paper's sheet has no answers to tell them by."""

    def is_named(assignment: str, label: str) -> bool:
        return bool(re.search(rf"(?i)(?<![^\W_]){re.escape(assignment[:31])}(?![^\W_])", label))

    for path, tab in {(row.path, row.tab) for row in rows}:
        # The tab's title was written here, and the file may have been renamed.
        for label in (tab, path.stem):
            if named := [each for each in [name, *others] if is_named(each, label)]:
                if (other := max(named, key=lambda each: len(each[:31]))) != name:
                    raise CourseError(
                        say(
                            f"{path}의 이름 {label!r}은(는) {name}이(가) 아니라 {other}의 것이어서 아무것도 저장하지 않았습니다. 과제를 바꿔 지정하거나, 그 이름을 고치세요.",
                            f"{path} is named {label!r}, for {other} and not {name}, so nothing was stored. Give that assignment, or change the name.",
                        )
                    )
                break


def _answer_for(row: MarkedRow, book: MarkBook, directory: Directory) -> AnswerToMark:
    students = directory.with_id(row.student) or directory.with_name(row.student)
    if len(students) != 1:
        raise NotStored(
            "이 수업의 학생 한 명으로 특정할 수 없습니다. 학번을 확인하세요",
            "that is not one student of this class: check the number",
        )
    if (named := directory.with_name(row.name)) and not named & students:
        raise NotStored(
            f"이름({row.name})이 다른 학생의 것입니다. 일부 열만 정렬하지 않았는지 확인하세요",
            f"the name, {row.name}, is another student's: see whether only some columns were sorted",
        )
    answers, wanted = book.answers[min(students)], row.exercise.lstrip("'").casefold()
    if wanted:
        fitting = [answer for answer in answers if answer.name.casefold() == wanted]
        fitting = fitting or [each for each in answers if (each.notebook.prefix + each.exercise).casefold() == wanted]
    else:
        fitting = [answer for answer in answers if book.shown(answer)]
        if len(fitting) > 1 and row.answer:
            fitting = [answer for answer in fitting if _is_quoted(row, answer)]
    if len(fitting) != 1:
        choices = ", ".join(answer.name for answer in fitting or answers)
        raise NotStored(
            f"exercise 열에 다음 중 하나를 적으세요: {choices}", f"the column exercise must name one of: {choices}"
        )
    return fitting[0]


def _is_quoted(row: MarkedRow, answer: AnswerToMark) -> bool:
    return row.answer.lstrip("' ") == tidy(answer.text).lstrip("' ")


def _is_seen(row: MarkedRow, answer: AnswerToMark, book: MarkBook) -> bool:
    """Whether whoever wrote the row is known to have had today's answer before them."""
    return book.shown(answer) == [answer.digest] or (bool(row.answer) and _is_quoted(row, answer))


def _require_the_same_answer(row: MarkedRow, answer: AnswerToMark, book: MarkBook, overwrite: bool) -> None:
    has_changed = any(digest != answer.digest for digest in book.shown(answer))
    if row.answer and not _is_quoted(row, answer):
        if has_changed:
            raise NotStored(
                "채점표를 만든 뒤에 답이 바뀌었습니다. 채점표를 새로 만들어 다시 채점하세요",
                "the answer has changed since the sheet was written: write a new sheet, and mark it again",
            )
        # A CSV in a Windows code page has a ? for each letter that the page lacks.
        saved = (answer.text.encode(encoding, "replace").decode(encoding) for encoding in ("utf-8", "cp949", "cp1252"))
        if squeeze(bare(row.answer)) not in (squeeze(bare(text)) for text in saved):
            raise NotStored(
                "answer 칸의 글이 이 학생의 답이 아닙니다. 일부 열만 정렬했거나 그 칸을 고치지 않았는지 확인하세요",
                "the text under answer is not this student's answer: see whether it was edited, or only some columns were sorted",
            )
    if has_changed and not (row.answer or overwrite):
        raise NotStored(
            "채점표를 만든 뒤에 답이 바뀌었는데, 어느 답을 채점했는지 이 행으로는 알 수 없습니다. 새 채점표를 answer 열과 함께 주거나 --overwrite를 쓰세요",
            "the answer has changed since a sheet was written, and the row does not show which was marked: give a new sheet with its answers, or --overwrite",
        )


def _mark_in(row: MarkedRow, answer: AnswerToMark, overwrite: bool) -> float | None:
    most = as_number(answer.most)
    if FORMULA_ERROR.fullmatch(row.comment):
        raise NotStored(
            f"스프레드시트가 의견을 {row.comment}(으)로 바꿔 놓았습니다. =, +, -로 시작하지 않게 다시 쓰세요",
            f"a spreadsheet has turned the comment into {row.comment}: write it again, with no =, + or - in front",
        )
    if "??" in row.comment and row.answer.count("?") > answer.text.count("?"):
        raise NotStored(
            "CSV로 저장하면서 글자가 ?로 바뀌었습니다. .xlsx나 CSV UTF-8로 저장하세요",
            "saving it as CSV has turned letters into ?: save it as .xlsx or CSV UTF-8",
        )
    if not row.mark or (overwrite and row.mark.lower() == TAKE_BACK):
        return None
    if (stated := read_number(row.most)) is not None and as_number(stated) != most:
        raise NotStored(
            f"채점표의 배점은 {row.most}점인데 지금은 {most}점입니다. 점수와 max 칸을 고치세요",
            f"it was marked out of {row.most}, but is now out of {most}: correct the mark, and max",
        )
    mark = read_mark(row.mark, answer.most)
    if mark is None or not 0 <= mark <= answer.most:
        raise NotStored(
            f"‘{row.mark[:40]}’은(는) 0부터 {most}까지의 수가 아닙니다",
            f"“{row.mark[:40]}” is not a number from 0 to {most}",
        )
    return mark


def _take_mark(found: HandMarks, answer: AnswerToMark, marks: set[float | None], may_replace: bool) -> None:
    if len(marks) > 1:
        listed = ", ".join(sorted(as_number(mark) or TAKE_BACK for mark in marks))
        raise NotStored(
            f"서로 다른 점수가 매겨졌습니다({listed}). 하나만 남기세요", f"it has different marks ({listed}): keep one"
        )
    for mark in marks:
        stored, given = as_number(answer.mark), as_number(mark)
        if stored == given and not (answer.waits and mark is not None):
            found.known += 1
        elif may_replace or not stored or (stored == given and not answer.is_outlived):
            found.marks[answer] = mark
        elif answer.is_outlived:
            raise NotStored(
                f"{stored}점을 매긴 뒤에 답이 바뀌었습니다. 채점표를 새로 만들어 다시 채점하거나 --overwrite를 쓰세요",
                f"the answer has changed since it was marked {stored}: write a new sheet and mark it again, or give --overwrite",
            )
        else:
            raise NotStored(
                f"이미 {stored}점이 저장되어 있습니다. {given}점으로 바꾸려면 --overwrite를 쓰세요",
                f"it is already marked {stored}: --overwrite changes that to {given}",
            )


def _take_comment(found: HandMarks, answer: AnswerToMark, text: str, may_replace: bool) -> None:
    if tidy(text) == tidy(answer.comment):
        return
    if may_replace or tidy(answer.comment) in tidy(text):
        found.comments[answer] = text
    elif not set(map(tidy, text.splitlines())) <= set(map(tidy, answer.comment.splitlines())):
        stored = tidy(answer.comment)[:60]
        raise NotStored(
            f"다른 의견(‘{stored}’)이 이미 있어 의견만 저장하지 않았습니다. 바꾸려면 --overwrite를 쓰세요",
            f"only the comment, since there is another (“{stored}”): --overwrite replaces that",
        )


def _note_paper(book: MarkBook, answer: AnswerToMark, mark: float | None) -> None:
    """A mark for which no notebook was run. It counts with no file, and is looked at again if one comes."""
    assert book.ledger
    ledger, entry = book.ledger, book.ledger.record.entry(answer.student.id)
    was_run = any(each.grade and each.grade.automatic is not None for each in book.answers[answer.student.id])
    if mark is None:
        if entry.answers.get(answer.cell) == ON_PAPER:
            del entry.answers[answer.cell]
    elif entry.result.problem if entry.result else not was_run:
        entry.answers[answer.cell] = ON_PAPER
        entry.result = entry.result if entry.result and entry.result.attempt else None
        # Formgrader shows only those who have a notebook here. An exam or a lesson may be gone from source/.
        path = notebook_path(book.classroom.autograded / answer.student.id, book.name)
        with suppress(CourseError, OSError):
            if not ledger.staging.path_of(path).exists():
                blank = notebook_of(ledger.template.cells, book.name, ledger.template.language)
                ledger.staging.write(path, files.as_json(blank))
