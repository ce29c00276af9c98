"""A CSV or Excel file as rows of text, in which single cells can be changed and all else left alone."""

import io
import re
import unicodedata
import zipfile
from pathlib import Path
from typing import Any

from autograde import CourseError
from autograde.files import MEGABYTE, decode

MOST_BYTES = 20 * MEGABYTE
MOST_ROWS = 50_000
MOST_COLUMNS = 2000


class TextTable:
    """Not the csv module: that cannot write a file back with its own quoting and line ends."""

    def __init__(self, data: bytes) -> None:
        self._text, self._encoding, self._mark = decode(data)
        sample = re.sub(r'"[^"]*"', "", self._text[:20_000])
        self._delimiter = max(
            ",;\t|",
            key=lambda mark: sum(mark in line for line in sample.splitlines()) + (mark in ";\t") / 2 * (mark in sample),
        )
        field = re.compile(rf'( *"(?:[^"]++|"")*+" *|[^{self._delimiter}\r\n]*)([{self._delimiter}]|\r*\n|\r|\Z)')
        self._fields: list[list[re.Match[str]]] = [[]]
        for match in field.finditer(self._text):
            if len(self._fields) > MOST_ROWS or len(self._fields[-1]) > MOST_COLUMNS:
                raise OverflowError
            if match[0] or self._fields[-1]:
                self._fields[-1].append(match)
            if match[2] != self._delimiter and self._fields[-1]:
                self._fields.append([])
        self.rows = [[_tidy(_unquote(match[1].strip())) for match in row] for row in self._fields[:-1]]

    def changed(self, values: dict[tuple[int, int], float], decimal_comma: bool) -> bytes:
        pieces, position = [], 0
        for (row, column), value in sorted(values.items()):
            fields = self._fields[row]
            text = f"{value:g}".replace(".", "," if decimal_comma else ".")
            missing = max(0, column + 1 - len(fields))
            start, end = (fields[-1].end(1),) * 2 if missing else fields[column].span(1)
            quoted = self._delimiter in text or self._text[start:end].startswith('"')
            pieces += [self._text[position:start], self._delimiter * missing, f'"{text}"' if quoted else text]
            position = end
        return self._mark + "".join([*pieces, self._text[position:]]).encode(self._encoding)


class ExcelTable:
    def __init__(self, data: bytes) -> None:
        import openpyxl

        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 5 * MOST_BYTES:
            raise OverflowError
        self._book = openpyxl.load_workbook(io.BytesIO(data))
        self._sheet = max(self._book.worksheets, key=lambda sheet: (min(sheet.max_row, 2), sheet is self._book.active))
        if (
            self._sheet.max_row > MOST_ROWS
            or self._sheet.max_column > MOST_COLUMNS
            or self._sheet.max_row * self._sheet.max_column > 2_000_000
        ):
            raise OverflowError
        results = openpyxl.load_workbook(io.BytesIO(data), data_only=True)[self._sheet.title]
        self.rows = [
            [_tidy(_shown(cell, results[cell.coordinate].value)) for cell in row]
            for row in self._sheet.iter_rows(min_row=1, min_col=1)
        ]

    def changed(self, values: dict[tuple[int, int], float], decimal_comma: bool) -> bytes:
        for (row, column), value in values.items():
            self._sheet.cell(row + 1, column + 1, value)
        output = io.BytesIO()
        self._book.save(output)
        return output.getvalue()


def read_table(path: Path) -> TextTable | ExcelTable:
    if not path.is_file():
        raise CourseError(f"There is no file {path}. Check the name, and put it in quotes if it has spaces.")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise OverflowError
        data = path.read_bytes()
        if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")) or data.lstrip().startswith(b"<"):
            raise ValueError("it is an old or locked Excel file, a PDF or a web page")
        return ExcelTable(data) if data.startswith(b"PK\x03\x04") else TextTable(data)
    except OverflowError:
        raise CourseError(
            f"{path} is over the limit of 20 MB, {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns. Save just this class."
        ) from None
    except (ValueError, KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise CourseError(f"{path} cannot be read as a table ({error}). Save it as CSV or .xlsx.") from error


def as_text(value: str) -> str:
    """So that a spreadsheet never runs it as a formula."""
    return f"'{value}" if value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r")) else value


def _unquote(field: str) -> str:
    return field[1:-1].replace('""', '"') if len(field) > 1 and field[0] == field[-1] == '"' else field


def _shown(cell: Any, result: Any) -> str:
    value = cell.value if result is None else result
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _tidy(text: str) -> str:
    text = re.sub(r"\x1b\[[\d;]*m|[\x00\x1a\u200b\ufeff]", "", unicodedata.normalize("NFC", text))
    # ="007" is how exports keep leading zeros away from Excel.
    return re.sub(r'^="(\w*)"$', r"\1", " ".join(text.split()))
