"""The `course` command's arguments, and their help."""

import argparse
from pathlib import Path

from agentlib.languages import LANGUAGES, say
from course.help_in_korean import FittingFormatter


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="course",
        formatter_class=FittingFormatter,
        description=say(
            "딕셔너리에서 에이전트까지. LESSON에는 레슨 번호만 써도 됩니다.",
            "From Dict to Agent. LESSON may be just its number.",
        ),
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, formatter_class=FittingFormatter)
        added.set_defaults(function=function)
        return added

    start = command(
        "start",
        "student_commands.start",
        say(
            "레슨을 작업 폴더에 복사하고 JupyterLab을 엽니다", "copy the lessons to a work folder, and open JupyterLab"
        ),
    )
    start.add_argument("folder", metavar="DIR", nargs="?", type=Path, help=say("기본값: work", "default: work"))
    start.add_argument("--lang", choices=LANGUAGES, help=say("기본값: 시스템 언어", "default: the system's language"))
    start.add_argument("--no-open", action="store_true", help=say("복사만 합니다", "only copy"))
    model = start.add_mutually_exclusive_group()
    model.add_argument(
        "--live",
        action="store_true",
        help=say("실제 API를 씁니다. 요금이 듭니다", "use the real API, which costs money"),
    )
    model.add_argument(
        "--local",
        metavar="MODEL",
        help=say(
            "이 컴퓨터의 Ollama나 llama.cpp 모델을 무료로 씁니다",
            "use a model that Ollama or llama.cpp serves here, for free",
        ),
    )

    status = command(
        "status",
        "student_commands.status",
        say("진도와 다음 할 일을 보여 줍니다", "show your progress, and what to do next"),
    )
    status.add_argument("lesson", metavar="LESSON", nargs="?")
    status.add_argument("--json", action="store_true")
    status.add_argument(
        "--strict",
        action="store_true",
        help=say("모두 통과하지 않았으면 종료 코드 1로 끝납니다", "exit with 1 unless everything asked for passes"),
    )

    update = command(
        "update",
        "student_commands.update",
        say(
            "답을 그대로 두고 새 판이나 다른 언어판을 반영합니다",
            "bring in the newest edition, or the other language, keeping answers",
        ),
    )
    update.add_argument("--lang", choices=LANGUAGES)

    restore = command(
        "restore",
        "student_commands.restore",
        say("사이트나 다른 폴더의 과제를 가져옵니다", "bring in work from the site or another folder"),
    )
    restore.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help=say("과제 zip이나 폴더, 또는 노트북 하나", "a zip or a folder of work, or one notebook"),
    )

    hand_in = command(
        "hand-in",
        "student_commands.hand_in",
        say(
            "레슨을 처음부터 실행하고 제출할 파일을 만듭니다",
            "run a lesson from a clean start, and write the file to upload",
        ),
    )
    hand_in.add_argument("lesson", metavar="LESSON")
    hand_in.add_argument(
        "--student",
        metavar="NUMBER",
        help=say("학번. 한 번 입력하면 기억합니다", "your student number; asked for once, then remembered"),
    )

    answer = command(
        "answer",
        "student_commands.answer",
        say("통과한 문제의 모범 답안을 보여 줍니다", "show the model answers to the exercises that you have passed"),
    )
    answer.add_argument("lesson", metavar="LESSON")

    new_class = command(
        "class",
        "class_commands.new_class",
        say(
            "수업 폴더를 만들거나, 강좌의 수정 사항을 반영합니다",
            "make a class folder, or bring the course's corrections into one",
        ),
    )
    new_class.add_argument("folder", metavar="DIR", type=Path)
    new_class.add_argument("--from", dest="solutions", metavar="SOLUTIONS", type=Path)
    new_class.add_argument(
        "--lang",
        choices=LANGUAGES,
        help=say(
            "메시지와 페이지의 언어. 채점은 두 언어판 모두 합니다",
            "of the messages and pages; both editions are graded",
        ),
    )
    new_class.add_argument(
        "--sample",
        action="store_true",
        help=say("연습용 가상 수업의 제출물을 넣습니다", "add an invented class's download, to practise on"),
    )

    grade = command(
        "grade",
        "instructor_commands.grade",
        say(
            "수업 폴더에서: 내려받은 제출물이나 submitted/를 채점합니다",
            "in a class folder: grade a download, or what is in submitted/",
        ),
    )
    grade.add_argument("lesson", metavar="LESSON")
    grade.add_argument(
        "download", metavar="DOWNLOAD", nargs="?", type=Path, help=say("zip이나 폴더", "a zip or a folder")
    )
    grade.add_argument(
        "--roster",
        metavar="FILE",
        type=Path,
        help=say("명단(CSV나 .xlsx). 다음에도 기억합니다", "CSV or .xlsx; remembered for next time"),
    )
    grade.add_argument(
        "--jobs",
        type=int,
        help=say("동시에 채점할 노트북 수. 기본값: 코어 수", "notebooks at a time; default: one per core"),
    )
    grade.add_argument(
        "--seconds",
        type=float,
        help=say("검사 하나의 프로세서 시간(초). 기본값: 3", "processor time for one check; default: 3"),
    )
    grade.add_argument(
        "--kernels",
        action="store_true",
        help=say(
            "윈도우에서처럼 노트북마다 파이썬을 새로 띄웁니다. 느리고, 운영체제 대신 파이썬이 격리합니다",
            "a fresh Python for each notebook, as on Windows: slower, and confined by Python, not by the system",
        ),
    )
    grade.add_argument(
        "--use",
        metavar="STUDENT=N",
        action="append",
        default=[],
        help=say(
            "그 학생의 N번 제출을 채점합니다. none이나 auto도 됩니다", "count attempt N for a student; or none, or auto"
        ),
    )

    grade.add_argument(
        "--trust",
        metavar="STUDENT",
        action="append",
        default=[],
        help=say("그 학생의 지금 파일을 격리 없이 실행합니다", "run that student's present file unconfined"),
    )

    attempts = command(
        "attempts",
        "instructor_commands.attempts",
        say("받은 파일 전부와 그중 채점한 것을 보여 줍니다", "list every file received, and which ones count"),
    )
    attempts.add_argument("lesson", metavar="LESSON")
    attempts.add_argument("student", metavar="STUDENT", nargs="?")

    export = command(
        "export",
        "instructor_commands.export",
        say("LMS에서 내려받은 성적표를 채웁니다", "fill in the grade sheet that an LMS gave out"),
    )
    export.add_argument("lesson", metavar="LESSON")
    export.add_argument("sheet", metavar="SHEET", type=Path)
    export.add_argument(
        "--column",
        help=say(
            "채울 열 제목의 일부. 다음에도 기억합니다",
            "part of the heading of the column to fill; remembered for next time",
        ),
    )
    export.add_argument(
        "--scale",
        action="store_true",
        help=say(
            "그 열의 만점에 맞게 환산합니다. 다음에도 기억합니다",
            "convert scores to the column's own maximum; remembered",
        ),
    )
    export.add_argument(
        "--out-of",
        metavar="N",
        type=float,
        help=say("이 만점에 맞게 환산합니다. 다음에도 기억합니다", "convert scores to this maximum; remembered"),
    )
    export.add_argument(
        "--overwrite",
        action="store_true",
        help=say("성적표에 이미 있는 점수도 바꿉니다", "replace marks that are already in the sheet"),
    )

    report = command(
        "report",
        "instructor_commands.report",
        say("학기 현황과 다시 가르칠 것을 한 페이지로 만듭니다", "write a page on the term, and what to teach again"),
    )
    report.add_argument("lesson", metavar="LESSON", nargs="?")

    feedback = command(
        "feedback",
        "instructor_commands.feedback",
        say("학생별 피드백을 LMS에 올릴 zip 하나로 만듭니다", "write each student's feedback, as one zip for the LMS"),
    )
    feedback.add_argument("lesson", metavar="LESSON")

    due = command("due", "instructor_commands.due", say("레슨의 마감을 정합니다", "set a lesson's due date"))
    due.add_argument("lesson", metavar="LESSON")
    due.add_argument(
        "when",
        metavar="WHEN",
        nargs="+",
        help=say(
            "2026-10-02, 2026-10-02 18:00 또는 none. +09:00처럼 시간대를 붙이지 않으면 이 컴퓨터의 시간입니다",
            "2026-10-02, 2026-10-02 18:00, or none; in this computer's time, unless it ends in a zone such as +09:00",
        ),
    )

    extend = command(
        "extend", "instructor_commands.extend", say("한 학생의 기한을 연장합니다", "give one student a later deadline")
    )
    extend.add_argument("lesson", metavar="LESSON")
    extend.add_argument("student", metavar="STUDENT", help=say("학번, 아이디 또는 이름", "their number, login or name"))
    extend.add_argument(
        "--until",
        metavar="WHEN",
        required=True,
        help=say('2026-10-05, "2026-10-05 18:00", now 또는 none', '2026-10-05, "2026-10-05 18:00", now, or none'),
    )
    extend.add_argument(
        "--roster",
        metavar="FILE",
        type=Path,
        help=say("그 학생이 든 명단을 아직 주지 않았을 때", "if the class has no roster with them yet"),
    )

    term = command(
        "term",
        "instructor_commands.term",
        say("학생별·레슨별 성적표와 리포트를 만듭니다", "write the table of students by lessons, and the report"),
    )
    term.add_argument(
        "--weights",
        metavar="LESSON=N",
        nargs="+",
        help=say("나머지 레슨은 1. none을 줄 때까지 기억합니다", "the others weigh 1; remembered until none is given"),
    )

    copy = command(
        "student-copy",
        "class_commands.student_copy",
        say("정답을 뺀 학생용 사본을 만들거나 갱신합니다", "make or renew the students' copy, without solutions"),
    )
    copy.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        help=say("폴더, 또는 .zip으로 끝나는 이름", "a folder, or a name that ends in .zip"),
    )
    site = command(
        "site",
        "class_commands.site",
        say(
            "브라우저에서 실행되는 정적 사이트를 만듭니다", "build the course as a static site that runs in the browser"
        ),
    )
    site.add_argument("folder", metavar="DIR", type=Path)
    for handing_out in (copy, site):
        handing_out.add_argument(
            "--through",
            metavar="LESSON",
            help=say("내보낼 마지막 레슨. DIR마다 기억합니다", "the last lesson to hand out; remembered for DIR"),
        )
        handing_out.add_argument(
            "--also",
            metavar="NAME",
            action="append",
            help=say(
                "번호 없는 과제도 내보냅니다. none을 줄 때까지 DIR마다 기억합니다",
                "hand out this unnumbered assignment too; remembered for DIR until none is given",
            ),
        )

    build = command(
        "build", "author_commands.build", say("solutions/로 notebooks/를 만듭니다", "make notebooks/ from solutions/")
    )
    build.add_argument("lesson", metavar="LESSON", nargs="?")
    build.add_argument(
        "--check",
        action="store_true",
        help=say("바꾸지 않고, 낡은 파일이 있으면 실패합니다", "change nothing, and fail if anything is stale"),
    )

    check = command(
        "check",
        "author_commands.check",
        say("solutions/의 레슨을 검증합니다", "put the lessons in solutions/ through the gate"),
    )
    check.add_argument("lesson", metavar="LESSON", nargs="?")
    check.add_argument(
        "--audit",
        action="store_true",
        help=say("대신, 만점을 받는 오답이 있는지 봅니다", "instead, see whether any wrong answer earns full marks"),
    )
    return parser
