"""A CSV or Excel file as rows of text, in which single cells can be changed and all else left alone."""

import codecs
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from agentlib.languages import say
from autograde import CourseError
from autograde.files import MEGABYTE, encoding_of

MOST_BYTES = 20 * MEGABYTE
MOST_ROWS = 50_000
MOST_COLUMNS = 2000
MOST_EXCEL_CELLS = 1_000_000

Rows = list[list[str]]
# By row and column. None empties the cell, and a function is given the cell's exact text.
Changes = dict[tuple[int, int], float | None | Callable[[str], str]]


class Table(Protocol):
    rows: Rows
    # What the reader should be told, such as which of several sheets was used.
    remarks: list[str]
    encoding: str

    def changed(self, values: Changes, decimal_comma: bool) -> bytes: ...

    def as_typed(self) -> dict[str, Rows]:
        """Every sheet that fits, by its title, with the line breaks in its cells."""


class TextTable:
    """Not the csv module: that cannot write a file back with its own quoting and line ends."""

    def __init__(self, data: bytes) -> None:
        self.encoding = encoding_of(data)
        if self.encoding == "utf-16":  # Named by its byte order, so that it is written back in the same.
            self.encoding += "-be" if data.startswith(codecs.BOM_UTF16_BE) else "-le"
        self._text = data.decode(self.encoding)
        sample = re.sub(r'"[^"]*"', "", self._text[:20_000])
        self._delimiter = max(
            ",;\t|",
            key=lambda mark: sum(mark in line for line in sample.splitlines()) + (mark in ";\t") / 2 * (mark in sample),
        )
        self._field = re.compile(rf'( *"(?:[^"]++|"")*+" *|[^{self._delimiter}\r\n]*)([{self._delimiter}]|\r*\n|\r|\Z)')
        self.rows: Rows = []
        self.remarks: list[str] = []
        self._starts: list[int] = []
        position = 1 if self._text.startswith("\ufeff") else 0
        while position < len(self._text):
            if len(self.rows) == MOST_ROWS:
                raise OverflowError
            fields = self._fields_from(position)
            self._starts.append(position)
            self.rows.append([tidy(_unquote(field[1].strip())) for field in fields])
            position = fields[-1].end()

    def as_typed(self) -> dict[str, Rows]:
        return {"": [[_unquote(field[1].strip()) for field in self._fields_from(start)] for start in self._starts]}

    def _fields_from(self, position: int) -> list[re.Match[str]]:
        fields = []
        for field in self._field.finditer(self._text, position):
            fields.append(field)
            if len(fields) > MOST_COLUMNS:
                raise OverflowError
            if field[2] != self._delimiter:
                break
        return fields

    def changed(self, values: Changes, decimal_comma: bool) -> bytes:
        pieces, position, added = [], 0, Counter[int]()
        for (row, column), value in sorted(values.items(), key=lambda pair: pair[0]):
            fields = self._fields_from(self._starts[row])
            missing = max(0, column + 1 - len(fields) - added[row])
            added[row] += missing
            start, end = (fields[-1].end(1),) * 2 if missing else fields[column].span(1)
            field = self._text[start:end]
            if callable(value):
                text = value(_unquote(field.strip()))
            else:
                text = as_number(value).replace(".", "," if decimal_comma else ".")
            if field.startswith('"') or set(text) & {self._delimiter, '"', "\r", "\n"}:
                text = '"' + text.replace('"', '""') + '"'
            pieces += [self._text[position:start], self._delimiter * missing, text]
            position = end
        return "".join([*pieces, self._text[position:]]).encode(self.encoding)


class ExcelTable:
    encoding = "utf-8"

    def __init__(self, data: bytes, lists_people: Callable[[Rows], object]) -> None:
        import openpyxl

        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 5 * MOST_BYTES:
            raise OverflowError
        self._book = openpyxl.load_workbook(io.BytesIO(data))
        sheets = sorted(self._book.worksheets, key=lambda sheet: sheet is not self._book.active)
        fitting = [sheet for sheet in sheets if lists_people(_rows(sheet, sheet, 30))]
        self._sheet = sheet = (fitting or sheets)[0]
        self.remarks = [
            say(
                f"{other.title!r} 시트가 아니라 {sheet.title!r} 시트를 읽었습니다.",
                f"The sheet {sheet.title!r} was read, and not {other.title!r}.",
            )
            for other in fitting[1:]
        ]
        self._fitting = fitting
        has_formulas = any(cell.data_type == "f" for each in [sheet, *fitting] for cell in _filled(each))
        self._results = openpyxl.load_workbook(io.BytesIO(data), data_only=True) if has_formulas else self._book
        self.rows = _rows(sheet, self._results[sheet.title])

    def as_typed(self) -> dict[str, Rows]:
        return {sheet.title: _rows(sheet, self._results[sheet.title], is_tidied=False) for sheet in self._fitting}

    def changed(self, values: Changes, decimal_comma: bool) -> bytes:
        for (row, column), value in values.items():
            cell = self._sheet.cell(row + 1, column + 1)
            if not callable(value):
                cell.value = value
            elif cell.data_type != "f":
                cell.value = value("" if cell.value is None else str(cell.value))
        output = io.BytesIO()
        self._book.save(output)
        return output.getvalue()


