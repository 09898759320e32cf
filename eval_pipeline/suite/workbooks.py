"""The cells of an xlsx workbook, as its owner sees them."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.worksheet import Worksheet

from eval_pipeline.model.errors import BadInput, some, suggest
from eval_pipeline.suite.files import check_size, read_bytes
from eval_pipeline.suite.limits import MAX_SHEET_CELLS
from eval_pipeline.suite.tables import HEADER_WITHIN, Grid, filled, known_in


def workbook_grid(path: Path, known: Collection[str], name: str | None) -> Grid:
    content = read_bytes(path)
    sheet = _choose(_open(content, path, results=False), known, name, path)
    if sheet.max_row * sheet.max_column > MAX_SHEET_CELLS:
        raise BadInput(
            f"the sheet spans more than {MAX_SHEET_CELLS:,} cells, which is the limit. Save it as CSV.", path
        )
    rows = [list(row) for row in sheet.iter_rows()]
    if any(cell.data_type == "f" for row in rows for cell in row):
        results = _open(content, path, results=True)[sheet.title]
        rows = [[_result(cell, results, path) if cell.data_type == "f" else cell for cell in row] for row in rows]
    values = [[_value(cell, path) for cell in row] for row in rows]
    for merged in sheet.merged_cells.ranges:  # a cell merged down several rows holds for each of them
        for row in values[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = values[merged.min_row - 1][merged.min_col - 1]
    return [(line, cells) for line, cells in enumerate(values, 1) if filled(cells)]


def _open(content: bytes, path: Path, *, results: bool) -> Workbook:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), path)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that hold no data
            return load_workbook(io.BytesIO(content), data_only=results)
    except BadInput:
        raise
    except Exception:  # openpyxl has no error type of its own for a damaged file
        raise BadInput("cannot be read as a workbook. Save it again as .xlsx, with no password.", path) from None


def _choose(book: Workbook, known: Collection[str], name: str | None, path: Path) -> Worksheet:
    """The named sheet, or the only one that could be the table."""
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise BadInput(f'there is no sheet "{name}". {suggest(name, sheets)}', path)
        return sheets[name]
    tops = {
        title: list(sheet.iter_rows(max_row=min(sheet.max_row, 5 * HEADER_WITHIN), values_only=True))
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible"
    }
    used = [title for title, rows in tops.items() if any(cell is not None for row in rows for cell in row)]
    likely = [title for title in used if any(known_in(row, known) > 1 for row in tops[title])] or used
    if len(likely) > 1:
        raise BadInput(
            f"more than one sheet could be the table: {some(likely)}. Name it with the setting sheet"
            " (--sheet on the command line).",
            path,
        )
    return sheets[likely[0]] if likely else book.worksheets[0]


def _result(formula: Any, results: Worksheet, path: Path) -> Any:
    cell = results[formula.coordinate]
    if cell.value is None and cell.data_type == "n":
        raise BadInput(
            f"the formula in {cell.coordinate} has no stored result. Open the workbook, and save it again.",
            path,
            cell.row,
        )
    return cell


def _value(cell: Any, path: Path) -> Any:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise BadInput(f"the cell {cell.coordinate} shows a formula error. Correct it.", path, cell.row)
    if isinstance(value, str):  # Excel keeps a carriage return as _x000D_
        return re.sub(r"(_x000D_|\r)\n?", "\n", value)
    if type(value) in (int, float):
        if re.fullmatch("00+", cell.number_format) and value == int(value):
            return str(int(value)).zfill(len(cell.number_format))
        if cell.number_format.endswith("%"):
            return f"{100 * value:.12g}%"
    return value
