"""An .xlsx workbook, as the CSV text that a spreadsheet would save of each sheet."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from autograder._errors import UserError

_MOST_MB = 100  # once unpacked
_MOST_CELLS = 5_000_000


def sheets_as_csv(path: Path, data: bytes) -> list[str]:
    """Return the text of each sheet that is not hidden."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(each.file_size for each in archive.infolist()) > _MOST_MB * 2**20:
                raise UserError(f"{path} is over {_MOST_MB} MB. Save one sheet as CSV.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles, which are not used
            values, formulas = (
                load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
                for data_only in (True, False)
            )
            return [
                _as_csv(list(_rows(path, sheet, formulas[sheet.title])))
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            ]
    except UserError:
        raise
    except Exception:  # the library raises many kinds for a file that is not whole
        raise UserError(
            f"{path} is damaged, or is a zip or a workbook of another kind than .xlsx. "
            'Save it as .xlsx or as "CSV UTF-8".'
        ) from None


def _rows(path: Path, sheet: Any, formulas: Any) -> Iterator[list[str]]:
    for each in (sheet, formulas):
        each.reset_dimensions()  # some programs write a wrong size
    cells = 0
    for row, written in zip(sheet.iter_rows(), formulas.iter_rows(), strict=True):
        for cell, source in zip(row, written, strict=True):
            # Left blank, it could wipe a mark in the LMS.
            if source.data_type == "f" and (cell.value, cell.data_type) == (None, "n"):
                raise UserError(
                    f"{path}, cell {source.coordinate}: the formula has no value yet. "
                    "Open the file in a spreadsheet, and save it."
                )
        if (cells := cells + len(row)) > _MOST_CELLS:
            raise UserError(f"{path} has over {_MOST_CELLS:,} cells. Save it as CSV.")
        texts = [_text(cell.value, cell.number_format or "") for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        yield texts


def _as_csv(rows: list[list[str]]) -> str:
    out, width = io.StringIO(), max(map(len, rows), default=0)
    csv.writer(out).writerows(row and row + [""] * (width - len(row)) for row in rows)
    return out.getvalue()


def _text(value: object, number_format: str) -> str:
    if isinstance(value, datetime):
        has_time = value.time() != time() or "h" in number_format.lower()
        return value.isoformat(" ", "seconds") if has_time else value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in number_format:
            return f"{value * 100:.15g}%"
        if re.fullmatch("0+", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}}"  # an id with leading zeros
        return f"{value:.15g}"
    return "" if value is None else str(value)
