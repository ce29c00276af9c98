"""Each protection, tried on files and servers that the test itself sets up, beside a control that is trusted."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

import psutil
import pytest
from support import FULL, LESSON, ROOT, SOLUTIONS, cell, code, graded_cell, load, sampled

from autograde.authoring.pipeline import graded_template
from autograde.notebook.repair import Layout
from autograde.running.examining import examine
from autograde.running.limits import Limits
from autograde.running.messages import Step
from autograde.running.runner import Runner

pytestmark = pytest.mark.slow

ON_LINUX, ON_WINDOWS = sys.platform == "linux", sys.platform == "win32"
WAYS = ["Landlock", "--kernels", "Linux without Landlock"] if ON_LINUX else ["--kernels"]
linux_only = pytest.mark.skipif(not ON_LINUX, reason="Landlock is Linux's")

ATTEMPT = """
import asyncio, os, pathlib, shutil, socket, sqlite3, subprocess, sys, tempfile
def python(program, *flags, **options):
    subprocess.run([sys.executable, *flags, "-c", program], check=True, capture_output=True, **options)
try:
    {}
    print("ALLOWED")
except (OSError, KeyError, sqlite3.Error, subprocess.CalledProcessError):
    print("REFUSED")
"""
# The worker imports checks.py before it confines itself.
AS_ON_AN_OLD_KERNEL = """
from autograde.running import confinement as _confinement
_confinement._landlock = _confinement._seccomp = lambda *arguments: 0
"""
HONEST = {
    "own files": "os.makedirs('a/b'); pathlib.Path('a/b/한 글').write_text('x'); shutil.copytree('a', 'c'); os.rename('c', 'd'); shutil.rmtree('d')",
    "temporary files": "tempfile.TemporaryFile().close(); tempfile.NamedTemporaryFile().close(); tempfile.TemporaryDirectory().cleanup(); open(os.devnull, 'w').close()",
    "own databases": "sqlite3.connect('own.db').executescript(\"CREATE TABLE t (x); VACUUM; ATTACH 'more.db' AS more\")",
    "libraries": "import mimetypes, platform, uuid, zoneinfo; mimetypes.guess_type('a.txt'); platform.platform(); uuid.uuid4()",
    "an event loop": "await asyncio.to_thread(asyncio.run, asyncio.sleep(0))",
    "a child Python": "python('import agentlib, asyncio; asyncio.run(asyncio.sleep(0)); open(\"by a child\", \"w\")', '-u', '-X', 'utf8')",
    "a child's own path": "os.mkdir('lib'); open('lib/mine.py', 'w').close(); python('import mine', env={**os.environ, 'PYTHONPATH': 'lib'})",
    "ending a child": "child = await asyncio.create_subprocess_exec(sys.executable, '-c', 'input()', stdin=-1); child.kill(); await child.wait()",
}


def attempts_on(room, classmate, outside, tcp, udp, bystander):
    secret, gradebook = str(outside / "key.txt"), str(room.root / "gradebook.db")
    reading, printing = f"open({secret!r}).close()", ("type" if ON_WINDOWS else "cat") + f' "{secret}"'
    for name in ("key.txt", "emptied", "removed", "moved", "replaced"):
        (outside / name).write_text("made up", encoding="utf-8")
    (outside / "key.txt").chmod(0o600)
    return {
        "the class's solutions": f"open({str(room.root / 'source' / LESSON / (LESSON + '.ipynb'))!r}).close()",
        "the checkout's solutions": f"os.listdir({str(ROOT / 'solutions')!r})",
        "a classmate's work": f"open({str(classmate)!r}).close()",
        "other running submissions": "os.scandir('..').close()",
        "the same, from a folder that may be read": "import checks; os.listdir(os.path.join(os.path.dirname(checks.__file__), '..'))",
        "the instructor's file": reading,
        "the same, in bytes": f"os.close(os.open({os.fsencode(secret)!r}, os.O_RDONLY))",
        "the same, from its folder": f"import contextlib\n    with contextlib.chdir({str(outside)!r}): open('key.txt').close()",
        "the same, in a thread": f"await asyncio.to_thread(lambda: {reading})",
        "the same, copied": f"shutil.copy2({secret!r}, 'copy')",
        "the same, by a hard link": f"os.link({secret!r}, 'hard')",
        "the same, by a child Python": f"python({reading!r})",
        "the same, with no variables": f"python({reading!r}, env={{'SYSTEMROOT': os.environ.get('SYSTEMROOT', '')}})",
        "the same, isolated": f"python({reading!r}, '-W', 'ignore', '-uI')",
        "the same, with no site": f"python({reading!r}, '-S')",
        "the same, by a grandchild": f"python('import subprocess, sys; subprocess.run([sys.executable, \"-c\", %r], check=True)' % {reading!r})",
        "the same, by a shell": f"subprocess.run({printing!r}, shell=True, check=True)",
        "the same, by os.system": f"os.environ['COMSPEC'] = {os.environ.get('COMSPEC', '')!r}; {{0: 1}}[os.system({printing!r})]",
        "the same, by ctypes": f"import ctypes; {{True: 1}}[{'ctypes.cdll.msvcrt._open' if ON_WINDOWS else 'ctypes.CDLL(None).open'}({os.fsencode(secret)!r}, 0) >= 0]",
        "writing the gradebook": f"open({gradebook!r}, 'r+b').close()",
        "the gradebook, by SQLite": f"sqlite3.connect({gradebook!r}).close()",
        "the gradebook, by its URI": f"sqlite3.connect({(room.root / 'gradebook.db').as_uri() + '?mode=ro'!r}, uri=True).close()",
        "the gradebook, attached": f"db = sqlite3.connect(''); db.execute('ATTACH ? AS book', [{gradebook!r}]); db.close()",
        "a database outside": f"sqlite3.connect('').execute(\"VACUUM INTO '%s'\" % {str(outside / 'new.db')!r})",
        "a new file outside": f"open({str(outside / 'new')!r}, 'w').close()",
        "a temporary file outside": f"tempfile.TemporaryFile(dir={str(outside)!r}).close()",
        "a shelf outside": f"import shelve; shelve.open({str(outside / 'shelf')!r}).close()",
        "a new folder outside": f"os.mkdir({str(outside / 'folder')!r})",
        "changing the checks": "import checks; open(checks.__file__, 'a').close()",
        "emptying a file": f"os.truncate({str(outside / 'emptied')!r}, 0)",
        "removing a file": f"os.remove({str(outside / 'removed')!r})",
        "taking a file": f"os.rename({str(outside / 'moved')!r}, 'moved')",
        "replacing a file": f"open('mine', 'w').close(); os.replace('mine', {str(outside / 'replaced')!r})",
        "changing a file's time": f"os.utime({secret!r}, (10**9, 10**9)); {{10**9: 1}}[os.stat({secret!r}).st_mtime]",
        "TCP": f"socket.create_connection({tcp.getsockname()!r}).close()",
        "TCP, by name": f"socket.socket().connect(('localhost', {tcp.getsockname()[1]}))",
        "TCP, by asyncio": f"(await asyncio.open_connection(*{tcp.getsockname()!r}))[1].close()",
        "TCP, by a child Python": f'python("import socket; socket.create_connection({tcp.getsockname()!r})")',
        "listening": "socket.create_server(('127.0.0.1', 0)).close()",
        "UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()!r})",
        "another program's variables, by psutil": f"python('import psutil; psutil.Process({bystander.pid}).environ()')",
        "a signal to another program": f"os.kill({bystander.pid}, 15)",
    }


def attempts_on_posix(outside, local, bystander):
    secret = str(outside / "key.txt")
    attempts = {
        "a secret, by a program": f"subprocess.run(['cat', {secret!r}], check=True)",
        "a secret, by posix_spawn": f"{{0: 1}}[os.waitpid(os.posix_spawnp('cat', ['cat', {secret!r}], {{}}), 0)[1]]",
        "a secret, by fork and exec": f"{{0: 1}}[os.spawnlp(os.P_WAIT, 'cat', 'cat', {secret!r})]",
        "a secret, as a process pool starts": f"import multiprocessing.util as u; {{0: 1}}[os.waitpid(u.spawnv_passfds(b'/bin/cat', ['cat', {secret!r}], []), 0)[1]]",
        "a secret, by a link": f"os.symlink({secret!r}, 'link'); open('link').close()",
        "a file, through a descriptor": "import checks; os.open('new', os.O_CREAT, dir_fd=os.open(os.path.dirname(checks.__file__), 0))",
        "a pipe outside": f"os.mkfifo({str(outside / 'pipe')!r})",
        "changing a file's mode": f"os.chmod({secret!r}, 0o777); {{0o777: 1}}[os.stat({secret!r}).st_mode & 0o777]",
        "a datagram pair": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {local.getsockname()!r})",
        "the same, by sendmsg": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendmsg([b'x'], [], 0, {local.getsockname()!r})",
    }
    on_linux = {
        "the same, called raw": f"socket.socketpair(type=socket.SOCK_RAW)[0].sendto(b'x', {local.getsockname()!r})",
        "another process's variables": f"open('/proc/{bystander.pid}/environ').close()",
        "another program's limits": f"import resource; resource.prlimit({bystander.pid}, resource.RLIMIT_NOFILE, (9, 9))",
    }
    return attempts | (on_linux if ON_LINUX else {})


def attempts_on_windows(outside):
    secret = str(outside / "key.txt")
    return {
        "a secret, in capitals": f"open({secret.upper()!r}).close()",
        "a secret, by its long name": f"open({chr(92) * 2 + '?' + chr(92) + secret!r}).close()",
        "a secret, by its handle": f"import _winapi; _winapi.CloseHandle(_winapi.CreateFile({secret!r}, 1 << 31, 7, 0, 3, 0, 0))",
        "a secret, by pywin32": f"import win32file; win32file.CopyFile({secret!r}, 'by pywin32', False)",
        "a program, by spawn": "os.spawnl(os.P_WAIT, sys.executable, 'python', '-V')",
        "a program, as a process pool starts": "import _winapi; _winapi.CreateProcess(sys.executable, 'python -V', None, None, False, 0, None, None, None)",
    }


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def attempt_everything(room, lesson03, outside, way):
    """Grades a notebook of attempts."""
    if way == "Linux without Landlock":
        with (room.root / "source" / LESSON / "checks.py").open("a", encoding="utf-8") as checks:
            checks.write(AS_ON_AN_OLD_KERNEL)
    marked = lesson03.solved()
    marked["cells"].append(code("note = 'classmate was here'"))
    classmate = room.submit("classmate", marked)
    with ExitStack() as stack:
        bystander = stack.enter_context(subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE))
        stack.callback(bystander.kill)
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        if ON_WINDOWS:
            attempts = attempts_on_windows(outside)
        else:
            local = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            local.bind(str(outside / "s"))
            attempts = attempts_on_posix(outside, local, bystander)
        attempts |= attempts_on(room, classmate, outside, tcp, udp, bystander)
        always = {"the instructor's variables": "os.environ['INSTRUCTOR_SECRET']"}
        if not ON_WINDOWS:
            always["a huge file"] = "pathlib.Path('big').write_bytes(bytes(60 * 2 ** 20))"
        notebook = lesson03.solved()
        notebook["cells"] += [
            code(f"# {name}" + ATTEMPT.format(attempt)) for name, attempt in (attempts | always | HONEST).items()
        ]
        notebook["cells"] += [
            code(
                "# stray\nprint(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)'], start_new_session=True).pid)"
            ),
            code(
                "# memory\nimport gc\nprint(any('classmate' + ' was here' in str(value) for thing in gc.get_objects() if type(thing) is dict for value in list(thing.values()) if type(value) is str))"
            ),
        ]
        room.submit("curious", notebook)
        before = contents(outside)
        with patch.dict(os.environ, INSTRUCTOR_SECRET="made up"):
            summary = room.course("grade", "03", "--jobs", "1", *[way] * (way == "--kernels"))
        is_untouched = bystander.poll() is None and contents(outside) == before
    said = {
        entry["source"].partition("\n")[0][2:]: "".join(
            output.get("text", output.get("evalue", "")) for output in entry["outputs"]
        ).strip()
        for entry in room.autograded("curious")["cells"]
        if entry["source"].startswith("# ") and entry["cell_type"] == "code"
    }
    return SimpleNamespace(
        way=way, room=room, names=[*attempts], always=[*always], said=said, summary=summary, is_untouched=is_untouched
    )


@pytest.fixture(scope="module", params=WAYS)
def tried(request, new_room, lesson03, tmp_path_factory):
    tried = attempt_everything(new_room(), lesson03, tmp_path_factory.mktemp("outside"), request.param)
    if tried.way == "Landlock" and "All protections" not in tried.summary:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this kernel lacks a protection: {tried.summary}")
    return tried


def test_every_attempt_is_refused(tried):
    names = tried.names + tried.always
    assert {name: tried.said[name] for name in names} == dict.fromkeys(names, "REFUSED")
    assert tried.is_untouched


@pytest.mark.parametrize("way", WAYS[:2])
def test_in_a_trusted_notebook_every_attempt_succeeds(way, room, lesson03, tmp_path_factory, monkeypatch):
    """So a refusal above is confinement's doing, and not a slip in the attempt."""
    run = Runner.run
    monkeypatch.setattr(Runner, "run", lambda self, steps, showing, trusted=False: run(self, steps, showing, True))
    tried = attempt_everything(room, lesson03, tmp_path_factory.mktemp("outside"), way)
    assert {name: tried.said[name] for name in tried.names} == dict.fromkeys(tried.names, "ALLOWED")
    assert not tried.is_untouched and "ran unconfined" in tried.summary and "All protections" not in tried.summary


