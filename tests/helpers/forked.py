"""nbgrader's command, or the gate, in a process of its own, forked from one that has already spent the seconds to load it."""

import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from subprocess import CompletedProcess

from autograde.authoring.gate import problems

CAN_FORK = sys.platform == "linux"


def _context():
    if not CAN_FORK:
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["nbgrader.apps.nbgraderapp", "autograde.formgrader", "autograde.authoring.gate"])
    return context


def gate_problems(folder, environment):
    with ProcessPoolExecutor(1, _context(), _take_on, [environment]) as pool:
        return pool.submit(problems, folder).result()


def _take_on(environment):
    os.environ.clear()
    os.environ.update(environment)


def exchange_as(account, step, exchange, lesson, cwd):
    """One of a student's steps in the course "desk", under another account. Only root can."""
    process = _context().Process(target=_exchange_as, args=(account, step, exchange, lesson, cwd))
    process.start()
    process.join()
    assert process.exitcode == 0


def _exchange_as(name, step, exchange, lesson, cwd):
    # The account may not be able to read this Python's files, so all is imported first.
    import pwd

    from nbgrader.auth import Authenticator
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import default

    os.chdir(cwd)
    account, folders = pwd.getpwnam(name), CourseDirectory(course_id="desk", assignment_id=lesson)
    action = getattr(default, step)(
        coursedir=folders, authenticator=Authenticator(), root=str(exchange), cache=str(cwd / "cache")
    )
    action.set_timestamp()
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    action.start()


def nbgrader(arguments, cwd, environment):
    context = _context()
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = context.Process(target=_run, args=(arguments, cwd, environment, outputs))
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(path.read_text("utf-8", "replace") for path in outputs))


def _run(arguments, cwd, environment, outputs):
    from nbgrader.apps.nbgraderapp import main

    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")
    _take_on(environment)
    time.tzset()
    os.chdir(cwd)
    sys.argv = ["nbgrader", *arguments]
    main()
