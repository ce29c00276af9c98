"""Rosters, downloads and grade sheets, as people and their systems really save them."""

import io
import itertools
import unicodedata

import openpyxl
import pytest
from support import FULL, LESSON, make_zip

from autograde import CourseError
from autograde.files import as_json
from autograde.lms import archives
from autograde.lms.archives import Unpacker
from autograde.lms.matching import Matcher, NoMatch
from autograde.lms.placement import row_owners
from autograde.lms.roster import Student, read_roster, sheet_in
from autograde.lms.system import read_label
from autograde.lms.tables import TextTable

ROSTER = "학번,이름\n00123,김민지\n00124,박준\n"


def workbook(rows, number_format="General", cover=False, formatted=None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for entry in book.active["A"]:
        entry.number_format = number_format
    if formatted:
        book.active[formatted].number_format = "@"
    if cover:
        book.active = book.create_sheet("Read me", 0)
        for line in ("Exported from the portal", "on Monday"):
            book.active.append([line])
    book.save(data)
    return data.getvalue()


ROSTERS = {
    "UTF-8": ROSTER.encode(),
    "BOM and CRLF": ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
    "CP949": ROSTER.encode("cp949"),
    "UTF-16 with tabs": ROSTER.replace(",", "\t").encode("utf-16"),
    "semicolons under a title": ("2026년 1학기, 출석부\n\n" + ROSTER.replace(",", ";") + ";\n").encode(),
    "NFD": unicodedata.normalize("NFD", ROSTER).encode(),
    "English headings": b"Name, Student ID \n" + '"김민지",="00123"\n박준,\'00124'.encode(),
    "Blackboard": '"Last Name","First Name","Username"\n김,민지,00123\n박,준,00124\n'.encode(),
    "Canvas": 'Student,ID,SIS User ID,SIS Login ID,Section\n,,,,Manual Posting\n    Points Possible,,,,\n김민지,7,00123,a,A\n박준,8,00124,b,A\n"Student, Test",9,,f00,A\n'.encode(),
    "Canvas, with names in two columns": "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section\n김,민지,7,00123,a,A\n박,준,8,00124,b,A\nStudent,Test,9,,f00,A\n".encode(),
    "a formatted last cell": workbook(
        [["학번", "이름"], ["00123", "김민지"], ["00124", "박준"]], formatted="XFD1048576"
    ),
    "a totals row": (ROSTER + "합계,2\n").encode(),
    "a count below": (ROSTER + "Total: 2 students,\n").encode(),
    "UTF-16 with no mark": ROSTER.encode("utf-16-be"),
    "on the second sheet": workbook([["Student ID", "Name"], ["00123", "김민지"], ["00124", "박준"]], cover=True),
    "Excel": workbook([["출석부"], ["학번", "성명"], [123, "김민지"], ["00124", "박준"]], "00000"),
}


@pytest.mark.parametrize("name", ["Léa Mélé", "Zoé Hébert", "Ömer Çelik", "김똠", "Nguyễn Thị Ánh", "李明"])
def test_valid_utf8_is_utf8(name):
    table = TextTable(f"Student ID,Name,HW\n1,{name},\n".encode())
    assert table.rows[1][1] == name and table.changed({(1, 2): lambda _: "좋음"}, False).decode().endswith(
        f"{name},좋음\n"
    )


@pytest.mark.parametrize("form", ROSTERS)
def test_every_form_of_a_roster_gives_the_same_students(form, tmp_path):
    (tmp_path / "roster").write_bytes(ROSTERS[form])
    students, skipped = read_roster(tmp_path / "roster")
    assert [(student.id, student.name) for student in students] == [("00123", "김민지"), ("00124", "박준")]
    assert len(skipped) == (form in ("a totals row", "a count below"))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [(name, "cp1252") for name in ("Álvarez", "Émile Çelik", "Øystein Åberg", "Müller", "Ángel Íñiguez")]
    + [(name, "cp949") for name in ("박준", "남궁민수", "John 김")],
)
def test_a_name_survives_an_old_encoding(name, encoding, tmp_path):
    (tmp_path / "roster").write_bytes(f"Student ID,Name\n1,{name}\n".encode(encoding))
    assert read_roster(tmp_path / "roster")[0][0].name == name