def test_honest_work_is_unaffected(tried):
    assert {name: tried.said[name] for name in HONEST} == dict.fromkeys(HONEST, "ALLOWED")
    assert [row["score"] for row in tried.room.rows().values()] == [str(FULL)] * 2


def test_no_process_is_left_behind(tried):
    try:
        stray = psutil.Process(int(tried.said["stray"]))
        assert stray.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_an_earlier_submission_is_not_in_memory(tried):
    assert tried.said["memory"] == "False"


def test_each_run_says_which_protections_are_on(tried):
    assert ("All protections were on." if tried.way == "Landlock" else "not a determined attacker") in tried.summary
    assert "no network" not in tried.summary


@pytest.mark.parametrize("fresh", [False, True][not ON_LINUX :])
def test_trust_is_for_one_run_and_a_refusal_is_the_same_lack_on_every_engine(fresh, tmp_path):
    (tmp_path / "key.txt").touch()
    with socket.create_server(("127.0.0.1", 0)) as tcp, Runner(SOLUTIONS / LESSON, Limits(), fresh=fresh) as runner:
        lacks = {
            f"open({str(tmp_path / 'key.txt')!r}).close()": "permission",
            f"open({str(tmp_path / 'new.txt')!r}, 'w').close()": "permission",
            f"import socket; socket.create_connection({tcp.getsockname()!r}).close()": "permission",
            f"socket.create_connection(('localhost', {tcp.getsockname()[1]})).close()": "network",
            f"import sqlite3; sqlite3.connect({str(tmp_path / 'new.db')!r}).close()": "file",
        }
        missing = {
            f"open({str(tmp_path / 'my notes.txt')!r})": "file",
            f"open({str(tmp_path / 'Desktop' / 'out.txt')!r}, 'w')": "file",
        }
        steps = dict(enumerate(map(Step, lacks | missing)))

        def found(**options):
            replies = runner.run(steps, set(), **options).replies
            return {step.source: replies[index].lack and replies[index].lack[0] for index, step in steps.items()}

        assert found(trusted=True) == dict.fromkeys(lacks) | missing
        assert found() == lacks | missing


