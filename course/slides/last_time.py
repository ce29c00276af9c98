"""What the class got wrong in the last lesson that was graded, in the lesson's own words and about no one student."""

import copy
from dataclasses import dataclass

from agentlib.languages import Phrase, say
from autograde.classroom.folder import Classroom
from autograde.classroom.ledger import lessons_with_grades
from autograde.scores.settling import Settled
from autograde.scores.standings import standings
from autograde.transaction import open_ledger
from autograde.views.outline import outline_of
from autograde.views.report import Section, section_for
from autograde.views.term import VAGUE
from course.handout.contents import is_numbered
from course.slides.withholding import value_exercises

MOST_SHOWN = 4
# With fewer than these, classmates can tell who is meant.
FEWEST_GRADED, FEWEST_TO_COUNT, FEWEST_IN_A_GROUP = 5, 10, 3
# A mistake's own words would rule out an answer, and some students may not have handed in yet.
WRONG_VALUE = Phrase("같은 오답이 여러 번 나왔습니다.", "The same wrong answer came up again and again.")


@dataclass
class Stumble:
    """`students` is None where a number would point at someone."""

    exercises: list[str]
    text: str
    students: int | None


@dataclass
class LastTime:
    title: str
    graded: int
    stumbles: list[Stumble]

    @property
    def has_counts(self) -> bool:
        return self.graded >= FEWEST_TO_COUNT


def last_time(classroom: Classroom, lesson: str, language: str) -> tuple[LastTime | None, list[str]]:
    """With no slide, the reason."""
    in_language = copy.copy(classroom)
    in_language.language = language
    for earlier in sorted(lessons_with_grades(classroom), reverse=True):
        if earlier >= lesson or not is_numbered(earlier):
            continue
        # It is not committed, so nothing changes.
        with open_ledger(classroom, earlier) as ledger:
            settled = Settled(standings(ledger), sum(ledger.gradebook.points.values()))
            section = section_for(ledger, settled, outline_of(in_language, earlier))
        if not section:
            continue
        if section.count >= FEWEST_GRADED and (stumbles := _stumbles(section, language)):
            return LastTime(section.title_of(), section.count, stumbles), []
        return None, [
            say(
                f"{earlier}에서 같은 실수를 한 학생이 적어 누구인지 드러날 수 있으므로 지난 시간 슬라이드는 없습니다.",
                f"No slide on last time: too few students share a mistake in {earlier} to show it without pointing at them.",
            )
        ]
    return None, [
        say(
            "채점한 이전 레슨이 없어 지난 시간 슬라이드는 없습니다.",
            "No slide on last time: no earlier lesson has been graded.",
        )
    ]


def _stumbles(section: Section, language: str) -> list[Stumble]:
    values = {answer["id"] for answer in value_exercises(section.outline)}
    found: dict[tuple[str, ...], Stumble] = {}
    for mistake in section.mistakes:
        if mistake.name in VAGUE or mistake.students < FEWEST_IN_A_GROUP:
            continue
        text = WRONG_VALUE.said_in(language) if values & set(mistake.exercises) else mistake.text
        can_count = section.count >= FEWEST_TO_COUNT and section.count - mistake.students >= FEWEST_IN_A_GROUP
        titles = list(map(section.title_of, mistake.exercises))
        found.setdefault((text, *titles), Stumble(titles, text, mistake.students if can_count else None))
    return list(found.values())[:MOST_SHOWN]
