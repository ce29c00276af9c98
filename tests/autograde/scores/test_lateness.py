"""Each LMS's times and flags, and extensions before and after the work comes in."""

import csv
import io
import re
import shlex
import zipfile
from datetime import UTC, datetime

import pytest
from support import FULL, LESSON, ROOT, ZERO, text_of

from autograde.lms.dates import read_date
from autograde.lms.system import read_label

ROSTER = "Student ID,Name,Username\n1001,Ann Lee,alee\n1002,Jun Park,jpark\n1003,Mia Cho,mcho\n"
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section\nAnn Lee,11,1001,alee,A\nJun Park,12,1002,jpark,A\n"
HEADINGS = ["Identifier", "Full name", "ID number", "Status", "Grade", "Maximum Grade", "Grade can be changed"]
HEADINGS += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
PEOPLE = {"1001": "Ann Lee", "1002": "Jun Park", "1003": "Mia Cho"}


@pytest.fixture
def due(room):
    """At noon on 10 June, by this computer's clock, after which work earns nothing."""
    room.configure(ZERO)
    room.course("due", "3", "2025-06-10 12:00")
    room.write("roster.csv", ROSTER)
    return room


def stamped(room, lesson03, **times):
    for student, time in times.items():
        room.submit(student, lesson03.solved())
        room.submit(student, time.encode(), name="timestamp.txt")


def lateness(room):
    return {id: (row["status"], row["score"], row["late"]) for id, row in room.rows().items()}


def worksheet(room, *told, first=700):
    text = io.StringIO()
    rows = [
        [f"Participant {first + number}", name, id, status, "", "11.00", "Yes", time, "-", ""]
        for number, ((id, name), (status, time)) in enumerate(zip(PEOPLE.items(), told, strict=True))
    ]
    csv.writer(text).writerows([HEADINGS, *rows])
    return room.write("worksheet.csv", text.getvalue())


def from_moodle(notebook):
    return {
        f"{name}_{700 + number}_assignsubmission_file/a.ipynb": notebook for number, name in enumerate(PEOPLE.values())
    }


@pytest.mark.parametrize(
    "text",
    [
        "Wednesday, 10 June 2026, 2:14 PM",
        "Wednesday, June 10, 2026, 2:14\u202fPM",
        "Wednesday, 10 June 2026, 14:14",
        "2026년 6월 10일(수요일) 오후 2:14",
        "수요일, 10 6월 2026, 2:14 오후",
        "2026-06-10 14:14",
        "2026-06-10T14:14",
        "2026. 6. 10. 오후 2:14",
        "２０２６/０６/１０ 14:14:00",
    ],
)
def test_dates_as_they_are_written(text):
    assert read_date(text) == datetime(2026, 6, 10, 14, 14).astimezone(UTC)


@pytest.mark.slow
def test_the_guides_due_date_is_in_the_instructors_own_time(room, lesson03, zone):
    guides = [
        path.read_text(encoding="utf-8")
        for path in (ROOT / "docs" / "instructors.md", ROOT / "docs" / "instructors.ko.md")
    ]
    [typed] = {re.search(r"(?m)^course (due 03 .+)", guide)[1] for guide in guides}
    zone("America/Los_Angeles")
    room.configure(ZERO)
    assert "due at 2026-10-02 23:59" in room.course(*shlex.split(typed))
    assert room.sql("SELECT duedate FROM assignment WHERE name = ?", LESSON) == [("2026-10-03 06:59:00.000000",)]
    stamped(room, lesson03, a="2026-10-03 04:00:00.123456 UTC", b="2026-10-03 07:00:00 UTC")
    assert "due at 2026-10-02 23:59" in room.course("grade", "3")
    assert lateness(room) == {"a": ("graded", "11", ""), "b": ("graded", "0", "yes")}
    assert "b: 0 → 11" in room.course("due", "3", "none")
    before = room.everything()
    assert "cannot be read as a date" in room.course("due", "3", "next", "friday", succeeds=False)
    assert room.everything() == before


@pytest.mark.slow
@pytest.mark.parametrize(("place", "between"), [("America/Los_Angeles", "03 04:00"), ("Asia/Seoul", "02 18:00")])
def test_a_due_date_with_no_zone_costs_nothing_in_silence(place, between, room, lesson03, zone):
    zone(place)
    room.configure(ZERO)
    room.sql("UPDATE assignment SET duedate = '2026-10-02 23:59:00.000000'")
    stamped(room, lesson03, a="2026-10-01 00:00 UTC", b=f"2026-10-{between} UTC", c="2026-10-05 00:00 UTC")
    assert "Say which: course due 03 WHEN" in room.course("grade", "3")
    assert list(lateness(room).values()) == [("graded", "11", ""), ("review", "11", "unknown"), ("graded", "0", "yes")]
    room.course("due", "3", "2026-10-02", "23:59")
    assert lateness(room)["b"] == (("graded", "0", "yes") if place == "Asia/Seoul" else ("graded", "11", ""))


