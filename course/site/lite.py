"""app/: JupyterLite's notebook, file list and editor, each started by static/notebook.js."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path

from agentlib.languages import say
from autograde import CourseError, files
from course.site.downloads import Downloads, cached, digest

APPS = ("notebooks", "tree", "edit")
LANGUAGE_PACKS = "jupyterlab.languagepack"
STOCK_START = "'../config-utils.js"
SETTINGS = {
    # static/saving.js saves instead.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineWrap": True}},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
}
# "Last Checkpoint: an hour ago" and "Not Trusted" alarm a student whose work is saved and sound.
MISLEADING = [f"@jupyter-notebook/notebook-extension:{name}" for name in ("checkpoints", "trusted")]


def write_lite(folder: Path, downloads: Downloads) -> None:
    """It is the same in every site, and takes long to build. Its menus' translations are this computer's."""
    packs = sorted(f"{pack.name} {pack.dist and pack.dist.version}" for pack in entry_points(group=LANGUAGE_PACKS))
    key = digest(downloads.tools.name.encode(), Path(__file__).read_bytes(), str(packs).encode())
    shutil.copytree(cached(f"lite-{key}", lambda empty: _build(empty, downloads)), folder)


def _build(folder: Path, downloads: Downloads) -> None:
    config: dict[str, object] = {
        "appName": "From Dict to Agent",
        "exposeAppInBrowser": True,
        "settingsOverrides": SETTINGS,
    }
    build_lite(folder, downloads, config | {"disabledExtensions": MISLEADING})
    for app in APPS:
        page = folder / app / "index.html"
        text = page.read_text(encoding="utf-8")
        assert text.count(STOCK_START) == 1, "JupyterLite's page has changed"
        page.write_bytes(text.replace(STOCK_START, "'../../static/notebook.js").encode())


def build_lite(folder: Path, downloads: Downloads, config: Mapping[str, object], **more: object) -> None:
    """JupyterLite as it comes. Its kernel's own build steps are left out: they would fetch from other hosts."""
    options = {
        "apps": APPS,
        "output_dir": str(folder),
        "federated_extensions": [str(downloads.kernel)],
        "ignore_sys_prefix": ["federated_extensions"],
        "disable_addons": [f"jupyterlite-pyodide-kernel-{step}" for step in ("piplite", "pyodide", "pyodide-lock")],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        **more,
    }
    with tempfile.TemporaryDirectory() as scratch:
        files.write_whole(Path(scratch, "jupyter_lite_config.json"), files.as_json({"LiteBuildConfig": options}))
        lite = {"jupyter-lite-schema-version": 0, "jupyter-config-data": config}
        files.write_whole(Path(scratch, "jupyter-lite.json"), files.as_json(lite))
        done = subprocess.run(
            [sys.executable, "-m", "jupyterlite_core", "build"],
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": str(downloads.tools), "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).strip().splitlines()[-8:])
        raise CourseError(
            say(
                f"{said}\nJupyterLite를 만들지 못했습니다. 위의 이유를 해결하고 다시 실행하세요.",
                f"{said}\nJupyterLite could not be built, for the reason above. Mend that, and run this again.",
            )
        )