@pytest.mark.parametrize("name", ["김똠", "이쀍", "박햏", "최뷁"])
def test_a_rare_syllable_in_an_old_encoding_is_read_or_refused(name, tmp_path):
    (tmp_path / "roster").write_bytes(f"학번,이름\n1,{name}\n2,정하늘\n3,김민준\n".encode("cp949"))
    assert read_roster(tmp_path / "roster")[0][0].name == name
    (tmp_path / "roster").write_bytes(f"Student ID,Name\n1,{name}\n".encode("cp949"))
    try:
        assert read_roster(tmp_path / "roster")[0][0].name == name
    except CourseError as refusal:
        assert "Save the file as CSV UTF-8" in str(refusal)


@pytest.mark.parametrize("ending", ["", "\n"])
def test_the_limits_of_a_table_are_as_stated(ending):
    for rows, columns in [(50_000, 1), (1, 2000)]:
        text = "\n".join([",".join("a" * columns)] * rows)
        assert [len(row) for row in TextTable((text + ending).encode()).rows] == [columns] * rows
        with pytest.raises(OverflowError):
            TextTable((text + ("\na" if rows > 1 else ",a") + ending).encode())


def test_the_work_of_finding_rows_grows_in_step_with_the_sheet():
    def comparisons(count):
        rows = [["Student ID", LESSON], *([f"9{number:06}", ""] for number in range(count))]
        students, made = [Student(row[0]) for row in rows[1:]], itertools.count()
        compared = type(
            "Counted", (str,), {"__eq__": lambda a, b: next(made) >= 0 and str.__eq__(a, b), "__hash__": str.__hash__}
        )
        students = [Student(compared(student.id)) for student in students]
        assert len(row_owners(rows, sheet_in(rows), students)) == count
        return next(made)

    assert 0 < comparisons(400) <= 4.5 * comparisons(100)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2\n", "no column of student numbers"),
        (b"Student ID,Name\n1,Ann\n1,Bob\n", "row 3: 1 is both Ann and Bob"),
        (b"Student ID,Name\n../up,Ann\n", "cannot be a student number"),
        (b"Student ID,Name\n2.03E+09,Ann\n", "Format that column as text"),
        (b"Student ID\n" + b"1\n" * 60_000, "over the limit"),
        ("Student ID,Name\n1,햘varez\n".encode(), "looks garbled"),
        (b"\xd0\xcf\x11\xe0", "Save it as CSV"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
    ids=range(8),
)
def test_a_bad_roster_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "roster").write_bytes(content)
    with pytest.raises(CourseError, match=cause):
        read_roster(tmp_path / "roster")


STUDENTS = [
    Student("20260001", "김민지", ["mkim"], keys={"Canvas": "71"}),
    Student("20260002", "김민지", ["m_kim2"], keys={"Canvas": "72"}),
    Student("20260003", "Lee, Ann", keys={"Canvas": "73"}),
    Student("20260004", "Ann Lee Park"),
    Student("20260005", "김민"),
    Student("20260006", "Team 1", keys={"Canvas": "505"}),
    Student("20260007", "Jun Park"),
]


