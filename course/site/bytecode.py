"""Compiles what a learner's Python imports, since compiling it in the browser would be most of the wait.

Only the browser's own Python can write its bytecode, so Node.js, which comes with npm, runs that on warm_up.py.
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from agentlib.languages import say
from course.site.downloads import cached, digest

WARM_UP = Path(__file__).with_name("warm_up.py")
IN_NODE = """
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
process.on("uncaughtException", (error) => process.exit(console.error(error.message) ?? 1));
const [loader, script, result, ...wheels] = process.argv.slice(2);
const python = await (await import(pathToFileURL(loader))).loadPyodide({ env: { PYTHONHASHSEED: "0" } });
const extractDir = python.runPython("import sysconfig; sysconfig.get_path('purelib')");
for (const wheel of wheels) python.unpackArchive(new Uint8Array(readFileSync(wheel)), "zip", { extractDir });
await python.runPythonAsync(readFileSync(script, "utf8") + "\\nawait main()");
writeFileSync(result, python.FS.readFile("/bytecode.zip"));
process.exit();
"""
# By the path of its source in an archive: the path of the bytecode there, and the bytecode.
Bytecode = Mapping[str, tuple[str, bytes]]


def compiled(pyodide: Path, wheels: list[Path]) -> Bytecode:
    """Nothing if Node.js cannot do it: the site then works, but starts slowly."""

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            (script := Path(scratch, "compile.mjs")).write_bytes(IN_NODE.encode())
            given = [script, pyodide / "pyodide.mjs", WARM_UP, folder / "bytecode.zip", *wheels]
            subprocess.run([shutil.which("node") or "node", *map(str, given)], capture_output=True, check=True)

    key = digest(pyodide.parent.name.encode(), IN_NODE.encode(), *(path.read_bytes() for path in [WARM_UP, *wheels]))
    try:
        folder = cached(f"bytecode-{key}", fill)
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        said = getattr(error, "stderr", b"").decode(errors="replace").strip().splitlines()[-8:]
        warning = say(
            "Node.js가 파이썬 코드를 미리 컴파일하지 못해서 레슨이 느리게 시작됩니다. https://nodejs.org 에서 최신 Node.js를 설치하고 사이트를 다시 만드세요.",
            "Node.js could not compile the site's Python, so lessons will start slowly. Install the current Node.js from https://nodejs.org, and build again.",
        )
        print(*(line[:200] for line in said), f"⚠ {warning}", sep="\n", file=sys.stderr)
        return {}
    with zipfile.ZipFile(folder / "bytecode.zip") as archive:
        return {entry.comment.decode(): (entry.filename, archive.read(entry)) for entry in archive.infolist()}


def add_to(archive: Path, bytecode: Bytecode) -> None:
    """Beside the sources, which tracebacks and `inspect` still need."""
    with zipfile.ZipFile(archive, "a") as packed:
        for source in sorted(bytecode.keys() & packed.namelist()):
            path, data = bytecode[source]
            packed.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
