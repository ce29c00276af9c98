"""`course student-copy`: the course without solutions, tests or git history, as a folder or a zip."""

import io
import json
import posixpath
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from agentlib.languages import LANGUAGES, say
from autograde import CourseError, files
from autograde.authoring.for_students import links_in
from autograde.authoring.leaks import leaks_in_file, leaks_in_project, refuse
from autograde.classroom.folder import find_class
from autograde.notebook.lesson import lesson_files, notebook_path
from course.handout.contents import Handout, handout, is_numbered
from course.library import PACKAGES, PROJECT, packaged

# With the course's code, the lessons, and the pages of docs/ that these lead to. Nothing else can slip through.
PUBLIC = ["start.py", "pyproject.toml", "requirements.txt", "constraints.txt", ".gitignore", ".gitattributes"]
PUBLIC += ["README.md", "README.ko.md", "CHANGELOG.md", "agentlib/README.md", "notebooks/__init__.py"]
MANIFEST = files.COPY_MANIFEST
FOLDER_IN_ZIP = "dict-to-agent"
# In place of the checkout's /work/, so that a student who hands in with git pushes their notebooks.
IGNORED_IN_WORK = [
    "/work/.*",
    "/work/backups/",
    "/work/hand-in/",
    "/work/*/output/",
    ".env",
    ".env.*",
    "*.key",
    "*.pem",
]


@dataclass
class Copied:
    """`kept` are files that were changed in the copy by hand, and `changed` the lessons that students will notice.

    `withdrawn` were in the copy but are not for students, and `unsafe` says which files that stay there hold answers.
    """

    lessons: list[str]
    left_out: list[str]
    answered: list[str]
    changed: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    unsafe: list[str] = field(default_factory=list)


def make_student_copy(
    target: Path, through: str | None = None, also: Iterable[str] = (), answers_through: str | None = None
) -> Copied:
    target = target.resolve()
    earlier = _manifest_of(target)
    given = handout(through, also, earlier, target, answers_through)
    pages = _pages()
    if ignored := pages.get(".gitignore"):
        pages[".gitignore"] = ignored.replace(b"\r", b"").replace(
            b"/work/\n", "\n".join([*IGNORED_IN_WORK, ""]).encode()
        )
    refuse(leaks_in_project(pages, given.secrets))
    notebooks = given.editions | given.answers
    content = pages | packaged() | {f"notebooks/{path.as_posix()}": data for path, data in notebooks.items()}
    digests = {name: files.text_digest(data) for name, data in content.items()}
    before: dict[str, str] = earlier.get("files", {})
    differing = [name.split("/") for name in {*digests, *before} if digests.get(name) != before.get(name)]
    changed = {parts[2] for parts in differing if parts[0] == "notebooks" and len(parts) > 3}
    unlinked = [name for name in _names(PROJECT, ["docs"]) if name not in pages]
    copied = Copied(given.lessons, given.left_out + unlinked, given.answered, sorted(changed) if before else [])
    withdrawn = [name for name in sorted(before.keys() - content.keys()) if _is_withdrawn(name, given)]
    manifest = files.as_json(given.terms | {"files": digests})
    if target.suffix == ".zip":
        files.write_whole(target, _zipped(content | {MANIFEST: manifest}))
        copied.withdrawn = withdrawn
        return copied
    _withdraw_from_work(target, {name: before[name] for name in withdrawn}, given.lessons)
    copied.kept = _bring_up_to_date(target, content, before)
    files.write_whole(target / MANIFEST, manifest)
    _keep_work_out_of_git(target)
    copied.withdrawn = [name for name in withdrawn if name not in copied.kept]
    for name in _names(target, [*PACKAGES, "notebooks", "docs", *(path.name for path in target.glob("[!.]*.*"))]):
        if name not in content:
            copied.unsafe += map(str, leaks_in_file(name, (target / name).read_bytes(), given.secrets)[:1])
    return copied


