"""`course export`: fills one column of the grade sheet that Canvas, Moodle or Blackboard gave out."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from autograde import CourseError, files
from autograde.classroom import Classroom
from autograde.gradebook import Book
from autograde.intake import origin_of
from autograde.lesson import lesson_ids
from autograde.lms.matching import Matcher
from autograde.lms.roster import Student, find_columns, is_canvas, squeeze, student_in
from autograde.lms.tables import read_table

NOT_A_MARK = {"", "-", "needs grading", "needs marking", "in progress", "채점 필요"}
PARTICIPANT = re.compile(r"\D+?(\d+)")


@dataclass
class Column:
    header: int
    index: int
    out_of: str
    people: dict[str, int]


def export(
    classroom: Classroom, lesson: str, path: Path, column_name: str | None, scale: bool, overwrite: bool
) -> list[str]:
    """Returns what to tell the instructor. A copy of the sheet as it was goes into replaced/."""
    table = read_table(path)
    column = _find_column(table.rows, lesson, lesson_ids(classroom.source), column_name, path)
    with Book(classroom, lesson) as book:
        standings, max_score = book.standings(), sum(book.points.values())
        known = {student.id: student for student in [*book.students(), *classroom.roster()]}
    if not standings:
        raise CourseError(f"{lesson} has no grades yet. Run `course grade {lesson[:2]}` first.")
    out_of = _number(column.out_of) or max_score
    participants = {origin_of(classroom.submitted / id / lesson).get("participant"): id for id in standings}
    matcher, canvas = Matcher(list(known.values())), {student.canvas_id: id for id, student in known.items()}
    record = classroom.records / "exported" / f"{lesson}.json"
    exported = files.read_record(record, {})
    owners = {}
    for number, row in enumerate(table.rows[column.header + 1 :], column.header + 1):
        person = student_in(row, column.people, is_canvas(table.rows[column.header]))
        if ids := _owners(person, matcher, participants, canvas):
            owners[number] = ids
    claims = [id for ids in owners.values() for id in ids]
    values, lines = {}, []
    for number, (id, *others) in owners.items():
        total = standings[id].total if id in standings else None
        if others or claims.count(id) > 1 or total is None:
            continue
        score = round(total * out_of / max_score if scale else total, 2)
        present = "".join(table.rows[number][column.index : column.index + 1])
        # A mark that this command did not put there was given by hand in the LMS.
        if overwrite or present.casefold() in NOT_A_MARK or _number(present) in [score, *exported.get(id, [])]:
            values[number, column.index] = score
            exported[id] = sorted({score, *exported.get(id, [])})
        else:
            lines.append(f"Kept {present} for {id}, whose score here is {score:g}. --overwrite replaces it.")
        if standings.pop(id).unmarked:
            lines.append(f"{id} has an answer that is not yet marked by hand.")
    lines += [
        f"No single row of the sheet is {id}'s: enter {left.total:g} by hand."
        for id, left in standings.items()
        if left.total is not None
    ]
    if out_of != max_score and not scale:
        lines.append(
            f"The sheet's column is out of {out_of:g}, and the lesson out of {max_score:g}. --scale converts the scores."
        )
    original = path.read_bytes()
    files.write_whole(classroom.root / "replaced" / f"{hashlib.sha256(original).hexdigest()[:8]}-{path.name}", original)
    files.write_whole(record, files.as_json(exported))
    files.write_whole(path, table.changed(values, decimal_comma="," in column.out_of))
    return [
        *lines,
        f"Filled in {len(values)} score(s) under {table.rows[column.header][column.index]!r}. Upload {path}.",
    ]


def _owners(person: Student, matcher: Matcher, participants: dict, canvas: dict[str, str]) -> list[str]:
    by_id = next(filter(None, map(matcher.with_id, [person.id, *person.logins])), set())
    for key, index in [(person.canvas_id, canvas), (person.participant, participants)]:
        if not by_id and key and key in index:
            return [index[key]]
    return sorted(by_id or (matcher.with_name(person.name) if person.participant else ()))


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def _find_column(rows: list[list[str]], lesson: str, lessons: list[str], wanted: str | None, path: Path) -> Column:
    header, people = find_columns(rows) or (0, {})
    titles, body = rows[header] if rows else [], [row for row in rows[header + 1 :] if any(row)]
    choices: dict[int, str] = {}
    if is_canvas(titles):
        possible = next((row for row in body[:3] if row[0] and not "".join(row[1:2])), [])
        choices = {i: "".join(possible[i : i + 1]) for i, title in enumerate(titles) if re.search(r"\(\d+\)$", title)}
    elif any(re.search(r"\| ?\d+$", title) for title in titles):
        found = {i: re.search(r"\[[^\]\d]*([\d.,]+)[^\]]*\] ?\| ?\d+$", title) for i, title in enumerate(titles)}
        choices = {i: points[1] for i, points in found.items() if points}
    elif body and all(PARTICIPANT.fullmatch(row[0]) for row in body):
        # Moodle's headings are in the user's language. The grade is just before the maximum, which every row repeats.
        people = {"name": 1, **people, "participant": 0}
        named = [i + 1 for i, title in enumerate(titles) if squeeze(title) in ("grade", "성적", "점수")]
        repeated = [
            i
            for i in range(3, len(body[0]))
            if _number(body[0][i]) and len({"".join(row[i : i + 1]) for row in body}) == 1
        ]
        choices = {i - 1: "".join(body[0][i : i + 1]) for i in named[:1] or repeated[-1:]}
    if wanted:
        exact = [i for i, title in enumerate(titles) if title == wanted]
        fitting = exact or [i for i, title in enumerate(titles) if wanted.casefold() in title.casefold()]
    else:
        fitting = _about(lesson, lessons, {i: re.split(r"\(\d+\)$|\[", titles[i])[0] for i in choices})
    if not people or not (choices or wanted):
        raise CourseError(
            f"{path} is not a Canvas, Moodle or Blackboard grade sheet. Download the sheet again, or use --column."
        )
    if len(fitting) != 1:
        names = "; ".join(titles[i] for i in fitting or choices)
        raise CourseError(f"It is not clear which column of {path} is {lesson}. Name one with --column: {names}")
    return Column(header, fitting[0], choices.get(fitting[0], ""), people)


def _about(lesson: str, lessons: list[str], titles: dict[int, str]) -> list[int]:
    """The columns whose title has the lesson's words, else its number, else any that is not another lesson's."""

    def naming(name: str) -> list[int]:
        return [index for index, title in titles.items() if squeeze(name[3:]) in squeeze(title)]

    taken = {index for other in lessons for index in naming(other)}
    free = [index for index in titles if index not in taken]
    by_number = [index for index in free if int(lesson[:2]) in map(int, re.findall(r"\d+", titles[index]))]
    return naming(lesson) or by_number or free
