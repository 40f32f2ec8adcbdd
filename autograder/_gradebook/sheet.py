"""A CSV file that may have been through a spreadsheet, or an .xlsx workbook.

Each row also keeps its text, so that an upload differs from the LMS's export only in
the rows that got a mark.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from autograder._decoding import encoding_of
from autograder._errors import UserError
from autograder._text import clip, printable

_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class SheetRow:
    number: int  # as a spreadsheet shows it
    cells: tuple[str, ...]
    text: str  # as written, with its line end

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: SheetRow
    rows: tuple[SheetRow, ...]  # below the header, and not blank
    delimiter: str
    encoding: str
    data: bytes = field(repr=False)  # the whole file

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(_ZIP)

    def find(self, *headings: str) -> list[int]:
        """The columns that have any of these headings."""
        keys = [heading_key(cell) for cell in self.header.cells]
        return [at for name in headings for at, key in enumerate(keys) if key == name]

    def place(self, row: SheetRow, column: int) -> str:
        letters = ""
        while column >= 0:
            letters = chr(ord("A") + column % 26) + letters
            column = column // 26 - 1
        return f"{self.path}, cell {letters}{row.number}"

    def error(self, row: SheetRow, column: int, problem: str) -> UserError:
        value = printable(clip(row[column].partition("\n")[0], 60))
        return UserError(f'{self.place(row, column)}: "{value}" {problem}')

    def with_cell(self, row: SheetRow, column: int, text: str) -> SheetRow:
        """The row with one cell changed. If every cell was quoted, they still are."""
        cells, *more = csv.reader(_lines(row.text), delimiter=self.delimiter)
        if more or len(cells) != len(row.cells):  # there was a space before a quote
            cells = list(row.cells)
        all_quoted = row.text.startswith(self._line(cells, quote_all=True))
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text
        end = row.text[len(row.text.rstrip("\r\n")) :]
        written = self._line(cells, all_quoted) + end
        return SheetRow(row.number, tuple(map(_clean, cells)), written)

    def _line(self, cells: Sequence[str], quote_all: bool) -> str:
        out = io.StringIO()
        csv.writer(
            out,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerow(cells)
        return out.getvalue().removesuffix("\r\n")

    def all_quoted(self) -> "Sheet":
        def quoted(row: SheetRow) -> SheetRow:
            return replace(row, text=self._line(row.cells, quote_all=True) + "\r\n")

        return replace(
            self, header=quoted(self.header), rows=(*map(quoted, self.rows),)
        )

    def encode(self, rows: Iterable[SheetRow]) -> bytes:
        return "".join(row.text for row in (self.header, *rows)).encode(self.encoding)


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def parse_number(text: str) -> float:
    """Read a number with a decimal point or comma. ValueError says what is wrong."""
    text = text.lstrip("'").replace("\u2212", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError("could be in thousands or have three decimals")
    if re.fullmatch(r"\d{1,3}(,\d{3}\.|\.\d{3},)\d+", text):
        text = re.sub("[.,]", "", text, count=1)
    if not re.fullmatch(r"[+-]?(\d{1,9}[.,]?|\d{0,9}[.,]\d+)([Ee][+-]0\d)?", text):
        raise ValueError("is not a number")
    return float(text.replace(",", "."))


def read_sheet(
    path: Path, known: Collection[str], needs: str, data: bytes | None = None
) -> Sheet:
    """Return the table that starts at the row with the most known headings.

    `data` stands in for the file's content.
    """
    try:
        data = path.read_bytes() if data is None else data
        tables, encoding = _tables(path, data)
        headers = [
            (len({heading_key(c) for c in row.cells} & {*known}), row, text, delimiter)
            for text in tables
            for delimiter in ",;\t"
            for row in islice(_split(text or "\n", delimiter), 30)
        ]
        count, header, text, delimiter = max(headers, key=lambda each: each[0])
        if not count:
            raise UserError(
                f"{path} has no row of headings that cardlab knows. {needs}"
            )
        below = islice(_split(text, delimiter), header.number, None)
        rows = tuple(r for r in below if any(r.cells) and r.cells != header.cells)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except csv.Error:
        raise UserError(
            f"{path} has a huge cell. Is a closing quote missing?"
        ) from None
    if any(best == count and other is not text for best, _, other, _ in headers):
        raise UserError(f"{path} has several sheets that list students. Keep one.")
    sheet = Sheet(path, header, rows, delimiter, encoding, data)
    for row in rows:
        _check_shape(sheet, row)
    return sheet


def _tables(path: Path, data: bytes) -> tuple[list[str], str]:
    """Return each of the file's tables as text, and the encoding to write one in."""
    if data.startswith(_ZIP):
        from autograder._gradebook.workbook import sheets_as_csv  # slow to load

        return sheets_as_csv(path, data) or [""], "utf_8_sig"
    if data.startswith(_OLD_WORKBOOK):
        raise UserError(
            f"{path} is an old .xls workbook, or has a password. Save it as .xlsx or "
            'as "CSV UTF-8".'
        )
    encoding = encoding_of(data)
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode(encoding)):
            return [text], encoding
    raise UserError(f'{path} is damaged. Save it again as "CSV UTF-8".')


def _lines(text: str) -> list[str]:
    return list(io.StringIO(text, newline=""))


def _split(text: str, delimiter: str) -> Iterator[SheetRow]:
    lines, start = _lines(text), 0
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for number, cells in enumerate(reader, 1):
        written = "".join(lines[start : reader.line_num])
        yield SheetRow(number, tuple(map(_clean, cells)), written)
        start = reader.line_num


def _clean(cell: str) -> str:
    return cell.replace("\r\n", "\n").strip().strip("\ufeff\u200b")


def _check_shape(sheet: Sheet, row: SheetRow) -> None:
    # An open quote swallows the rows below it, unless the reading is strict.
    lines = _lines(row.text)
    if len(lines) > 1 or row.text.count('"') % 2:
        try:
            list(
                csv.reader(
                    lines, delimiter=sheet.delimiter, skipinitialspace=True, strict=True
                )
            )
        except csv.Error:
            last = len(next(_split(lines[0], sheet.delimiter)).cells) - 1
            raise sheet.error(row, last, "has no closing quote. Add one.") from None
    for column in range(len(row.cells)):
        if not sheet.header[column] and row[column] and column:
            raise sheet.error(
                row,
                column,
                "is under no heading. Move it, or if it is the rest of the cell "
                "before, put that whole cell in double quotes.",
            )
