"""The commands that bring the lessons to a class, and hand them out."""

from pathlib import Path

from agentlib.languages import LANGUAGES, language, say, set_language
from autograde import files
from autograde.notebook.lesson import find_lesson
from autograde.views.screen import section, tell
from course import library
from course.commands.declaring import Argument, command, flag

THROUGH = Argument(
    "--through",
    "내보낼 마지막 레슨. DIR마다 기억합니다",
    "the last lesson to hand out; remembered for DIR",
    metavar="LESSON",
)
ANSWERS_THROUGH = Argument(
    "--answers-through",
    "이 레슨까지 모범 답안도 내보냅니다(전부는 all). none을 줄 때까지 DIR마다 기억합니다",
    "hand out the model answers too, up to this lesson, or all; remembered for DIR until none is given",
    metavar="LESSON",
)
ALSO = Argument(
    "--also",
    "번호 없는 과제도 내보냅니다. none을 줄 때까지 DIR마다 기억합니다",
    "hand out this unnumbered assignment too; remembered for DIR until none is given",
    metavar="NAME",
    action="append",
    default=[],
)


@command(
    "class",
    "수업 폴더를 만들거나, 강좌의 수정 사항을 반영합니다",
    "make a class folder, or bring the course's corrections into one",
    Argument("folder", metavar="DIR", type=Path),
    Argument("--from", dest="solutions", metavar="SOLUTIONS", type=Path),
    Argument(
        "--lang",
        "메시지와 페이지의 언어. 채점은 두 언어판 모두 합니다",
        "of the messages and pages; both editions are graded",
        choices=LANGUAGES,
    ),
    flag("--sample", "연습용 가상 수업의 제출물을 넣습니다", "add an invented class's download, to practise on"),
)
def new_class(folder: Path, solutions: Path | None, lang: str | None, sample: bool) -> int:
    from autograde.upkeep.new_class import make_class

    set_language(lang or language())
    brought = make_class(folder, solutions or library.required_solutions(), language())
    held = [f"{lesson}: {reason}" for lesson, reason in brought.held.items()]
    clashes = [f"clashes/{lesson}.diff: {', '.join(places)}" for lesson, places in brought.clashes.items()]
    lines = section(say("고치지 않고 그대로 둔 레슨", "Left as they are, without the corrections"), held)
    lines += section(
        say("강좌와 여러분이 같은 곳을 고침(여러분의 것을 남김)", "Changed by both you and the course; yours was kept"),
        clashes,
        "clashes/",
    )
    if clashes:
        lines.append(
            say(
                "  필요한 부분을 source/에 옮긴 뒤 그 파일을 지우세요.",
                "  Copy what you want into source/, and then delete that file.",
            )
        )
    if corrected := _numbers(brought.corrected):
        lines.append(
            say(
                f"수정 사항을 반영했습니다: {corrected}. 학생용 사본이나 사이트를 다시 만들고, 이미 채점한 레슨은 다시 채점하세요. 이전 판은 replaced/source/에 있습니다.",
                f"Corrected: {corrected}. Make the student copy or the site again, and grade again any of these that you have graded. The former versions are in replaced/source/.",
            )
        )
    if removed := _numbers(brought.removed):
        lines.append(
            say(
                f"직접 뺀 레슨은 다시 넣지 않았습니다: {removed}. 필요하면 solutions/에서 source/로 복사하고 다시 실행하세요.",
                f"Not brought back, since you took them out: {removed}. To have one, copy it from solutions/ into source/, and run this again.",
            )
        )
    lines += _left_out(brought.left_out)
    lines += _listed(
        say(
            "학생용이 아니라서 release/에서 replaced/release/로 옮김",
            "Not for students, and so moved from release/ to replaced/release/",
        ),
        brought.withdrawn,
    )
    count = len(brought.added)
    lines.append(
        say(
            f"수업 폴더 {folder}에 레슨 {count}개를 넣었습니다.",
            f"{count} lesson(s) added to the class folder {folder}.",
        )
    )
    if sample:
        from autograde.authoring.sample import write_sample

        write_sample(folder / "source", find_lesson(folder / "source", "03"), folder / "sample")
        lines.append(say("연습하려면 그 폴더로 이동해서 실행하세요:", "To practise, change into it and run:"))
        lines.append("  course grade 03 sample/download.zip --roster sample/canvas.csv")
    return tell(lines)


