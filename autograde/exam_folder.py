"""Writes exams/<name>/ together with the gradebook. No paper is written over, and what is replaced is kept."""

from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from agentlib.languages import say
from autograde.classroom.ledger import Ledger
from autograde.exams.exam import VERSIONS, stored_files
from autograde.grading.enrolment import take_roster
from autograde.notebook.reading import Unreadable, parse
from autograde.transaction import finish
from autograde.upkeep.exam_setting import ExamRequest, SetExam, set_exam
from autograde.views import exam_summary
from autograde.views.exam_pages import ExamPages
from autograde.views.score_csv import require_writable
from autograde.views.screen import section


def write_exam(ledger: Ledger, request: ExamRequest, roster: Path | None) -> tuple[list[str], str]:
    """What to tell the instructor, and why the sheet of scores could not be renewed, if it could not."""
    folder, students = ledger.classroom.exams / ledger.lesson, ledger.class_record.students
    require_writable(folder / VERSIONS)
    lines = section(say("명단", "Roster"), take_roster(ledger, roster)[1] if roster else [])
    made = set_exam(ledger, request)
    exam = made.papers.exam
    lines += [*exam_summary.question_lines(exam), *made.notes]
    lines += exam_summary.deal_lines(exam, made.copying, students)
    lines += section(say("달라진 것", "Changes"), made.changes, f"exams/{exam.name}/{VERSIONS}")
    if made.changes and ledger.record.runs:
        lines.append(say("다시 채점하세요: ", "Grade it again: ") + f"course grade {exam.name}")
    lines += (
        _set_aside(ledger, folder)
        if made.is_replacing
        else [say("이미 있던 시험지는 그대로입니다.", "No earlier paper has changed.")]
    )
    lines += section(
        say(
            "뽑은 뒤에 누군가 고친 노트북(그대로 두었고 채점에는 반영되지 않음. 지우면 새로 만듦)",
            "Edited since they were drawn, and left so, though grading goes by what was drawn; delete one to have it written again",
        ),
        _stage(ledger, folder, made),
    )
    problem = finish(ledger, reporting=False).problem
    for path in sorted(folder.glob("**/"), reverse=True) if made.is_replacing else []:
        with suppress(OSError):  # Only a version that is no more has an empty folder.
            path.rmdir()
    return [*lines, *exam_summary.file_lines(exam)], problem


def _set_aside(ledger: Ledger, folder: Path) -> list[str]:
    """All of it, since a PDF that was printed there is out of date too."""
    if not (paths := [path for path in folder.rglob("*") if path.is_file()]):
        return []
    root = ledger.classroom.root
    places = (root / "replaced" / "exams" / f"{datetime.now():%Y-%m-%d}_{number}" / folder.name for number in count(1))
    kept = next(place for place in places if not place.exists())
    for path in paths:
        require_writable(path)
        ledger.staging.copy(path, kept / path.relative_to(folder))
        ledger.staging.remove(path)
    shown = kept.relative_to(root).as_posix()
    return [
        say(
            f"시험지가 모두 바뀌었으니 이미 인쇄했거나 복사한 것은 쓰지 마세요. 이전 것은 {shown}/에 있습니다.",
            f"Every paper has changed, so use none that you have printed or copied. The former ones are in {shown}/.",
        )
    ]


def _stage(ledger: Ledger, folder: Path, made: SetExam) -> list[str]:
    """Returns the notebooks that are there with other cells, as when someone has tried a paper out and saved it."""
    papers, edited = made.papers, []
    pages = ExamPages(papers, ledger.class_record.students)
    for name, data in pages.of_versions():
        if made.is_replacing or not (path := folder / name).exists():
            ledger.staging.write(folder / name, data)
        elif name.suffix == ".ipynb" and (there := path.read_bytes()) != data and _text_of(there) != _text_of(data):
            edited.append(name.as_posix())
    for name, data in [*stored_files(papers.exam, papers.pools).items(), *pages.of_the_class()]:
        if made.is_replacing or not (path := folder / name).exists() or path.read_bytes() != data:
            ledger.staging.write(folder / name, data)
    return edited


def _text_of(notebook: bytes) -> list[str]:
    """Not the cover, where an instructor may add the rules of the room."""
    try:
        return [cell["source"].strip() for cell in parse(notebook).cells[1:] if cell["source"].strip()]
    except Unreadable:
        return []
