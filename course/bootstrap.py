"""What start.py does: makes .venv, installs into it when needed, and hands over. Standard library only."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from course.terminal import print_anything, system_language

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOG = VENV / "install.log"

TEXTS = {
    "installing": (
        "필요한 패키지를 설치합니다. 처음 한 번만 하며, 몇 분 걸립니다.",
        "Installing what the course needs. This happens once, and takes a few minutes.",
    ),
    "unpacking": ("내려받은 패키지를 푸는 중입니다", "Unpacking the packages"),
    "no venv": (
        "파이썬 가상 환경을 만들지 못했습니다. 이 폴더에 쓸 수 있는지 확인하고(우분투라면 python3-venv를 설치하고) 다시 실행하세요.",
        "Python could not make a virtual environment. See that this folder is writable (on Ubuntu, install python3-venv), and run this again.",
    ),
    "failed": (
        f"설치하지 못했습니다. 인터넷 연결과 디스크 여유 공간을 확인하고 같은 명령을 다시 실행하세요. 자세한 내용: {LOG}",
        f"The installation failed. Check the internet connection and the free disk space, and run the same command again. Details: {LOG}",
    ),
    "stopped": (
        "중단했습니다. 같은 명령을 다시 실행하면 이어서 합니다.",
        "Stopped. Run the same command again to go on.",
    ),
    "no tests": (
        "학생용 사본에는 테스트가 없습니다. `python start.py`로 시작하세요.",
        "A student copy has no tests. Start it with `python start.py`.",
    ),
}


class Problem(Exception):
    """Its argument is a key of TEXTS."""


def main(arguments: list[str]) -> int:
    print_anything()
    stated = [language for language in ("ko", "en") if {language, f"--lang={language}"} & set(arguments)]
    column = 0 if [*stated, system_language()][0] == "ko" else 1
    texts = {key: pair[column] for key, pair in TEXTS.items()}
    testing = arguments[:1] == ["test"]
    try:
        if testing and not (ROOT / "tests").is_dir():
            raise Problem("no tests")
        _ensure("course", ["-e", "."], texts)
        if testing:
            _ensure("tests", ["-r", "requirements-dev.txt"], texts)
    except Problem as problem:
        print(texts[problem.args[0]], file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(texts["stopped"], file=sys.stderr)
        return 130
    if testing:
        return _hand_over(["-m", "pytest", "-n", "auto", "--dist", "loadscope", *arguments[1:]], ROOT)
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        # The work folder is the project's, wherever this was started from.
        return _hand_over(["-m", "course", "start", *arguments], ROOT)
    return _hand_over(["-m", "course", *arguments], Path.cwd())


def _ensure(name: str, targets: list[str], texts: dict[str, str]) -> None:
    """The stamp is written last, so an installation that was cut short is tried again."""
    lists = [ROOT / file for file in ("requirements.txt", "requirements-dev.txt", "constraints.txt", "pyproject.toml")]
    digest = hashlib.sha256(os.fsencode(ROOT) + b"".join(path.read_bytes() for path in lists if path.exists()))
    stamp = VENV / f"installed-{name}"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == digest.digest():
        return
    print(texts["installing"], flush=True)
    if not _works([str(PYTHON), "-c", "import pip, sys; sys.exit(sys.version_info < (3, 11))"]) or not _made_here():
        shutil.rmtree(VENV, ignore_errors=True)
        if not _works([sys.executable, "-m", "venv", str(VENV)]):
            raise Problem("no venv")
        (VENV / "made-in").write_bytes(os.fsencode(ROOT))
    _install(targets, texts)
    stamp.write_bytes(digest.digest())


def _made_here() -> bool:
    """A virtual environment holds its own path, and breaks when the course's folder is moved."""
    place = VENV / "made-in"
    return not place.exists() or place.read_bytes() == os.fsencode(ROOT)


def _works(command: list[str]) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def _install(targets: list[str], texts: dict[str, str]) -> None:
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-c", "constraints.txt", *targets]
    environment = {**os.environ, "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    with (
        LOG.open("wb") as log,
        subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as pip,
    ):
        assert pip.stdout
        count = 0
        for line in pip.stdout:
            log.write(line)
            if line.startswith(b"Collecting"):
                count += 1
                package = line.split()[1].decode("ascii", "replace").partition("=")[0].strip("<>~!")
                print(f"  [{count}] {package}".ljust(60), end="\r" if sys.stdout.isatty() else "\n", flush=True)
            elif line.startswith(b"Installing collected"):
                print(f"  {texts['unpacking']} ({line.count(b',') + 1})...".ljust(60), flush=True)
    if pip.returncode:
        raise Problem("failed")


def _hand_over(arguments: list[str], folder: Path) -> int:
    # Under a locale that is not UTF-8, Python cannot load packages from a path with Hangul in it.
    with subprocess.Popen([str(PYTHON), *arguments], cwd=folder, env={**os.environ, "PYTHONUTF8": "1"}) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # The child got the same Ctrl-C, and decides what it means.
                continue