def owner(path, inside=""):
    return Matcher(STUDENTS, LESSON, [path]).owner(path, inside).student


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("김민지_72_555_20260001.ipynb", "20260002"),
        ("leeann_LATE_73_555_03_shared_state-1.ipynb", "20260003"),
        ("Jun Park_901_assignsubmission_file_/x.ipynb", "20260007"),
        ("team1_505_9006_x.ipynb", "20260006"),
        ("_505_9006_x.ipynb", "20260006"),
        ("parkjun_88_9006_x.ipynb", "20260007"),
        ("park_20260007_2_final.ipynb", "20260007"),
        ("Jun Park - hw3 final (2).ipynb", "20260007"),
        ("jun_park_shared_state.ipynb", "20260007"),
        ("Ann Lee Park_902_assignsubmission_file_x.ipynb", "20260004"),
        ("김민지-20260002_903_assignsubmission_file_/과제.zip/x.ipynb", "20260002"),
        ("Lab_3_m_kim2_attempt_2026-03-02-10-00-00_x.ipynb", "20260002"),
        ("반/20260001_김민지/03_shared_state (1).ipynb", "20260001"),
        ("20260001_20260302_1_final.ipynb", "20260001"),
        ("hw_20260001_03_shared_state.ipynb", "20260001"),
        ("김민_과제.ipynb", "20260005"),
    ],
)
def test_whose_file(path, student):
    assert owner(path) == student


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("김민지.ipynb", "could be 20260001 김민지 or 20260002 김민지"),
        ("김민지_904_assignsubmission_file_/x.ipynb", "could be"),
        ("20260001_20260002.ipynb", "could be"),
        ("20260001 Ann Lee.ipynb", "but its name"),
        ("20260099 Ann Lee.ipynb", "not on the roster"),
        ("leeann_99_555_x.ipynb", "Canvas id 99"),
        ("202600011.ipynb", "no student number"),
        ("Mary Ann Lee_771_assignsubmission_file_/x.ipynb", "Mary Ann Lee is not on the roster"),
        ("Jun Park_772_assignsubmission_file_/20268888.ipynb", "20268888 is not on the roster"),
        ("Jun Park_772_assignsubmission_file_/20260005.ipynb", "but its name"),
        ("김민-20268888_772_assignsubmission_file_/x.ipynb", "20268888 is not on the roster"),
        ("Mary Ann Lee.ipynb", "longer name"),
        ("jun_park_smith/x.ipynb", "longer name"),
        ("Seo-Jun Park.ipynb", "longer name"),
        ("HW_zoe_attempt_2026-03-02-10-00-00_20260007.ipynb", "username zoe"),
    ],
)
def test_it_never_guesses(path, reason):
    with pytest.raises(NoMatch, match=reason):
        owner(path)


def test_the_number_inside_is_used_when_nothing_disagrees():
    assert owner("03_shared_state.ipynb", "20260004") == "20260004"
    assert owner("김민지.ipynb", "20260002") == "20260002"
    with pytest.raises(NoMatch, match="could be"):
        owner("20260001.ipynb", "20260002")


def test_a_team_folders_id_is_not_a_participants():
    worksheet = [Student("1", "Ann Lee", keys={"Moodle": "41"}), Student("2", "Jun Park", keys={"Moodle": "42"})]
    paths = [
        "Blue_41_assignsubmission_file/a.ipynb",
        "Jun Park_42_assignsubmission_file/a.ipynb",
        "Ann Lee_43_assignsubmission_file/a.ipynb",
    ]
    matcher = Matcher(worksheet, LESSON, paths)
    assert matcher.owner(paths[1]).student == "2"
    for path in paths[::2]:
        with pytest.raises(NoMatch):
            matcher.owner(path)
    assert Matcher(worksheet, LESSON, paths[2:]).owner(paths[2]).student == "1"


def test_a_longer_username_is_not_its_ending():
    paths = [f"HW_{name}_attempt_2026-03-02-10-00-00_a.ipynb" for name in ("mkim", "j_mkim")]
    with pytest.raises(NoMatch):
        Matcher(STUDENTS, LESSON, paths).owner(paths[1])


@pytest.mark.parametrize(
    ("path", "inside"),
    [
        ("leeann_73_1_20260007.ipynb", ""),
        ("leeann_73_1_a.ipynb", "20269999"),
        ("20260007.ipynb", "2026007"),
        ("Blue_41_assignsubmission_file/a.ipynb", "20260007"),
        ("Jun Park 20260302.ipynb", ""),
    ],
)
def test_evidence_against_the_owner_is_a_doubt(path, inside):
    assert Matcher(STUDENTS, LESSON, [path]).owner(path, inside).doubts


