"""Builds the site beside its folder, and moves it in only when it is whole."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from agentlib.languages import LANGUAGES, say
from autograde import CourseError, files
from autograde.notebook.cells import LANGUAGE_LINE
from autograde.notebook.lesson import QUESTIONS
from autograde.notebook.reading import parse
from autograde.notebook.template import Template
from course import library
from course.site.downloads import Downloads, digest, download
from course.site.examples import outputs_of
from course.site.licences import licences
from course.site.lite import write_lite
from course.site.pages import LessonPage, page, write_pages
from course.site.runtime import write_runtime

CATALOGUE = "catalogue.json"
FIRST_LESSON = "00_start"


def build_site(target: Path, editions: dict[Path, bytes], terms: dict[str, Any], answers: dict[Path, bytes]) -> None:
    """The last three are a `Handout`'s."""
    target = target.resolve()
    _require_ours(target)
    downloads = download()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".site-") as scratch:
        site, former = Path(scratch, "site"), Path(scratch, "former")
        _write(site, downloads, editions, terms, answers)
        former.mkdir()
        target.mkdir(exist_ok=True)
        for path in list(site.iterdir()):
            if (target / path.name).exists():
                (target / path.name).rename(former / path.name)
            path.rename(target / path.name)


def _require_ours(target: Path) -> None:
    """What a host keeps there, such as .git and CNAME, may stay."""
    is_taken = target.is_file() or any(path.name != "CNAME" for path in target.glob("[!.]*"))
    if is_taken and "runtime" not in (files.read_record(target / CATALOGUE, {}) if target.is_dir() else {}):
        raise CourseError(
            say(
                f"{target}에 다른 파일이 있습니다. 새 폴더나 전에 사이트를 만든 폴더를 지정하세요.",
                f"{target} holds other files. Name a new folder, or one that holds an earlier site.",
            )
        )


def _write(
    site: Path, downloads: Downloads, editions: dict[Path, bytes], terms: dict[str, Any], answers: dict[Path, bytes]
) -> None:
    shutil.copytree(Path(__file__).with_name("static"), site / "static")
    ids = sorted({path.parts[1] for path in editions})
    has_practice = any(path.name == QUESTIONS for path in editions)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        lite = pool.submit(write_lite, site / "app", downloads)
        runtime = pool.submit(write_runtime, site / "runtime", downloads, editions | answers)
        lessons = {code: pool.map(_lesson, ids, [code] * len(ids), [editions] * len(ids)) for code in LANGUAGES}
        for code in LANGUAGES:
            write_pages(site / code, code, list(lessons[code]), _conversation(code), has_practice)
        lite.result()
    # Only a worker from this folder can reach the learner's files.
    (site / "static" / "kernel_worker.js").rename(site / "app" / "kernel_worker.js")
    for path, data in editions.items():
        files.write_whole(site / "lessons" / path, data)
    catalogue = {
        "lessons": {id: {code: _entry(id, _folder(editions, code, id)) for code in LANGUAGES} for id in ids},
        "runtime": runtime.result(),
        "liteVersion": files.read_record(site / "app" / "jupyter-lite.json", {})["jupyter-config-data"]["appVersion"],
    }
    files.write_whole(site / CATALOGUE, files.as_json(catalogue | terms))
    files.write_whole(site / "index.html", page("choose.html", "en").encode())
    listed = page("licences.html", "en", licences=licences(site / "app", downloads))
    files.write_whole(site / "licences.html", listed.encode())
    # Without this, GitHub Pages leaves out some of JupyterLite's files.
    (site / ".nojekyll").touch()


def _folder(editions: dict[Path, bytes], language: str, lesson: str) -> dict[Path, bytes]:
    folder = Path(language, lesson)
    return {path.relative_to(folder): data for path, data in sorted(editions.items()) if path.is_relative_to(folder)}


def _lesson(id: str, language: str, editions: dict[Path, bytes]) -> LessonPage:
    cells = {code: parse(editions[Path(code, id, f"{id}.ipynb")]).cells for code in LANGUAGES}
    return LessonPage(Template(id, cells, language), outputs_of(id, _folder(editions, language, id)))


def _conversation(language: str) -> list[dict[str, Any]]:
    """The finished agent, as the first lesson shows it. A class may have left that lesson out."""
    first = _lesson(FIRST_LESSON, language, library.editions([FIRST_LESSON]))
    return next(first.outputs[cell["id"]] for cell in first.template.cells if "watch_agent" in cell["source"])[-1:]


def _entry(lesson: str, content: dict[Path, bytes]) -> dict[str, Any]:
    cells = parse(content[Path(f"{lesson}.ipynb")]).cells
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    return {
        "edition": digest(*content.values()),
        "files": [path.as_posix() for path in content],
        "cells": [cell["id"] for cell in cells],
        "setUp": next(filter(LANGUAGE_LINE.search, code[:1]), None),
    }
