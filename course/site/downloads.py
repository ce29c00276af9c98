"""What the site is made from. Each download is checked against its pin, and kept in the user's cache folder."""

import base64
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from agentlib.languages import say
from autograde import CourseError

PINS = Path(__file__).with_name("pins")
CACHE = platformdirs.user_cache_path("dict-to-agent", appauthor=False)
EXACTLY = ["--no-deps", "--only-binary=:all:"]
# The Python inside the pinned Pyodide.
FOR_THE_BROWSER = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"]


@dataclass
class Downloads:
    """Folders. `kernel` holds JupyterLite's Python kernel, which is an extension of its screen."""

    pyodide: Path
    licence_texts: Path
    wheels: Path
    tools: Path

    @property
    def kernel(self) -> Path:
        return self.tools / "share" / "jupyter" / "labextensions" / "@jupyterlite" / "pyodide-kernel-extension"


def download() -> Downloads:
    npm = {name.partition("@")[0]: _from_npm(name, integrity) for name, integrity in npm_pins().items()}
    wheels = from_pip("browser.txt", ["download", *FOR_THE_BROWSER, "--dest"])
    tools = from_pip("tools.txt", ["install", "--target"])
    return Downloads(npm["pyodide"], npm["spdx-license-list"] / "licenses", wheels, tools)


def npm_pins() -> dict[str, str]:
    return json.loads((PINS / "npm.json").read_bytes())


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder that is whole if it is there at all."""
    folder = CACHE / name
    if not folder.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            partial = Path(scratch, "partial")
            partial.mkdir()
            fill(partial)
            if not folder.is_dir():  # Another build may have got there first.
                partial.rename(folder)
    return folder


def from_pip(pins: str, arguments: list[str]) -> Path:
    def fill(folder: Path) -> None:
        command = [sys.executable, "-m", "pip", *arguments, str(folder), *EXACTLY]
        _fetch("pip", [*command, "--require-hashes", "-r", str(PINS / pins)], folder)

    return cached(f"{Path(pins).stem}-{digest((PINS / pins).read_bytes())}", fill)


def _from_npm(name: str, integrity: str) -> Path:
    def fill(folder: Path) -> None:
        if not (npm := shutil.which("npm")):
            raise CourseError(
                say(
                    "사이트를 만들려면 npm이 필요한데 이 컴퓨터에 없습니다. https://nodejs.org 에서 Node.js를 설치하고 다시 실행하세요.",
                    "Building the site needs npm, which is not on this computer. Install Node.js from https://nodejs.org, and run this again.",
                )
            )
        _fetch("npm", [npm, "pack", "--ignore-scripts", name], folder)
        [packed] = folder.glob("*.tgz")
        if integrity != "sha512-" + base64.b64encode(hashlib.sha512(packed.read_bytes()).digest()).decode():
            raise CourseError(
                say(
                    f"npm이 준 {name}의 해시가 고정해 둔 값과 달라서 쓰지 않았습니다. npm의 레지스트리 설정을 확인하세요.",
                    f"The {name} that npm gave does not have the pinned hash, and was not used. Check npm's registry setting.",
                )
            )
        with tarfile.open(packed) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder)
        packed.unlink()

    return cached(f"{name}-{digest(integrity.encode())}", fill) / "package"


def _fetch(tool: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise CourseError(
            say(
                f"{said}\n{tool}이 필요한 것을 받지 못했습니다. 위의 이유를 해결하고 다시 실행하세요.",
                f"{said}\n{tool} could not get what is needed, for the reason above. Mend that, and run this again.",
            )
        )
