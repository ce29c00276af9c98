"""What `course exam` says: the questions, who has which version, and what a neighbour's answers would earn."""

from collections import Counter
from collections.abc import Iterator

from agentlib.languages import Phrase, say
from autograde.exams.exam import VERSIONS, Exam
from autograde.exams.versions import Copying
from autograde.exams.wording import facts_of
from autograde.lms.roster import Student
from autograde.views.screen import section

KINDS = {
    "prediction": Phrase("예측", "prediction"),
    "choice": Phrase("선택", "choice"),
    "mending": Phrase("고치기", "mending"),
    "writing": Phrase("작성", "writing"),
}


def question_lines(exam: Exam) -> Iterator[str]:
    yield f"{exam.name}: {say(*facts_of(exam))}"
    for slot in exam.slots:
        facts = say(
            f"레슨 {slot.lesson[:2]}, {KINDS[slot.kind].ko}, {slot.points}점, {slot.minutes}분",
            f"lesson {slot.lesson[:2]}, {KINDS[slot.kind].en}, {slot.points} points, {slot.minutes} min",
        )
        yield f"  {slot.number:2}. {say(*slot.title)} [{slot.family}]: {facts}"
    if (minutes := sum(slot.minutes for slot in exam.slots)) != exam.minutes:
        yield say(f"문제의 예상 시간을 더하면 {minutes}분입니다.", f"Their estimated times come to {minutes} minutes.")
    if points := sum(slot.points for slot in exam.slots if slot.kind == "prediction"):
        yield say(
            f"{points}점은 예측 문제라서 컴퓨터로는 실행만 해도 답이 나옵니다. 종이로 치르거나 --no-predictions로 뽑으세요.",
            f"{points} points are predictions, which a student at a computer can simply run. Sit it on paper, or draw it with --no-predictions.",
        )


def deal_lines(exam: Exam, copying: Copying, students: dict[str, Student]) -> Iterator[str]:
    gone = {id: students[id] for id in exam.dealt if id in students and not students[id].enrolled}
    holders, count = Counter(version for id, version in exam.dealt.items() if id not in gone), len(exam.versions)
    yield from section(
        say(
            "이제 명단에 없는 학생(시험지는 그대로 두고 인쇄에서만 뺌)",
            "No longer on the roster; their versions are kept, but not printed",
        ),
        [f"{student}: {exam.dealt[id]}" for id, student in gone.items()],
    )
    yield say(
        f"시험지 {count}종을 학생 {holders.total()}명에게 배정했습니다.",
        f"{count} version(s), dealt to {holders.total()} student(s).",
    )
    held = set(exam.dealt.values())
    if not held:
        yield say(
            "명단이 없어서 남의 시험지를 냈는지는 확인하지 못합니다. 배정하려면 --roster FILE을 주세요.",
            "With no roster, nobody can be found to have handed in another's version. To deal them, give a --roster FILE.",
        )
    elif spare := [version for version in exam.versions if version not in held]:
        shown = ", ".join(spare[:10]) + " …" * (len(spare) > 10)
        yield say(f"여분: {shown}", f"Spare: {shown}")
    yield from _copying_lines(copying) if count > 1 else []
    if (most := max(holders.values(), default=0)) > 1:
        yield say(
            f"한 시험지를 많게는 {most}명이 함께 쓰고, 이들끼리는 답이 모두 같습니다. 같은 시험지끼리 앞뒤나 옆에 앉지 않게 하세요.",
            f"Up to {most} students share a version, and so all of its answers. Seat nobody beside or behind one with the same version.",
        )


def _copying_lines(copying: Copying) -> Iterator[str]:
    # Rounded down, so that what is under a third never reads as more.
    mean, most, pairs, reach = f"{copying.mean:.0%}", f"{int(100 * copying.most)}%", copying.too_alike, copying.reach
    yield say(
        f"다른 시험지의 정답을 그대로 옮기면 평균 {mean}, 많아야 {most}를 받습니다.",
        f"Another version's right answers earn {mean} on average, and {most} at most.",
    )
    if pairs:
        yield say(
            f"시험지 수에 비해 문제가 적어 {pairs}쌍은 3분의 1 이상을 받습니다. 번호 차이가 {reach} 미만인 시험지끼리는 그렇지 않으니 번호 순서대로 앉히거나, --minutes를 늘려 다시 뽑으세요.",
            f"There are few questions for so many versions: {pairs} pair(s) reach a third, though none whose numbers are less than {reach} apart. Seat students in the order of their versions, or redraw with more --minutes.",
        )


def file_lines(exam: Exam) -> list[str]:
    folder = f"exams/{exam.name}"
    return [
        say(f"누가 어느 시험지인지: {folder}/{VERSIONS}", f"Who has which: {folder}/{VERSIONS}"),
        say(
            f"나눠 줄 노트북은 {folder}/papers/에, 인쇄할 것은 {folder}/papers.html에 있습니다.",
            f"Hand out the notebooks in {folder}/papers/, or print {folder}/papers.html.",
        ),
        say(
            f"먼저 {folder}/keys.html을 읽어 보세요. 문제를 바꾸려면: course exam {exam.name} --swap 번호",
            f"Read {folder}/keys.html first. To change a question: course exam {exam.name} --swap NUMBER",
        ),
    ]
