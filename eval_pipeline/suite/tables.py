"""The records of CSV and TSV files, and the header of any grid of cells."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from eval_pipeline.model.errors import BadInput
from eval_pipeline.suite.json_files import Record
from eval_pipeline.suite.limits import MAX_RECORD_CHARS
from eval_pipeline.suite.names import field_name, repeat_in

Grid = Sequence[tuple[int, list[Any]]]
"""The rows that are not empty, each with its line."""

HEADER_WITHIN = 20
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


def filled(cells: Sequence[Any]) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in cells)


def known_in(cells: Sequence[Any], known: Collection[str]) -> int:
    return sum(isinstance(cell, str) and len(cell) < 200 and field_name(cell) in known for cell in cells)


def find_header(grid: Grid, known: Collection[str]) -> int:
    """The place of the header, below any title: the first row with known names that is not narrower than the rest."""
    rows = [cells for _, cells in grid[:HEADER_WITHIN]]
    widest = max(map(filled, rows), default=0)
    for place, cells in enumerate(rows):
        names = known_in(cells, known)
        is_label = filled(cells) <= 2 and names == 1 and any(known_in(row, known) > 1 for row in rows[place:])
        if names and not is_label and all(filled(above) < max(filled(cells), 3) for above in rows[:place]):
            return place
    return next((place for place, cells in enumerate(rows) if 2 * filled(cells) > widest), 0)


def grid_records(grid: Grid, known: Collection[str], path: Path) -> Iterator[Record]:
    if not grid:
        return
    place = find_header(grid, known)
    line, header = grid[place]
    if problem := repeat_in(header):
        raise BadInput(problem, path, line)
    width = max((number for number, name in enumerate(header, 1) if field_name(name)), default=0)
    names = [name if field_name(name) else f"column_{number}" for number, name in enumerate(header[:width], 1)]
    unnamed = [name for name, given in zip(names, header, strict=False) if name is not given]
    for line, cells in grid[place + 1 :]:
        if filled(cells[width:]):
            raise BadInput(
                f"this row has more cells than the header's {width}. Name each column, and put quotes round a text"
                " that holds the separator.",
                path,
                line,
            )
        if cells != header:  # a header comes again where two files were joined
            fields = dict(zip(names, cells, strict=False))
            for name in unnamed:
                if fields.get(name) == "":
                    del fields[name]
            yield line, fields


def csv_grid(text: str, known: Collection[str], path: Path) -> tuple[Grid, str]:
    """The cells, and the separator: the one that gives the header with the most known names."""
    if "\0" in text[:4]:
        raise BadInput("this is not UTF-8 text. Save the file again as UTF-8.", path, 1)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    hint = _EXCEL_HINT.match(text)
    text = "\n" + text[hint.end() :] if hint else text
    headers = {mark: _header(text[: 2**18], mark, known, path) for mark in (hint[1] if hint else ",;\t|")}
    separator = max(headers, key=lambda mark: (known_in(headers[mark], known), filled(headers[mark])))
    header = headers[separator]
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:] if name)
    grid = list(_rows(text, separator, path, spaced=spaced))
    if any(name != name.strip() for name in header):  # the columns are padded, so outer spaces mean nothing
        grid = [(line, [cell.strip() for cell in cells]) for line, cells in grid]
    return grid, separator


def _header(text: str, separator: str, known: Collection[str], path: Path) -> list[str]:
    grid: list[tuple[int, list[str]]] = []
    with suppress(BadInput):
        grid.extend(islice(_rows(text, separator, path), HEADER_WITHIN))
    return grid[find_header(grid, known)][1] if grid else []


def _rows(text: str, separator: str, path: Path, *, spaced: bool = False) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise BadInput(
                f"a cell is over the limit of {MAX_RECORD_CHARS:,} characters. Shorten it.", path, line
            ) from None
        raise BadInput(
            'a quoted cell does not end where it should. Close it, and write a quote inside it as "".', path, line
        ) from None