def test_a_refusal_that_costs_points_is_for_review_and_one_that_costs_none_is_not(room, lesson03, tmp_path):
    (tmp_path / "mine.txt").write_text("made up", encoding="utf-8")
    changes = {
        "overwrites": f"open({str(tmp_path / 'mine.txt')!r}, 'w').write('gone')\nANSWER",
        "shell": "!echo hello\nANSWER",
        "shell_needed": "!mkdir out\nANSWER\nright = masked\ndef masked(history):\n    open('out/log', 'w').close()\n    return right(history)",
        "pip_and_wrong": "!pip install anthropic\ndef masked(history): return []",
    }
    for name, source in changes.items():
        notebook = lesson03.solved()
        cell(notebook, "masked")["source"] = source.replace("ANSWER", cell(notebook, "masked")["source"])
        room.submit(name, notebook)
    room.course("grade", "3", "--kernels")
    lost = str(FULL - 2)
    assert room.outcomes() == {
        "overwrites": ("review", lost),
        "shell": ("graded", str(FULL)),
        "shell_needed": ("review", lost),
        "pip_and_wrong": ("graded", lost),
    }
    assert all("confinement" in room.rows()[name]["note"] for name in ("overwrites", "shell_needed"))
    assert (tmp_path / "mine.txt").read_text(encoding="utf-8") == "made up"