@pytest.mark.parametrize("slug", ["sample07", "team1", "20260007", "김민지2", ""])
def test_a_canvas_name_that_ends_in_a_digit_keeps_its_late_flag(slug):
    label = read_label(f"{slug}_LATE_107_9007_{LESSON}.ipynb", LESSON)
    assert (label.system, label.key, label.told.meaning.is_late) == ("Canvas", "107", True)


def unpack(path, tmp_path):
    (tmp_path / "scratch").mkdir(exist_ok=True)
    return {item.name: item.problem.en if item.problem else "" for item in Unpacker(tmp_path / "scratch").unpack(path)}


def test_names_from_windows_and_macos(tmp_path):
    path = make_zip(
        tmp_path / "a.zip",
        {
            "XXXXXX.ipynb": b"",
            unicodedata.normalize("NFD", "박준.ipynb"): b"",
            "__MACOSX/._a": b"",
            "a/.ipynb_checkpoints/b.ipynb": b"",
        },
    )
    path.write_bytes(path.read_bytes().replace(b"XXXXXX", "김민지".encode("cp949")))
    assert set(unpack(path, tmp_path)) == {"김민지.ipynb", "박준.ipynb"}


def test_an_archive_cannot_write_outside(tmp_path):
    path = make_zip(
        tmp_path / "a.zip", {"../escaped.ipynb": b"x", f"{tmp_path}/absolute.ipynb": b"x", "..\\back.ipynb": b"x"}
    )
    assert len(unpack(path, tmp_path)) == 3
    assert sorted(entry.name for entry in tmp_path.rglob("*")) == ["1", "2", "3", "a.zip", "scratch"]


def test_one_students_oversized_file_costs_only_that_student(tmp_path):
    nested = b"x"
    for _ in range(4):
        nested = make_zip(tmp_path / "inner.zip", {"more.zip": nested}).read_bytes()
    many = make_zip(tmp_path / "inner.zip", {str(number): b"" for number in range(2001)}).read_bytes()
    problems = unpack(
        make_zip(tmp_path / "a.zip", {"a.ipynb": bytes(51 * 2**20), "b.zip": nested, "c.zip": many, "d.ipynb": b"{}"}),
        tmp_path,
    )
    assert [
        word in problem for word, problem in zip(["50 MB", "nested", "2,000 files"], problems.values(), strict=False)
    ] == [True] * 3
    assert problems["d.ipynb"] == ""


def test_a_download_past_the_limits_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_FILES", 3)
    with pytest.raises(CourseError, match="Split it"):
        unpack(make_zip(tmp_path / "a.zip", dict.fromkeys("abcd", b"")), tmp_path)
    assert list((tmp_path / "scratch").iterdir()) == []


def test_canvas_from_download_to_sheet(room, lesson03, tmp_path):
    sheet = tmp_path / "canvas.csv"
    original = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5),Lesson 3: shared state (6),Current Score\r\n"
        "    Points Possible,,,,,5.00,22.00,(read only)\r\n"
        '"Kim, Minji",71,007,mk,A,"4.0",{},80\r\n"Park, Jun",72,008,jp,A,,{},\r\n"Ng, Al",73,009,an,A,,{},\r\n"Oh, Bo",74,010,bo,A,,,'
    )
    sheet.write_bytes(original.format("", "", "EX").encode("utf-8-sig"))
    entries = {
        "kimminji_71_1_a.ipynb": lesson03.notebook({}),
        "kimminji_71_2_a-1.ipynb": lesson03.solved(),
        "parkjun_LATE_72_3_b.ipynb": lesson03.notebook({}),
        "ngal_73_4_c.ipynb": lesson03.solved(),
    }
    download = make_zip(tmp_path / "submissions.zip", entries)
    before = download.read_bytes()
    room.course("grade", "3", download, "--roster", sheet)
    assert [(row["score"], row["late"]) for row in room.rows().values()] == [
        (str(FULL), ""),
        ("0", "yes"),
        (str(FULL), ""),
        ("", ""),
    ]
    assert download.read_bytes() == before
    said = room.course("export", "3", sheet)
    assert "Kept EX for 009" in said and "--scale" in said
    assert sheet.read_bytes() == original.format(FULL, 0, "EX").encode("utf-8-sig")
    room.sql(
        "UPDATE grade SET manual_score = 1.25 WHERE cell_id = (SELECT id FROM base_cell WHERE name = 'masked_test')"
    )
    room.course("export", "3", sheet, "--scale")
    assert sheet.read_bytes() == original.format(20.5, 2.5, "EX").encode("utf-8-sig")


