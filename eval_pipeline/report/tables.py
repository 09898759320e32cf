"""Rows of text, lined up for a terminal."""

from collections.abc import Sequence
from itertools import zip_longest

from eval_pipeline.report.inert import one_line


def aligned(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]
