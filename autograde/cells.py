"""How to tell the course's cells from a student's, and an untouched cell from a changed one."""

import hashlib
import re

# The id of every course cell that has no grade_id begins with this.
COURSE_PREFIX = "course-"
LANGUAGE_LINE = re.compile(r"""agentlib\.setup\(["'](ko|en)["']\)""")


def fingerprint(source: str) -> str:
    """The same whatever an editor did to line ends and trailing spaces."""
    lines = [line.rstrip() for line in source.strip().splitlines()]
    return hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:12]
