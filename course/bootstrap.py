"""What start.py does: makes .venv, installs into it when needed, and hands over. Standard library only."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from course.terminal import print_anything, system_language

ROOT = Path(__file__).resolve().parents[1]
_USUAL = ROOT / ".venv"
_IS_SOMEONE_ELSES = any(_USUAL.glob("*")) and not any(
    (_USUAL / name).exists() for name in ("made-in", "installed-course")
)
VENV = ROOT / ".course-venv" if _IS_SOMEONE_ELSES or (ROOT / ".course-venv").exists() else _USUAL
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOG = VENV / "install.log"
SYSTEM = f"Python {platform.python_version()}, {sysconfig.get_platform()}"
# What pip's log says for each cause, surest first: a lost connection also ends in "no matching distribution".
CAUSES = {
    "disk": r"No space left|not enough space|\[Errno 28\]|\[WinError 112\]",
    "long path": r"Long Path|\[WinError 206\]",
    "permission": r"(?m)^ERROR.*(\[Errno 13\]|\[WinError (5|32)\])",
    "certificate": r"CERTIFICATE_VERIFY_FAILED",
    "network": r"Retry\(total=0|Max retries exceeded|ReadTimeoutError|incomplete-download|connection-failed",
    "no wheel": r"No matching distribution|ResolutionImpossible|requires a different Python",
}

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
        f"설치하지 못했고, 원인을 알아내지 못했습니다. 같은 명령을 다시 실행해 보고, 그래도 안 되면 이 파일을 강사에게 보여 주세요: {LOG}",
        f"The installation failed, for a reason that is not known. Run the same command again; if it still fails, show this file to your instructor: {LOG}",
    ),
    "disk": (
        "디스크가 가득 차서 설치하지 못했습니다. 1GB쯤 비우고 다시 실행하세요.",
        "The installation failed because the disk is full. Free about 1 GB, and run this again.",
    ),
    "long path": (
        "폴더의 경로가 Windows에서 쓰기에 너무 깁니다. 강좌 폴더를 C:\\course 같은 짧은 경로로 옮기고 다시 실행하세요.",
        "This folder's path is too long for Windows. Move the course to a short one, such as C:\\course, and run this again.",
    ),
    "permission": (
        "파일을 쓸 수 없어 설치하지 못했습니다. 열려 있는 JupyterLab을 끄거나, 강좌를 내 문서 폴더로 옮기고 다시 실행하세요.",
        "The installation could not write a file. Shut down any JupyterLab that is running, or move the course to a folder of your own, and run this again.",
    ),
    "certificate": (
        "이 네트워크가 보안 연결을 가로채고 있어 설치하지 못했습니다. 휴대전화 핫스팟 같은 다른 네트워크에서 다시 실행하세요.",
        "The package server's certificate could not be verified on this network. Run this again on another, such as a phone's hotspot.",
    ),
    "network": (
        "패키지 서버에 연결하지 못했습니다. 인터넷 연결과 프록시 설정을 확인하고 다시 실행하세요.",
        "The package server could not be reached. Check the internet connection and any proxy, and run this again.",
    ),
    "no wheel": (
        f"이 컴퓨터({SYSTEM})용으로 배포되지 않은 패키지가 있습니다. python.org에서 64비트 Python 3.13을 설치해 그것으로 실행하거나, 강좌 사이트를 쓰세요. 자세한 내용: {LOG}",
        f"A package is not published for this computer ({SYSTEM}). Install 64-bit Python 3.13 from python.org and run this with it, or use the course's site. Details: {LOG}",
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
        # nbval needs a notebook's cells on one worker. The slow tests have no notebook, and are few and uneven.
        sharing = "worksteal" if arguments[1:3] == ["-m", "slow"] else "loadscope"
        return _hand_over(["-m", "pytest", "-n", "auto", "--dist", sharing, *arguments[1:]], ROOT)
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
        _make_environment()
    _install(targets, texts)
    stamp.write_bytes(digest.digest())


def _make_environment() -> None:
    """The mark comes first: only a folder that has it, or is empty, is ever cleared."""
    shutil.rmtree(VENV, ignore_errors=True)
    try:
        VENV.mkdir(exist_ok=True)
        (VENV / "made-in").write_bytes(os.fsencode(ROOT))
    except OSError:
        raise Problem("no venv") from None
    if not _works([sys.executable, "-m", "venv", str(VENV)]):
        raise Problem("long path" if os.name == "nt" and len(str(VENV)) > 140 else "no venv")


def cause_in(log: str) -> str:
    return next((cause for cause, pattern in CAUSES.items() if re.search(pattern, log)), "failed")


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
    # A student's computer has no compiler, and a failed build would hide the real cause.
    options = ["--disable-pip-version-check", "--only-binary=:all:", "-c", "constraints.txt"]
    command = [str(PYTHON), "-m", "pip", "install", *options, *targets]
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
        raise Problem(cause_in(LOG.read_text(encoding="utf-8", errors="replace")))


def _hand_over(arguments: list[str], folder: Path) -> int:
    # Under a locale that is not UTF-8, Python cannot load packages from a path with Hangul in it.
    with subprocess.Popen([str(PYTHON), *arguments], cwd=folder, env={**os.environ, "PYTHONUTF8": "1"}) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # The child got the same Ctrl-C, and decides what it means.
                continue
