"""Fetches a package from the site when it is first imported, so that no lesson pays for another's."""

import io
import json
import os
import sys
import sysconfig
import zipfile
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from agentlib.languages import say

PACKAGES = sysconfig.get_path("purelib")
# Its thousands of files would take seconds to unpack.
LEFT_ZIPPED = ["anthropic"]


def archive_of(name: str) -> Path:
    return Path(PACKAGES, f"{name}.zip").resolve()


class FromTheSite:
    def __init__(self) -> None:
        self._wheels: dict[str, str] = json.loads(os.environ["COURSE_WHEELS"])

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._wheels:
            return None
        packed = _fetch(self._wheels[name])
        if name in LEFT_ZIPPED:
            archive_of(name).write_bytes(packed)
            sys.path.append(str(archive_of(name)))
        else:
            with zipfile.ZipFile(io.BytesIO(packed)) as wheel:
                wheel.extractall(PACKAGES)
        del self._wheels[name]
        # Not `invalidate_caches`, after which every archive's index is read again.
        for folder in sys.path:
            if folder.endswith("site-packages"):
                sys.path_importer_cache.pop(folder, None)
        return PathFinder.find_spec(name)


def install() -> None:
    sys.meta_path.append(FromTheSite())


def _fetch(name: str) -> bytes:
    """An import cannot await, so this blocks. Its errors are no ImportErrors, which libraries would swallow."""
    from js import XMLHttpRequest
    from pyodide.ffi import JsException

    request = XMLHttpRequest.new()
    request.open("GET", f"{os.environ['COURSE_SITE']}runtime/{name}", False)
    request.responseType = "arraybuffer"
    try:
        request.send()
    except JsException:
        raise ConnectionError(
            say(
                f"강좌 사이트에서 {name} 파일을 받지 못했습니다. 인터넷 연결을 확인하고 셀을 다시 실행하세요.",
                f"{name} could not be fetched from the course's site. Check your connection, and run the cell again.",
            )
        ) from None
    if request.status != 200:
        raise ConnectionError(
            say(
                f"강좌 사이트가 {name} 파일을 주지 않았습니다({request.status}). 사이트가 새 판으로 바뀌었을 수 있으니 페이지를 새로 고치세요.",
                f"The course's site did not give {name} ({request.status}). It may have a new release: reload this page.",
            )
        )
    return request.response.to_bytes()