def test_moodle_in_any_interface_language(room, lesson03, tmp_path):
    (tmp_path / "roster.csv").write_bytes("학번,이름\n001,김민지\n002,김민지\n".encode("cp949"))
    inner = make_zip(
        tmp_path / "inner.zip", {"과제/03.ipynb": lesson03.solved(), "과제/checks.py": b"pass"}
    ).read_bytes()
    entries = {
        "김민지-001_501_assignsubmission_file_/a.zip": inner,
        "김민지-002_502_assignsubmission_file_/a.ipynb": lesson03.notebook({}),
    }
    room.course("grade", "3", make_zip(tmp_path / "moodle.zip", entries), "--roster", tmp_path / "roster.csv")
    for header, person, most in [
        ("식별자,이름,상태,성적,최고 성적,최종 수정(성적)", "참여자", "11.00"),
        ("ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert", "Teilnehmer/in", '"11,00"'),
    ]:
        text = f"{header}\n{person}502,김민지,ok,{{}},{most},-\n{person}501,김민지,ok,{{}},{most},-\n"
        (tmp_path / "sheet.csv").write_bytes(text.format("", "").encode())
        room.course("export", "3", tmp_path / "sheet.csv")
        assert (tmp_path / "sheet.csv").read_bytes() == text.format(0, FULL).encode()


def test_blackboard_counts_the_latest_attempt(room, lesson03, tmp_path):
    text = '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Quiz 3 [Total Pts: 11] |66"\t"Essay [Total Pts: 5] |67"\r\n"Kim"\t"Minji"\t"mkim"\t"007"\t"{}"\t""\r\n'
    sheet = tmp_path / "gc.xls"
    sheet.write_bytes(text.format("Needs Grading").encode("utf-16"))
    (tmp_path / "download").mkdir()
    for name, content in {
        "01-09-00-00_a.ipynb": as_json(lesson03.notebook({})),
        "02-09-00-00_b.ipynb": as_json(lesson03.solved()),
        "02-09-00-00.txt": b"receipt",
    }.items():
        (tmp_path / "download" / f"Quiz 3_mkim_attempt_2026-03-{name}").write_bytes(content)
    assert "Not matched" not in room.course("grade", "3", tmp_path / "download", "--roster", sheet)
    assert "No column" in room.course("export", "3", sheet, succeeds=False)
    room.course("export", "3", sheet, "--column", "quiz")
    assert sheet.read_bytes() == text.format(FULL).encode("utf-16")
    (tmp_path / "gc.xlsx").write_bytes(
        workbook([["Username", "Lab 1 [Total Pts: 11] |1", "Lab 2 [Total Pts: 11] |2"], ["mkim", None, "=1+1"]])
    )
    assert "--column" in room.course("export", "3", tmp_path / "gc.xlsx", succeeds=False)
    (tmp_path / "other.csv").write_bytes(b"Username,Agent loop [Total Pts: 11] |1\nmkim,\n")
    assert "--column" in room.course("export", "3", tmp_path / "other.csv", succeeds=False)
    room.course("export", "3", tmp_path / "gc.xlsx", "--column", "lab 1")
    assert [entry.value for entry in openpyxl.load_workbook(tmp_path / "gc.xlsx").active[2]] == ["mkim", FULL, "=1+1"]