@command(
    "student-copy",
    "정답을 뺀 학생용 사본을 만들거나 갱신합니다",
    "make or renew the students' copy, without solutions",
    Argument(
        "folder", "폴더, 또는 .zip으로 끝나는 이름", "a folder, or a name that ends in .zip", metavar="DIR", type=Path
    ),
    THROUGH,
    ALSO,
    ANSWERS_THROUGH,
)
def student_copy(folder: Path, through: str | None, also: list[str], answers_through: str | None) -> int:
    from course.handout.student_copy import make_student_copy

    copied = make_student_copy(folder, through, also, answers_through)
    lines = _left_out(copied.left_out)
    lines += _listed(
        say(
            "전에 나갔지만 학생용이 아니라서 뺌(git 기록과 학생이 이미 받은 것에는 남아 있음)",
            "Handed out before, and now removed; git's history and what students have fetched still hold them",
        ),
        copied.withdrawn,
    )
    lines += section(
        say(
            "사본에서 직접 고친 파일이라 그대로 둠(지우면 새로 만듦)",
            "Changed in the copy by hand, and so kept; delete one to renew it",
        ),
        copied.kept,
    )
    if changed := _numbers(copied.changed):
        lines.append(say(f"달라진 레슨: {changed}", f"Lessons that changed: {changed}"))
    ready = say(
        f"{folder}을(를) 나눠 주세요. 학생은 그 안에서 `python start.py`를 실행합니다.",
        f"{folder} is ready to share. Students run `python start.py` in it.",
    )
    if copied.unsafe:
        lines += _listed(say("사본에 남아 있는 정답", "Answers that are still in the copy"), copied.unsafe)
        return tell(
            [*lines, _range(copied.lessons, copied.answered)],
            say(
                "사본은 최신으로 맞췄지만, 위 파일은 누군가 넣거나 고친 것이라 지우지 않았습니다. 나눠 주기 전에 사본 밖으로 옮기세요.",
                "The copy is up to date, but someone added or changed those files, so they were not removed. Move them out before you share it.",
            ),
        )
    return tell([*lines, _range(copied.lessons, copied.answered), ready])


@command(
    "site",
    "브라우저에서 실행되는 정적 사이트를 만듭니다",
    "build the course as a static site that runs in the browser",
    Argument("folder", metavar="DIR", type=Path),
    THROUGH,
    ALSO,
    ANSWERS_THROUGH,
)
def site(folder: Path, through: str | None, also: list[str], answers_through: str | None) -> int:
    from course.handout.contents import handout
    from course.site.build import CATALOGUE, build_site

    given = handout(through, also, files.read_record(folder / CATALOGUE, {}), folder, answers_through)
    tell([say("사이트를 만듭니다. 처음에는 몇 분 걸립니다.", "Building the site. The first time takes a few minutes.")])
    build_site(folder, given.editions, given.terms, given.answers)
    tell(
        [
            *_left_out(given.left_out),
            _range(given.lessons, given.answered),
            say(
                f"{folder} 폴더를 정적 호스팅에 올리세요. 미리 보려면:",
                f"Put {folder} on any static host. To preview it:",
            ),
        ]
    )
    print(f'  python -m http.server -b 127.0.0.1 -d "{folder}"')
    return 0


def _numbers(lessons: list[str]) -> str:
    return ", ".join(lesson.partition("_")[0] for lesson in lessons)


def _left_out(names: list[str]) -> list[str]:
    lines = _listed(say("학생용인지 알 수 없어 뺌", "Left out, as not known to be for students"), names)
    advice = say(
        "  레슨의 파일을 학생에게 주려면 그 레슨 폴더의 for-students.txt에 이름을 한 줄에 하나씩 적으세요.",
        "  To give students a file of a lesson, put its name on a line of for-students.txt in that lesson's folder.",
    )
    return [*lines, advice] if lines else []


def _listed(heading: str, entries: list[str]) -> list[str]:
    """Every one, since there is nowhere else to look them up."""
    return [f"{heading} ({len(entries)}):", *(f"  {entry}" for entry in entries)] if entries else []


def _range(lessons: list[str], answered: list[str]) -> str:
    from course.handout.contents import is_numbered

    numbered = list(filter(is_numbered, lessons))
    others = ", ".join(lesson for lesson in lessons if lesson not in numbered)
    sentences = []
    if numbered:
        sentences.append(
            say(
                f"{numbered[-1]}까지 레슨 {len(numbered)}개가 들어 있습니다. 범위는 --through로 바꿉니다.",
                f"It has {len(numbered)} lesson(s), through {numbered[-1]}. --through changes that.",
            )
        )
    if others:
        sentences.append(
            say(
                f"따로 요청한 과제가 들어 있습니다: {others}. --also none으로 뺍니다.",
                f"As asked, it has: {others}. --also none takes that out.",
            )
        )
    if answered:
        sentences.append(
            say(
                f"{answered[-1]}까지는 모범 답안도 들어 있어 학생이 볼 수 있습니다. --answers-through none으로 뺍니다.",
                f"Students can read the model answers through {answered[-1]}. --answers-through none takes them out.",
            )
        )
    return " ".join(sentences)
