"""From a download to submitted/: one notebook for each student, and a reason for each file left over."""

import hashlib
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from autograde.classroom import Classroom
from autograde.files import as_json, read_record, write_whole
from autograde.lms.downloads import Item, Unpacker
from autograde.lms.matching import Label, Matcher, NoMatch, read_label
from autograde.lms.roster import Student
from autograde.reading import MOST_BYTES, Unreadable
from autograde.recognising import Recogniser
from autograde.repair import is_blank, lay_out


@dataclass
class Candidate:
    item: Item
    label: Label
    problem: str
    answers: int = 0
    content: str = ""
    number_inside: str = ""


def take_in(classroom: Classroom, recogniser: Recogniser, download: Path, students: list[Student]) -> list[str]:
    """Returns a line for each file that could not be matched. The download is only read."""
    lesson = recogniser.template.lesson
    matcher = Matcher(students, lesson)
    unmatched = []
    by_student = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="course-") as scratch:
        for item in Unpacker(Path(scratch)).unpack(download):
            label = read_label(item.name, lesson)
            if label.is_receipt:
                continue
            candidate = _examine(item, label, recogniser)
            try:
                by_student[matcher.owner(item.name, label, candidate.number_inside)].append(candidate)
            except NoMatch as reason:
                unmatched.append(f"{item.name}: {reason}")
        for student, candidates in by_student.items():
            _file_away(classroom, lesson, student, candidates, matcher)
    return unmatched


def _examine(item: Item, label: Label, recogniser: Recogniser) -> Candidate:
    if item.path is None:
        return Candidate(item, label, item.problem)
    try:
        saved = recogniser.read(item.path)
    except Unreadable as reason:
        return Candidate(item, label, str(reason))
    template = recogniser.template
    found = lay_out(saved, template).found
    answers = [
        found[key]["source"] for key in template.tests if key in found and not is_blank(found[key], key, template)
    ]
    content = hashlib.sha256(repr(answers).encode()).hexdigest()
    return Candidate(item, label, "", len(answers), content, str(saved.course.get("student", ""))[:64])


def _choose(candidates: list[Candidate]) -> tuple[Candidate, list[str]]:
    """The one that counts, and any doubts about that."""
    latest = max((candidate.label.time for candidate in candidates if candidate.label.time), default=None)
    attempt = [candidate for candidate in candidates if candidate.label.time == latest]
    readable = [candidate for candidate in attempt if not candidate.problem]
    if not readable:
        chosen = max(
            attempt,
            key=lambda candidate: (".ipynb" in candidate.item.name.lower(), not candidate.item.name.endswith(".py")),
        )
        earlier = any(not candidate.problem for candidate in candidates)
        return chosen, ["an earlier attempt can be read"] * earlier
    chosen = max(readable, key=lambda candidate: (candidate.label.upload, candidate.answers))
    rivals = [
        c.item.name
        for c in readable
        if c.label.upload == chosen.label.upload and c.answers and c.content != chosen.content
    ]
    return chosen, [
        f"several notebooks: graded {chosen.item.name}, which has the most answers, not {name}" for name in rivals
    ]


def _file_away(classroom: Classroom, lesson: str, student: str, candidates: list[Candidate], matcher: Matcher) -> None:
    chosen, doubts = _choose(candidates)
    if chosen.number_inside and student not in (matcher.with_id(chosen.number_inside) or {student}):
        doubts.append(f"the notebook carries another student's number, {chosen.number_inside}")
    folder = classroom.submitted / student / lesson
    target, stamp = folder / f"{lesson}.ipynb", folder / "timestamp.txt"
    # Blackboard writes its own local time, which is taken to be this computer's.
    time = f"{chosen.label.time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if chosen.label.time else ""
    if time and read_record(folder / "origin.json", {}).get("time", "") > time:
        return
    data = b""
    if chosen.item.path and chosen.item.path.stat().st_size <= MOST_BYTES:
        data = chosen.item.path.read_bytes()
    old = target.read_bytes() if target.exists() else None
    if old and old != data:
        write_whole(
            classroom.root / "replaced" / student / lesson / f"{hashlib.sha256(old).hexdigest()[:12]}.ipynb", old
        )
    if old != data:
        write_whole(target, data)
    if time:
        write_whole(stamp, time.encode())
    origin = {
        "file": chosen.item.name,
        "digest": hashlib.sha256(data).hexdigest(),
        "late": chosen.label.late,
        "time": time,
        "participant": chosen.label.participant,
        "problem": chosen.problem,
        "doubts": doubts,
    }
    write_whole(folder / "origin.json", as_json(origin))


def origin_of(folder: Path) -> dict:
    """What the download said of the notebook in `folder`, unless the instructor has since put another there."""
    origin = read_record(folder / "origin.json", {})
    notebook = folder / f"{folder.name}.ipynb"
    if origin and not (
        notebook.is_file() and hashlib.sha256(notebook.read_bytes()).hexdigest() == origin.get("digest")
    ):
        return {**origin, "problem": "", "doubts": [], "file": ""}
    return origin
