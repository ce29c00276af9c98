"""Each student's score and status, worked out from the gradebook as it is now. Every view is made from these."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from nbgrader.preprocessors import AssignLatePenalties

from agentlib.languages import Phrase
from autograde.classroom.gradebook import Submission
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import NO_SUBMISSION, Attempt, Entry, Result
from autograde.lms.dates import as_local, as_stamp
from autograde.lms.roster import Student
from autograde.lms.tables import as_number
from autograde.notebook.cells import fingerprint
from autograde.scores.deadline import deadline_of
from autograde.scores.lateness import Lateness, lateness
from autograde.scores.membership import Arrival, Membership, memberships

Status = Literal["graded", "repaired", "review", "unreadable", "missing"]
Penalty = Callable[[str, float, float], float]
DRAFT = Phrase("LMS에 초안으로 남아 있고 제출되지 않았습니다", "a draft in the LMS, never submitted")
REOPENED = Phrase("LMS에서 다시 열렸고 새 파일은 없습니다", "reopened in the LMS, with no new file")
STRANGER = Phrase("명단에 없는 학생입니다", "not on the roster")
OUTDATED = Phrase(
    "채점한 뒤에 레슨이 바뀌었습니다. 다시 채점하세요", "the lesson has changed since this was graded: grade it again"
)


@dataclass
class Standing:
    """`cells` has the points so far for each cell: None while it waits for a mark."""

    student: Student
    result: Result
    attempt: Attempt | None
    submission: Submission | None
    status: Status = "missing"
    score: float | None = None
    cells: dict[str, float | None] = field(default_factory=dict)
    penalty: float | None = None
    notes: list[Phrase] = field(default_factory=list)
    lateness: Lateness = field(default_factory=Lateness)
    # The penalty depends on something that is not known.
    is_penalty_in_doubt: bool = False
    until: datetime | None = None
    is_excused: bool = False
    # The rosters have lacked them since before this lesson, and the instructor has yet to say why.
    may_have_left: bool = False
    # They came after it was set, have lost by that, and the instructor has yet to say whether it counts.
    undecided: Arrival | None = None
    # Why it is in review or unreadable, until the instructor lets that stand.
    doubts: list[Phrase] = field(default_factory=list)
    doubts_digest: str = ""

    @property
    def shown_status(self) -> str:
        if self.status != "missing":
            return self.status
        return "excused" if self.is_excused else "left?" if self.may_have_left else "missing"

    @property
    def unmarked(self) -> int:
        return list(self.cells.values()).count(None)

    @property
    def late(self) -> bool:
        return self.lateness.is_late


def standings(ledger: Ledger) -> list[Standing]:
    """For everyone who is enrolled, is excused or has handed this lesson in, in the order of their numbers."""
    record, submissions, points = ledger.record, ledger.gradebook.submissions(), ledger.gradebook.points
    attempts, penalty = record.attempts_by_student(), _late_penalty(ledger)
    found, deadline, members = [], deadline_of(ledger), memberships(ledger.class_record)
    has_unmatched = not all(attempt.is_ignored for attempt in attempts.get("", []))
    due = max(deadline.readings, default=None)
    for id, student in sorted(ledger.class_record.students.items(), key=lambda pair: pair[1].shown_id):
        entry = record.entries.get(id) or Entry()
        result = entry.result or Result()
        standing = Standing(student, result, record.attempt(result.attempt), submissions.get(id), until=entry.until)
        if standing.attempt:
            standing.lateness = lateness(standing.attempt, entry, deadline)
        elif not entry.result and standing.submission and (time := standing.submission.time):
            # Only nbgrader has graded it.
            standing.lateness = lateness(Attempt(0, "", "", "", "", "", time=as_stamp(time)), entry, deadline)
        _add_up(standing, points, penalty, has_result=entry.result is not None)
        if standing.score is None:
            _explain_no_score(standing, entry, attempts.get(id, []), has_unmatched)
            _doubt(standing, entry, standing.notes[:1] if standing.status == "unreadable" else [])
        else:
            doubts = [*result.doubts, *result.obstacles, *_doubts_now(standing, entry, points)]
            _doubt(standing, entry, doubts)
            # No look at the work settles these two.
            general = [STRANGER] if members[id].state == "stranger" else []
            general += [OUTDATED] if result.edition not in ("", ledger.edition) else []
            standing.status = "review" if standing.doubts or general else "repaired" if result.repairs else "graded"
            accepted = [Phrase("강사가 확인함", "accepted by the instructor")] if doubts and not standing.doubts else []
            standing.notes = [*standing.doubts, *general, *accepted, *(doubts if accepted else [])]
            standing.notes += [*result.remarks, *result.repairs, *_still_to_say(standing)]
        _place(standing, entry, members[id], ledger.lesson, due)
        if entry.told.meaning.state == "reopened":
            standing.notes.append(REOPENED)
        elif standing.attempt and standing.attempt.told.meaning.state == "draft":
            standing.notes.append(DRAFT)
        if standing.until:
            until = as_local(standing.until)
            standing.notes.append(Phrase(f"{until}까지 연장", f"extended until {until}"))
        if student.enrolled or standing.shown_status != "missing":
            found.append(standing)
    return found


def _doubt(standing: Standing, entry: Entry, doubts: list[Phrase]) -> None:
    """Another file, or another doubt, needs another look."""
    if doubts:
        file = standing.attempt.digest if standing.attempt else ""
        standing.doubts_digest = fingerprint(ascii([file, *(doubt.en for doubt in doubts)]))
        standing.doubts = [] if standing.doubts_digest == entry.accepted else doubts


def _place(standing: Standing, entry: Entry, member: Membership, lesson: str, due: datetime | None) -> None:
    standing.is_excused, arrival = bool(entry.is_excused), member.arrival_after(lesson, due)
    has_lost = standing.status == "missing" or standing.penalty
    if standing.is_excused:
        standing.notes.append(Phrase("면제되어 합계에 넣지 않습니다", "excused, so not in the total"))
    if member.state == "left":
        standing.notes.append(Phrase("수강을 그만둔 학생입니다", "has left the class"))
    elif member.is_away_for(lesson):
        standing.may_have_left = True
        standing.notes.append(Phrase("명단에서 빠졌습니다", "no longer on the roster"))
    elif arrival and has_lost and entry.is_excused is None and not entry.until:
        standing.undecided = arrival
        standing.notes.append(Phrase("수강하지 않던 때의 레슨입니다", "set when they were not in the class"))


def _add_up(standing: Standing, points: dict[str, float], penalty: Penalty, has_result: bool) -> None:
    submission = standing.submission
    if not submission:
        return
    cells = {name: submission.grades[name].score if name in submission.grades else None for name in points}
    if standing.result.problem:
        # What cannot be run can still be marked, all of it, by hand.
        is_known = standing.attempt is not None and None not in cells.values()
    else:
        is_known = has_result or any(score is not None for score in cells.values())
    if is_known:
        total = sum(filter(None, cells.values()))
        # Nothing is taken off on a guess: every delay that is possible must cost the same.
        losses = _losses(standing, total, penalty)
        standing.is_penalty_in_doubt = len(losses) > 1
        standing.penalty = None if standing.is_penalty_in_doubt else losses.pop() or None
        standing.cells, standing.score = cells, round(max(0, total - (standing.penalty or 0)), 2)


def _losses(standing: Standing, total: float, penalty: Penalty) -> set[float]:
    if standing.attempt and standing.attempt.flag_is_free and not standing.attempt.time:
        return {0}
    losses = (seconds and penalty(standing.student.id, total, seconds) for seconds in standing.lateness.delays)
    return {min(max(lost, 0), max(total, 0)) for lost in losses}


def _doubts_now(standing: Standing, entry: Entry, points: dict[str, float]) -> Iterator[Phrase]:
    if problem := standing.result.problem:
        yield Phrase(f"모두 직접 매긴 점수입니다: {problem.ko}", f"all marked by hand: {problem.en}")
    if standing.is_penalty_in_doubt and standing.lateness.doubt:
        yield standing.lateness.doubt
    for name, grade in standing.submission.grades.items() if standing.submission else []:
        mark, outlived = (
            as_number(grade.by_hand if grade.by_hand is not None else grade.extra),
            entry.outlived.get(name),
        )
        if outlived and outlived.mark == (grade.by_hand, grade.extra) and grade.needs_a_look:
            yield Phrase(
                f"{name}: {mark}점을 직접 매긴 뒤에 답이나 테스트 결과가 바뀌었습니다",
                f"{name}: the answer or its test result has changed since it was marked {mark} by hand",
            )
        if grade.by_hand is not None and not 0 <= grade.by_hand <= points[name]:
            most = as_number(points[name])
            yield Phrase(
                f"{name}: 배점이 {most}점인데 {mark}점을 직접 매겼습니다",
                f"{name}: marked {mark} by hand, out of {most}",
            )


def _still_to_say(standing: Standing) -> Iterator[Phrase]:
    if standing.penalty:
        lost = as_number(standing.penalty)
        yield Phrase(f"지각 감점 {lost}점", f"late penalty of {lost}")
    if standing.unmarked:
        yield Phrase(f"직접 채점할 답 {standing.unmarked}개", f"{standing.unmarked} to mark by hand")


def _explain_no_score(standing: Standing, entry: Entry, attempts: list[Attempt], has_unmatched: bool) -> None:
    attempt, problem = standing.attempt, standing.result.problem
    if attempt and problem:
        standing.status = "unreadable"
        standing.notes = [
            Phrase(f"{attempt.name}: {problem.ko}", f"{attempt.name}: {problem.en}"),
            *standing.result.doubts,
        ]
    else:
        standing.notes = [NO_SUBMISSION]
    if readable := [other for other in attempts if not other.problem]:
        other, use = readable[-1], f"--use {standing.student.shown_id}={readable[-1].number}"
        standing.notes.append(
            Phrase(
                f"제출 {other.number}({other.name})은 읽을 수 있습니다: {use}",
                f"{other.in_english} can be read, but does not count: {use}",
            )
        )
    elif has_unmatched and not attempt:
        standing.notes.append(Phrase("주인을 찾지 못한 파일을 확인하세요", "see the files that could not be matched"))


def _late_penalty(ledger: Ledger) -> Penalty:
    """nbgrader's plugin, as the class has set it."""
    classroom, quiet = ledger.classroom, logging.Logger("late", logging.CRITICAL)
    try:
        plugin = AssignLatePenalties(config=classroom.config).plugin_class(config=classroom.config, log=quiet)
    except Exception as error:
        raise classroom.bad_setting(error) from error

    def penalty(student: str, score: float, seconds: float) -> float:
        try:
            return float(plugin.late_submission_penalty(student, score, seconds) or 0)
        except Exception as error:
            raise classroom.bad_setting(error) from error

    return penalty
