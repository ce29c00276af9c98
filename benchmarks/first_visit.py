"""Times lesson 01's first check on the site, beside a stock JupyterLite's first cell: python benchmarks/first_visit.py

Both are served on loopback with gzip, to a Chromium with an empty profile, by turns.
"""

import argparse
import email
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import sync_playwright

from autograde import files
from course import library
from course.site.downloads import download
from course.site.lite import build_lite
from course.site.runtime import lock_entry

sys.path.append(str(library.PROJECT / "tests" / "helpers"))
from jupyterlab_pages import PATIENCE_MS, in_kernel  # noqa: E402
from static_host import NO_OTHER_HOST, compressed, static_host  # noqa: E402

LESSON = "01_dict_vs_class"
ANSWER = 'def make_message(role, text):\n    return {"role": role, "content": text.strip()}'
VISITS = {
    "stock": ("app/notebooks/index.html?path=first.ipynb", ["1 + 1"], "2"),
    "course": (
        f"app/notebooks/index.html?path={LESSON}/{LESSON}.ipynb",
        ['import checks, agentlib\nagentlib.setup("en")', ANSWER, "checks.make_message(make_message)"],
        "✓",
    ),
}


def build_stock(folder: Path) -> None:
    """As it comes, but with the packages of Pyodide's own host served from here."""
    downloads, python = download(), folder / "app" / "python"
    cell = {"cell_type": "markdown", "id": "title", "metadata": {}, "source": "# First"}
    kernel = {"kernelspec": {"name": "python", "display_name": "Python", "language": "python"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    files.write_whole(folder / "files" / "first.ipynb", files.as_json(notebook))
    settings = {"@jupyterlite/pyodide-kernel-extension:kernel": {"pyodideUrl": "./python/pyodide.mjs"}}
    config = {"exposeAppInBrowser": True, "litePluginSettings": settings}
    build_lite(folder / "app", downloads, config, contents=[str(folder / "files")])
    shutil.copytree(downloads.pyodide, python)
    shutil.copytree(downloads.wheels, python, dirs_exist_ok=True)
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-c", str(library.PROJECT / "constraints.txt")]
    subprocess.run([*pip, "-d", str(python), "jedi", "parso"], check=True)
    lock = json.loads((python / "pyodide-lock.json").read_bytes())
    wheels = {canonicalize_name(wheel.name.partition("-")[0]): wheel for wheel in python.glob("*.whl")}
    lock["packages"] = {
        name: lock_entry(name, wheel) | {"depends": sorted(needs(wheel) & wheels.keys())}
        for name, wheel in wheels.items()
    }
    files.write_whole(python / "pyodide-lock.json", files.as_json(lock))


def needs(wheel: Path) -> set[str]:
    [info] = [path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info")]
    lines = email.message_from_bytes((info / "METADATA").read_bytes()).get_all("Requires-Dist", [])
    return {canonicalize_name(need.name) for need in map(Requirement, lines) if not need.marker}


def processor_seconds() -> float:
    """Of the browser so far. Its processes count a child's time once the child has ended."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def visit(page: Any, host: Any, name: str) -> tuple[float, float, float]:
    """Seconds, the processor's seconds, and megabytes."""
    address, cells, wanted = VISITS[name]
    host.sent.clear()
    spent, began = processor_seconds(), time.perf_counter()
    page.goto(host.address + address)
    page.locator(".jp-Notebook h1").wait_for(timeout=PATIENCE_MS)
    shown = [in_kernel(page, cell) for cell in cells][-1][1]
    seconds = time.perf_counter() - began
    if not shown.startswith(wanted):
        sys.exit(f"{name} showed {shown!r}")
    return seconds, processor_seconds() - spent, sum(size for _, _, size in host.sent) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--sites", type=Path, help="keep stock/ and course/ in this folder, and build only a missing one"
    )
    asked = parser.parse_args()
    results: dict[str, list[tuple[float, float, float]]] = {}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        stock, course = (Path(asked.sites or scratch, name).resolve() for name in VISITS)
        if not (stock / "app" / "python" / "pyodide-lock.json").exists():
            build_stock(stock)
        if not course.exists():
            # Playwright keeps this thread's event loop busy.
            subprocess.run([sys.executable, "-m", "course", "site", str(course), "--through", "01"], check=True)
        # A real host has its files compressed already.
        for path in [*stock.rglob("*"), *course.rglob("*")]:
            if path.is_file():
                compressed(path.read_bytes())
        with static_host(stock) as stock_host, static_host(course) as course_host:
            for round in range(asked.rounds):
                for name, host in {"stock": stock_host, "course": course_host}.items():
                    with playwright.chromium.launch_persistent_context(
                        Path(scratch, f"{name}{round}"), executable_path=shutil.which("chromium"), args=NO_OTHER_HOST
                    ) as browser:
                        for which in ("first", "second"):
                            with browser.new_page() as page:
                                results.setdefault(f"{name}, {which} visit", []).append(visit(page, host, name))
    medians = {name: [statistics.median(row) for row in zip(*rows, strict=True)] for name, rows in results.items()}
    for name, (seconds, spent, megabytes) in medians.items():
        print(f"{name:<21} {seconds:5.1f} s {spent:5.1f} s of processor {megabytes:6.2f} MB")
    for which in ("first", "second"):
        ratio = medians[f"course, {which} visit"][0] / medians[f"stock, {which} visit"][0]
        print(f"On a {which} visit the course takes {ratio:.2f} times as long.")


if __name__ == "__main__":
    main()
