"""Named numbers and rows, compared within a tolerance."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eval_pipeline.model.rules import Grading
from eval_pipeline.scoring.patterns import Ungradable

MAX_COMPARISONS = 2_000_000
"""Of rows in any order that sorting does not line up."""

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Tolerance:
    absolute: float = 0.0
    relative: float = 0.0

    def allows(self, expected: float, given: float) -> bool:
        if isinstance(expected, int) and isinstance(given, int):
            return abs(given - expected) <= max(self.absolute, self.relative and self.relative * abs(expected))
        try:
            # The last term is the noise of binary fractions, by which 1.01 is more than 0.01 from 1.
            allowed = max(self.absolute, self.relative * abs(expected)) + 2 * math.ulp(expected)
            return abs(given - expected) <= allowed
        except OverflowError:
            return False


def failed_values(expected: Mapping[str, Any], given: Mapping[str, Any], grading: Grading) -> Iterator[str]:
    """The names of the checks that fail. They go by number, since a value's name is part of its question."""
    for number, (name, entry) in enumerate(expected.items(), 1):
        own = entry["tolerance"]
        tolerance = Tolerance(grading.tolerance, grading.relative_tolerance) if own is None else Tolerance(own)
        if name not in given or not equal(entry["value"], given[name], tolerance, ordered=entry["ordered"]):
            yield f"values[{number}]"


def equal(expected: Any, given: Any, tolerance: Tolerance, *, ordered: bool = True) -> bool:
    """`ordered` is about the items of the outermost list. The cells of a row always keep their order."""
    if isinstance(expected, list):
        if not isinstance(given, list | tuple) or len(expected) != len(given):
            return False
        return _pairwise(expected, given, tolerance) or (not ordered and _in_any_order(expected, given, tolerance))
    if isinstance(expected, dict):
        same_names = isinstance(given, Mapping) and expected.keys() == given.keys()
        return same_names and all(equal(expected[name], given[name], tolerance) for name in expected)
    wanted, number = _as_number(expected), _as_number(given)
    if wanted is not None and number is not None and not (isinstance(expected, str) and isinstance(given, str)):
        return tolerance.allows(wanted, number)
    return type(expected) is type(given) and expected == given


def _as_number(value: object) -> float | None:
    """A number, or the text in which JSON carries a database's decimal."""
    if isinstance(value, str) and len(value) < 100 and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _pairwise(expected: Sequence[Any], given: Sequence[Any], tolerance: Tolerance) -> bool:
    return all(equal(left, right, tolerance) for left, right in zip(expected, given, strict=True))


def _cells(row: Any) -> list[Any]:
    if isinstance(row, Mapping):
        row = [row[name] for name in sorted(row, key=str)]
    return [cell for item in row for cell in _cells(item)] if isinstance(row, list | tuple) else [row]


def _sort_key(row: Any) -> tuple[list[str], list[float]]:
    """Text first: near numbers may sort either way."""
    cells = [(cell, _as_number(cell)) for cell in _cells(row)]
    return [repr(cell) for cell, number in cells if number is None], [n for _, n in cells if n is not None]


def _in_any_order(expected: Sequence[Any], given: Sequence[Any], tolerance: Tolerance) -> bool:
    """Whether each expected row can have a given row of its own."""
    groups: dict[tuple[str, ...], tuple[list[Any], list[Any]]] = {}
    for side, rows in enumerate((expected, given)):
        for row in sorted(rows, key=_sort_key):
            groups.setdefault(tuple(_sort_key(row)[0]), ([], []))[side].append(row)
    return all(
        len(left) == len(right) and (_pairwise(left, right, tolerance) or _all_paired(left, right, tolerance))
        for left, right in groups.values()
    )


def _all_paired(expected: Sequence[Any], given: Sequence[Any], tolerance: Tolerance) -> bool:
    """A perfect matching, by augmenting paths: a row may be near several, so the first near one need not do."""
    near: list[list[int]] = []
    for row in expected:
        if len(near) * len(given) > MAX_COMPARISONS:
            raise Ungradable("too many rows to pair in any order")
        near.append([place for place, other in enumerate(given) if equal(row, other, tolerance)])
        if not near[-1]:
            return False
    owner: dict[int, int] = {}
    for start in range(len(expected)):
        seen: set[int] = set()
        paths: list[tuple[int, tuple[tuple[int, int], ...]]] = [(start, ())]
        for row, moves in paths:
            if (free := next((place for place in near[row] if place not in owner), None)) is not None:
                owner.update((*moves, (free, row)))
                break
            paths += [(owner[place], (*moves, (place, row))) for place in near[row] if place not in seen]
            seen.update(near[row])
        else:
            return False
    return True
