"""What is stored of an exam, in exams/<name>/drawn/. Its papers and its grading need nothing else, not even a family."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from agentlib.languages import Phrase, say
from autograde import CourseError, typed_json
from autograde.questions.question import POINTS_A_PART, Kind, Question

DRAWN, VERSIONS = "drawn", "versions.csv"
Stored = TypeVar("Stored")


@dataclass
class Slot:
    """One numbered question, as far as it is the same in every version."""

    number: int
    family: str
    title: Phrase
    lesson: str
    minutes: int
    kind: Kind
    parts: int
    has_given: bool

    @property
    def id(self) -> str:
        """That of its test, which has the points."""
        return f"q{self.number}"

    @property
    def answer_id(self) -> str:
        return f"{self.id}_answer"

    @property
    def points(self) -> int:
        return POINTS_A_PART[self.kind] * self.parts


@dataclass
class DrawnQuestion:
    """One variant. `task` and `trial` are cells as the paper has them, by which a paper is recognised.

    `wrong_points` is what each of the question's wrong answers earns, for someone who marks by hand.
    """

    question: Question
    task: Phrase
    trial: Phrase
    wrong_points: list[int]


@dataclass
class Pool:
    """A slot's variants. `copied[a][b]` is the points that the answer to b earns on a."""

    variants: list[DrawnQuestion]
    copied: list[list[int]]


@dataclass
class Exam:
    """`seed` is secret. `code` is on every paper and key, and tells this draw from any other.

    A version is a variant for each slot. `dealt` has each student's version. With no `most_versions`, each has their own.
    """

    name: str
    seed: str
    code: str
    lessons: list[str]
    minutes: int
    has_predictions: bool
    languages: list[str]
    most_versions: int | None = None
    slots: list[Slot] = field(default_factory=list)
    swapped_out: list[str] = field(default_factory=list)
    versions: dict[str, list[int]] = field(default_factory=dict)
    dealt: dict[str, str] = field(default_factory=dict)
    format: Literal[1] = 1

    @property
    def points(self) -> int:
        return sum(slot.points for slot in self.slots)


def exam_names(exams: Path) -> list[str]:
    return sorted(path.parents[1].name for path in exams.glob(f"*/{DRAWN}/exam.json"))


def read_exam(folder: Path) -> Exam | None:
    if not (path := folder / DRAWN / "exam.json").is_file():
        return None
    exam = _read(Exam, path)
    if exam.name != folder.name:
        raise CourseError(
            say(
                f"{folder} 폴더에 든 것은 {exam.name} 시험입니다. 폴더 이름을 {exam.name}(으)로 되돌리세요.",
                f"{folder} holds the exam {exam.name}. Give the folder that name again.",
            )
        )
    return exam


def read_pools(folder: Path, exam: Exam) -> list[Pool]:
    return [_read(Pool, folder / DRAWN / f"{slot.id}.json") for slot in exam.slots]


def stored_files(exam: Exam, pools: list[Pool]) -> dict[Path, bytes]:
    """By their paths in the exam's folder."""
    documents = {"exam": exam} | {slot.id: pool for slot, pool in zip(exam.slots, pools, strict=True)}
    return {Path(DRAWN, f"{name}.json"): typed_json.write(document).encode() for name, document in documents.items()}


def _read(kind: type[Stored], path: Path) -> Stored:
    try:
        return typed_json.read(kind, path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise CourseError(
            say(
                f"{path} 파일이 없거나 손상되었거나 더 새로운 버전의 것입니다. 사본에서 복구하세요.",
                f"{path} is missing or damaged, or from a newer release. Restore it from a copy.",
            )
        ) from error