def test_blackboards_times_do_not_keep_the_zone_of_the_first_grading(due, lesson03, zone):
    zone("UTC")
    due.course("due", "3", "2025-06-10 12:00+09:00")
    times = {"alee": "10-11-00-00", "jpark": "10-13-00-00"}
    files = {f"HW_{login}_attempt_2025-06-{time}_a.ipynb": lesson03.solved() for login, time in times.items()}
    assert "were read as UTC+0900" in due.grade(files, "--roster", "roster.csv")
    assert [lateness(due)[id] for id in ("1001", "1002")] == [("review", "11", "unknown"), ("graded", "0", "yes")]
    zone("Asia/Seoul")
    assert "handed in 2025-06-10 11:00" in due.course("attempts", "3")
    assert [lateness(due)[id] for id in ("1001", "1002")] == [("graded", "11", ""), ("graded", "0", "yes")]
    assert ("1001", "2025-06-10 02:00:00.000000") in due.sql("SELECT student_id, timestamp FROM submitted_assignment")


@pytest.mark.slow
def test_work_with_no_time_is_review_only_where_a_penalty_could_apply(room, lesson03):
    room.grade({"20260001.ipynb": lesson03.solved()})
    assert lateness(room) == {"20260001": ("graded", "11", "")}
    room.course("due", "3", "2025-06-10")
    assert lateness(room) == {"20260001": ("graded", "11", "unknown")}
    room.configure(ZERO)
    assert "not known when it was handed in" in room.course("grade", "3")
    assert lateness(room) == {"20260001": ("review", "11", "unknown")}
    room.course("due", "3", "2999-01-01")
    assert lateness(room) == {"20260001": ("graded", "11", "")}


def test_a_mended_file_is_as_late_as_the_one_that_it_replaces(due, lesson03):
    due.grade({"HW_alee_attempt_2025-06-12-09-00-00_a.ipynb": b"{cut"}, "--roster", "roster.csv")
    due.submit("1001", lesson03.solved())
    due.course("grade", "3")
    assert lateness(due)["1001"] == ("graded", "0", "yes")
    due.submit("1001", b"2025-06-01 09:00 UTC", name="timestamp.txt")
    due.course("grade", "3")
    assert lateness(due)["1001"] == ("graded", "11", "")


@pytest.mark.parametrize(
    ("name", "key", "is_late"),
    [
        ("LATE_anon_Ab3xZ_901_a.ipynb", "anon_Ab3xZ", True),
        ("anon_12345_901_a.ipynb", "anon_12345", False),
        ("lee_ann_LATE_11_901_a.ipynb", "11", True),
        ("lee_ann2_LATE_11_901_hw_1_2_a.ipynb", "11", True),
        ("van_der_berg_11_901_a.ipynb", "11", False),
        ("leeann_11_901_LATE_1_2_a.ipynb", "11", False),
    ],
)
def test_canvas_flag_is_found_wherever_it_stands(name, key, is_late):
    label = read_label(name, LESSON)
    assert (label.system, label.key, label.order, label.told.meaning.is_late) == ("Canvas", key, 901, is_late)


def test_anonymous_work_from_canvas(due, lesson03):
    files = {"LATE_anon_Ab3xZ_901_1001.ipynb": lesson03.solved(), "anon_k9Qw2_902_1002.ipynb": lesson03.solved()}
    due.grade(files, "--roster", due.write("canvas.csv", CANVAS))
    assert lateness(due) == {"1001": ("graded", "0", "yes"), "1002": ("graded", "11", "")}
    due.course("feedback", "3")
    with zipfile.ZipFile(due.root / "feedback" / f"{LESSON}.zip") as archive:
        assert archive.namelist() == ["anon_Ab3xZ_901_feedback.ipynb", "anon_k9Qw2_902_feedback.ipynb"]


def test_a_day_a_zone_and_what_is_not_guessed_at():
    assert read_date("2026-06-10") == datetime(2026, 6, 10, 23, 59, 59).astimezone(UTC)
    assert read_date("2026-06-10 09:00+09:00") == datetime(2026, 6, 10, tzinfo=UTC)
    assert read_date("10 June 2026, 12:05 AM") == datetime(2026, 6, 10, 0, 5).astimezone(UTC)
    unclear = ["6/10/2026 14:14", "Mittwoch, 10. Juni 2026, 14:14", "2026-02-30", "friday", "-", "2026-06-10 14:14 KST"]
    assert [read_date(text) for text in unclear] == [None] * 6


