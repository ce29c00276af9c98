"""The pinned versions can be installed from wheels alone, on the computers that students have. It asks the package index."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, run

pytestmark = pytest.mark.slow

PYTHONS = ["3.11.2", "3.12", "3.13", "3.14", "3.15"]
SYSTEMS = ["x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin"]
SYSTEMS += ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28"]
# PyYAML has no wheel for this one, in any version.
WITHOUT_WHEELS = {("aarch64-pc-windows-msvc", "3.11.2")}


def resolve(computer):
    system, python = computer
    options = ["--python-platform", system, "--python-version", python, "--python", sys.executable]
    options += ["--only-binary", ":all:", "--system-certs", "-c", "constraints.txt", "requirements.txt"]
    done = run(
        sys.executable, "-m", "uv", "pip", "compile", *options, cwd=ROOT, succeeds=computer not in WITHOUT_WHEELS
    )
    return {line for line in done.stdout.splitlines() if line[:1].isalpha()}


def test_the_pins_resolve_for_every_computer_and_leave_nothing_unpinned():
    def spelt(text):
        return text.lower().replace("_", "-")

    with ThreadPoolExecutor(6) as pool:
        chosen = set().union(*pool.map(resolve, [(system, python) for python in PYTHONS for system in SYSTEMS]))
    pins = spelt((ROOT / "constraints.txt").read_text(encoding="utf-8"))
    assert {pin for pin in chosen if spelt(pin) not in pins and not pin.startswith("setuptools")} == set()
