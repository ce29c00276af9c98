"""`course feedback`: a page for each student, and all of them as one zip, laid out for the LMS that the work came from."""

import io
import re
import secrets
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError, files
from autograde.classroom.folder import Classroom
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Attempt
from autograde.grading.submitted import SECRET, TIME
from autograde.lms.directory import Directory
from autograde.lms.evidence import evidence_in
from autograde.lms.matching import Matcher
from autograde.lms.system import FeedbackFiles, Label, systems
from autograde.notebook.lesson import notebook_path
from autograde.notebook.reading import Unreadable, read_saved
from autograde.scores.standings import Standing
from autograde.views.feedback import feedback_notebook, feedback_page
from autograde.views.screen import section


def zip_path(classroom: Classroom, lesson: str) -> Path:
    return classroom.feedback / f"{lesson}.zip"


def page_path(ledger: Ledger, student: str) -> Path:
    return ledger.classroom.feedback / student / ledger.lesson / f"{ledger.lesson}.html"


def write_feedback(ledger: Ledger, standings: list[Standing]) -> list[str]:
    """Returns what to tell the instructor."""
    classroom, lesson = ledger.classroom, ledger.lesson
    due = [standing for standing in standings if standing.status != "missing"]
    if not due:
        raise CourseError(
            say(
                f"{lesson} 레슨은 채점한 제출물이 없습니다. 먼저 `course grade {ledger.short_name}` 명령을 실행하세요.",
                f"Nothing has been graded for {lesson}. Run `course grade {ledger.short_name}` first.",
            )
        )
    uploads = _uploads(ledger, due)
    used = Counter(label.system for label in uploads.values())
    system = next((systems()[name] for name, _ in used.most_common(1) if systems()[name].FEEDBACK_ADVICE), None)
    packed, left_out = io.BytesIO(), []
    # A page that was written before the work was taken back must not stay as it was.
    taken_back = [s for s in standings if s.status == "missing" and page_path(ledger, s.student.id).exists()]
    write_pages(ledger, taken_back)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for standing, feedback in write_pages(ledger, due):
            student, label = standing.student, uploads.get(standing.student.id)
            if system is None:
                folder = re.sub(r"[^\w@-]+", " ", str(student)).strip()[:80]
                archive.writestr(f"{folder}/{feedback.name}.html", feedback.page)
            elif entry := label and label.system == system.NAME and system.feedback_file(label, feedback):
                archive.writestr(*entry)
            else:
                left_out.append(f"{student}: {_shown(page_path(ledger, student.id), classroom)}")
    files.write_whole(zip_path(classroom, lesson), packed.getvalue())
    unsettled = [str(standing.student) for standing in due if standing.status == "review" or standing.unmarked]
    count, path = len(due) - len(left_out), _shown(zip_path(classroom, lesson), classroom)
    by_hand = say(
        "학생마다 폴더가 하나씩 있으니 각자에게 자기 것만 보내세요.",
        "It has a folder for each: send each student only their own.",
    )
    return [
        *section(
            say("점수가 확정되지 않은 학생(확인 필요, 채점 전)", "With a score that is in review, or partly unmarked"),
            unsettled,
            f"grades/{lesson}.csv",
        ),
        *section(
            say(
                "LMS로는 보낼 수 없어 직접 전해야 하는 학생",
                "Not in the zip, since the LMS cannot take it: send it yourself",
            ),
            left_out,
            "feedback/",
        ),
        say(f"{path}에 학생 {count}명의 피드백을 담았습니다.", f"{path} has feedback for {count} student(s)."),
        say(*system.FEEDBACK_ADVICE) if system and system.FEEDBACK_ADVICE else by_hand,
    ]


def write_pages(ledger: Ledger, standings: list[Standing]) -> list[tuple[Standing, FeedbackFiles]]:
    points, comments, made = ledger.gradebook.points, ledger.gradebook.comments(), []
    for standing in standings:
        path, cells = page_path(ledger, standing.student.id), []
        with suppress(Unreadable):
            cells = read_saved(notebook_path(ledger.classroom.autograded / standing.student.id, ledger.lesson)).cells
        page = feedback_page(standing, cells, ledger.template_of(standing.student.id), points, comments)
        name = f"{ledger.lesson}-feedback".replace("_", "-")
        made.append((standing, FeedbackFiles(name, page.encode("utf-8", "replace"), feedback_notebook(page))))
        files.write_whole(path, made[-1][1].page)
        _address(path.parent, standing, ledger)
    return made


def _address(folder: Path, standing: Standing, ledger: Ledger) -> None:
    """Release Feedback needs these beside a page. Only the exchange's own secret can fetch it; no other is known to anyone."""
    secret = standing.attempt.secret if standing.attempt else ""
    if not secret and (folder / SECRET).is_file():
        secret = (folder / SECRET).read_text(encoding="utf-8", errors="replace")
        others = (attempt for attempt in ledger.record.attempts if attempt.student != standing.student.id)
        secret = "" if any(attempt.secret == secret for attempt in others) else secret
    files.write_whole(folder / SECRET, (secret or secrets.token_hex(64)).encode())
    files.write_whole(folder / TIME, (standing.attempt.time if standing.attempt else "").encode())


def _uploads(ledger: Ledger, standings: list[Standing]) -> dict[str, Label]:
    """Each student's latest upload to this assignment. Never one that someone else made, whoever's work it held."""
    attempts, directory = ledger.record.attempts_by_student(), Directory(ledger.class_record.students.values())
    right_runs = {attempt.run for attempt in ledger.record.attempts if not attempt.problem}

    def is_theirs(attempt: Attempt, label: Label) -> bool:
        if not label.system or (attempt.other_lesson and attempt.run not in right_runs):
            return False
        keyed = directory.with_key(label.system, label.key)
        named = keyed or evidence_in(label.who, directory, ledger.lesson).numbered or directory.with_name(label.who)
        is_doubted = attempt.doubts or (attempt.assigned_by_hand and label.who_is != "nobody")
        return attempt.student in named or not is_doubted

    uploads, matcher = {}, Matcher(list(directory.students.values()), ledger.lesson, [])
    for standing in standings:
        labelled = [(attempt, matcher.label(attempt.name)) for attempt in attempts.get(standing.student.id, [])]
        if theirs := [pair for pair in labelled if is_theirs(*pair)]:
            uploads[standing.student.id] = max(theirs, key=lambda pair: (pair[0].run, pair[0] is standing.attempt))[1]
    return uploads


def _shown(path: Path, classroom: Classroom) -> str:
    return (path.relative_to(classroom.root) if path.is_relative_to(classroom.root) else path).as_posix()
