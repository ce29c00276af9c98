"""Unpacks a download. A name in an archive is only ever a label, so it cannot reach outside the scratch folder."""

import errno
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agentlib.languages import Phrase, say
from autograde import CourseError
from autograde.files import COPY_MANIFEST, MEGABYTE, read_record, text_digest
from autograde.notebook.reading import MOST_BYTES, TOO_LARGE

MOST_TOTAL_BYTES = 4096 * MEGABYTE
MOST_FILES = 50_000
MOST_NESTING = 3
# These hold for one student's own archive, so that it cannot use up the class's.
MOST_INNER_BYTES = 200 * MEGABYTE
MOST_INNER_FILES = 2000
CLUTTER = re.compile(
    r"(^|/)(__MACOSX|\.ipynb_checkpoints|__pycache__|\.git|\.venv|\.course|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)(/|$)"
)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
LINK = Phrase("파일이 아니라 링크입니다", "it is a link, not a file")
TOO_DEEP = Phrase(f"zip이 {MOST_NESTING}겹보다 깊습니다", f"zips are nested more than {MOST_NESTING} deep")
TOO_FULL = Phrase(
    f"zip 안의 내용이 200MB나 파일 {MOST_INNER_FILES:,}개를 넘습니다",
    f"the zip holds more than 200 MB or {MOST_INNER_FILES:,} files",
)
DAMAGED = Phrase("zip이 손상되었거나 암호가 걸려 있습니다", "the zip is damaged, or locked with a password")
EMPTY = Phrase("빈 zip입니다", "the zip is empty")


@dataclass
class Item:
    """One file. `problem` says why it cannot be graded, and then there may be no `path` to read it from."""

    name: str
    path: Path | None = None
    problem: Phrase | None = None


@dataclass
class UnpackingRoom:
    bytes: int
    files: int

    def take(self, sizes: list[int]) -> None:
        self.bytes -= sum(size for size in sizes if size <= MOST_BYTES)
        self.files -= len(sizes)
        if self.bytes < 0 or self.files < 0:
            raise OverflowError


class Unpacker:
    def __init__(self, scratch: Path, lesson: str = "") -> None:
        self._scratch, self._lesson = scratch, lesson
        self._whole = UnpackingRoom(MOST_TOTAL_BYTES, MOST_FILES)
        self._count = 0

    def unpack(self, download: Path) -> list[Item]:
        if not download.exists():
            raise CourseError(
                say(
                    f"{download} 파일이 없습니다. 이름을 확인하고, 공백이 있으면 따옴표로 감싸세요.",
                    f"There is no {download}. Check the name, and put it in quotes if it has spaces.",
                )
            )
        try:
            if download.is_dir():
                return list(self._folder(download))
            if download.suffix.lower() == ".ipynb":
                return [Item(printable(download.name), download)]
            if download.stat().st_size > MOST_TOTAL_BYTES:
                raise OverflowError
            return list(self._archive(download, "", 1, None))
        except OverflowError:
            raise CourseError(
                say(
                    f"{download}의 내용이 4GB나 파일 {MOST_FILES:,}개를 넘습니다. 나눠서 하나씩 채점하세요.",
                    f"{download} holds more than 4 GB or {MOST_FILES:,} files. Split it, and grade each part.",
                )
            ) from None
        except ZIP_ERRORS as error:
            raise CourseError(
                say(
                    f"{download} 파일을 zip으로 읽을 수 없습니다({error}). 다시 내려받거나, 압축을 풀고 그 폴더를 지정하세요.",
                    f"{download} cannot be read as a zip ({error}). Download it again, or unpack it and name the folder.",
                )
            ) from error

    def _folder(self, folder: Path) -> Iterator[Item]:
        files = []
        for path in self._paths_in(folder):
            name = printable(path.relative_to(folder).as_posix())
            if not CLUTTER.search(name) and (path.is_symlink() or path.is_file()):
                self._whole.take([path.lstat().st_size])
                files.append((name, path))
        for name, path in sorted(files):
            if path.is_symlink():
                yield Item(name, problem=LINK)
            else:
                yield from self._file(name, path, 1, None)

    def _paths_in(self, folder: Path) -> Iterator[Path]:
        """Of a student's clone of the course, only the lesson's notebooks that did not come with it."""
        for place, folders, names in os.walk(folder):
            here = Path(place)
            if self._lesson and COPY_MANIFEST in names:
                folders.clear()
                given = read_record(here / COPY_MANIFEST, {}).get("files")
                for path in here.glob(f"[!.]*/**/{self._lesson}/*.ipynb"):
                    name = path.relative_to(here).as_posix()
                    if not (name.startswith("work/backups/") or _is_as_given(path, name, given)):
                        yield path
            else:
                yield from (here / name for name in [*folders, *names])

    def _file(self, name: str, path: Path, depth: int, inner: UnpackingRoom | None) -> list[Item]:
        if not name.lower().endswith(".zip") or not zipfile.is_zipfile(path):
            return [Item(name, path)]
        if depth >= MOST_NESTING:
            return [Item(name, path, TOO_DEEP)]
        try:
            items = list(
                self._archive(path, f"{name}/", depth + 1, inner or UnpackingRoom(MOST_INNER_BYTES, MOST_INNER_FILES))
            )
        except OverflowError:
            if self._whole.bytes < 0 or self._whole.files < 0:
                raise
            return [Item(name, path, TOO_FULL)]
        except ZIP_ERRORS:
            return [Item(name, path, DAMAGED)]
        return items or [Item(name, path, EMPTY)]

    def _archive(self, path: Path, prefix: str, depth: int, inner: UnpackingRoom | None) -> Iterator[Item]:
        with _as_zip_error(), zipfile.ZipFile(path) as archive:
            named = [(_entry_name(entry), entry) for entry in archive.infolist()]
            entries = [(name, entry) for name, entry in named if not name.endswith("/") and not CLUTTER.search(name)]
            for allowance in filter(None, [inner, self._whole]):
                allowance.take([entry.file_size for _, entry in entries])
            for name, entry in sorted(entries, key=lambda pair: pair[0]):
                if entry.file_size > MOST_BYTES:
                    yield Item(prefix + name, problem=TOO_LARGE)
                    continue
                self._count += 1
                target = self._scratch / str(self._count)
                try:
                    with _as_zip_error(), archive.open(entry) as file:
                        data = file.read(MOST_BYTES)
                except ZIP_ERRORS:
                    yield Item(prefix + name, problem=DAMAGED)
                else:
                    # Outside the `try`: a full disk is not the student's fault.
                    target.write_bytes(data)
                    yield from self._file(prefix + name, target, depth, inner)


def _is_as_given(path: Path, name: str, given: object) -> bool:
    if not (isinstance(given, dict) and name in given) or path.is_symlink() or path.stat().st_size > MOST_BYTES:
        return False
    return bool(given[name] == text_digest(path.read_bytes()))


@contextmanager
def _as_zip_error() -> Iterator[None]:
    """Some damage makes zipfile raise an OSError, which would pass for a fault of this computer."""
    try:
        yield
    except OSError as error:
        if error.errno not in (None, errno.EINVAL):
            raise
        raise zipfile.BadZipFile(error) from error


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Without the UTF-8 flag, zipfile reads names as cp437. Korean Windows wrote them as CP949."""
    if not entry.flag_bits & 0x800:
        for encoding in ("utf-8", "cp949"):
            with suppress(UnicodeError):
                return printable(entry.filename.encode("cp437").decode(encoding))
    return printable(entry.filename)


def printable(name: str) -> str:
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    return "".join(character if character.isprintable() else "?" for character in name)
