"""runtime/: Python for the browser, and every package that it may import."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path
from typing import Any

from packaging.utils import parse_wheel_filename

from course import library
from course.site import bytecode
from course.site.downloads import Downloads, digest

# What a kernel needs before it can fetch the rest as it is imported.
COURSE_START = ["agentlib", "simpleeval"]
KERNEL_START = """ipython traitlets pygments ipython-pygments-lexers stack-data asttokens executing pure-eval comm
    micropip piplite ipykernel pyodide-kernel jedi""".split()  # noqa: SIM905
STARTUP = "course_startup.py"


def write_runtime(folder: Path, downloads: Downloads, editions: dict[Path, bytes]) -> dict[str, Any]:
    """Returns what the page must tell Python. A file's name changes with its content, so no cache can be stale."""
    folder.mkdir()
    version = json.loads((downloads.pyodide / "package.json").read_bytes())["version"]
    _copy_pyodide(downloads.pyodide, folder / f"pyodide-{version}")
    wheels: dict[str, Path] = {
        parse_wheel_filename(wheel.name)[0]: Path(shutil.copy(wheel, folder)) for wheel in third_party_wheels(downloads)
    }
    startup = {STARTUP: b'__import__("agentlib.machinery.browser.kernel").machinery.browser.kernel.start()\n'}
    own = {
        "agentlib": _sources("agentlib") | startup,
        "course": _sources("course", "site"),
        "autograde": _sources("autograde", "authoring", "classroom", "grading", "lms", "scores", "upkeep", "views"),
        # The kernel insists on loading one of this name. IPython completes names without it, and 2 MB are saved.
        "jedi": {},
    }
    wheels |= {name: _write_wheel(folder, name, content) for name, content in own.items()}
    compiled = bytecode.compiled(downloads.pyodide, list(wheels.values()))
    notebooks = {f"course_notebooks/{path.as_posix()}": data for path, data in editions.items()}
    notebooks["course_notebooks/__init__.py"] = b""
    wheels["course-notebooks"] = _write_wheel(folder, "course-notebooks", notebooks)
    wheels = {name: _finish(wheel, name, compiled) for name, wheel in wheels.items()}
    standard = _finish(Path(shutil.copy(downloads.pyodide / "python_stdlib.zip", folder)), "stdlib", compiled)
    at_start = {name: lock_entry(name, wheels[name]) for name in COURSE_START + KERNEL_START}
    info = json.loads((downloads.pyodide / "pyodide-lock.json").read_bytes())["info"]
    return {
        "python": f"pyodide-{version}/",
        "standardLibrary": standard.name,
        "lock": {"info": info, "packages": at_start},
        "courseStart": COURSE_START,
        "startup": f"/lib/python{info['python'].rpartition('.')[0]}/site-packages/{STARTUP}",
        "wheels": {name: wheel.name for wheel in wheels.values() for name in _importable(wheel)},
    }


def third_party_wheels(downloads: Downloads) -> list[Path]:
    kernels_own = (downloads.kernel / "static" / "pypi").glob("*.whl")
    return sorted([*downloads.wheels.glob("*.whl"), *(wheel for wheel in kernels_own if "widgets" not in wheel.name)])


def _copy_pyodide(source: Path, folder: Path) -> None:
    """As .js, since many hosts do not know that .mjs is JavaScript."""
    folder.mkdir()
    for name in ("pyodide.asm.mjs", "pyodide.asm.wasm"):
        shutil.copy(source / name, folder / name.replace(".mjs", ".js"))
    (folder / "pyodide.js").write_bytes((source / "pyodide.mjs").read_bytes().replace(b".asm.mjs", b".asm.js"))


def _sources(package: str, *unneeded: str) -> dict[str, bytes]:
    skipped = tuple(f"{package}/{name}/" for name in unneeded)
    content = library.packaged().items()
    return {name: data for name, data in content if name.startswith(f"{package}/") and not name.startswith(skipped)}


def _write_wheel(folder: Path, name: str, content: dict[str, bytes]) -> Path:
    with zipfile.ZipFile(target := folder / f"{name}.zip", "w") as wheel:
        for path, data in sorted(content.items()):
            wheel.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
    return target


def _finish(archive: Path, name: str, compiled: bytecode.Bytecode) -> Path:
    bytecode.add_to(archive, compiled)
    return archive.rename(archive.with_name(f"{name.replace('-', '_')}-{digest(archive.read_bytes())}.zip"))


def lock_entry(name: str, wheel: Path) -> dict[str, Any]:
    return {
        "name": name,
        "version": wheel.stem.split("-")[1],
        "file_name": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "install_dir": "site",
        "package_type": "package",
        "imports": [],
        "depends": [],
    }


def _importable(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        names = {name.partition("/")[0].removesuffix(".py") for name in archive.namelist()}
    return sorted(filter(str.isidentifier, names))
