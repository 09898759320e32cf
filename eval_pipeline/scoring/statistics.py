"""Intervals and quantiles."""

import math
from collections.abc import Sequence

Z_95 = 1.959963984540054


def wilson(share: float, size: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a share seen in `size` independent trials."""
    spread = Z_95**2 / size
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return round(max(0.0, centre - half), 4), round(min(1.0, centre + half), 4)


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def median(values: Sequence[float]) -> float:
    ordered = sorted(values)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def p95(values: Sequence[float]) -> float:
    """The smallest value that 95% of the values do not exceed."""
    return sorted(values)[-(-95 * len(values) // 100) - 1]
