"""submitted/ shows nbgrader the attempts that count. What the instructor or the exchange changes there is a choice."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentlib.languages import Phrase
from autograde.classroom.ledger import Ledger, digest_of
from autograde.classroom.record import BY_HAND, Attempt
from autograde.grading.counting import best_of, counted, rivals_of
from autograde.grading.intake import hand_over
from autograde.lms.archives import CLUTTER, LINK, Item, printable
from autograde.lms.directory import Directory
from autograde.lms.roster import Student

TIME, SECRET = "timestamp.txt", "submission_secret.txt"
NOT_WORK = (TIME, SECRET, "origin.json")


def files_in(folder: Path) -> list[Item]:
    items = []
    for path in sorted(folder.rglob("*")):
        name = printable(path.relative_to(folder).as_posix())
        if not (CLUTTER.search(name) or "/." in f"/{name}"):
            if path.is_symlink():
                items.append(Item(name, problem=LINK))
            elif path.is_file():
                items.append(Item(name, path))
    return items


@dataclass
class _Change:
    """One folder that is not as it was left. `current` counted until now, and `is_gone` if its file has been taken out."""

    folder: Path
    student: str
    current: Attempt | None
    is_gone: bool
    arrived: list[tuple[Item, str]]
    is_retimed: bool


def take_changes(ledger: Ledger, only: str | None = None) -> None:
    """A new file counts. If the one that counted is taken away, that student's attempts are set aside."""
    record, directory = ledger.record, Directory(ledger.class_record.students.values())
    attempts = record.attempts_by_student()
    changes = list(_changes(ledger, directory, attempts, only))
    moved = {change.current.digest: change.current for change in changes if change.current and change.is_gone}
    for change in changes:
        files = [
            _attempt_for(item, digest, change.student, ledger, directory, moved) for item, digest in change.arrived
        ]
        chosen, entry = _choice_among(files, change.current, change.is_gone, ledger), record.entry(change.student)
        if chosen:
            entry.choice, entry.chosen_after = chosen.number, len(record.attempts)
        elif change.is_gone and not files:
            entry.choice = None
            for attempt in attempts[change.student]:
                attempt.set_aside |= attempt.student == change.student
            continue
        if counting := chosen or change.current:
            counting.secret = _text_of(change.folder / SECRET)
            if change.is_retimed:
                counting.time = _text_of(change.folder / TIME)
            # A mended file stands for the same hand-in, unless it comes with a time of its own.
            if chosen and change.current and chosen.source == BY_HAND and not (change.is_retimed and chosen.time):
                chosen.told, chosen.flag_is_free = change.current.told, change.current.flag_is_free
                chosen.time = chosen.time if change.is_retimed else change.current.time


def _changes(
    ledger: Ledger, directory: Directory, attempts: dict[str, list[Attempt]], only: str | None
) -> Iterator[_Change]:
    record, root = ledger.record, ledger.classroom.submitted
    names = {path.parent.name for path in root.glob(f"*/{ledger.lesson}") if path.is_dir()} | record.folders.keys()
    for name in sorted(name for name in names if only in (None, name) and not name.startswith(".")):
        folder = root / name / ledger.lesson
        items = {item.name: item for item in files_in(folder)}
        now, before = {path: digest_of(item) for path, item in items.items()}, record.folders.get(name, {})
        work = [(item, now[path]) for path, item in items.items() if path not in NOT_WORK]
        for item, digest in work:
            ledger.keep(item, digest)
        if now != before:
            student = student_for(name, ledger, directory)
            current = counted(attempts.get(student, []), record.entry(student), ledger.lesson).attempt
            is_gone = bool(current and current.digest in before.values() and current.digest not in now.values())
            new = [(item, digest) for item, digest in work if digest != before.get(item.name)]
            record.folders[name] = now
            yield _Change(
                folder, student, current, is_gone, new or (work if is_gone else []), now.get(TIME) != before.get(TIME)
            )


def student_for(folder: str, ledger: Ledger, directory: Directory) -> str:
    """A folder may be named by a login, or by a number that has lost its zeros."""
    found = directory.with_id(folder)
    student = next(iter(found)) if len(found) == 1 else printable(folder)
    ledger.class_record.students.setdefault(student, Student(student, enrolled=not ledger.class_record.has_roster))
    return student


def _attempt_for(
    item: Item, digest: str, student: str, ledger: Ledger, directory: Directory, moved: dict[str, Attempt]
) -> Attempt:
    attempt = moved.pop(digest, None) or ledger.receive(BY_HAND, item, digest)
    hand_over(ledger, attempt, student)
    if (inside := directory.with_id(attempt.number_inside)) and student not in inside:
        number = attempt.number_inside
        attempt.doubts.append(
            Phrase(
                f"노트북에 다른 학생의 학번 {number}이(가) 있습니다",
                f"the notebook carries another student's number, {number}",
            )
        )
    return attempt


def _choice_among(files: list[Attempt], current: Attempt | None, is_gone: bool, ledger: Ledger) -> Attempt | None:
    """None for a notebook that was only saved again, or for a note put beside it."""
    if not files:
        return None
    best = next((file for file in files if file.name == f"{ledger.lesson}.ipynb" and file.answers), None) or best_of(
        files
    )
    if current and best is not current and (best.content == current.content if not best.problem else not is_gone):
        return None
    best.doubts += rivals_of(best, files)
    return best


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()[:200] if path.is_file() else ""


def show(ledger: Ledger, student: str, attempt: Attempt | None, stamp: str) -> None:
    """Whatever this replaces is already kept in received/."""
    folder, state = ledger.classroom.submitted / student / ledger.lesson, ledger.record.folders.setdefault(student, {})
    notebook = f"{ledger.lesson}.ipynb"
    if attempt and state.get(notebook) != attempt.digest:
        ledger.staging.copy(ledger.path_of(attempt), folder / notebook)
        state[notebook] = attempt.digest
    for name, text in {TIME: stamp, SECRET: attempt and attempt.secret}.items():
        if text and _text_of(folder / name) != text:
            ledger.staging.write(folder / name, text.encode())
            state[name] = hashlib.sha256(text.encode()).hexdigest()
        elif not text and state.pop(name, ""):
            ledger.staging.remove(folder / name)
    if not attempt and state.pop(notebook, ""):
        ledger.staging.remove(folder / notebook)
