"""`course check` in a class folder: what would give a wrong score or give an answer away. Style is the instructor's."""

from collections.abc import Iterator
from pathlib import Path

from agentlib.languages import language, say, set_language
from autograde import CourseError
from autograde.authoring.for_students import LIST
from autograde.authoring.master import Exercise
from autograde.authoring.rehearsal import Rehearsal, rehearse
from autograde.classroom.folder import Classroom
from autograde.notebook.cells import has_tag
from autograde.notebook.verdict import Verdict
from autograde.upkeep import release


def class_problems(root: Path, lesson: str) -> list[str]:
    """Like the course's gate, it takes over the process."""
    classroom = Classroom(root)
    set_language(spoken := classroom.language)
    try:
        mentioned = release.tried(classroom, lesson).mentioned
    except CourseError as error:
        return [str(error)]
    found = [
        say(
            f"{name} 파일이 언급되지만 학생에게 나가지 않습니다. {LIST}에 적으세요",
            f"{name} is mentioned, but students do not get it: list it in {LIST}",
        )
        for name in mentioned
    ]
    with rehearse(classroom.source / lesson) as rehearsal:
        return list(dict.fromkeys([*found, *_played(rehearsal, spoken)]))


def _played(rehearsal: Rehearsal, edition: str) -> Iterator[str]:
    for played in rehearsal.play(edition, solved=True):
        cell, reply = played.cell, played.reply
        exercise = rehearsal.template.exercise_of.get(cell["id"])
        name = rehearsal.template.name_of(exercise, edition) if exercise else cell["source"].partition("\n")[0][:40]
        if reply is None:
            problems = list(_answer_problems(rehearsal, rehearsal.exercises[cell["id"]], cell["source"]))
            yield from (f"{name}: {problem}" for problem in problems)
        elif reply.verdict and reply.verdict.mistake:
            yield f"{name}: {say('모범 답안이 통과하지 못합니다', 'the model answer fails')}: {_why(reply.verdict)}"
        elif reply.error and not has_tag(cell, "raises-exception"):
            yield f"{name}: {say('이 셀에서 오류가 납니다', 'this cell raises an error')}: {reply.error.text}"


def _answer_problems(rehearsal: Rehearsal, exercise: Exercise, starter: str) -> Iterator[str]:
    if any(rehearsal.passes(exercise, starter)):
        yield say("풀지 않아도 점수를 받습니다", "it earns points when it is left as released")
    for variant in exercise.of_kind("right"):
        for verdict in rehearsal.attempt(exercise, variant.source):
            if verdict.mistake:
                fails = say(
                    f"정답 ‘{variant.label}’이(가) 통과하지 못합니다", f"the right answer '{variant.label}' fails"
                )
                yield f"{fails}: {_why(verdict)}"
    for variant in exercise.of_kind("wrong"):
        if not any(verdict.mistake for verdict in rehearsal.attempt(exercise, starter, variant.source)):
            yield say(
                f"오답 ‘{variant.label}’이(가) 만점을 받습니다", f"the wrong answer '{variant.label}' earns full marks"
            )


def _why(verdict: Verdict) -> str:
    return " ".join([verdict.sentences(language())[0], *verdict.example[:2]])
