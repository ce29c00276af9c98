import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest

from autograde.running.watch import kill_descendants


@pytest.fixture
def serve(tmp_path, monkeypatch):
    @contextmanager
    def serving(*command, cwd):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (tmp_path / "config").mkdir(exist_ok=True)
        settings = f"c.ServerApp.update(ip='127.0.0.1', port={port}, allow_root=True)\nc.ExtensionApp.open_browser = c.LabApp.open_browser = c.JupyterNotebookApp.open_browser = False"
        (tmp_path / "config" / "jupyter_server_config.py").write_text(settings, encoding="utf-8")
        for name, value in {
            "JUPYTER_CONFIG_DIR": tmp_path / "config",
            "JUPYTER_DATA_DIR": tmp_path / "data",
            "JUPYTER_TOKEN": "test",
            "BROWSER": "true",
        }.items():
            monkeypatch.setenv(name, str(value))
        with subprocess.Popen([sys.executable, "-m", *map(str, command)], cwd=cwd, stdin=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None:
                    with (
                        suppress(OSError),
                        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                            f"http://127.0.0.1:{port}/api"
                        ),
                    ):
                        break
                    time.sleep(0.2)
                yield f"http://127.0.0.1:{port}"
            finally:
                kill_descendants(server.pid)
                server.kill()

    return serving