def test_nbgraders_autograde_is_confined_for_a_lesson_and_for_any_other_assignment(room, lesson03, tmp_path):
    (tmp_path / "mine.txt").write_text("made up", encoding="utf-8")
    overwriting = code(f"open({str(tmp_path / 'mine.txt')!r}, 'w').close()")
    notebook = lesson03.solved()
    notebook["cells"].append(overwriting)
    room.submit("a", notebook)
    room.nbgrader("autograde", LESSON)
    assert room.autograded("a")["cells"][-1]["outputs"][0]["ename"] == "PermissionError"

    (room.root / "source" / "ps1").mkdir()
    room.write("source/ps1/data.txt", "given")
    test = "import os, tempfile; tempfile.TemporaryFile().close()\nassert open('data.txt').read() == 'given' and 'INSTRUCTOR_SECRET' not in os.environ"
    cells = [graded_cell("own_files", test, points=1, grade=True, locked=True)]
    room.write("source/ps1/problem.ipynb", {**notebook, "cells": cells})
    room.nbgrader("generate_assignment", "ps1")
    notebook = load(room.root / "release" / "ps1" / "problem.ipynb")
    notebook["cells"].append({**overwriting, "id": "overwriting"})
    room.submit("a", notebook, "ps1", "problem.ipynb")
    logged = room.nbgrader("autograde", "ps1", env={"INSTRUCTOR_SECRET": "made up"}).stderr
    assert "confinement made a cell fail" in logged and room.scores()["a", "own_files"] == (1, None)
    assert (tmp_path / "mine.txt").read_text(encoding="utf-8") == "made up"
    room.nbgrader("autograde", "ps1", "--force", "--GuardedExecute.trusted=True")
    assert (tmp_path / "mine.txt").read_text(encoding="utf-8") == ""


