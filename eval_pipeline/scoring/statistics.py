"""Intervals, tests and quantiles."""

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


def sign_flip_test(changes: Sequence[int]) -> float:
    """The exact two-sided p-value that independent changes were each as likely to go the other way.

    Where each change is 1, 0 or -1, this is the exact McNemar test.
    """
    import numpy as np

    sizes = [abs(change) for change in changes if change]
    lesser = (sum(sizes) - abs(sum(changes))) // 2
    chances = np.zeros(lesser + 1)  # of each total that the changes in one direction could have had
    chances[0] = 1
    for size in sizes:
        chances[size:] += chances[:-size]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _ratio(clusters: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The mean per trial, and its variance, from each independent cluster's total and number of trials."""
    trials = math.fsum(size for _, size in clusters)
    centre = math.fsum(total for total, _ in clusters) / trials
    return centre, math.fsum((total - centre * size) ** 2 for total, size in clusters) / trials**2


def paired_interval(clusters: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """The 95% interval of a change in a share, from each cluster's net change and number of trials.

    It adds one cluster that was fixed and one that broke. For clusters of one, that is Bonett and Price's interval.
    """
    usual = mean([size for _, size in clusters])
    centre, variance = _ratio([*clusters, (usual, usual), (-usual, usual)])
    half = Z_95 * math.sqrt(variance)
    return round(max(-1.0, centre - half), 4), round(min(1.0, centre + half), 4)


def clustered_wilson(clusters: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """Wilson's interval for as many independent trials as these clusters' counts and sizes are worth."""
    share, variance = _ratio(clusters)
    trials = sum(size for _, size in clusters)
    return wilson(share, min(trials, share * (1 - share) / variance) if variance > 1e-15 else len(clusters))
