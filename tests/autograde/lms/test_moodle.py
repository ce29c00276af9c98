"""A week on Moodle 4.5, whose worksheets are made here in its own layout and words."""

import csv
import io
import zipfile
from dataclasses import dataclass, replace

import pytest
from support import LESSON, ZERO

from autograde.lms.moodle import read_status

pytestmark = pytest.mark.slow

HEADINGS = {
    "en": "Identifier|Full name|ID number|Email address|Status|Due date|Grade|Maximum grade|Grade can be changed|Last modified (submission)|Last modified (grade)|Feedback comments",
    "ko": "식별자|전체 이름|id 번호|이메일 주소|상태|마감 일시|성적|최대 성적|Grade can be changed|마지막 수정됨(제출)|마지막 수정됨(성적)|피드백 코멘트",
}
WORDS = {
    "sent": ("Submitted for grading", "채점을 위해 제출되었습니다."),
    "draft": ("Draft (not submitted)", "초안(제출 되지 않았음)"),
    "reopened": ("Reopened", "다시 오픈됨"),
    "nothing": ("No submission", "제출이 없습니다."),
    "late": ("2 days 3 hours late", "2 일 3 시간 늦음"),
    "just": ("12 secs late", "12 초 늦음"),
    "overdue": ("Assignment is overdue by: 9 days 1 hour", "과제 제출 기한이 9 일 1 시간 지났습니다, "),
    "extended": (
        "Extension granted until: Friday, 13 June 2025, 11:59 PM",
        "금요일, 13 6월 2025, 11:59 PM 까지 연장되었습니다.",
    ),
}


@dataclass(frozen=True)
class Person:
    place: int
    given: str
    family: str
    status: str
    day: int
    right: tuple
    due: int = 10
    marked: int = 0

    @property
    def number(self):
        return f"0031{self.place:04}"

    def name(self, language):
        return f"{self.given} {self.family}" if language == "en" else f"{self.family} {self.given}"


IN_TIME, LATE, NO_SCORE = ("graded", "11", ""), ("graded", "0", "yes"), ("missing", "", "")
CLASS = [
    Person(1, "수아", "오", "sent", 9, IN_TIME),
    Person(2, "수아", "오", "sent", 10, IN_TIME),
    Person(3, "Ida", "D'Arcy", "sent late", 12, LATE),
    Person(4, "건우", "서", "sent extended", 12, IN_TIME),
    Person(5, "Luc", "de la Tour", "sent", 14, IN_TIME, due=15),
    Person(6, "예린", "문", "draft", 9, IN_TIME),
    Person(7, "Omar", "Haddad", "draft late", 12, LATE),
    Person(8, "Pia", "Berg", "sent late extended", 16, LATE),
    Person(9, "Rui", "Costa", "sent just", 10, LATE),
    Person(10, "태오", "강", "nothing overdue", 0, NO_SCORE),
    Person(11, "Una", "Walsh", "reopened late", 20, NO_SCORE),
]
RIGHT = {person.number: person.right for person in CLASS}
SENT = [person for person in CLASS if person.right != NO_SCORE]


def worksheet(room, language="en", people=CLASS, without=(), changeable=("Yes", "예"), renamed=("", "")):
    side = language == "ko"

    def date(day):
        return (f"Monday, {day} June 2025, 11:59 PM", f"월요일, {day} 6월 2025, 11:59 PM")[side] if day else "-"

    rows = [HEADINGS[language].replace(*renamed).split("|")]
    for person in people:
        status = " - ".join([*(WORDS[word][side] for word in person.status.split()), "", ""])
        who = [("Participant ", "참가자")[side] + str(40 + person.place), person.name(language), person.number]
        rest = [date(person.due), "", "11.00", changeable[side], date(person.day), date(person.marked), ""]
        rows.append([*who, f"user-{chr(96 + person.place)}@example.invalid", status, *rest])
    text = io.StringIO()
    csv.writer(text).writerows([cell for place, cell in enumerate(row) if place not in without] for row in rows)
    return room.write("worksheet.csv", "\ufeff" + text.getvalue())


@pytest.fixture
def download(lesson03):
    def files(language="en", people=SENT, is_anonymous=False):
        folders = {
            person: "Participant" if is_anonymous else person.name(language).replace("'", "") for person in people
        }
        return {
            f"{name}_{40 + person.place}_assignsubmission_file/{person.number}_{LESSON}.ipynb": lesson03.solved()
            for person, name in folders.items()
        }

    return files


@pytest.fixture
def strict(room):
    room.configure(ZERO)
    return room


def results(room):
    return {id: (row["status"], row["score"], row["late"]) for id, row in room.rows().items()}


def grades_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row.get("Grade", row.get("성적")) for row in csv.DictReader(file)]


@pytest.mark.parametrize(("language", "place"), [("en", "UTC"), ("ko", "Asia/Seoul")])
def test_moodles_own_verdict_counts_with_or_without_a_due_date_here(language, place, strict, download, zone):
    zone(place)
    sheet = worksheet(strict, language)
    strict.grade(download(language), "--roster", sheet)
    assert results(strict) == RIGHT
    strict.course("due", "3", "2025-06-10 23:59")
    assert results(strict) == RIGHT
    notes = [row["note"] for row in strict.rows().values()]
    assert ["a draft" in note for note in notes] == ["draft" in person.status for person in CLASS]
    assert ["reopened" in note for note in notes] == ["reopened" in person.status for person in CLASS]
    said = strict.course("export", "3", sheet)
    assert grades_in(sheet) == [person.right[1] for person in CLASS]
    assert ("Tick" in said) == (language == "ko") and "Upload" in said


