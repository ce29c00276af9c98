"""What the site asks of a fresh Python, which has a copy of the browser's work in WORK. See site/static/worker.js."""

import json
import os
from contextlib import chdir
from pathlib import Path
from typing import Any

from agentlib.languages import language, set_language
from autograde import CourseError
from course.cells.installed import receipt_card
from course.student import hand_in, restore, update
from course.student.work import Work

WORK, GIVEN, MADE = Path("/work"), Path("/given"), Path("/made")


def run(request: str) -> str:
    """Both are JSON. A file comes with the request in GIVEN, and one goes back with the reply as MADE."""
    asked = json.loads(request)
    set_language(asked["language"])
    os.environ["AGENTLIB_OFFLINE"] = "1"
    try:
        return json.dumps(_do(Work(WORK), asked))
    except CourseError as error:
        return json.dumps({"problem": str(error)})


def _do(work: Work, asked: dict[str, Any]) -> dict[str, Any]:
    match asked:
        case {"job": "update", "lesson": lesson}:
            return {"lines": update.update(work, language(), [lesson])}
        case {"job": "pack"}:
            MADE.write_bytes(restore.pack(work))
            return {}
        case {"job": "restore", "name": name}:
            return {"lines": restore.restore(work, GIVEN / name)}
        case {"job": "hand_in", "lesson": lesson, "student": student}:
            receipt = hand_in.hand_in(work, lesson, student)
            with chdir(work.root / lesson):
                html = receipt_card(receipt, work.notebook(lesson))
            return {"html": html, "text": "\n".join(receipt.lines()), "file": str(receipt.path.relative_to(work.root))}
    raise ValueError(f"There is no such job: {asked}")
