"""The `course` command."""

import argparse
import sys
from pathlib import Path

from autograde import CourseError


def main() -> int:
    parser = argparse.ArgumentParser(prog="course")
    build = parser.add_subparsers(required=True).add_parser("build")
    build.add_argument("lesson", nargs="?")
    build.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    from autograde.build import build as build_editions
    from autograde.lesson import find_lesson, lesson_ids

    solutions = Path("solutions")
    try:
        lessons = [find_lesson(solutions, arguments.lesson)] if arguments.lesson else lesson_ids(solutions)
        stale = build_editions(
            solutions, Path("notebooks"), lessons, not arguments.lesson, not arguments.check
        )
    except CourseError as error:
        print(error, file=sys.stderr)
        return 1
    print(*stale, sep="\n")
    return int(arguments.check and bool(stale))