@pytest.mark.parametrize(
    ("status", "delay"),
    [
        ("Submitted for grading - 1 day 2 hours late - Graded", (93600, 97199)),
        (
            "채점을 위해 제출되었습니다. - 3 시간 1 분 늦음 - 일요일, 20 12월 2026, 11:59 PM 까지 연장되었습니다.",
            (10860, 10919),
        ),
        ("Draft (not submitted) - 30 secs late", (30, 30)),
        ("Submitted for grading - Extension granted until: 1 June 2025", None),
    ],
)
def test_the_delay_is_moodles_own(status, delay):
    assert read_status(status).delay == delay


@pytest.mark.parametrize("has_roster", [True, False])
def test_anonymous_marking_is_joined_by_participant(has_roster, strict, download):
    if has_roster:
        strict.course("extend", "3", "00310010", "--until", "none", "--roster", worksheet(strict))
    sheet = worksheet(strict, without=(1, 2, 3))
    strict.grade(download(is_anonymous=True), "--roster", sheet)
    assert results(strict) == (RIGHT if has_roster else {person.number: person.right for person in SENT})
    strict.course("export", "3", sheet)
    assert grades_in(sheet) == [person.right[1] for person in CLASS]
    strict.course("feedback", "3")
    with zipfile.ZipFile(strict.root / "feedback" / f"{LESSON}.zip") as archive:
        folders = {name.partition("/")[0] for name in archive.namelist()}
    assert folders == {f"Participant_{40 + person.place}_assignsubmission_file" for person in SENT}


def test_two_anonymous_participants_with_one_number_get_no_score_in_the_sheet(strict, download, lesson03):
    copied = {f"Participant_42_assignsubmission_file/{CLASS[0].number}.ipynb": lesson03.solved()}
    sheet = worksheet(strict, without=(1, 2, 3))
    strict.grade(download(people=CLASS[:1], is_anonymous=True) | copied, "--roster", sheet)
    assert "several anonymous participants" in strict.rows()[CLASS[0].number]["note"]
    assert "enter 11 by hand" in strict.course("export", "3", sheet) and not any(grades_in(sheet))


def test_a_worksheet_with_no_numbers_gives_one_message(strict, download):
    said = strict.grade(download(), "--roster", worksheet(strict, without=(2,)))
    assert list(results(strict).values()) == list(RIGHT.values())
    assert said.count("has no student numbers") == 1 and "another student" not in said


@pytest.mark.parametrize("heading", ["First name,Last name,ID number", "이름,성,id 번호"])
def test_a_gradebook_is_a_roster_of_the_same_people(heading, room, download):
    rows = "".join(f"{person.given},{person.family},{person.number},-\n" for person in CLASS)
    room.grade(download(), "--roster", room.write("gradebook.csv", f"{heading},Assignment: Essay (Real)\n{rows}"))
    assert [row["status"] for row in room.rows().values()] == [person.right[0] for person in CLASS]
    assert [row["name"] for row in room.rows().values()][1:3] == ["오수아", "Ida D'Arcy"]
    assert " is now " not in room.course("grade", "3", "--roster", worksheet(room, "ko"))


def test_a_reopened_attempt_keeps_its_score_and_a_zip_alone_says_nothing_of_time(strict, download, lesson03):
    first, second, late = CLASS[:3]
    strict.grade(download(people=CLASS[:3]), "--roster", worksheet(strict, people=CLASS[:3]))
    now = [replace(first, status="reopened late", day=20), replace(second, status="sent extended", day=21), late]
    again = {name.replace(".ipynb", " (2).ipynb"): work for name, work in download(people=[second, late]).items()}
    strict.grade(again)
    assert list(results(strict).values()) == [IN_TIME, *[("review", "11", "unknown")] * 2]
    now[2] = replace(late, day=22)
    strict.course("export", "3", worksheet(strict, people=now))
    assert list(results(strict).values()) == [IN_TIME, IN_TIME, LATE]
    assert "reopened" in strict.rows()[first.number]["note"]


def test_a_later_uploads_lateness_is_not_laid_on_the_file_that_was_graded(strict, download):
    strict.grade(download(people=CLASS[:1]), "--roster", worksheet(strict, people=CLASS[:1]))
    later = worksheet(strict, people=[replace(CLASS[0], status="sent late", day=12)])
    assert "another upload" in strict.course("export", "3", later) and grades_in(later) == ["11"]


def test_export_says_what_moodle_will_not_take(strict, download):
    people = CLASS[:2]
    strict.grade(download(people=people), "--roster", worksheet(strict, people=people))

    def said(*options, people=people, succeeds=True, **layout):
        return strict.course("export", "3", worksheet(strict, people=people, **layout), *options, succeeds=succeeds)

    assert "Tick" not in said() and "Tick “Allow updating records" in said()
    fresh = [replace(person, marked=25) for person in people]
    assert "Tick" not in said(people=fresh) and "Tick" in said(people=fresh)
    for language in HEADINGS:
        locked = said(language=language, changeable=("No", "아니오"))
        assert "locked or overridden" in locked and "Upload" not in locked
    assert "graded on a scale" in said(renamed=("Maximum grade", "Scale"), succeeds=False)
    too_high = said("--out-of", "100")
    assert "above its maximum" in too_high and "Upload" not in too_high


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_worksheet_whose_columns_were_moved_says_the_same(strict, download, language):
    rows = csv.reader(io.StringIO(worksheet(strict, language).read_text(encoding="utf-8-sig")))
    text = io.StringIO()
    csv.writer(text).writerows(row[::-1] for row in rows)
    strict.grade(download(language), "--roster", strict.write("moved.csv", text.getvalue()))
    assert results(strict) == RIGHT