def _manifest_of(target: Path) -> dict[str, Any]:
    """Raises unless `target` is free, or is an earlier copy."""
    if not (PROJECT / "start.py").is_file():
        raise CourseError(
            say(
                "학생용 사본은 강좌 저장소에서 만듭니다. 저장소를 복제하고, 거기에 설치된 course 명령으로 실행하세요.",
                "A student copy is made from a checkout of the course. Clone it, and run this there.",
            )
        )
    classroom = find_class(Path.cwd())
    copied = [
        *(PROJECT / name for name in [*PUBLIC, *PACKAGES, "docs", "notebooks", "solutions"]),
        *([classroom.source] if classroom else []),
    ]
    if any(map(target.is_relative_to, copied)):
        raise CourseError(
            say(
                f"{target} 폴더는 복사할 폴더 안에 있습니다. 바깥의 폴더를 지정하세요.",
                f"{target} is inside a folder that gets copied. Name a folder outside it.",
            )
        )
    manifest = files.read_record(target / MANIFEST, {})
    if target.suffix == ".zip" and zipfile.is_zipfile(target):
        with zipfile.ZipFile(target) as archive, suppress(KeyError, ValueError):
            manifest = json.loads(archive.read(f"{FOLDER_IN_ZIP}/{MANIFEST}"))
    is_free = not target.is_file() and not any(target.glob("[!.]*"))
    # A copy from an earlier release has no manifest.
    is_a_copy = all((target / name).exists() for name in ("start.py", "course", "notebooks"))
    if (target / "solutions").exists() or not (manifest or is_free or is_a_copy):
        raise CourseError(
            say(
                f"{target}에 다른 것이 들어 있습니다. 새 이름이나 전에 만든 학생용 사본을 지정하세요.",
                f"{target} is not empty, and is not a student copy. Give a new name, or that of an earlier copy.",
            )
        )
    return manifest


def _pages() -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    wanted = list(PUBLIC)
    while wanted:
        if (name := wanted.pop()) not in found and (PROJECT / name).is_file():
            found[name] = (PROJECT / name).read_bytes()
            links = links_in(found[name].decode("utf-8", "replace")) if name.endswith(".md") else []
            targets = (posixpath.normpath(posixpath.join(posixpath.dirname(name), link)) for link in links)
            wanted += [target for target in targets if target.startswith("docs/")]
    return found


def _names(root: Path, places: list[str]) -> list[str]:
    paths = (path for place in places for path in [root / place, *lesson_files(root / place)])
    return [path.relative_to(root).as_posix() for path in paths if path.is_file()]


def _is_withdrawn(name: str, given: Handout) -> bool:
    """For a file that goes out no more. Not one of an earlier release's code, nor a lesson that is only put off."""
    parts = name.split("/")
    if parts[0] == "notebooks" and len(parts) > 3:
        return parts[2] in given.lessons or not is_numbered(parts[2])
    return name.startswith("notebooks/answers/") or (PROJECT / name).is_file()


def _withdraw_from_work(target: Path, withdrawn: dict[str, str], lessons: list[str]) -> None:
    """`course start` in the copy put them in work/ too. A file that was changed stays, as does a lesson that was begun."""
    work = target / "work"
    editions = tuple(f"notebooks/{code}/" for code in LANGUAGES)
    twins = [(work / name.split("/", 2)[2], digest) for name, digest in withdrawn.items() if name.startswith(editions)]
    untouched = {
        path for path, digest in twins if _is_in(path, work) and files.text_digest(path.read_bytes()) == digest
    }
    for path in untouched:
        lesson = path.relative_to(work).parts[0]
        if lesson in lessons or notebook_path(work, lesson) in untouched:
            _remove(path, work)


def _keep_work_out_of_git(target: Path) -> None:
    """What is solved in this folder is the instructor's own try. This list of git's is never pushed or cloned."""
    path = target / ".git" / "info" / "exclude"
    listed = path.read_bytes() if path.is_file() else b""
    if (target / ".git" / "HEAD").is_file() and b"/work/" not in listed.splitlines():
        files.write_whole(path, listed + b"\n/work/\n")


def _is_in(path: Path, folder: Path) -> bool:
    """A manifest may have been edited, and so its names are not trusted to stay in the copy."""
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def _remove(path: Path, root: Path) -> None:
    path.unlink()
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()


def _zipped(content: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(content.items()):
            archive.writestr(f"{FOLDER_IN_ZIP}/{name}", data)
    return packed.getvalue()


def _bring_up_to_date(target: Path, content: dict[str, bytes], before: dict[str, str]) -> list[str]:
    """Returns the files that were left alone. With no manifest to tell an edit by, what is replaced is backed up."""
    ours = (
        [name for name in before if _is_in(target / name, target)]
        if before
        else _names(target, [*PACKAGES, "notebooks"])
    )
    backups, kept = target / "work" / "backups" / f"copy_{datetime.now():%Y-%m-%d_%H-%M-%S}", []
    for name in sorted(content.keys() | set(ours)):
        path, wanted = target / name, content.get(name)
        found = files.text_digest(path.read_bytes()) if path.is_file() else None
        if wanted is not None and found == files.text_digest(wanted):
            continue
        if found and before and found != before.get(name):
            kept.append(name)
            continue
        if found and not before:
            files.write_whole(backups / name, path.read_bytes())
        files.write_whole(path, wanted) if wanted is not None else _remove(path, target)
    return kept
