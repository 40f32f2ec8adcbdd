"""A CSV file that may have been through a spreadsheet.

The csv module forgets how each cell was quoted. An upload must differ from the LMS's
export only in its marks, so cells are kept here as they were written.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from autograder._errors import UserError
from autograder._text import clip, encoding_of, printable

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx or .ods, and a real .xls
_BOM = "\ufeff"


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    written: tuple[str, ...]  # with any quotes
    end: str

    def __getitem__(self, column: int) -> str:
        text = self.written[column].strip() if column < len(self.written) else ""
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        return text.replace("\r\n", "\n").strip().strip(_BOM + "\u200b")

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.written))]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Row
    rows: tuple[Row, ...]  # below the header, and not blank
    delimiter: str
    encoding: str
    bom: str

    def find(self, *headings: str) -> list[int]:
        """The columns that have any of these headings."""
        keys = [heading_key(cell) for cell in self.header.cells]
        return [at for name in headings for at, key in enumerate(keys) if key == name]

    def place(self, row: Row, column: int) -> str:
        letters = ""
        while column >= 0:
            letters = chr(ord("A") + column % 26) + letters
            column = column // 26 - 1
        return f"{self.path}, cell {letters}{row.number}"

    def error(self, row: Row, column: int, problem: str) -> UserError:
        value = printable(clip(row[column], 60))
        return UserError(f'{self.place(row, column)}: "{value}" {problem}')

    def with_cell(self, row: Row, column: int, text: str) -> Row:
        """The row with one cell changed, and quoted as the others are."""
        written = [*row.written, *[""] * (column + 1 - len(row.written))]
        models = [written[column]] if written[column] else filter(None, written)
        quoted = self.delimiter in text or all(cell[0] == '"' for cell in models)
        written[column] = f'"{text}"' if quoted else text
        return replace(row, written=tuple(written))

    def encode(self, rows: Iterable[Row]) -> bytes:
        lines = (
            self.delimiter.join(row.written) + row.end for row in (self.header, *rows)
        )
        return (self.bom + "".join(lines)).encode(self.encoding, "surrogateescape")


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


def read_sheet(path: Path, known: Collection[str], needs: str) -> Sheet:
    """Read the table that starts at the row with the most known headings."""
    text, encoding = _read_text(path)
    bom = _BOM if text.startswith(_BOM) else ""
    text = text.removeprefix(bom)
    headers = [
        (len({heading_key(cell) for cell in row.cells} & {*known}), row, delimiter)
        for delimiter in ",;\t"
        for row in islice(_split(text, delimiter), 30)
    ]
    count, header, delimiter = max(headers, key=lambda each: each[0])
    if not count:
        raise UserError(f"{path} has no row of headings that cardlab knows. {needs}")
    below = islice(_split(text, delimiter), header.number, None)
    rows = tuple(row for row in below if any(row.cells) and row.cells != header.cells)
    sheet = Sheet(path, header, rows, delimiter, encoding, bom)
    for row in rows:
        _check_shape(sheet, row)
    return sheet


def _read_text(path: Path) -> tuple[str, str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(_WORKBOOKS):
        raise UserError(f'{path} is a workbook or a zip. Save it as "CSV UTF-8".')
    # These codecs leave a byte-order mark in the text, so it is written back as it was.
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data[0] == 0xFF else "-be"
    try:
        return data.decode(encoding, "surrogateescape"), encoding
    except UnicodeDecodeError:
        raise UserError(f'{path} is damaged. Save it again as "CSV UTF-8".') from None


def _split(text: str, delimiter: str) -> Iterator[Row]:
    cell = rf'( *"(?:[^"]++|"")*+" *|[^{delimiter}\r\n]*+)({delimiter}|\r*\n|\r|\Z)'
    number, written = 1, []
    for match in re.finditer(cell, text):
        written.append(match[1])
        if match[2] != delimiter:
            yield Row(number, tuple(written), match[2])
            number, written = number + 1, []


def _check_shape(sheet: Sheet, row: Row) -> None:
    for column, cell in enumerate(row.written):
        if cell.lstrip().startswith('"') and cell.count('"') % 2:
            raise sheet.error(row, column, "has no closing quote. Add one.")
        if not sheet.header[column] and row[column] and column:
            raise sheet.error(
                row,
                column,
                "is under no heading. Move it, or if it is the rest of the cell "
                "before, put that whole cell in double quotes.",
            )
