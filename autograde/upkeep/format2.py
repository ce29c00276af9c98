"""Upgrades the record of format 2, which kept what it had made of a time or a status, and not the thing itself."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC
from typing import Any

from nbgrader import api
from sqlalchemy import inspect, select, update

from autograde.classroom.gradebook import CLASS, DOCUMENTS
from autograde.lms.dates import as_written
from autograde.lms.matching import Matcher
from autograde.lms.roster import Student
from autograde.lms.system import Told


def upgrade(gradebook: api.Gradebook) -> None:
    """It is kept with the next commit. A document that is damaged is left for its reader to report."""
    db: Any = gradebook.db
    is_old = select(DOCUMENTS.c.name).where(DOCUMENTS.c.name == CLASS, DOCUMENTS.c.json.startswith('{"format":2,'))
    if not (inspect(db.connection()).has_table(DOCUMENTS.name) and db.scalar(is_old)):
        return
    documents = dict(db.execute(select(DOCUMENTS)).all())
    for name, text in documents.items():
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            document = json.loads(text)
            students = [Student(**student) for student in json.loads(documents[CLASS])["students"].values()]
            matcher = Matcher(students, name, [])
            if name == CLASS:
                document["format"] = 3
            for attempt in document.get("attempts", []):
                _upgrade_attempt(attempt, matcher)
            if "entries" in document:
                exported = {id: _exported(entry) for id, entry in document["entries"].items()}
                document["exports"] = {"column": document.pop("column", None), "students": exported}
            db.execute(update(DOCUMENTS).where(DOCUMENTS.c.name == name).values(json=json.dumps(document)))


def _exported(entry: dict[str, Any]) -> dict[str, Any]:
    scores = entry.pop("exported")
    # A first worksheet has no time of marking.
    return {"scores": scores, "comments": entry.pop("exported_comments", []), "marked_at": ["-"] if scores else []}


def _upgrade_attempt(attempt: dict[str, Any], matcher: Matcher) -> None:
    told = matcher.label(attempt["name"]).told
    is_late, is_on_time, seconds, unread = map(attempt.pop, ("late", "is_on_time", "seconds_late", "unread_time"))
    if told.system == "Moodle":
        # The worksheet's own words are gone, so these are words that mean the same.
        late = f" - {seconds:.0f} secs late" if seconds else " - 1 or more late" if is_late else ""
        status = f"Submitted for grading{late}" if is_late or is_on_time else ""
        told, attempt["time"] = replace(told, status=status, time=attempt["time"] or unread), ""
    elif is_late:
        told = Told("Canvas", "LATE")
    elif _is_converted(attempt["time"], told.time):
        attempt["time"] = ""
    attempt["told"] = asdict(told)


def _is_converted(stamp: str, in_name: str) -> bool:
    """Whether the stamp is the name's time in some zone, and not one that the instructor gave."""
    stamped, named = as_written(stamp), as_written(in_name)
    if not (stamped and stamped.tzinfo and named):
        return False
    offset = (named.replace(tzinfo=UTC) - stamped).total_seconds()
    return abs(offset) <= 14 * 3600 and offset % 900 == 0