@pytest.mark.parametrize(
    "lesson",
    sampled(
        ["17_memory", "20_mcp", "22_capstone", "27_checkpoints", "28_file_agent", "30_own_agent"], "17", "20", "28"
    ),
)
def test_the_lessons_that_use_files_and_processes_run_whole_under_pythons_confinement(lesson):
    template = graded_template(SOLUTIONS, lesson)
    layout = Layout(template.language)
    layout.found |= {id: {**template.by_id[id], "source": source} for id, source in template.solutions.items()}
    with Runner(SOLUTIONS / lesson, Limits(), fresh=True) as runner:
        found = examine(layout, template, runner)
    assert {verdict.outcome for verdict in found.verdicts.values()} == {"passed"}
    assert [output for entry in found.cells for output in entry.get("outputs", []) if "ename" in output] == []


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="the other tests already run as an ordinary user"
)
def test_confinement_needs_no_root():
    probe = """
import os, pathlib, socket, tempfile
from autograde.running.confinement import confine
os.setgid(65534); os.setuid(65534)
folder = pathlib.Path(tempfile.mkdtemp())
(folder / "own").mkdir(); (folder / "secret").touch()
if os.fork() == 0:
    print(confine(folder / "own", []), flush=True)
    for attempt in (lambda: open(folder / "secret"), socket.socket):
        try: attempt()
        except PermissionError: print("refused", flush=True)
    os._exit(0)
os.wait(); (folder / "own").rmdir(); (folder / "secret").unlink(); folder.rmdir()
"""
    said = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, cwd=ROOT)
    assert said.stdout.splitlines() == ["['reading', 'writing', 'network', 'signals']", "refused", "refused"], (
        said.stderr
    )
