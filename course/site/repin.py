"""`python -m course.site.repin` renews the hashes in pins/. A package in constraints.txt takes its version from there."""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

from course.library import PROJECT
from course.site.downloads import EXACTLY, FOR_THE_BROWSER, PINS


def versions_in(path: Path) -> dict[str, str]:
    found = re.findall(r"(?m)^([\w.-]+)==([\w.]+)", path.read_text(encoding="utf-8"))
    return {canonicalize_name(name): version for name, version in found}


def repin(path: Path, options: list[str]) -> None:
    installed = versions_in(PROJECT / "constraints.txt")
    wanted = [f"{name}=={installed.get(name, version)}" for name, version in versions_in(path).items()]
    lines = re.findall(r"(?m)^#.*", path.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "-qd", folder, *EXACTLY, *options, *wanted], check=True
        )
        for wheel in sorted(Path(folder).iterdir()):
            name, version, *_ = parse_wheel_filename(wheel.name)
            lines.append(f"{name}=={version} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}")
    path.write_bytes("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    repin(PINS / "browser.txt", FOR_THE_BROWSER)
    repin(PINS / "tools.txt", [])
    repin(PINS / "slides.txt", [])
