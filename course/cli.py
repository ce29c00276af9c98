"""The `course` command: which language it speaks, and how its errors read."""

import argparse
import os
import re
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from agentlib.languages import say, set_language
from autograde import CourseError, file_trouble
from course.commands import authoring, deciding, examining, lecturing, marking, releasing, studying, teaching
from course.commands.declaring import DECLARED
from course.commands.help_in_korean import FittingFormatter, translate_argparse
from course.terminal import print_anything, system_language


def _language_here() -> str:
    """In a class folder, the class's. It is read as text, so that even an error in that file is told in it."""
    for folder in [Path.cwd(), *Path.cwd().parents]:
        with suppress(OSError):
            stated = re.findall(
                rb"""(?m)^[^#\n]*language *= *["'](ko|en)""", (folder / "nbgrader_config.py").read_bytes()
            )
            if stated and (folder / "submitted").is_dir():
                return stated[-1].decode()
    return system_language()


def make_parser() -> argparse.ArgumentParser:
    description = say(
        "딕셔너리에서 에이전트까지. LESSON에는 레슨 번호만 써도 됩니다.",
        "From Dict to Agent. LESSON may be just its number.",
    )
    parser = argparse.ArgumentParser(prog="course", description=description, formatter_class=FittingFormatter)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (studying, releasing, lecturing, teaching, marking, deciding, examining, authoring):
        for declared in DECLARED:
            if declared.function.__module__ == module.__name__:
                declared.add_to(commands)
    return parser


def main(arguments: list[str] | None = None) -> int:
    print_anything()
    # nbgrader runs `alembic` by name, and JupyterLab's terminal should find this Python, activated or not.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    set_language(_language_here())
    translate_argparse()
    options = vars(make_parser().parse_args(arguments))
    try:
        return options.pop("function")(**options)
    except CourseError as error:
        print(error, file=sys.stderr)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(file_trouble(error), file=sys.stderr)
    except KeyboardInterrupt:
        print(
            say(
                "중단했습니다. 잃은 것은 없으니 다시 실행하면 됩니다.",
                "Stopped. Nothing is lost: run it again when you like.",
            ),
            file=sys.stderr,
        )
        return 130
    return 1
