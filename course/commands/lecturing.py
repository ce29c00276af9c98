"""The command that makes something to show in class."""

from datetime import date
from pathlib import Path

from agentlib.languages import LANGUAGES, say
from autograde import files
from autograde.views.screen import tell
from course.commands.declaring import LESSON, Argument, command


@command(
    "slides",
    "레슨으로 수업용 슬라이드를 만듭니다",
    "make slides for the projector from a lesson",
    LESSON,
    Argument(
        "--lang", "슬라이드의 언어. 기본은 수업의 언어", "of the slides; by default the class's", choices=LANGUAGES
    ),
    Argument(
        "--seed",
        "같은 값을 주면 같은 투표 문제가 나옵니다. 기본은 오늘 날짜",
        "the same seed gives the same questions to vote on; by default today's date",
    ),
)
def slides(lesson: str, lang: str | None, seed: str | None) -> int:
    from autograde.classroom.folder import class_around
    from course.slides.deck import make_deck

    classroom = class_around(Path.cwd())
    lesson, language = classroom.lesson(lesson), lang or classroom.language
    page, remarks = make_deck(classroom, lesson, language, seed or date.today().isoformat())
    name = f"slides/{lesson}{'' if language == classroom.language else f'.{language}'}.html"
    files.write_whole(classroom.root / name, page)
    written = say(
        f"{name} 파일을 만들었습니다. 브라우저로 여세요. 네트워크는 필요 없습니다.",
        f"Wrote {name}. Open it in a browser: it needs no network.",
    )
    return tell([*remarks, written])
