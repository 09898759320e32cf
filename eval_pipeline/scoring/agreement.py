"""A grader's verdicts against people's."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from eval_pipeline.model.scorecard import Figure
from eval_pipeline.scoring.statistics import clustered_wilson

RESAMPLES = 1000


class Rated(NamedTuple):
    id: str
    cluster: str
    """Answers to one question are not independent samples."""
    human: bool
    grader: bool


class Agreement(Struct, frozen=True):
    agreement: Figure
    kappa: Figure
    false_passes: Figure
    """Of the answers that people failed."""
    false_fails: Figure
    """Of the answers that people passed."""
    false_pass_ids: list[str]
    false_fail_ids: list[str]


def agreement(rows: Sequence[Rated]) -> Agreement:
    grouped: dict[str, list[Rated]] = defaultdict(list)
    for row in rows:
        grouped[row.cluster].append(row)
    clusters = list(grouped.values())

    def differing(over: Callable[[Rated], bool], differs: bool = True) -> Figure:
        kept = [[(row.human != row.grader) == differs for row in cluster if over(row)] for cluster in clusters]
        counts = [(sum(hits), len(hits)) for hits in kept if hits]
        count, of = sum(count for count, _ in counts), sum(size for _, size in counts)
        return Figure(count / of, count, of, clustered_wilson(counts)) if of else Figure(None)

    return Agreement(
        agreement=differing(lambda row: True, differs=False),
        kappa=_kappa_figure(clusters),
        false_passes=differing(lambda row: not row.human),
        false_fails=differing(lambda row: row.human),
        false_pass_ids=[row.id for row in rows if row.grader and not row.human],
        false_fail_ids=[row.id for row in rows if row.human and not row.grader],
    )


def _kappa(neither: int, grader_only: int, human_only: int, both: int) -> float | None:
    """Cohen's. It is undefined where both sides always give one and the same verdict."""
    chance = (both + grader_only) * (grader_only + neither) + (both + human_only) * (human_only + neither)
    return 2 * (both * neither - grader_only * human_only) / chance if chance else None


def _kappa_figure(clusters: Sequence[Sequence[Rated]]) -> Figure:
    """The interval is a seeded bootstrap over clusters, unless all resamples agree, which shows nothing."""
    counted = [Counter(2 * row.human + row.grader for row in cluster) for cluster in clusters]
    tables = [[counts[cell] for cell in range(4)] for counts in counted]

    def kappa(sample: Sequence[Sequence[int]]) -> float | None:
        return _kappa(*map(sum, zip(*sample, strict=True))) if sample else None

    chance = random.Random(0)
    resampled = (kappa(chance.choices(tables, k=len(tables))) for _ in range(RESAMPLES))
    found = sorted(round(value, 4) for value in resampled if value is not None)
    tail = len(found) // 40
    interval = (found[tail], found[-1 - tail]) if found and found[tail] < found[-1 - tail] else None
    return Figure(kappa(tables), of=sum(map(len, clusters)), interval=interval)
