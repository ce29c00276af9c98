"""nbgrader's command in a process of its own, forked from one that has already spent the seconds to load it."""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path
from subprocess import CompletedProcess

CAN_FORK = sys.platform == "linux"


def nbgrader(arguments, cwd, environment):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["nbgrader.apps.nbgraderapp", "autograde.plugins"])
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
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(cwd)
    sys.argv = ["nbgrader", *arguments]
    main()