def test_an_extension_before_or_after_shows_in_every_view(due, lesson03):
    due.course("extend", "3", "Jun Park", "--until", "2025-06-12", "--roster", "roster.csv")
    due.course("extend", "3", "mcho", "--until", "2999-01-01")
    due.grade({f"HW_{login}_attempt_2025-06-12-09-00-00_a.ipynb": lesson03.solved() for login in ("alee", "jpark")})
    assert lateness(due) == {"1001": ("graded", "0", "yes"), "1002": ("graded", "11", ""), "1003": ("missing", "", "")}
    due.course("feedback", "3")
    due.course("term")
    assert "still late" in due.course("extend", "3", "1001", "--until", "2025-06-12 08:59")
    assert "1001 Ann Lee: 0 → 11" in due.course("extend", "3", "1001", "--until", "2025-06-12 09:00")
    assert due.rows()["1001"]["note"] == "extended until 2025-06-12 09:00"
    assert "Score: 11" in text_of(due.root / "feedback" / "1001" / LESSON / f"{LESSON}.html")
    term = (due.root / "grades" / "term.csv").read_text(encoding="utf-8-sig").splitlines()
    assert term[1:] == ["1001,Ann Lee,,11,,,11", "1002,Jun Park,,11,,,11", "1003,Mia Cho,,extended,,,0"]
    assert "mean 11" in text_of(due.root / "grades" / "report.html")
    in_nbgrader = "SELECT extension FROM submitted_assignment WHERE student_id = '1001'"
    assert due.sql(in_nbgrader) == [("1970-01-02 21:00:00.000000",)]
    assert "11 → 0" in due.course("extend", "3", "1001", "--until", "none") and due.sql(in_nbgrader) == [(None,)]
    due.sql("UPDATE submitted_assignment SET extension = NULL")
    assert "1002 Jun Park: 11 → 0" in due.course("grade", "3")


def test_canvas_gives_only_a_flag(due, lesson03):
    files = {"leeann_LATE_11_901_a.ipynb": lesson03.solved(), "parkjun_12_902_a.ipynb": lesson03.solved()}
    due.grade(files, "--roster", due.write("canvas.csv", CANVAS))
    assert lateness(due) == {"1001": ("graded", "0", "yes"), "1002": ("graded", "11", "")}
    assert "no time is known" in due.course("extend", "3", "1001", "--until", "2025-06-12")
    assert lateness(due)["1001"] == ("review", "11", "unknown")
    due.course("extend", "3", "1001", "--until", "now")
    assert lateness(due)["1001"] == ("graded", "11", "")
    due.course("extend", "3", "1001", "--until", "none")
    due.configure(
        "from nbgrader.plugins import LateSubmissionPlugin\n"
        "class ByTheDay(LateSubmissionPlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return seconds // 86400\n"
        "c.AssignLatePenalties.plugin_class = ByTheDay"
    )
    assert "not by how much" in due.course("grade", "3") and lateness(due)["1001"] == ("review", "11", "yes")


@pytest.mark.parametrize("given_to", ["grade", "export"])
def test_moodles_worksheet_gives_the_times(given_to, due, lesson03):
    sheet = worksheet(
        due,
        ("Submitted for grading - 3 mins 31 secs late - Released -  - ", "Tuesday, 10 June 2025, 12:03 PM"),
        ("Submitted for grading", "Wednesday, 11 June 2025, 9:00 AM"),
        ("Zur Bewertung abgegeben", "Dienstag, 10. Juni 2025, 11:00"),
    )
    said = due.grade(from_moodle(lesson03.solved()), "--roster", sheet if given_to == "grade" else "roster.csv")
    said += due.course("export", "3", sheet) if given_to == "export" else ""
    assert "The status of 1 student(s) in the sheet cannot be read" in said
    assert lateness(due) == {
        "1001": ("graded", "0", "yes"),
        "1002": ("graded", "11", ""),
        "1003": ("review", "11", "unknown"),
    }
    due.course("extend", "3", "1001", "--until", "2025-06-10 12:05")
    due.course("grade", "3")
    assert lateness(due)["1001"] == ("graded", str(FULL), "")


def test_times_of_another_assignment_or_another_upload_are_not_used(due, lesson03):
    late, later = ("Submitted for grading - 1 day late", "Wednesday, 11 June 2025, 1:00 PM"), ("-", "1 June 2999, 9:00")
    due.grade(from_moodle(lesson03.solved()), "--roster", worksheet(due, late, late, late, first=800))
    assert {row["late"] for row in due.rows().values()} == {"unknown"}
    assert "For 2 student(s)" in due.course("export", "3", worksheet(due, late, later, later))
    assert [row["late"] for row in due.rows().values()] == ["yes", "unknown", "unknown"]


def test_a_moodle_with_no_deadline_of_its_own_does_not_vouch_for_late_work(due, lesson03):
    early, late = (("Submitted for grading", f"{day} June 2025, 9:00 AM") for day in (9, 11))
    unread = ("Zur Bewertung abgegeben", late[1])
    due.grade(from_moodle(lesson03.solved()), "--roster", worksheet(due, early, late, unread))
    assert list(lateness(due).values()) == [("graded", "11", ""), *[("review", "11", "unknown")] * 2]


def test_a_bad_extension_is_refused_and_changes_nothing(due, lesson03):
    due.grade({"1001.ipynb": lesson03.solved()}, "--roster", due.write("roster.csv", ROSTER + "1004,Ann Lee,ann2\n"))
    before = due.everything()
    for student, until, cause in [
        ("1001", "next week", "cannot be read as a date"),
        ("1001", "2025-06-09", "before the due date"),
        ("9999", "2025-06-12", "is not a student"),
        ("Ann Lee", "2025-06-12", "could be 1001 Ann Lee / 1004 Ann Lee"),
    ]:
        assert cause in due.course("extend", "3", student, "--until", until, succeeds=False)
    assert due.everything() == before
