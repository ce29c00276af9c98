"""Opens JupyterLab on the work folder. Its settings stay in that folder, so the student's own are untouched."""

import os
import subprocess
import sys
from pathlib import Path

from autograde import files
from course.student.work import Work

# It leaves no name behind, loads nothing until it is needed, and lets a Python that is not the course's be.
KERNEL_START = """if "get_ipython" in dir() and __import__("importlib.util").util.find_spec("agentlib"):
    get_ipython().events.register(
        "post_run_cell",
        lambda result: isinstance(getattr(result, "error_in_exec", None), NameError)
        and __import__("pkgutil").resolve_name("agentlib.machinery.kernel.not_set_up:advise")(result, {language!r}),
    )
"""


def is_open_in_jupyter(work: Work) -> bool:
    from jupyter_core.paths import jupyter_runtime_dir

    servers = [files.read_record(path, {}) for path in Path(jupyter_runtime_dir()).glob("jpserver-*.json")]
    return any(
        work.root.is_relative_to(Path(server["root_dir"]).resolve()) and _is_running(server["pid"])
        for server in servers
        if "root_dir" in server and "pid" in server
    )


def _is_running(pid: int) -> bool:
    """A server that was killed leaves its file behind, and its number until it is reaped."""
    import psutil

    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def open_lab(work: Work, lesson: str, language: str, live: bool, local: str = "") -> int:
    home = work.records / "jupyter"
    settings = home / "settings" / "@jupyterlab"
    if work.settings.get("lab_language") != language:
        defaults: dict[str, dict[str, object]] = {
            "translation-extension/plugin": {"locale": "ko_KR" if language == "ko" else "en"},
            "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
            "notebook-extension/tracker": {"codeCellConfig": {"lineWrap": True}},
        }
        for name, values in defaults.items():
            path = settings / f"{name}.jupyterlab-settings"
            # The student's own choices stay, except for the language, which has just changed.
            if "locale" in values or not path.exists():
                files.write_whole(path, files.as_json(values))
        work.remember(lab_language=language)
    # nbgrader's panels and its Validate button are for instructors.
    files.write_whole(
        home / "labconfig" / "page_config.json", files.as_json({"disabledExtensions": {"@jupyter/nbgrader": True}})
    )
    files.write_whole(home / "kernel_start.py", KERNEL_START.format(language=language).encode())
    environment = {
        "PYTHONSTARTUP": str(home / "kernel_start.py"),
        **os.environ,
        "JUPYTER_CONFIG_PATH": os.pathsep.join(filter(None, [str(home), os.environ.get("JUPYTER_CONFIG_PATH")])),
        "JUPYTER_PREFER_ENV_PATH": "1",
        "JUPYTERLAB_SETTINGS_DIR": str(settings.parent),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "PYTHONUTF8": "1",
        "AGENTLIB_LIVE": "1" if live else "",
        "AGENTLIB_LOCAL": local,
    }
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{lesson}/{lesson}.ipynb"]
    # For screen.js.
    command.append("--expose-app-in-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=work.root, env=environment) as lab:
        while True:
            try:
                return lab.wait()
            except KeyboardInterrupt:  # JupyterLab got it too, and asks whether to shut down.
                continue
