"""The command that sets an exam. It is then graded, exported and reported as a lesson is."""

from pathlib import Path

from agentlib.languages import say
from autograde import CourseError
from autograde.views.screen import tell
from course import library
from course.commands.declaring import Argument, command, flag
from course.commands.loading import quickly

MOST_VERSIONS, MOST_MINUTES = 2000, 1000


@command(
    "exam",
    "수업 폴더에서: 학생마다 다른 시험지를 뽑습니다",
    "in a class folder: draw an exam, with a version for each student",
    Argument("name", "예: midterm", "such as midterm", metavar="NAME"),
    Argument("--lessons", "시험 범위. 예: 01-09, 01-05,07", "what it covers, such as 01-09 or 01-05,07"),
    Argument("--versions", "시험지 수. 기본값: 학생마다 하나", "default: one for each student", metavar="N", type=int),
    Argument("--minutes", "시험 시간(분). 기본값: 60", "its length; default: 60", metavar="M", type=int),
    Argument(
        "--roster",
        "명단(CSV나 .xlsx). 다음에도 기억합니다",
        "CSV or .xlsx; remembered for next time",
        metavar="FILE",
        type=Path,
    ),
    flag(
        "--no-predictions",
        "컴퓨터로 치를 때: 실행하면 답이 나오는 예측 문제를 뺍니다",
        "for a sitting at computers: leave out the questions that can simply be run",
    ),
    flag("--both-languages", "다른 언어로 된 시험지도 만듭니다", "also write each paper in the other language"),
    Argument(
        "--swap",
        "N번 문제를 다른 유형으로 바꿉니다",
        "put another family in the place of question N",
        group="change",
        metavar="N[=FAMILY]",
        action="append",
        default=[],
    ),
    flag("--redraw", "시험지를 모두 새로 뽑습니다", "replace every paper with a new draw", group="change"),
)
def exam(
    name: str,
    lessons: str | None,
    versions: int | None,
    minutes: int | None,
    roster: Path | None,
    no_predictions: bool,
    both_languages: bool,
    swap: list[str],
    redraw: bool,
) -> int:
    for option, value, most in [("--versions", versions, MOST_VERSIONS), ("--minutes", minutes, MOST_MINUTES)]:
        if value is not None and not 1 <= value <= most:
            raise CourseError(
                say(
                    f"{option} 값이 {value}입니다. 1부터 {most} 사이의 수를 쓰세요.",
                    f"{option} is {value}. Give a number from 1 to {most}.",
                )
            )
    with quickly():
        from autograde.classroom.folder import class_around
        from autograde.exam_folder import write_exam
        from autograde.transaction import open_class
        from autograde.upkeep.exam_setting import ExamRequest, exam_name

    classroom = class_around(Path.cwd())
    name, course = exam_name(classroom, name), library.solutions() or library.edition("en")
    request = ExamRequest(course, lessons, minutes, versions, no_predictions, both_languages, swap, redraw)
    with open_class(classroom, adding=name) as ledger_of, ledger_of(name) as ledger:
        return tell(*write_exam(ledger, request, roster))