def _filled(sheet: Any) -> list[Any]:
    """openpyxl's own bounds take in cells that are only formatted, and its public loops make every cell within them."""
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _rows(sheet: Any, results: Any, top: int | None = None, is_tidied: bool = True) -> Rows:
    filled = [cell for cell in _filled(sheet) if top is None or cell.row <= top]
    height, width = max((cell.row for cell in filled), default=1), max((cell.column for cell in filled), default=1)
    if height > MOST_ROWS or width > MOST_COLUMNS or height * width > MOST_EXCEL_CELLS:
        raise OverflowError
    as_read: Callable[[str], str] = tidy if is_tidied else str
    return [
        [as_read(_shown(cell, results[cell.coordinate].value if cell.data_type == "f" else None)) for cell in row]
        for row in sheet.iter_rows(min_row=1, min_col=1, max_row=height, max_col=width)
    ]


def read_table(path: Path, lists_people: Callable[[Rows], object]) -> Table:
    """Of a workbook's sheets, the first whose top `lists_people` is read, starting with the one that was open."""
    if not path.is_file():
        raise CourseError(
            say(
                f"{path} 파일이 없습니다. 이름을 확인하고, 공백이 있으면 따옴표로 감싸세요.",
                f"There is no file {path}. Check the name, and put it in quotes if it has spaces.",
            )
        )
    try:
        if path.stat().st_size > MOST_BYTES:
            raise OverflowError
        data = path.read_bytes()
        if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")) or data.lstrip().startswith(b"<"):
            raise ValueError(
                say(
                    "옛 형식이거나 암호가 걸린 엑셀 파일, PDF 또는 웹 페이지입니다",
                    "it is an old or locked Excel file, a PDF or a web page",
                )
            )
        return ExcelTable(data, lists_people) if data.startswith(b"PK\x03\x04") else TextTable(data)
    except OverflowError:
        raise CourseError(
            say(
                f"{path} 파일이 제한(20MB, {MOST_ROWS:,}행, {MOST_COLUMNS:,}열, 엑셀은 셀 {MOST_EXCEL_CELLS:,}개)을 넘습니다. 이 수업만 따로 저장하세요.",
                f"{path} is over the limit of 20 MB, {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns "
                f"(in Excel, {MOST_EXCEL_CELLS:,} cells). Save just this class.",
            )
        ) from None
    except (ValueError, KeyError, SyntaxError, zipfile.BadZipFile) as error:
        raise CourseError(
            say(
                f"{path} 파일을 표로 읽을 수 없습니다({error}). CSV나 .xlsx로 저장하세요.",
                f"{path} cannot be read as a table ({error}). Save it as CSV or .xlsx.",
            )
        ) from error


def cell_at(row: list[str], index: int | None) -> str:
    return row[index] if index is not None and index < len(row) else ""


def as_number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def read_number(text: str) -> float | None:
    """None for anything else, and for 1.000, which is one or a thousand."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        return float(text.replace(",", ""))
    if re.fullmatch(r"[1-9]\d{0,2}([. ]\d{3})+,\d+", text):
        return float(re.sub("[. ]", "", text).replace(",", "."))
    if re.fullmatch(r"\d+([.,]\d+)?", text) and not re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        return float(text.replace(",", "."))
    return None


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


def tidy(text: str) -> str:
    if text.isascii() and text.isalnum() or not text:
        return text
    text = re.sub(r"\x1b\[[\d;]*m|[\x00\x1a\u200b\ufeff]", "", unicodedata.normalize("NFC", text))
    # ="007" is how exports keep leading zeros away from Excel.
    return re.sub(r'^="(\w*)"$', r"\1", " ".join(text.split()))
