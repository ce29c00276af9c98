"""Runs in the browser's Python as the site is built. It does what lessons do, and stores the bytecode that they needed."""

import functools
import importlib.util
import marshal
import sys
import sysconfig
import zipfile
import zipimport
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

PACKAGES = Path(sysconfig.get_path("purelib")).resolve()
# The error is for what draws a traceback.
AT_THE_START = "import piplite, agentlib\nagentlib.setup('en')\n1 / 0"
LATER = """import anyio, httpx2, jsonschema, pydantic
import course.cells.on_site, course.cells.site_jobs, course.student.way_on
pydantic.create_model("Model", text=str)(text="")"""
# Valid whatever the source's time, which unpacking changes.
HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# A source's path in its archive, whether it is imported from the archive itself, and its code.
Compiled = tuple[str, bool, CodeType]


async def main() -> None:
    # So that nothing is compiled twice.
    sys.dont_write_bytecode = False
    vars(zipimport)["_compile_source"] = functools.cache(vars(zipimport)["_compile_source"])
    from agentlib.machinery.browser import packages, standins

    standins.install()
    await importlib.import_module("pyodide_kernel").kernel_instance.run(AT_THE_START)
    sys.stderr, sys.excepthook = sys.__stderr__, sys.__excepthook__  # The kernel took them.
    # Every first visit downloads the standard library, so it gets no bytecode that only some will need.
    found = [each for each in _imported() if each[1]]
    exec(LATER, {"__name__": "later"})
    found += [each for each in _imported() if not each[1]]
    for name in packages.LEFT_ZIPPED:
        found += _whole(name, packages.archive_of(name))
    with zipfile.ZipFile("/bytecode.zip", "w") as archive:
        for source, is_zipped, code in found:
            entry = zipfile.ZipInfo(f"{source}c" if is_zipped else importlib.util.cache_from_source(source))
            entry.comment = source.encode()
            archive.writestr(entry, HEADER + marshal.dumps(code))


def _imported() -> Iterator[Compiled]:
    specs: list[Any] = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    for spec in {spec.origin: spec for spec in specs if spec and str(spec.origin).endswith(".py")}.values():
        archive = getattr(spec.loader, "archive", None)
        source = Path(spec.origin).resolve().relative_to(archive or PACKAGES)
        yield str(source), bool(archive), spec.loader.get_code(spec.name)


def _whole(package: str, archive: Path) -> Iterator[Compiled]:
    for path in (PACKAGES / package).rglob("*.py"):
        source = path.relative_to(PACKAGES)
        yield str(source), True, compile(path.read_bytes(), archive / source, "exec", dont_inherit=True)
